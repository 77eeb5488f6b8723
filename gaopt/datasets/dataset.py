"""Rows, their labels and what is known about their columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.sparse_tables import is_sparse, sparse_digest
from gaopt.datasets.units import Positions
from gaopt.text import digest


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table with one label a row.

    Read from a file, `X` is an object array: symbols are `str`, numbers are `float` and a missing
    number is NaN. A sparse file may give a CSR matrix. From Python it may also be any array, data
    frame or sparse matrix.
    """

    X: Any
    y: NDArray[Any]
    feature_names: tuple[str, ...]
    name: str = "data"
    target: str = "class"
    # How its file was laid out, as JSON data: what `read_like` needs to read another like it.
    layout: Mapping[str, Any] = field(default_factory=dict)
    groups: NDArray[Any] | None = None
    test: "Dataset | None" = None
    split: str = "stratified"
    dev: "Dataset | None" = None
    weights: NDArray[np.float64] | None = None  # Of the rows, in training and in every score.
    order: NDArray[np.float64] | None = None  # Each row's time; without it, their own order counts.
    dates: tuple[int, ...] = ()  # The features that hold dates or times,
    text: tuple[int, ...] = ()  # and those that hold free text.

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def numeric(self) -> tuple[bool, ...]:
        """For each column, whether it holds numbers rather than symbols."""
        return numeric_columns(self.X)

    @property
    def strata(self) -> NDArray[Any]:
        return self.y

    def unit_keys(self) -> Iterator[int]:
        if hasattr(self.X, "tolil"):
            cells = self.X.tolil()
            rows: Any = zip(cells.rows, cells.data, strict=True)
        else:
            rows = map(list, np.asarray(self.X, dtype=object))
        return (hash(repr(pair)) for pair in zip(rows, self.y.tolist(), strict=True))

    def take(self, rows: Positions) -> "Dataset":
        held = {name: getattr(self, name) for name in ("y", "groups", "weights", "order")}
        taken = {name: values[rows] for name, values in held.items() if values is not None}
        return replace(self, X=take_rows(self.X, rows), test=None, dev=None, **taken)

    def followed_by(self, more: "Dataset") -> "Dataset":
        parts = [self.X, more.X]
        if any(map(is_sparse, parts)):
            from scipy import sparse

            X = sparse.vstack([sparse.csr_matrix(part, dtype=float) for part in parts], "csr")
        elif is_pandas(self.X) and is_pandas(more.X):
            X = nw.get_native_namespace(_wrapped(self.X)).concat(parts, ignore_index=True)
        elif all(map(is_frame, parts)):
            X = nw.concat([_wrapped(part) for part in parts]).to_native()
        else:
            X = np.vstack(parts)
        joined: dict[str, Any] = {"y": np.hstack([self.y, more.y])}
        if self.weights is not None or more.weights is not None:
            each = [np.ones(len(p)) if p.weights is None else p.weights for p in (self, more)]
            joined["weights"] = np.hstack(each)
        if self.order is not None:
            later = self.order.max() + 1 + np.arange(len(more))
            joined["order"] = np.hstack([self.order, later if more.order is None else more.order])
        return replace(self, X=X, groups=None, test=None, dev=None, **joined)

    @cached_property
    def digests(self) -> dict[str, str]:
        if is_sparse(self.X):
            data = sparse_digest(self.X)
        else:
            columns = (column_values(self.X, index) for index in range(len(self.feature_names)))
            data = digest([digest(column.tolist()) for column in columns])
        # Each counts only if it is there, so that runs without it keep their identity.
        given = {"weights": self.weights, "order": self.order, "text": self.text or None}
        more = {k: digest(np.asarray(v).tolist()) for k, v in given.items() if v is not None}
        return {"data": data, "labels": digest(self.y.tolist()), **more}


def is_pandas(X: Any) -> bool:
    return hasattr(X, "iloc")


def is_frame(X: Any) -> bool:
    """Of pandas, or of another library that narwhals knows, such as polars."""
    return not isinstance(X, np.ndarray) and (is_pandas(X) or nw.dependencies.is_into_dataframe(X))


def column_labels(X: Any) -> list[Any] | None:
    if not is_frame(X):
        return None
    return list(X.columns if is_pandas(X) else _wrapped(X).columns)


def take_rows(X: Any, rows: Positions) -> Any:
    if is_pandas(X):
        return X.iloc[rows]
    return _wrapped(X)[rows].to_native() if is_frame(X) else X[rows]


def take_columns(X: Any, columns: tuple[int, ...]) -> Any:
    if columns == tuple(range(X.shape[1])):
        return X
    if is_pandas(X):
        return X.iloc[:, list(columns)]
    return _wrapped(X)[:, list(columns)].to_native() if is_frame(X) else X[:, list(columns)]


def column_values(X: Any, index: int) -> NDArray[Any]:
    """One column as an array; whatever a data frame counts as missing becomes NaN."""
    if is_pandas(X):
        return X.iloc[:, index].to_numpy(dtype=object, na_value=np.nan)
    if is_frame(X):
        cells = _wrapped(X)[:, index].to_list()
        return np.fromiter((np.nan if cell is None else cell for cell in cells), object, len(cells))
    return X[:, [index]].toarray().ravel() if hasattr(X, "toarray") else X[:, index]


def as_cells(X: Any) -> NDArray[Any]:
    """A data frame as an array in which each cell keeps its type."""
    cells = np.empty(X.shape, dtype=object)
    for index in range(X.shape[1]):
        cells[:, index] = column_values(X, index)
    return cells


def is_categorical(X: Any, index: int) -> bool:
    return is_pandas(X) and X.dtypes.iloc[index].name == "category"


def is_declared_category(X: Any, index: int) -> bool:
    """In a frame of any library."""
    if is_pandas(X):
        return is_categorical(X, index)
    return _wrapped(X)[:, index].dtype in (nw.Categorical, nw.Enum)


def _wrapped(X: Any) -> Any:
    return nw.from_native(X, eager_only=True)


def numeric_columns(X: Any) -> tuple[bool, ...]:
    if not is_frame(X) and X.dtype != object:
        return (X.dtype.kind in "fiub",) * X.shape[1]
    return tuple(_holds_numbers(X, index) for index in range(X.shape[1]))


def _holds_numbers(X: Any, index: int) -> bool:
    if is_categorical(X, index):
        return False
    kinds = set(map(type, column_values(X, index))) - {type(None)}
    return all(issubclass(kind, Real) for kind in kinds)
