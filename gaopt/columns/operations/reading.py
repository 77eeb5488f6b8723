"""The operations with which a plan starts: one for each form of column."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaopt.columns.frames import AnyTable, as_dense
from gaopt.columns.operation import Read, State
from gaopt.columns.table import Table
from gaopt.columns.typed import Moments, Numbers, SparseNumbers, Symbols, Texts


@dataclass(frozen=True)
class ReadNumbers(Read):
    def apply(self, state: State, columns: Sequence[Table]) -> Numbers:
        return columns[0].numbers(self.columns)


@dataclass(frozen=True)
class ReadSparseNumbers(Read):
    def apply(self, state: State, columns: Sequence[Table]) -> SparseNumbers:
        return columns[0].sparse_numbers(self.columns)


@dataclass(frozen=True)
class ReadSymbols(Read):
    def apply(self, state: State, columns: Sequence[Table]) -> Symbols:
        return columns[0].symbols(*self.columns)


@dataclass(frozen=True)
class ReadMoments(Read):
    def apply(self, state: State, columns: Sequence[Table]) -> Moments:
        return columns[0].moments(*self.columns)


@dataclass(frozen=True)
class ReadTexts(Read):
    def apply(self, state: State, columns: Sequence[Table]) -> Texts:
        return columns[0].texts(*self.columns)


@dataclass(frozen=True)
class ReadAsGiven(Read):
    """For a user's own estimator. Data frames stay frames, and matrices sparse unless `dense`."""

    dense: bool = False

    def apply(self, state: State, columns: Sequence[Table]) -> AnyTable:
        given = columns[0].given(self.columns)
        return as_dense(given) if self.dense else given
