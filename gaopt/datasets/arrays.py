"""Rows that come from Python: arrays, lists, data frames and sparse matrices."""

from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_consistent_length, column_or_1d

from gaopt.datasets.dataset import Dataset, column_values, is_frame
from gaopt.datasets.sparse_tables import as_dense, is_sparse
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


def as_rows_of(known: Dataset, X: Any) -> Any:
    """`X` with the columns and cell types of `known`, a table that was read from a file.

    A data frame that has all the features' names is matched by name, and may have other columns.
    """
    X, names = as_table(X), list(known.feature_names)
    if is_frame(X):
        own = [str(name) for name in X.columns]
        absent = [name for name in names if name not in own]
        if not absent:
            X = X.iloc[:, [own.index(name) for name in names]]
        elif known.layout.get("named", True) and any(isinstance(n, str) for n in X.columns):
            raise GaoptError(
                f"X lacks the column {absent[0]!r}. To match by position, pass X.to_numpy()."
            )
    if X.ndim != 2 or X.shape[1] != len(names):
        raise GaoptError(
            f"X has shape {X.shape}, but the model expects rows of {len(names)} features: pass "
            "all the original columns, selected or not."
        )
    if is_sparse(X) and all(known.numeric):
        return X if is_sparse(known.X) else as_dense(X)
    rows = np.empty(X.shape, dtype=object)
    for index, is_numeric in enumerate(known.numeric):
        cells = column_values(X, index)
        try:
            rows[:, index] = (
                cells.astype(np.float64)
                if is_numeric
                else _spelled(cells, column_values(known.X, index))
            )
        except (TypeError, ValueError) as error:
            raise GaoptError(f"The column {names[index]!r} needs numbers: {error}.") from error
    return rows


def _spelled(cells: Any, symbols: Any) -> list[str]:
    """Cells as a file spelled them: pandas reads `007` as 7, and an empty cell as NaN."""
    spellings: dict[float, str] = {}
    for symbol in dict.fromkeys(symbols):
        with suppress(ValueError):
            spellings.setdefault(float(symbol), symbol)

    def spell(cell: Any) -> str:
        if cell is None or cell != cell:
            return ""
        return str(cell) if isinstance(cell, str | bool) else spellings.get(cell, str(cell))

    return [spell(cell) for cell in cells.tolist()]


def as_dataset(X: Any, y: Any, groups: Any = None, owner: Any = None) -> Dataset:
    if y is None:
        raise GaoptError("A search requires y to be passed, but the target y is None.")
    X = check_rows(as_table(X), owner, least=2)
    if is_frame(y):  # scikit-learn would turn nullable integers and booleans into floats.
        if np.any(y.isna().to_numpy()):
            raise GaoptError("Input y contains NaN: every row needs a label.")
        y = y.to_numpy()
    y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
    check_consistent_length(X, y, groups)
    names = X.columns if is_frame(X) else (f"x{column}" for column in range(X.shape[1]))
    return Dataset(
        X, y, tuple(map(str, names)), groups=None if groups is None else np.asarray(groups)
    )
