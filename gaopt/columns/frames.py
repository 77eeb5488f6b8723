"""The same few questions, asked of an array, a sparse matrix or a data frame of any library."""

from collections.abc import Sequence
from copy import copy
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

# An array, a sparse matrix or a data frame. They share no class, and pandas is optional.
AnyTable: TypeAlias = Any
Cells: TypeAlias = NDArray[Any]
Positions: TypeAlias = NDArray[np.intp]


def is_pandas(X: object) -> bool:
    return hasattr(X, "iloc")


def is_sparse(X: object) -> bool:
    return hasattr(X, "tocsr")


def is_frame(X: object) -> bool:
    """Of pandas, or of another library that narwhals knows, such as polars."""
    return not isinstance(X, np.ndarray) and (is_pandas(X) or nw.dependencies.is_into_dataframe(X))


def is_null(cell: object) -> bool:
    """Whether it is None, NaN, NaT or pandas' NA."""
    try:
        return cell is None or bool(cell != cell)
    except TypeError:  # pandas' NA has no truth value.
        return True


def as_table(X: AnyTable) -> AnyTable:
    """Make `X` indexable by row and column, without turning its numbers into strings."""
    if is_frame(X):
        return X
    if is_sparse(X):
        return X.tocsr()
    array = np.asarray(X)
    return np.asarray(X, dtype=object) if array.dtype.kind in "US" else array


def as_dense(X: AnyTable) -> AnyTable:
    return X.toarray() if is_sparse(X) else X


def column_labels(X: AnyTable) -> list[object] | None:
    """A data frame's column labels. Other tables have none."""
    if not is_frame(X):
        return None
    return X.columns.tolist() if is_pandas(X) else list(wrapped(X).columns)


def take_rows(X: AnyTable, rows: Positions) -> AnyTable:
    if is_pandas(X):
        return X.iloc[rows]
    return wrapped(X)[rows].to_native() if is_frame(X) else X[rows]


def take_columns(X: AnyTable, columns: Sequence[int]) -> AnyTable:
    if tuple(columns) == tuple(range(X.shape[1])):
        return X
    if is_pandas(X):
        return X.iloc[:, list(columns)]
    return wrapped(X)[:, list(columns)].to_native() if is_frame(X) else X[:, list(columns)]


def column_values(X: AnyTable, index: int) -> Cells:
    """One column as an array; whatever a data frame counts as missing becomes NaN."""
    if is_pandas(X):
        return X.iloc[:, index].to_numpy(dtype=object, na_value=np.nan)
    if is_frame(X):
        cells = wrapped(X)[:, index].to_list()
        return np.fromiter((np.nan if cell is None else cell for cell in cells), object, len(cells))
    return X[:, [index]].toarray().ravel() if is_sparse(X) else X[:, index]


def native_values(X: AnyTable, index: int) -> Cells:
    """As `column_values`, but a frame's numbers and moments keep NumPy's type, which is quicker."""
    if is_pandas(X):
        column = X.iloc[:, index]
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiubM":
            return column.to_numpy()
    elif is_frame(X):
        column = wrapped(X)[:, index]
        if column.dtype.is_float() or column.dtype.is_integer():
            return column.to_numpy()
    return column_values(X, index)


def as_cells(X: AnyTable) -> Cells:
    """A data frame as an array in which each cell keeps its type. It is read in one call."""
    if is_pandas(X):
        return X.to_numpy(dtype=object)
    cells = np.empty(X.shape, dtype=object)
    for index, column in enumerate(wrapped(X).to_dict(as_series=False).values()):
        cells[:, index] = np.fromiter(column, object, len(column))
    return cells


def is_categorical(X: AnyTable, index: int) -> bool:
    """Whether pandas declares this column as categories."""
    return is_pandas(X) and X.dtypes.iloc[index].name == "category"


def is_declared_category(X: AnyTable, index: int) -> bool:
    """In a frame of any library."""
    if is_pandas(X):
        return is_categorical(X, index)
    return is_frame(X) and wrapped(X)[:, index].dtype in (nw.Categorical, nw.Enum)


def has_sparse_columns(X: AnyTable) -> bool:
    return is_pandas(X) and X.ndim == 2 and any(hasattr(kind, "fill_value") for kind in X.dtypes)


def frame_as_sparse(X: AnyTable) -> AnyTable:
    """A pandas frame of numbers with sparse columns as a matrix; anything else as it is."""
    if not has_sparse_columns(X) or any(kind.kind not in "fiub" for kind in X.dtypes):
        return X
    from scipy import sparse  # Too slow an import for --help.

    columns = (column.to_numpy(float, na_value=np.nan)[:, np.newaxis] for _, column in X.items())
    return sparse.hstack([sparse.csc_matrix(column) for column in columns]).tocsr()


def own_copy(X: AnyTable) -> AnyTable:
    """A step or a learner may write into its input, which others then need."""
    return X.copy() if is_sparse(X) or is_pandas(X) else copy(X)


def frame_library(frame: AnyTable) -> str:
    """The name of the module that makes such data frames."""
    return "pandas" if is_pandas(frame) else nw.get_native_namespace(wrapped(frame)).__name__


def wrapped(frame: AnyTable) -> nw.DataFrame[AnyTable]:
    return nw.from_native(frame, eager_only=True)


def distinct_names(written: Sequence[str]) -> list[str]:
    """Column names without padding. An empty or repeated one gets its column's number."""
    written = [name.strip() for name in written]
    names: dict[str, None] = {}
    taken = set(written)
    for number, name in enumerate(written, 1):
        if not name or name in names:
            name = f"{name or 'column'}_{number}"
            while name in taken:
                name += "_"
            taken.add(name)
        names[name] = None
    return list(names)
