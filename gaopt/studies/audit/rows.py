"""A table as one matrix of numbers, for an audit to look at."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaopt.columns.frames import Cells, Positions, is_sparse
from gaopt.columns.kinds import Kind
from gaopt.columns.table import Table
from gaopt.columns.typed import Floats
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import first_seen_codes
from gaopt.search.quiet import ignoring

MOST_CELLS = 20_000_000
FEWEST_COLUMNS = 20
MOST_SPARSE_COLUMNS = 200
LOPSIDED = 0.8


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    values: Floats  # Numbers, seconds, or the codes of symbols and texts. NaN is missing.
    symbols: tuple[str, ...] = ()

    @cached_property
    def codes(self) -> Positions:
        """Equal for equal values."""
        return np.unique(self.values, return_inverse=True)[1]

    def in_periods(self, count: int) -> "Column":
        """Cut into so many ranges with equally many of its values."""
        return replace(self, values=(self.codes * count // (self.codes.max() + 1)).astype(float))

    @property
    def is_ordered(self) -> bool:
        return self.kind in (Kind.NUMBERS, Kind.DATES)


@dataclass(frozen=True, eq=False)
class Rows:
    data: Dataset
    is_quantity: bool

    @cached_property
    def target(self) -> Cells:
        """The quantities, or the codes of the classes."""
        if self.is_quantity:
            return self.data.y.astype(float)
        return first_seen_codes(self.data.y)

    @cached_property
    def columns(self) -> list[Column]:
        """Of a very large table the first ones, and of a sparse one the fullest."""
        data, most = self.data, max(FEWEST_COLUMNS, MOST_CELLS // len(self.data))
        places = np.arange(len(data.feature_names))
        if is_sparse(data.X):
            filled = np.ravel((data.X != 0).sum(axis=0))
            places, most = np.argsort(-filled, kind="stable"), min(most, MOST_SPARSE_COLUMNS)
        table = Table(data.schema, data.X)
        with ignoring(UserWarning):  # The task says what is odd about the cells.
            return [_read(table, place) for place in places[:most].tolist()]

    @cached_property
    def weights(self) -> Floats:
        return np.ones(len(self.data)) if self.data.weights is None else self.data.weights

    @cached_property
    def class_weights(self) -> Floats | None:
        """Those that make all classes count alike, if one is so large that it hides the others."""
        if self.is_quantity:
            return None
        shares = np.bincount(self.target) / len(self.data)
        return 1 / shares if shares.max() >= LOPSIDED else None

    @property
    def score_weights(self) -> Floats:
        if self.class_weights is None:
            return self.weights
        return self.weights * self.class_weights[self.target]


def _read(table: Table, place: int) -> Column:
    name, kind = table.schema.names[place], table.schema.kind(place)
    if table.schema.is_sparse:
        return Column(name, kind, np.ravel(table.sparse_numbers([place]).sum(axis=1)))
    if kind is Kind.NUMBERS:
        return Column(name, kind, table.numbers([place])[:, 0])
    if kind is Kind.DATES:
        seconds = (table.moments(place) - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        return Column(name, kind, seconds)
    symbols = table.symbols(place)
    return Column(name, kind, symbols.codes.astype(float), tuple(symbols.values))
