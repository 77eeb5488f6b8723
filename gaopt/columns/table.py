"""Rows as typed columns. Every cell that reaches a learner is read here."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import TypeVar, cast

import numpy as np
from scipy import sparse

from gaopt.columns.dates import as_moments, iso_text, utc_offsets
from gaopt.columns.frames import (
    AnyTable,
    Cells,
    Positions,
    as_cells,
    column_values,
    frame_as_sparse,
    is_categorical,
    is_frame,
    is_sparse,
    native_values,
    take_columns,
)
from gaopt.columns.kinds import Kind
from gaopt.columns.numbers import as_numbers, is_missing
from gaopt.columns.profile import Profile
from gaopt.columns.schema import Schema
from gaopt.columns.spelling import as_text, first_spellings
from gaopt.columns.typed import Floats, Moments, Numbers, SparseNumbers, Symbols, Texts, first_rows
from gaopt.columns.units import plain_cells
from gaopt.errors import GaoptError

Read = TypeVar("Read")
_MOST_DOUBTS = 5
_FEW_ROWS = 200  # Up to here, a frame is read quicker in one call than column by column.


class Table:
    """`X` under a schema. A column is read when it is first asked for, and only once."""

    def __init__(self, schema: Schema, X: AnyTable) -> None:
        self.schema = schema
        self._given, self._places = schema.locate(X)
        self._read: dict[tuple[Kind, int], object] = {}

    def __len__(self) -> int:
        return int(self._given.shape[0])

    def given(self, columns: Sequence[int]) -> AnyTable:
        """These columns unread, in the form in which they came."""
        return take_columns(self._given, [self._places[column] for column in columns])

    def numbers(self, columns: Sequence[int]) -> Numbers:
        """Infinity counts as missing, since no learner can scale it."""
        if len(columns) and is_sparse(self._source):
            return self.sparse_numbers(columns).toarray()
        vectors = [self._once(Kind.NUMBERS, column, self._numbers) for column in columns]
        return np.array(vectors, dtype=np.float64).reshape(len(columns), len(self)).T

    def sparse_numbers(self, columns: Sequence[int]) -> SparseNumbers:
        """No zero is stored, whether or not it was written out."""
        if not is_sparse(self._source):
            return sparse.csr_matrix(self.numbers(columns))
        chosen = take_columns(self._source, [self._places[column] for column in columns])
        matrix = sparse.csr_matrix(chosen, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        if (infinite := np.isinf(matrix.data)).any():
            self._warn_of_infinity(columns[matrix.indices[infinite][0]])
            matrix.data[infinite] = np.nan
        return matrix

    def symbols(self, column: int) -> Symbols:
        """A column of any kind can be read as symbols."""
        return self._once(Kind.SYMBOLS, column, self._symbols)

    def moments(self, column: int) -> Moments:
        return self._once(Kind.DATES, column, self._moments)

    def texts(self, column: int) -> Texts:
        return self._once(Kind.TEXT, column, self._texts)

    def cells(self) -> Cells:
        """All columns as a reader leaves a file's: floats, and strings for the other kinds."""
        cells = np.empty((len(self), len(self.schema.names)), dtype=object)
        for column in range(cells.shape[1]):
            kind = self.schema.kind(column)
            if kind is Kind.NUMBERS:
                cells[:, column] = self.numbers([column])[:, 0]
            elif kind is Kind.TEXT:
                cells[:, column] = self.texts(column)
            else:
                cells[:, column] = self.symbols(column).cells()
        return cells

    def check_numbers(self) -> None:
        """Read them all now, so that any warning comes before a search that would hide it."""
        columns = [c for c in range(len(self.schema.names)) if self.schema.kind(c) is Kind.NUMBERS]
        if is_sparse(self._source):
            self.sparse_numbers(columns)
        else:
            for column in columns:
                self._once(Kind.NUMBERS, column, self._numbers)

    def learned_schema(self, columns: Iterable[int]) -> Schema:
        """The schema for new rows. It knows what these rows have in `columns`."""
        schema, columns = self.schema, sorted(set(columns))
        symbols = {column: self.symbols(column) for column in columns if column in schema.symbols}
        numeric = [column for column in columns if (Kind.NUMBERS, column) in self._read]
        numbers = self.numbers(numeric)
        profile = Profile(
            tuple(numeric),
            np.fmin.reduce(numbers, axis=0),
            np.fmax.reduce(numbers, axis=0),
            {column: np.bincount(each.codes) for column, each in symbols.items()},
            {c: self._usual_offsets(c) for c in columns if (Kind.DATES, c) in self._read},
        )
        learned = {column: tuple(each.values) for column, each in symbols.items()}
        return replace(schema, symbols={**schema.symbols, **learned}, trims=True, profile=profile)

    def warn_of_surprises(self) -> None:
        """Once a model has read its columns: wherever they are unlike its training rows."""
        schema, profile = self.schema, self.schema.profile
        if profile is None:
            return
        doubts = list(profile.wild_numbers(self.numbers(profile.numeric), schema.names))
        for column in profile.counts:
            if (Kind.SYMBOLS, column) in self._read:
                name, known = schema.names[column], schema.spellings[column].known
                doubts += profile.unseen_symbols(column, name, known, self.symbols(column))
        for doubt in doubts[:_MOST_DOUBTS]:
            warnings.warn(doubt, stacklevel=2)

    @cached_property
    def _source(self) -> AnyTable:
        X = frame_as_sparse(self._given) if self.schema.is_sparse else self._given
        return as_cells(X) if is_frame(X) and len(self) <= _FEW_ROWS else X

    def _once(self, kind: Kind, column: int, read: Callable[[int], Read]) -> Read:
        if (kind, column) not in self._read:
            try:
                self._read[kind, column] = read(column)
            except (OverflowError, TypeError, ValueError) as error:
                wanted = Kind.DATES if column in self.schema.dates else kind
                name = self.schema.names[column]
                raise GaoptError(f"The column {name!r} needs {wanted}: {error}.") from error
        return cast(Read, self._read[kind, column])

    def _numbers(self, column: int) -> Floats:
        cells = native_values(self._source, self._places[column])
        cells = plain_cells(cells, self.schema.notations.get(column))
        values = as_numbers(cells, self.schema.decimal)
        if (infinite := np.isinf(values)).any():
            self._warn_of_infinity(column)
            return np.where(infinite, np.nan, values)
        return values

    def _moments(self, column: int) -> Moments:
        """A time with a zone and one without are compared as local times."""
        codes, distinct, offsets = self._distinct_dates(column)
        moments = as_moments(distinct, self.schema.notations.get(column))
        profile = self.schema.profile
        if profile is None or column not in profile.offsets:
            return moments[codes]
        usual, has_zone = profile.offsets[column], ~np.isnan(offsets)
        differs = ~np.isnat(moments) & (has_zone != bool(usual))
        if differs.any() and (len(usual) > 1 or self.schema.is_literal):
            warnings.warn(
                f"The column {self.schema.names[column]!r} has times with an offset from UTC "
                "either here or in the training rows, but not in both. Write them alike.",
                stacklevel=2,
            )
        if not self.schema.is_literal:
            shift = np.where(differs, -usual[0] if usual else offsets, 0)
            moments = moments + shift.astype("timedelta64[s]")
        return moments[codes]

    def _distinct_dates(self, column: int) -> tuple[Positions, Cells, Floats]:
        """Each row's place among the distinct cells, those cells, and their offsets from UTC."""
        cells = native_values(self._source, self._places[column])
        if cells.dtype.kind == "M":
            return np.arange(len(cells)), cells, np.full(len(cells), np.nan)
        codes, listed = _factorize(cells)
        distinct = np.fromiter(listed, object, len(listed))
        return codes, distinct, utc_offsets(distinct, self.schema.notations.get(column))

    def _usual_offsets(self, column: int) -> tuple[float, ...]:
        """Where only some of its times have a zone, the others were taken for UTC."""
        codes, _, offsets = self._distinct_dates(column)
        if np.isnan(offsets).all():
            return ()
        present = np.nan_to_num(offsets)[codes][~np.isnat(self.moments(column))]
        return tuple(offset for offset, _ in Counter(present.tolist()).most_common())

    def _texts(self, column: int) -> Texts:
        texts = map(as_text, column_values(self._source, self._places[column]).tolist())
        tidied = ("" if is_missing(text) else text.strip() for text in texts)
        return np.fromiter(tidied, object, len(self))

    def _symbols(self, column: int) -> Symbols:
        if column in self.schema.dates:
            moments, codes = np.unique(self.moments(column), return_inverse=True)
            return Symbols(codes, [iso_text(moment) for moment in moments])
        codes, distinct = _distinct_cells(self._source, self._places[column])
        if spelling := self.schema.spellings.get(column):
            spelling.warn_if_unclear(self.schema.names[column], distinct)
            return Symbols.merging(codes, [spelling.symbol(cell) for cell in distinct])
        texts = [as_text(cell) for cell in distinct]
        symbol_of = first_spellings(texts, self.schema.trims)
        return Symbols.merging(codes, [symbol_of[text] for text in texts])

    def _warn_of_infinity(self, column: int) -> None:
        name = self.schema.names[column]
        warnings.warn(f"The column {name!r} holds infinity, which counts as missing.", stacklevel=2)


def _distinct_cells(X: AnyTable, place: int) -> tuple[Positions, list[object]]:
    """As `_factorize`, for a column. Of declared categories, only one cell each is read."""
    if not is_categorical(X, place):
        return _factorize(column_values(X, place))
    declared = X.iloc[:, place].cat.codes.to_numpy(np.intp) + 1  # A hole has the code -1.
    firsts = first_rows(declared)
    codes = np.zeros(declared.max(initial=0) + 1, np.intp)
    codes[declared[firsts]], distinct = _factorize(column_values(X.iloc[firsts, [place]], 0))
    return codes[declared], distinct


def _factorize(cells: Cells) -> tuple[Positions, list[object]]:
    """Each cell's position among the distinct cells, and those in order of appearance."""
    items = list(cells) if cells.dtype.kind == "M" else cells.tolist()
    code_of: dict[object, int] = defaultdict(count().__next__)
    try:
        return np.fromiter(map(code_of.__getitem__, items), np.intp, len(items)), list(code_of)
    except TypeError:  # A list or a dict, which a user's own pipeline may read.
        return _factorize(np.array(list(map(repr, items)), dtype=object))
