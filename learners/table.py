"""Rows of symbols and numbers, encoded once as integer codes."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from numbers import Real
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Codes = NDArray[np.int32]
Indices = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Item = TypeVar("Item")

_NUMBER_PREFIX = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


@dataclass(frozen=True, eq=False)
class Column:
    """The distinct values of one column. Every field is indexed by value code.

    Attributes
    ----------
    values : list
        The values in order of first appearance. None stands for every kind of missing value.
    numbers : float64 array
        Each value read as a finite number, or NaN. As in TiMBL, the text "3rd" reads as 3.
    is_symbol : bool array
        True for a value that is neither a real number nor missing.
    """

    values: list[Any]
    numbers: Floats
    is_symbol: Flags


@dataclass(frozen=True, eq=False)
class Table:
    """Labelled rows, stored by column.

    Attributes
    ----------
    codes : int32 array of shape (n_features, n_rows)
        Indices into the values of each of `columns`.
    classes : array of shape (n_classes,)
        The sorted distinct labels.
    labels : int32 array of shape (n_rows,)
        Indices into `classes`.
    """

    codes: Codes
    columns: tuple[Column, ...]
    classes: NDArray[Any]
    labels: Codes

    @property
    def n_rows(self) -> int:
        return self.codes.shape[1]

    @property
    def n_features(self) -> int:
        return self.codes.shape[0]

    def of_features(self, features: Sequence[int]) -> Self:
        """Return the table of these columns, with a copy of one that is named twice."""
        columns = tuple(self.columns[feature] for feature in features)
        return replace(self, codes=self.codes[list(features)], columns=columns)


def encode_table(X: ArrayLike, y: ArrayLike) -> Table:
    """Encode `X` (a 2-D array, a list of rows or a data frame) and its labels `y`."""
    codes, columns = encode_columns(X)
    y = np.asarray(y)
    if y.shape != codes.shape[1:]:
        raise ValueError(
            f"y must hold one label for each of the {codes.shape[1]} rows; got shape {y.shape}."
        )
    label_codes, seen = _factorize(y.tolist())
    # Sorting only the distinct labels is far quicker than sorting a million strings.
    classes, class_of_code = np.unique(np.array(seen, dtype=y.dtype), return_inverse=True)
    return Table(codes, columns, classes, class_of_code.astype(np.int32)[label_codes])


def encode_columns(X: ArrayLike) -> tuple[Codes, tuple[Column, ...]]:
    """Return the codes of `X`, of shape (n_features, n_rows), and what they stand for."""
    rows = np.asarray(keep_cell_types(X))
    if rows.ndim != 2:
        raise ValueError(f"X must be a table with rows of equal length; got shape {rows.shape}.")
    codes = np.empty(rows.shape[::-1], dtype=np.int32)
    columns = []
    for feature in range(rows.shape[1]):
        try:
            cell_codes, cells = _factorize(rows[:, feature].tolist())
        except TypeError as error:
            raise TypeError(
                f"Each cell of the X argument must be a string or a number; column {feature} "
                f"has an {error}."
            ) from None
        # No NaN equals another, so missing values only merge in a second pass.
        merged, values = _factorize([None if _is_missing(cell) else cell for cell in cells])
        codes[feature] = merged[cell_codes]
        columns.append(column_of(values))
    return codes, tuple(columns)


def column_of(values: list[Any]) -> Column:
    """Return the column of these distinct values."""
    numbers = np.array([_read_number(value) for value in values], dtype=np.float64)
    is_symbol = np.array([v is not None and not _is_real(v) for v in values], dtype=np.bool_)
    return Column(values, numbers, is_symbol)


def keep_cell_types(X: Any) -> Any:
    """Return `X` in a form that NumPy converts without turning numbers into text, or the like."""
    if isinstance(X, list | tuple):
        return np.array(X, dtype=object)
    if hasattr(X, "iloc") and X.ndim == 2:
        return X.astype(object)
    return X


def renumber(codes: Codes) -> tuple[Codes, Codes]:
    """Number `codes` from 0 by first appearance. Return them, and the old code of each new one."""
    first = np.full(codes.max(initial=-1) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    old_codes = codes[np.sort(first[first < len(codes)])]
    new_codes = np.empty(len(first), dtype=np.int32)
    new_codes[old_codes] = np.arange(len(old_codes))
    return new_codes[codes], old_codes


def _factorize(items: list[Item]) -> tuple[Codes, list[Item]]:
    code_of: dict[Item, int] = defaultdict(count().__next__)
    return np.fromiter(map(code_of.__getitem__, items), np.int32, len(items)), list(code_of)


def _is_missing(value: object) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value.
        return True


def _is_real(value: object) -> bool:
    return not isinstance(value, str | bool) and isinstance(value, float | Real)


def _read_number(value: object) -> float:
    if isinstance(value, str):
        prefix = _NUMBER_PREFIX.match(value)
        number = float(prefix.group()) if prefix else math.nan
    else:
        number = float(value) if isinstance(value, float | Real) else math.nan
    return number if math.isfinite(number) else math.nan
