"""Operations that suit a column to LightGBM and XGBoost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaopt.columns.operation import Operation, State
from gaopt.columns.operations.symbolic import Categories
from gaopt.columns.target import Target
from gaopt.columns.typed import Numbers, Symbols

_FAR = 2**10  # Times its own range from 0, a column has lost ten of single precision's 24 bits.
_EXTREME = 60  # As a power of 2.


@dataclass(frozen=True)
class FitSinglePrecision(Operation[Numbers]):
    """Numbers as they are, unless single precision would blur them, as it does Unix times.

    A column that lies far from 0 is moved near it, and a huge or tiny one is scaled.
    """

    is_cheap = True

    def fit(self, columns: Sequence[Numbers], target: Target | None) -> State:
        low, high = np.fmin.reduce(columns[0]), np.fmax.reduce(columns[0])
        span = high - low
        # It stays above 0, as LightGBM gives 0 a bin of its own.
        offset = np.where((span > 0) & (np.abs(low) > _FAR * span), low - span, 0)
        _, power = np.frexp(np.maximum(np.abs(low - offset), np.abs(high - offset)))
        return {"offset": offset, "power": np.where(np.abs(power) > _EXTREME, power, 0)}

    def apply(self, state: State, columns: Sequence[Numbers]) -> Numbers:
        if not (state["offset"].any() or state["power"].any()):
            return columns[0]
        return np.ldexp(columns[0] - state["offset"], -state["power"])


@dataclass(frozen=True)
class ManyCategories(Categories):
    """Beyond the `most` commonest symbols, it keeps all that have `least` rows to learn from."""

    least: int = 5

    def fit(self, columns: Sequence[Symbols], target: Target | None) -> State:
        ranks = dict(super().fit(columns, target)["ranks"])
        for symbol, count in columns[0].counts().items():
            if count >= self.least:
                ranks.setdefault(symbol, len(ranks))
        return {"ranks": ranks}
