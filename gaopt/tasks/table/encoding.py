"""Symbols and missing values as the numbers that scikit-learn's learners need."""

from collections import Counter
from itertools import repeat
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler

from gaopt.datasets.dataset import column_values, is_frame, is_pandas

MAX_DENSE_VALUES = 254  # For each column; also what histogram boosting can hold.
MAX_DENSE_WIDTH = 100  # A wider one-hot matrix is sparse.
BINS = 10
Indicators = tuple[NDArray[Any], int, float]  # Each row's code or -1, their number, and a weight.


class Encode(TransformerMixin, BaseEstimator):
    """Learn an encoding of each column from the training rows.

    | style | a symbol | a number |
    |---|---|---|
    | one-hot | an indicator for each value | standardised; if missing, the mean and a flag |
    | dense | the same for the commonest values, never sparse | the same |
    | binned | as one-hot | an indicator for each decile, and one for missing |
    | ordinal | its rank by frequency, NaN if rare | as it is |
    | plain | not taken | as it is |

    One-hot scales a sparse matrix without centring it, so that it stays sparse.
    `weights` multiply all that a column turns into.
    scikit-learn's `ColumnTransformer` takes longer than most fits that it feeds, so it replaces
    this step only in an exported model.
    """

    scaler_: StandardScaler | None = None
    passes_sparse_ = False

    def __init__(
        self, style: str, numeric: tuple[bool, ...], weights: tuple[float, ...] | None = None
    ) -> None:
        self.style, self.numeric, self.weights = style, numeric, weights

    def fit(self, X: Any, y: Any = None) -> Self:
        stays_sparse = self.style == "one-hot" and sparse.issparse(X)
        self.scaler_ = StandardScaler(with_mean=False).fit(X) if stays_sparse else None
        self.passes_sparse_ = self.style == "ordinal" and sparse.issparse(X)
        self.columns_: list[Any] = (
            []
            if self.style == "plain" or stays_sparse or self.passes_sparse_
            else [
                self._learn_numbers(numbers(X, index))
                if is_numeric
                else self._learn_symbols(X, index)
                for index, is_numeric in enumerate(self.numeric)
            ]
        )
        return self

    def transform(self, X: Any) -> Any:
        weights = self.weights or (1.0,) * len(self.numeric)
        if self.style == "plain":
            if is_frame(X) and not is_pandas(X):
                frame = nw.from_native(X, eager_only=True)
                return frame.select(*(nw.nth(i) * w for i, w in enumerate(weights))).to_native()
            return X @ sparse.diags(weights) if sparse.issparse(X) else X * np.array(weights)
        if self.passes_sparse_:
            return sparse.csr_matrix(X if sparse.issparse(X) else np.asarray(X, float), dtype=float)
        if self.scaler_ is not None:
            return self._scale(X, self.scaler_)
        return self.assemble(*self.pieces(X), X.shape[0])

    def pieces(self, X: Any) -> tuple[list[NDArray[Any]], list[Indicators]]:
        weights = self.weights or (1.0,) * len(self.numeric)
        reals: list[NDArray[Any]] = []
        indicators: list[Indicators] = []
        for index, learned in enumerate(self.columns_):
            if not self.numeric[index]:
                codes = np.fromiter(map(learned.get, symbols(X, index), repeat(-1)), np.int32)
                if self.style == "ordinal":
                    reals.append(np.where(codes < 0, np.nan, codes))
                else:
                    indicators.append((codes, len(learned), weights[index]))
                continue
            values = numbers(X, index)
            missing = np.isnan(values)
            if self.style == "ordinal":
                reals.append(values if learned else np.zeros(len(values)))
            elif self.style == "binned":
                indicators.append((bin_codes(values, learned), len(learned) + 2, weights[index]))
            else:
                mean, spread, flagged = learned
                reals.append(np.where(missing, 0, (values - mean) / spread) * weights[index])
                reals += [missing * weights[index]] * flagged
        return reals, indicators

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """In the order of `transform`: real columns, then indicators such as `colour=red`."""
        names = names_in(input_features, len(self.numeric))
        if self.style in ("plain", "ordinal") or self.scaler_ is not None:
            return names
        reals: list[str] = []
        indicators: list[str] = []
        for name, is_numeric, learned in zip(names, self.numeric, self.columns_, strict=True):
            if not is_numeric:
                indicators += [f"{name}={value}" for value in learned]
            elif self.style == "binned":
                indicators += [f"{name} in bin {code}" for code in range(len(learned) + 1)]
                indicators.append(f"{name} missing")
            else:
                *_, flagged = learned
                reals += [name] + [f"{name} missing"] * flagged
        return np.array(reals + indicators, dtype=object)

    def _scale(self, X: Any, scaler: StandardScaler) -> Any:
        X = sparse.csr_matrix(X if sparse.issparse(X) else np.asarray(X, float), dtype=float)
        filled = np.where(np.isnan(X.data), scaler.mean_[X.indices], X.data)
        factors = np.asarray(self.weights or 1.0) / scaler.scale_
        cells = np.nan_to_num(filled * factors[X.indices])  # A column may have had no number.
        return sparse.csr_matrix((cells, X.indices.copy(), X.indptr.copy()), X.shape)

    def _learn_symbols(self, X: Any, index: int) -> dict[Any, int]:
        limit = MAX_DENSE_VALUES if self.style in ("dense", "ordinal") else None
        commonest = Counter(symbols(X, index)).most_common(limit)
        return {value: code for code, (value, _) in enumerate(commonest)}

    def _learn_numbers(self, values: NDArray[np.float64]) -> Any:
        present = values[~np.isnan(values)]
        if self.style == "binned":
            return bin_edges(values, BINS)
        if self.style == "ordinal":
            return len(present) > 0  # Boosting cannot bin a column without any number.
        mean, spread = (present.mean(), present.std()) if len(present) else (0, 0)
        return mean, spread or 1, len(present) < len(values)

    def assemble(self, reals: list[NDArray[Any]], indicators: list[Indicators], rows: int) -> Any:
        dense = np.array(reals, dtype=np.float64).reshape(len(reals), rows).T
        if not indicators:
            return dense
        columns, widths, weights = zip(*indicators, strict=True)
        codes, starts = np.column_stack(columns), np.cumsum([0, *widths])
        known = codes >= 0
        pointers = np.concatenate([[0], np.cumsum(known.sum(axis=1))])
        cells = np.broadcast_to(np.array(weights, dtype=np.float64), codes.shape)[known]
        hot = sparse.csr_matrix((cells, (codes + starts[:-1])[known], pointers), (rows, starts[-1]))
        if self.style == "dense" or starts[-1] <= MAX_DENSE_WIDTH:
            return np.hstack([dense, hot.toarray()])
        return sparse.hstack([dense, hot], format="csr") if reals else hot


def names_in(given: Any, count: int) -> NDArray[Any]:
    """A step's input columns by name; without names, as scikit-learn numbers them."""
    names = (f"x{index}" for index in range(count)) if given is None else map(str, given)
    return np.array(list(names), dtype=object)


def numbers(X: Any, index: int) -> NDArray[np.float64]:
    return np.asarray(column_values(X, index), dtype=np.float64)


def symbols(X: Any, index: int) -> list[Any]:
    """A column's values, with None for NaN, which would not even match itself."""
    return [None if value != value else value for value in column_values(X, index).tolist()]


def bin_edges(values: NDArray[np.float64], bins: int) -> NDArray[np.float64]:
    """The inner edges of bins that hold about equally many of `values`."""
    present = values[~np.isnan(values)]
    shares = np.arange(1, bins) / bins
    return np.unique(np.quantile(present, shares)) if len(present) else present


def bin_codes(values: NDArray[np.float64], edges: NDArray[np.float64]) -> NDArray[np.intp]:
    """Each value's bin; missing values get the bin after the last."""
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))
