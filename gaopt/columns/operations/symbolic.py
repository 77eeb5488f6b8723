"""Operations on one column of symbols."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gaopt.columns.frames import Positions
from gaopt.columns.operation import Operation, State
from gaopt.columns.target import Target
from gaopt.columns.typed import Indicators, Numbers, Symbols

RARE = "<rare>"


@dataclass(frozen=True)
class Pool(Operation[Symbols]):
    """Symbols that the training rows have fewer than `least` times become one."""

    least: int

    def fit(self, columns: Sequence[Symbols], target: Target | None) -> State:
        counts = columns[0].counts()
        return {"common": {symbol: n for symbol, n in counts.items() if n >= self.least}}

    def apply(self, state: State, columns: Sequence[Symbols]) -> Symbols:
        (column,) = columns
        pooled = [symbol if symbol in state["common"] else RARE for symbol in column.values]
        return Symbols.merging(column.codes, pooled)


@dataclass(frozen=True)
class _Ranked(Operation[Symbols]):
    """Numbers the symbols by their frequency in the training rows, or only the `most` commonest."""

    most: int | None = None

    def fit(self, columns: Sequence[Symbols], target: Target | None) -> State:
        commonest = islice(columns[0].counts(), self.most)
        return {"ranks": {symbol: rank for rank, symbol in enumerate(commonest)}}

    @staticmethod
    def _ranks(state: State, column: Symbols) -> Positions:
        """Any other symbol gets -1."""
        ranks = [state["ranks"].get(symbol, -1) for symbol in column.values]
        return np.array(ranks, dtype=np.intp)[column.codes]


@dataclass(frozen=True)
class OneHot(_Ranked):
    def apply(self, state: State, columns: Sequence[Symbols]) -> Indicators:
        return Indicators(self._ranks(state, columns[0]), len(state["ranks"]))

    def names(self, state: State, names: Sequence[str]) -> Sequence[str]:
        return [f"{names[0]}={symbol}" for symbol in state["ranks"]]


@dataclass(frozen=True)
class Categories(_Ranked):
    """Each symbol's rank, for a learner that takes the column for categories. Others are NaN."""

    def apply(self, state: State, columns: Sequence[Symbols]) -> Numbers:
        ranks = self._ranks(state, columns[0])
        return np.where(ranks < 0, np.nan, ranks)[:, np.newaxis]


@dataclass(frozen=True)
class NumbersAsSymbols(Operation[Numbers]):
    """For whole numbers that have no order, such as months."""

    is_cheap = True

    def apply(self, state: State, columns: Sequence[Numbers]) -> Symbols:
        values, codes = np.unique(columns[0][:, 0], return_inverse=True)
        return Symbols(codes, ["None" if np.isnan(value) else str(value) for value in values])
