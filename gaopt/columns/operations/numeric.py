"""Operations on numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gaopt.columns.frames import Positions
from gaopt.columns.operation import Operation, State
from gaopt.columns.target import Target
from gaopt.columns.typed import Floats, Indicators, Matrix, Numbers, SparseNumbers, Symbols

_ROUNDING = 4 * np.finfo(np.float64).eps  # As between 0.1 + 0.2 and 0.3.


@dataclass(frozen=True)
class Standardise(Operation[Numbers]):
    """To mean 0 and spread 1. A missing number becomes the mean.

    A column with holes in the training rows is followed by a flag that marks them. One that is
    constant there is 0 in all rows, since nothing can be learned about its other values.
    """

    mutes_constants: bool = True  # Models of release 1.1 were trained without.

    is_cheap = True

    def fit(self, columns: Sequence[Numbers], target: Target | None) -> State:
        values = np.asfortranarray(columns[0])  # Each column is then summed as it would be alone.
        mean, spread = values.mean(axis=0), values.std(axis=0)
        flagged = np.flatnonzero(np.isnan(mean))
        for column in flagged:
            present = values[~np.isnan(values[:, column]), column]
            mean[column], spread[column] = (
                (present.mean(), present.std()) if len(present) else (0, 0)
            )
        if self.mutes_constants:
            spread[is_constant(np.fmin.reduce(values), np.fmax.reduce(values))] = np.inf
        return {"mean": mean, "spread": np.where(spread > 0, spread, 1), "flagged": flagged}

    def apply(self, state: State, columns: Sequence[Numbers]) -> Numbers:
        missing, flagged = np.isnan(columns[0]), state["flagged"]
        result = (columns[0] - state["mean"]) / state["spread"]
        result[missing] = 0
        if len(flagged):
            return np.insert(result, flagged + 1, missing[:, flagged], axis=1)
        return result

    def names(self, state: State, names: Sequence[str]) -> Sequence[str]:
        result = list(names)
        for column in reversed(state["flagged"]):
            result.insert(column + 1, f"{names[column]} missing")
        return result


def is_constant(low: Floats, high: Floats) -> NDArray[np.bool_]:
    """For each column, given its extremes. One without any number has NaN for both."""
    return np.isnan(low) | (high - low <= _ROUNDING * np.abs(high))


@dataclass(frozen=True)
class ScaleSparse(Operation[SparseNumbers]):
    """To spread 1. Without centring, the matrix stays sparse."""

    mutes_constants: bool = True  # As in `Standardise`.

    def fit(self, columns: Sequence[SparseNumbers], target: Target | None) -> State:
        from sklearn.preprocessing import StandardScaler  # Predicting needs no scikit-learn.

        scaler = StandardScaler(with_mean=False).fit(columns[0])
        spread = scaler.scale_
        if self.mutes_constants:
            low, high = columns[0].nanmin(axis=0), columns[0].nanmax(axis=0)
            spread[is_constant(low.toarray().ravel(), high.toarray().ravel())] = np.inf
        return {"mean": scaler.mean_, "spread": spread}

    def apply(self, state: State, columns: Sequence[SparseNumbers]) -> SparseNumbers:
        (X,) = columns
        filled = np.where(np.isnan(X.data), state["mean"][X.indices], X.data)
        factors = 1 / state["spread"]
        cells = np.nan_to_num(filled * factors[X.indices])  # A column may have had no number.
        return sparse.csr_matrix((cells, X.indices.copy(), X.indptr.copy()), X.shape)


@dataclass(frozen=True)
class ZeroIfEmpty(Operation[Numbers]):
    """Numbers as they are. A column without any becomes 0, since boosting cannot bin it."""

    is_cheap = True

    def fit(self, columns: Sequence[Numbers], target: Target | None) -> State:
        return {"empty": np.isnan(columns[0]).all(axis=0)}

    def apply(self, state: State, columns: Sequence[Numbers]) -> Numbers:
        return np.where(state["empty"], 0, columns[0]) if state["empty"].any() else columns[0]


@dataclass(frozen=True)
class Multiply(Operation[Matrix | Indicators]):
    """Each column times its own factor, or all times the only one."""

    factors: tuple[float, ...]

    is_cheap = True

    def apply(self, state: State, columns: Sequence[Matrix | Indicators]) -> Matrix | Indicators:
        (column,) = columns
        if isinstance(column, Indicators):
            return replace(column, height=column.height * self.factors[0])
        if sparse.issparse(column):
            return column @ sparse.diags(np.broadcast_to(self.factors, column.shape[1]))
        return column * np.array(self.factors)


@dataclass(frozen=True)
class WriteZeros(Operation[Matrix]):
    """A sparse matrix for XGBoost, which takes a cell that is not stored for a missing one.

    Dense columns get all their zeros stored. Of sparse ones, only those with holes need that.
    """

    def fit(self, columns: Sequence[Matrix], target: Target | None) -> State:
        (X,) = columns
        if isinstance(X, np.ndarray):
            return {"written": np.arange(X.shape[1])}
        return {"written": np.unique(X.indices[np.isnan(X.data)])}

    def apply(self, state: State, columns: Sequence[Matrix]) -> SparseNumbers:
        stored, written = sparse.coo_matrix(columns[0]), state["written"]
        zeros = stored.shape[0] * len(written)
        # Duplicates are summed, and a sum of 0 stays stored.
        rows = np.append(stored.row, np.repeat(np.arange(stored.shape[0]), len(written)))
        places = np.append(stored.col, np.tile(written, stored.shape[0]))
        cells = np.append(stored.data, np.zeros(zeros))
        return sparse.csr_matrix((cells, (rows, places)), stored.shape)


@dataclass(frozen=True)
class _Bins(Operation[Numbers]):
    """One column in `count` bins of about equally many rows, and one more for missing numbers."""

    count: int

    def fit(self, columns: Sequence[Numbers], target: Target | None) -> State:
        present = columns[0][~np.isnan(columns[0])]
        quantiles = np.arange(1, self.count) / self.count
        return {"edges": np.unique(np.quantile(present, quantiles)) if len(present) else present}

    @staticmethod
    def _codes(edges: Floats, column: Numbers) -> Positions:
        values = column[:, 0]
        return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


@dataclass(frozen=True)
class BinSymbols(_Bins):
    def apply(self, state: State, columns: Sequence[Numbers]) -> Symbols:
        values = [f"bin {code}" for code in range(len(state["edges"]) + 2)]
        return Symbols(self._codes(state["edges"], columns[0]), values)


@dataclass(frozen=True)
class BinNumbers(_Bins):
    def apply(self, state: State, columns: Sequence[Numbers]) -> Numbers:
        return self._codes(state["edges"], columns[0]).astype(np.float64)[:, np.newaxis]


@dataclass(frozen=True)
class BinIndicators(_Bins):
    def apply(self, state: State, columns: Sequence[Numbers]) -> Indicators:
        return Indicators(self._codes(state["edges"], columns[0]), len(state["edges"]) + 2)

    def names(self, state: State, names: Sequence[str]) -> Sequence[str]:
        bins = [f"{names[0]} in bin {code}" for code in range(len(state["edges"]) + 1)]
        return [*bins, f"{names[0]} missing"]
