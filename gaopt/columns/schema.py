"""What a model knows of its table's columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gaopt.columns.frames import AnyTable, as_table, column_labels, distinct_names, is_pandas
from gaopt.columns.kinds import Kind
from gaopt.columns.profile import Profile
from gaopt.columns.spelling import Spelling
from gaopt.errors import GaoptError


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns' names and kinds, and the symbols of the training rows. The rest are numbers."""

    names: tuple[str, ...]
    symbols: Mapping[int, tuple[str, ...]]  # For each symbolic column; empty before training.
    dates: tuple[int, ...] = ()
    text: tuple[int, ...] = ()
    is_named: bool = True  # If not, the names are gaopt's own, and columns go by position.
    is_sparse: bool = False
    decimal: str = "point"  # The mark that is tried first on a number that comes as text.
    trims: bool = True  # Not if a reader has done it, and has left the padding that matters.
    is_literal: bool = False  # Text is not matched by its value, as in models before release 1.2.
    profile: Profile | None = None  # Of the training rows, once there are any.
    salt: str = ""  # Of the hashes that stand for rare symbols, in a model that was shipped.
    # How text in a column is written: the pattern of its dates, or the unit of its numbers.
    notations: Mapping[int, str] = field(default_factory=dict)

    def kind(self, column: int) -> Kind:
        if column in self.symbols:
            return Kind.SYMBOLS
        if column in self.dates:
            return Kind.DATES
        return Kind.TEXT if column in self.text else Kind.NUMBERS

    @cached_property
    def spellings(self) -> dict[int, Spelling]:
        """Of the columns whose symbols are known."""
        known = {column: symbols for column, symbols in self.symbols.items() if symbols}
        return {c: Spelling(symbols, self.is_literal, self.salt) for c, symbols in known.items()}

    def locate(self, X: AnyTable) -> tuple[AnyTable, Sequence[int]]:
        """`X` as a table, and the position in it of each column.

        A data frame, a dict for one row, or a list of such is matched by name, and may have further
        columns. Anything else goes by position.
        """
        if is_pandas(X) and X.ndim == 1 and len(self.names) > 1:  # One row of a frame.
            X = X.to_dict()
        if isinstance(X, Mapping):
            X = [X]
        if isinstance(X, list | tuple) and not X:
            X = np.empty((0, len(self.names)), dtype=object)
        if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
            X, keys = _from_dicts(X)
            return X, self._places(keys, "")
        X = as_table(X)
        if len(X.shape) == 1 and len(self.names) == 1:  # Such as a list of texts.
            X = X[:, np.newaxis]
        if len(X.shape) == 2 and (labels := column_labels(X)) is not None:
            has_names = any(isinstance(label, str) for label in labels)
            if (self.is_named and has_names) or set(self.names) <= set(map(str, labels)):
                return X, self._places(labels, " To match by position, pass X.to_numpy().")
        if len(X.shape) != 2 or X.shape[1] != len(self.names):
            raise GaoptError(
                f"X has shape {X.shape}, but the model expects rows of {len(self.names)} features: "
                "pass all the original columns, selected or not."
            )
        return X, range(len(self.names))

    def _places(self, labels: Sequence[object], advice: str) -> Sequence[int]:
        written = tuple(map(str, labels))
        if written == self.names:
            return range(len(written))
        # A reader drops a name's padding and numbers a repeated one.
        place_of = {name: place for place, name in enumerate(distinct_names(written))}
        places = [place_of.get(name) for name in distinct_names(self.names)]
        if None in places:
            raise GaoptError(f"X lacks the column {self.names[places.index(None)]!r}.{advice}")
        return [place for place in places if place is not None]


def _from_dicts(rows: Sequence[Mapping[object, object]]) -> tuple[AnyTable, list[object]]:
    """A key that only some rows have is missing in the others."""
    labels = list(dict.fromkeys(label for row in rows for label in row))
    cells = [row.get(label) for row in rows for label in labels]
    if any(isinstance(cell, list | tuple | np.ndarray) for cell in cells):
        raise GaoptError(
            "A dict is one row, so it holds no lists. Pass a list of dicts, or a frame."
        )
    return np.fromiter(cells, object, len(rows) * len(labels)).reshape(len(rows), -1), labels
