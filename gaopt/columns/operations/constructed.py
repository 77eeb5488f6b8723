"""The operations that formulas are made of. Each gives one column of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.dates import DAY
from gaopt.columns.operation import Operation, State
from gaopt.columns.operations.numeric import is_constant
from gaopt.columns.target import Target
from gaopt.columns.typed import Floats, Moments, Numbers

_FUNCTIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
_PRIOR_ROWS = 10  # A group's mean of the target is drawn to the overall one, as by so many rows.
_NO_GROUP = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Arithmetic(Operation[Numbers]):
    """`+ - * /` of two columns. After a `z`, as in `z+`, both are standardised first.

    A quotient is missing where its divisor is 0, or lies beyond 0 as seen from most training rows.
    No constant guards the division, since any would depend on the unit.
    """

    operator: str

    is_cheap = True

    def fit(self, columns: Sequence[Numbers], target: Target | None) -> State:
        if self.operator == "/":
            return {"sign": -1 if (columns[1] < 0).sum() > (columns[1] > 0).sum() else 1}
        if self.operator.startswith("z"):
            return {"scales": tuple(map(_mean_and_spread, columns))}
        return {}

    def apply(self, state: State, columns: Sequence[Numbers]) -> Numbers:
        left, right = columns
        with np.errstate(all="ignore"):
            if "scales" in state:
                pairs = zip(columns, state["scales"], strict=True)
                left, right = ((column - mean) / spread for column, (mean, spread) in pairs)
            if "sign" in state:
                right = np.where(right * state["sign"] > 0, right, np.nan)
            result = _FUNCTIONS[self.operator[-1]](left, right)
        result[np.isinf(result)] = np.nan
        return result


def _mean_and_spread(column: Numbers) -> tuple[float, float]:
    present = column[~np.isnan(column)]
    if not len(present) or is_constant(present.min(), present.max()):
        return 0.0, np.inf
    return float(present.mean()), float(present.std())


@dataclass(frozen=True)
class DaysBetween(Operation[Moments]):
    """The first date less the second."""

    is_cheap = True

    def apply(self, state: State, columns: Sequence[Moments]) -> Numbers:
        return ((columns[0] - columns[1]) / DAY)[:, np.newaxis]


@dataclass(frozen=True)
class GroupMean(Operation[Numbers]):
    """The first column's mean over the training rows that have the same values in the others."""

    def fit(self, columns: Sequence[Numbers], target: Target | None) -> State:
        values = columns[0][:, 0]
        return _means(columns[1:], np.nan_to_num(values), 1.0 - np.isnan(values), 0)

    def apply(self, state: State, columns: Sequence[Numbers]) -> Numbers:
        return _looked_up(state, columns[1:])


@dataclass(frozen=True)
class TargetMean(Operation[Numbers]):
    """The quantity's mean, or the share of the class `label`, among rows with the same values."""

    label: str | None = None

    uses_target = True

    def fit(self, columns: Sequence[Numbers], target: Target | None) -> State:
        assert target is not None
        if target.classes is None:
            values = target.values.astype(float)
        else:
            values = np.zeros(len(target.values))
            for each in target.classes.tolist():
                if str(each) == self.label:
                    values[target.values == each] = 1
        weights = np.ones(len(values)) if target.weights is None else target.weights
        return _means(columns, values, weights / (weights.mean() or 1), _PRIOR_ROWS)

    def apply(self, state: State, columns: Sequence[Numbers]) -> Numbers:
        return _looked_up(state, columns)


def _means(keys: Sequence[Numbers], values: Floats, weights: Floats, prior: float) -> State:
    """A group of one row is not kept: its mean would give that row away."""
    levels = tuple(np.unique(key) for key in keys)
    groups, group = np.unique(_group_numbers(levels, keys), return_inverse=True)
    overall = values @ weights / (weights.sum() or 1)
    is_kept = np.bincount(group, weights > 0) > 1
    sums, sizes = np.bincount(group, values * weights), np.bincount(group, weights)
    means = (sums[is_kept] + prior * overall) / (sizes[is_kept] + prior)
    return {
        "levels": levels,
        "groups": np.append(groups[is_kept], _NO_GROUP),
        "means": np.append(means, overall),
    }


def _looked_up(state: State, keys: Sequence[Numbers]) -> Numbers:
    """A group that is not known gets the overall mean, which stands last."""
    group = _group_numbers(state["levels"], keys)
    place = np.searchsorted(state["groups"], group)
    return state["means"][np.where(state["groups"][place] == group, place, -1), np.newaxis]


def _group_numbers(levels: Sequence[Floats], keys: Sequence[Numbers]) -> NDArray[np.int64]:
    """A missing value is a level like any other."""
    group, is_known = np.zeros(len(keys[0]), np.int64), np.ones(len(keys[0]), bool)
    for known, key in zip(levels, keys, strict=True):
        values = key[:, 0]
        place = np.searchsorted(known, values).clip(max=len(known) - 1)
        is_known &= (known[place] == values) | (np.isnan(known[place]) & np.isnan(values))
        group = group * len(known) + place
    return np.where(is_known, group, _NO_GROUP)


@dataclass(frozen=True)
class Bounded(Operation[Numbers]):
    """A formula's last step. It names it, and reins in a quotient whose divisor is tiny."""

    name: str = ""
    divides: bool = True

    def fit(self, columns: Sequence[Numbers], target: Target | None) -> State:
        present = columns[0][~np.isnan(columns[0])]
        low, high = (present.min(), present.max()) if len(present) else (0, 0)
        margin = high - low if self.divides and high > low else np.inf
        return {"bounds": np.array([low - margin, high + margin])}

    def apply(self, state: State, columns: Sequence[Numbers]) -> Numbers:
        return np.clip(columns[0], *state["bounds"])

    def names(self, state: State, names: Sequence[str]) -> Sequence[str]:
        return [self.name]
