"""Rows that come from Python: arrays, lists, data frames and sparse matrices."""

import sys
import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, column_or_1d

from gaopt.columns.date_patterns import century_doubt
from gaopt.columns.frames import (
    AnyTable,
    Cells,
    as_cells,
    as_table,
    column_labels,
    is_declared_category,
    is_frame,
    is_pandas,
    native_values,
    take_rows,
)
from gaopt.columns.kinds import (
    Kind,
    are_truth_values,
    is_free_text,
    kind_of_objects,
    kind_of_strings,
    notation_of,
)
from gaopt.datasets.dataset import Dataset, default_names
from gaopt.errors import GaoptError


def check_rows(X: AnyTable, owner: BaseEstimator | None = None, least: int = 1) -> AnyTable:
    """Refuse what is no table, in scikit-learn's words. Return `X`, with NaN for an array's NA."""
    if isinstance(X, np.ndarray) and X.dtype == object and (pandas := sys.modules.get("pandas")):
        holes = np.fromiter((cell is pandas.NA for cell in X.flat), bool, X.size)
        X = np.where(holes.reshape(X.shape), np.nan, X) if holes.any() else X
    # Only a frame's shape can be wrong, and its first rows show that.
    cells = as_cells(take_rows(X, np.arange(min(least, X.shape[0])))) if is_frame(X) else X
    check_array(
        cells,
        accept_sparse=True,
        dtype=None,
        ensure_all_finite=False,
        ensure_min_samples=least,
        estimator=owner,
    )
    return X


def _with_kinds(data: Dataset) -> Dataset:
    """With its `dates`, `text`, `retyped` and `notations`.

    A data frame's strings are read as those of a file. An array's are symbols, or else text.
    """
    found: dict[str, list[int]] = {"dates": [], "text": [], "retyped": []}
    X, notations = data.X, {}
    has_objects = is_frame(X) or X.dtype.kind in "OMm"
    for index in range(X.shape[1] if has_objects else 0):
        if is_declared_category(X, index):
            continue
        kind = by_type = kind_of_objects(cells := native_values(X, index))
        if by_type is Kind.NUMBERS and are_truth_values(cells):
            kind = Kind.SYMBOLS
        elif by_type is Kind.SYMBOLS and (written := _notation(cells, is_frame(X))):
            kind, notations[index] = written
            texts = (cell for cell in cells if isinstance(cell, str))
            if doubt := century_doubt(texts, notations[index]):
                warnings.warn(f"The column {data.feature_names[index]!r} {doubt}", stacklevel=2)
        elif by_type is Kind.SYMBOLS and is_frame(X):
            kind = kind_of_strings(cells.tolist())
        elif by_type is Kind.SYMBOLS and is_free_text(cells):
            kind = Kind.TEXT
        if kind in (Kind.DATES, Kind.TEXT):
            found[kind].append(index)
        elif kind is not by_type:
            found["retyped"].append(index)
    dates, text, retyped = map(tuple, found.values())
    return replace(data, dates=dates, text=text, retyped=retyped, notations=notations)


def _notation(cells: Cells, reads_strings: bool) -> tuple[Kind, str] | None:
    if not reads_strings and any(isinstance(cell, str) for cell in cells):
        return None
    return notation_of(cells)


def as_dataset(
    X: AnyTable, y: AnyTable, groups: ArrayLike | None = None, owner: BaseEstimator | None = None
) -> Dataset:
    """Check a table and its labels, and find out what its columns hold."""
    if y is None:
        raise GaoptError("A search requires y to be passed, but the target y is None.")
    X = check_rows(as_table(X), owner, least=2)
    if is_pandas(y):  # scikit-learn would turn nullable integers and booleans into floats.
        if np.any(y.isna().to_numpy()):
            raise GaoptError("Input y contains NaN: every row needs a label.")
        y = y.to_numpy()
    y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
    check_consistent_length(X, y, groups)
    names = tuple(map(str, column_labels(X) or default_names(X.shape[1])))
    return _with_kinds(Dataset(X, y, names, groups=None if groups is None else np.asarray(groups)))
