"""Pipeline steps that carry out a candidate's choices."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline

from gaopt.datasets.arrays import Schema, as_table
from gaopt.datasets.dataset import (
    column_labels,
    is_frame,
    is_pandas,
    take_columns,
    take_rows,
)
from gaopt.datasets.sparse_tables import as_dense
from gaopt.datasets.units import Positions
from gaopt.tasks.table.encoding import bin_codes, bin_edges, names_in, numbers, symbols
from gaopt.tasks.table.requests import for_rows

RARE = "<rare>"


class SelectColumns(TransformerMixin, BaseEstimator):
    """Keep these columns. Data frames stay data frames, and matrices sparse unless `dense`."""

    dense = False  # Older pickles lack it.
    schema_: Schema | None = None  # A stored model reads new rows as its own file was read.

    def __init__(self, columns: tuple[int, ...], dense: bool = False) -> None:
        self.columns, self.dense = columns, dense

    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_features_in_ = as_table(X).shape[1]
        self.labels_ = column_labels(X)
        self.schema_ = None
        return self

    def transform(self, X: Any) -> Any:
        X = self.schema_.rows(X) if self.schema_ else as_table(X)
        if len(X.shape) != 2 or X.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has shape {X.shape}, but the model expects rows of {self.n_features_in_} "
                "features: pass all the original columns, selected or not."
            )
        if is_frame(X) and self.labels_ is not None and list(self.labels_) != column_labels(X):
            raise ValueError("X must have the columns that it had in fit, in the same order.")
        X = take_columns(X, self.columns)
        return as_dense(X) if self.dense else X

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        given = self.labels_ if input_features is None else input_features
        return names_in(given, self.n_features_in_)[list(self.columns)]


class AsGiven(TransformerMixin, BaseEstimator):
    """For input that has no columns to select: a kernel, or with `is_vector` a list of texts."""

    def __init__(self, is_vector: bool) -> None:
        self.is_vector = is_vector

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> Any:
        return X[:, 0] if self.is_vector and getattr(X, "ndim", 1) == 2 else X


class Represent(TransformerMixin, BaseEstimator):
    """Cut numeric columns into `bins` of equal count, and merge symbols seen under `pool` times."""

    def __init__(self, bins: tuple[int, ...], pool: tuple[int, ...], as_symbols: bool) -> None:
        self.bins, self.pool, self.as_symbols = bins, pool, as_symbols

    def fit(self, X: Any, y: Any = None) -> Self:
        if hasattr(X, "tocsr"):
            raise ValueError("A sparse matrix cannot be binned or pooled.")
        self.edges_ = {i: bin_edges(numbers(X, i), n) for i, n in enumerate(self.bins) if n}
        self.common_ = {
            index: {value for value, count in Counter(symbols(X, index)).items() if count >= least}
            for index, least in enumerate(self.pool)
            if least > 1
        }
        return self

    def transform(self, X: Any) -> Any:
        changed = {}
        for index, edges in self.edges_.items():
            codes = bin_codes(numbers(X, index), edges).tolist()
            changed[index] = [f"bin {code}" for code in codes] if self.as_symbols else codes
        for index, common in self.common_.items():
            changed[index] = [value if value in common else RARE for value in symbols(X, index)]
        if is_frame(X) and not is_pandas(X):
            frame, backend = nw.from_native(X, eager_only=True), nw.get_native_namespace(X)
            new = (nw.new_series(frame.columns[i], changed[i], backend=backend) for i in changed)
            return frame.with_columns(*new).to_native()
        result = X.copy() if is_frame(X) else X.astype(object if self.as_symbols else X.dtype)
        for index, values in changed.items():
            if is_frame(X):
                result.isetitem(index, values)
            else:
                result[:, index] = values
        return result

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        return names_in(input_features, len(self.bins or self.pool))


@dataclass(frozen=True)
class Sample:
    """Keep a `fraction` of the rows, after cutting each class to `class_cap` times the largest."""

    fraction: float
    class_cap: float
    seed: int

    def rows(self, y: NDArray[Any]) -> Positions:
        if not (0 < self.fraction <= 1 and 0 < self.class_cap <= 1):
            raise ValueError("train_fraction and class_cap must be above 0 and at most 1.")
        order = np.random.RandomState(self.seed).permutation(len(y))
        if y.dtype.kind == "f" and self.class_cap == 1:  # Quantities, perhaps, and not classes.
            return np.sort(order[: math.ceil(self.fraction * len(y))])
        _, classes, sizes = np.unique(y[order], return_inverse=True, return_counts=True)
        # Rounding up keeps every class, so probabilities keep their columns.
        quotas = np.ceil(self.fraction * np.minimum(sizes, self.class_cap * sizes.max()))
        place_in_class = np.empty(len(y))
        starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
        place_in_class[np.argsort(classes, kind="stable")] = np.arange(len(y)) - starts
        return np.sort(order[place_in_class < quotas[classes]])


class SampledPipeline(Pipeline):
    """It may learn from a `sample` of its training rows. A fit's parameters go to its learner."""

    def __init__(
        self,
        steps: list[tuple[str, Any]],
        *,
        sample: Sample | None = None,
        memory: Any = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(steps, memory=memory, verbose=verbose)
        self.sample = sample

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        y = np.asarray(y)
        rows = self.sample.rows(y) if self.sample else np.arange(len(y))
        prefix = "" if "model" in getattr(self[-1], "named_steps", ()) else "model__"
        own = {name.removeprefix(prefix): value for name, value in params.items()}
        X = take_rows(as_table(X), rows) if self.sample else X
        for _, step in self.steps[:-1]:
            X = step.fit_transform(X, y[rows])
        self[-1].fit(X, y[rows], **for_rows(own, rows, len(y)))
        return self
