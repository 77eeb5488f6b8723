"""Operations on a table that stays in its owner's form, for that owner's estimator."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import narwhals.stable.v2 as nw
import numpy as np

from gaopt.columns.dates import as_moments
from gaopt.columns.frames import (
    AnyTable,
    Cells,
    as_cells,
    column_labels,
    column_values,
    is_frame,
    is_null,
    is_pandas,
    take_rows,
    wrapped,
)
from gaopt.columns.kinds import Kind, kind_of_objects
from gaopt.columns.numbers import as_numbers
from gaopt.columns.operation import Operation, State
from gaopt.columns.spelling import Spelling, as_text
from gaopt.columns.target import Target
from gaopt.columns.typed import Symbols


@dataclass(frozen=True)
class OnlyColumn(Operation[AnyTable]):
    """As a vector, which is what a text vectoriser takes."""

    def apply(self, state: State, columns: Sequence[AnyTable]) -> Cells:
        return column_values(columns[0], 0)


@dataclass(frozen=True)
class LikeTraining(Operation[AnyTable]):
    """New rows in the library, the types and the spellings that the training rows had."""

    def fit(self, columns: Sequence[AnyTable], target: Target | None) -> State:
        (X,) = columns
        kinds, known = [], {}
        for place in range(X.shape[1]):
            kinds.append(kind_of_objects(cells := column_values(X, place)))
            if kinds[-1] is Kind.SYMBOLS:
                # A value of a single row, such as a whole text, has no place in a model.
                counts = Counter(filter(_is_simple, cells))
                known[place] = {as_text(c): c for c, n in counts.items() if n > 1 or is_null(c)}
        spellings = {place: Spelling(symbols) for place, symbols in known.items()}
        empty = take_rows(X, np.arange(0))
        return {"empty": empty, "kinds": kinds, "known": known, "spellings": spellings}

    def apply(self, state: State, columns: Sequence[AnyTable]) -> AnyTable:
        (X,), empty = columns, state["empty"]
        if is_pandas(empty):
            return self._as_pandas(state, X)
        vectors = [self._read(state, place, column_values(X, place)) for place in range(X.shape[1])]
        if not is_frame(empty):
            return np.column_stack([vector.astype(object) for vector in vectors])
        frame = wrapped(empty)
        cells = ([None if is_null(cell) else cell for cell in each.tolist()] for each in vectors)
        named = dict(zip(frame.columns, cells, strict=True))
        untyped = nw.from_dict(named, backend=nw.get_native_namespace(frame))
        return untyped.select(nw.col(n).cast(kind) for n, kind in frame.schema.items()).to_native()

    def masked(self, state: State, masks: Mapping[str, str], salt: str) -> State:
        return state  # It holds no rare symbol.

    def _as_pandas(self, state: State, X: AnyTable) -> AnyTable:
        import pandas

        empty = state["empty"]
        frame = X.copy() if is_pandas(X) else pandas.DataFrame(as_cells(X) if is_frame(X) else X)
        for place, (given, wanted) in enumerate(zip(frame.dtypes, empty.dtypes, strict=True)):
            if given != wanted or wanted.kind not in "fiubmM":
                cells = self._read(state, place, column_values(frame, place))
                frame.isetitem(place, _as_pandas_type(pandas.Series(cells, frame.index), wanted))
        return frame.set_axis(empty.columns, axis=1)

    def _read(self, state: State, place: int, cells: Cells) -> Cells:
        if state["kinds"][place] is Kind.NUMBERS:
            return as_numbers(cells, "point")
        if state["kinds"][place] is Kind.DATES:
            return as_moments(cells)
        known, spelling = state["known"][place], state["spellings"][place]
        name = (column_labels(state["empty"]) or range(len(state["kinds"])))[place]
        spelling.warn_if_unclear(str(name), filter(_is_simple, cells))
        read = (known.get(spelling.known_symbol(c), c) if _is_simple(c) else c for c in cells)
        return np.fromiter(read, object, len(cells))


def _is_simple(cell: object) -> bool:
    """Unlike a list or a dict, which only its owner's pipeline can read."""
    return cell is None or np.isscalar(cell)


def _as_pandas_type(series: AnyTable, dtype: AnyTable) -> AnyTable:
    """Where that loses nothing: whole numbers may now have fractions, or holes."""
    if dtype.name == "category":
        return series.where(series.isin(dtype.categories)).astype(dtype)
    if dtype.kind == "M" and getattr(dtype, "tz", None):
        return series.dt.tz_localize("UTC").astype(dtype)
    if dtype.kind in "iub" and not (series % 1 == 0).all():
        return series
    return series.astype(dtype)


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
