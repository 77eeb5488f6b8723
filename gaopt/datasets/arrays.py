"""Rows that come from Python: arrays, lists, data frames and sparse matrices."""

from typing import Any

import numpy as np
from sklearn.utils import check_array, check_consistent_length, column_or_1d

from gaopt.datasets.dataset import Dataset, is_frame
from gaopt.errors import GaoptError


def as_table(X: Any) -> Any:
    """Make `X` indexable by row and column, without turning its numbers into strings."""
    if is_frame(X):
        return X
    if hasattr(X, "tocsr"):
        return X.tocsr()
    array = np.asarray(X)
    return np.asarray(X, dtype=object) if array.dtype.kind in "US" else array


def check_rows(X: Any, owner: Any = None, least: int = 1) -> Any:
    """Refuse what is no table, in scikit-learn's words, and leave `X` as it is."""
    cells = X.astype(object) if is_frame(X) else X
    check_array(
        cells,
        accept_sparse=True,
        dtype=None,
        ensure_all_finite=False,
        ensure_min_samples=least,
        estimator=owner,
    )
    return X


def as_dataset(X: Any, y: Any, groups: Any = None, owner: Any = None) -> Dataset:
    if y is None:
        raise GaoptError("A search requires y to be passed, but the target y is None.")
    X = check_rows(as_table(X), owner, least=2)
    y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
    check_consistent_length(X, y, groups)
    names = X.columns if is_frame(X) else (f"x{column}" for column in range(X.shape[1]))
    return Dataset(
        X, y, tuple(map(str, names)), groups=None if groups is None else np.asarray(groups)
    )
