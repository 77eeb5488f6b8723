"""Rows, their labels and what is known about their columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from gaopt.columns.frames import (
    AnyTable,
    Cells,
    Positions,
    column_values,
    is_categorical,
    is_frame,
    is_pandas,
    is_sparse,
    native_values,
    take_rows,
    wrapped,
)
from gaopt.columns.kinds import Kind, kind_of_objects
from gaopt.columns.schema import Schema
from gaopt.datasets.form import TableForm
from gaopt.datasets.sparse_tables import sparse_digest
from gaopt.text import digest


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table with one label a row.

    Read from a file, `X` is an object array: symbols are `str`, numbers are `float` and a missing
    number is NaN. A sparse file may give a CSR matrix. From Python it may also be any array, data
    frame or sparse matrix.
    """

    X: AnyTable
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
    # Those whose cells' type misleads: strings that are numbers, and truth values that are symbols.
    retyped: tuple[int, ...] = ()
    notations: Mapping[int, str] = field(default_factory=dict)  # As in `Schema`.
    warnings: Sequence[str] = ()  # What was doubtful when its files were read.

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def numeric(self) -> tuple[bool, ...]:
        """For each column, whether it holds numbers rather than symbols."""
        numeric = list(numeric_columns(self.X))
        for column in self.retyped:
            numeric[column] = not numeric[column]
        return tuple(numeric)

    @property
    def schema(self) -> Schema:
        """Its columns' names and kinds. A `Table` of its rows learns their symbols."""
        names, special = tuple(self.feature_names), {*self.dates, *self.text}
        symbolic = (i for i, is_number in enumerate(self.numeric) if not is_number)
        return Schema(
            names,
            {column: () for column in symbolic if column not in special},
            self.dates,
            self.text,
            is_named=self.layout.get("named", names != default_names(len(names))),
            is_sparse=is_sparse(self.X),
            decimal=self.layout.get("decimal") or "point",
            trims=not self.layout,
            is_literal=self.layout.get("is_literal", False),
            notations=self.notations,
        )

    def form(self) -> TableForm:
        """What it takes to read further rows like these."""
        from gaopt.columns.table import Table  # SciPy is too slow an import for --help.

        schema = Table(self.schema, self.X).learned_schema(self.schema.symbols)
        labels = () if self.y.dtype.kind == "f" else tuple(dict.fromkeys(self.y.tolist()))
        return TableForm(schema, self.target, labels, self.layout, len(self))

    @property
    def strata(self) -> Cells:
        return self.y

    def unit_keys(self) -> Iterator[int]:
        return map(hash, zip(self._row_keys(), self.y.tolist(), strict=True))

    def with_repeats_grouped(self) -> "Dataset":
        """Rows with equal features are then a group, whatever their labels."""
        codes: dict[int, int] = {}
        groups = [codes.setdefault(key, len(codes)) for key in self._row_keys()]
        return replace(self, groups=np.array(groups))

    def _row_keys(self) -> Iterator[int]:
        if hasattr(self.X, "tolil"):
            cells = self.X.tolil()
            return (hash(repr(row)) for row in zip(cells.rows, cells.data, strict=True))
        return (hash(repr(list(row))) for row in np.asarray(self.X, dtype=object))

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
            X = nw.get_native_namespace(wrapped(self.X)).concat(parts, ignore_index=True)
        elif all(map(is_frame, parts)):
            X = nw.concat([wrapped(part) for part in parts]).to_native()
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


def default_names(count: int) -> tuple[str, ...]:
    """As scikit-learn names the columns of an array."""
    return tuple(f"x{column}" for column in range(count))


def numeric_columns(X: AnyTable) -> tuple[bool, ...]:
    """For each column, whether its cells are of a number's type."""
    if not is_frame(X) and X.dtype != object:
        return (X.dtype.kind in "fiub",) * X.shape[1]
    return tuple(
        not is_categorical(X, index) and kind_of_objects(native_values(X, index)) is Kind.NUMBERS
        for index in range(X.shape[1])
    )
