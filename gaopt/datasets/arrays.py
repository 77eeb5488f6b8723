"""Rows that come from Python: arrays, lists, data frames and sparse matrices."""

import sys
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import numpy as np
from sklearn.utils import check_array, check_consistent_length, column_or_1d

from gaopt.datasets.dataset import (
    Dataset,
    as_cells,
    column_labels,
    column_values,
    is_categorical,
    is_frame,
    is_pandas,
    take_columns,
)
from gaopt.datasets.dates import iso_text
from gaopt.datasets.formats.numbers import is_missing
from gaopt.datasets.sparse_tables import as_dense, frame_as_sparse, is_sparse
from gaopt.datasets.spellings import spelled, spellings_of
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
    """Refuse what is no table, in scikit-learn's words. Return `X`, with NaN for an array's NA."""
    if isinstance(X, np.ndarray) and X.dtype == object and (pandas := sys.modules.get("pandas")):
        holes = np.fromiter((cell is pandas.NA for cell in X.flat), bool, X.size)
        X = np.where(holes.reshape(X.shape), np.nan, X) if holes.any() else X
    cells = X.astype(object) if is_pandas(X) else as_cells(X) if is_frame(X) else X
    check_array(
        cells,
        accept_sparse=True,
        dtype=None,
        ensure_all_finite=False,
        ensure_min_samples=least,
        estimator=owner,
    )
    return X


@dataclass(frozen=True)
class Schema:
    """The columns of a stored table, without its rows."""

    names: tuple[str, ...]
    is_named: bool
    is_sparse: bool
    spellings: dict[int, dict[Any, Any]]  # For each symbolic column.
    dates: tuple[int, ...] = ()
    text: tuple[int, ...] = ()

    @classmethod
    def of(cls, known: Dataset) -> Self:
        special = {*known.dates, *known.text}
        spellings = {
            index: {} if index in special else spellings_of(column_values(known.X, index).tolist())
            for index, is_numeric in enumerate(known.numeric)
            if not is_numeric or index in special
        }
        names, named = tuple(known.feature_names), known.layout.get("named", True)
        return cls(names, named, is_sparse(known.X), spellings, known.dates, known.text)

    def rows(self, X: Any) -> Any:
        """`X` with these columns and cell types.

        A data frame that has all the features' names is matched by name, and may have others.
        """
        X = self._in_order(as_table(X))
        X = frame_as_sparse(X) if self.is_sparse else X
        if len(X.shape) != 2 or X.shape[1] != len(self.names):
            raise GaoptError(
                f"X has shape {X.shape}, but the model expects rows of {len(self.names)} features: "
                "pass all the original columns, selected or not."
            )
        if is_sparse(X) and not self.spellings:
            return X if self.is_sparse else as_dense(X)
        rows = np.empty(X.shape, dtype=object)
        for index, name in enumerate(self.names):
            cells = column_values(X, index)
            try:
                if index in self.dates:
                    rows[:, index] = [iso_text(cell) for cell in cells]
                elif index in self.text:
                    rows[:, index] = [_free_text(cell) for cell in cells.tolist()]
                elif (known := self.spellings.get(index)) is None:
                    rows[:, index] = cells.astype(np.float64)
                else:
                    rows[:, index] = [spelled(cell, known) for cell in cells.tolist()]
            except (TypeError, ValueError) as error:
                kind = "dates" if index in self.dates else "numbers"
                raise GaoptError(f"The column {name!r} needs {kind}: {error}.") from error
        return rows

    def _in_order(self, X: Any) -> Any:
        if len(X.shape) != 2 or (labels := column_labels(X)) is None:
            return X
        places = {str(label): place for place, label in reversed(list(enumerate(labels)))}
        absent = [name for name in self.names if name not in places]
        if not absent:
            return take_columns(X, tuple(places[name] for name in self.names))
        if self.is_named and any(isinstance(label, str) for label in labels):
            raise GaoptError(
                f"X lacks the column {absent[0]!r}. To match by position, pass X.to_numpy()."
            )
        return X


def _free_text(cell: Any) -> str:
    return "" if cell is None or cell != cell or is_missing(str(cell)) else str(cell).strip()


def date_columns(X: Any) -> tuple[int, ...]:
    """Those that hold date objects. In a table from Python, strings are symbols."""
    kinds = [dtype.kind for dtype in X.dtypes] if is_pandas(X) else None
    if not is_frame(X) and X.dtype.kind not in "OM":
        return ()
    maybe = (i for i in range(X.shape[1]) if not kinds or kinds[i] in "OM")
    return tuple(i for i in maybe if not is_categorical(X, i) and _are_dates(column_values(X, i)))


def _are_dates(cells: Any) -> bool:
    present = (c for c in cells if c is not None and not (isinstance(c, float) and c != c))
    filled = (isinstance(cell, date | np.datetime64) for cell in present)
    return next(filled, False) and all(filled)


def as_dataset(X: Any, y: Any, groups: Any = None, owner: Any = None) -> Dataset:
    if y is None:
        raise GaoptError("A search requires y to be passed, but the target y is None.")
    X = check_rows(as_table(X), owner, least=2)
    if is_pandas(y):  # scikit-learn would turn nullable integers and booleans into floats.
        if np.any(y.isna().to_numpy()):
            raise GaoptError("Input y contains NaN: every row needs a label.")
        y = y.to_numpy()
    y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
    check_consistent_length(X, y, groups)
    names = column_labels(X) or (f"x{column}" for column in range(X.shape[1]))
    groups = None if groups is None else np.asarray(groups)
    return Dataset(X, y, tuple(map(str, names)), groups=groups, dates=date_columns(X))
