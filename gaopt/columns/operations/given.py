"""Operations on a table that stays in its owner's form, for that owner's estimator."""

from collections.abc import Sequence
from dataclasses import dataclass

import narwhals.stable.v2 as nw
import numpy as np

from gaopt.columns.dates import as_moments
from gaopt.columns.frames import AnyTable, Cells, is_frame, is_pandas, take_rows, wrapped
from gaopt.columns.numbers import as_numbers
from gaopt.columns.operation import Operation, State
from gaopt.columns.spelling import Spelling, as_text
from gaopt.columns.target import Target
from gaopt.columns.typed import Symbols


@dataclass(frozen=True)
class KeepFrame(Operation[AnyTable]):
    """An estimator that learned from a data frame gets one, also for a file's rows or a dict."""

    is_cheap = True

    def fit(self, columns: Sequence[AnyTable], target: Target | None) -> State:
        return {"empty": take_rows(columns[0], np.arange(0))}

    def apply(self, state: State, columns: Sequence[AnyTable]) -> AnyTable:
        (X,), empty = columns, state["empty"]
        if is_frame(X) or not is_frame(empty) or not isinstance(X, np.ndarray):
            return X
        if is_pandas(empty):
            pandas = nw.get_native_namespace(nw.from_native(empty.iloc[:, :0]))
            typed = [
                pandas.Series(*_for_pandas(cells, dtype))
                for cells, dtype in zip(X.T, empty.dtypes, strict=True)
            ]
            return pandas.concat(typed, axis=1).set_axis(empty.columns, axis=1)
        schema = wrapped(empty).schema
        named = {name: _for_narwhals(X[:, i], schema[name]) for i, name in enumerate(schema)}
        frame = nw.from_dict(named, backend=nw.get_native_namespace(wrapped(empty)))
        return frame.select(nw.col(name).cast(kind) for name, kind in schema.items()).to_native()


def _for_pandas(cells: Cells, dtype: AnyTable) -> tuple[object, None, object]:
    """The data, index and type of a series."""
    if dtype.name == "category":
        category_of = {as_text(category): category for category in dtype.categories}
        spelling = Spelling(category_of)
        return [category_of.get(spelling.symbol(cell)) for cell in cells], None, dtype
    if dtype.kind == "M":
        return as_moments(cells), None, None
    if dtype.kind in "fiub":
        numbers = as_numbers(cells, "point")
        is_exact = dtype.kind == "f" or (numbers % 1 == 0).all()
        return numbers, None, dtype if is_exact else float
    return [np.nan if as_text(cell) == "" else cell for cell in cells], None, dtype


def _for_narwhals(cells: Cells, dtype: nw.dtypes.DType) -> list[object]:
    if dtype.is_temporal():
        return list(as_moments(cells).tolist())
    if dtype.is_numeric() or dtype == nw.Boolean:
        return [None if np.isnan(value) else value for value in as_numbers(cells, "point").tolist()]
    return [as_text(cell) or None for cell in cells]


@dataclass(frozen=True)
class Replace(Operation[AnyTable]):
    """The first input, with the column at each of `places` replaced by one further input."""

    places: tuple[int, ...]

    is_cheap = True

    def apply(self, state: State, columns: Sequence[AnyTable]) -> AnyTable:
        X, *parts = columns
        vectors = [part.cells() if isinstance(part, Symbols) else part[:, 0] for part in parts]
        changes = list(zip(self.places, vectors, strict=True))
        if is_frame(X) and not is_pandas(X):
            frame, backend = wrapped(X), nw.get_native_namespace(wrapped(X))
            new = (nw.new_series(frame.columns[i], v.tolist(), backend=backend) for i, v in changes)
            return frame.with_columns(*new).to_native()
        if is_pandas(X):
            result = X.copy()
            for place, vector in changes:
                result.isetitem(place, vector)
            return result
        result = X.astype(np.result_type(X, *vectors))
        for place, vector in changes:
            result[:, place] = vector
        return result

    def names(self, state: State, names: Sequence[str]) -> Sequence[str]:
        return names[: len(names) - len(self.places)]
