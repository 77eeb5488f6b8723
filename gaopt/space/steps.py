"""Pipeline steps that carry out a candidate's choices."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from gaopt.datasets.dataset import is_frame, take_columns


class SelectColumns(TransformerMixin, BaseEstimator):
    """Keep these columns. Data frames stay data frames, and sparse matrices stay sparse."""

    def __init__(self, columns: tuple[int, ...]) -> None:
        self.columns = columns

    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_features_in_ = as_table(X).shape[1]
        return self

    def transform(self, X: Any) -> Any:
        X = as_table(X)
        if X.ndim != 2 or X.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has shape {X.shape}, but the model expects rows of {self.n_features_in_} "
                "features: pass all the original columns, selected or not."
            )
        return take_columns(X, self.columns)


def as_table(X: Any) -> Any:
    """Make `X` indexable by row and column, without turning its numbers into strings."""
    if is_frame(X):
        return X
    if hasattr(X, "tocsr"):
        return X.tocsr()
    array = np.asarray(X)
    return np.asarray(X, dtype=object) if array.dtype.kind in "US" else array
