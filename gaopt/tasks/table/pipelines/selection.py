"""Where the columns that an estimator was written for are, once features have been selected."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gaopt.errors import GaoptError


@dataclass(frozen=True)
class Selection:
    """The `kept` ones among the columns that a step was written for."""

    kept: Sequence[int]
    names: Sequence[str]
    moved_by: str | None = None  # An earlier step after which no position is known.
    is_encoded: bool = False  # That step is ours, so it moves columns even if all are kept.

    @cached_property
    def places(self) -> dict[int, int]:
        """From each kept column's position in the whole table to that among the kept."""
        return {column: place for place, column in enumerate(self.kept)}

    @property
    def changes_nothing(self) -> bool:
        """Whether every column still has its place."""
        return len(self.kept) >= len(self.names) and not self.is_encoded

    def asked(self, columns: Any) -> list[int]:
        """The positions that a name, a position, a list of either, a mask or a slice stands for."""
        names = self.names
        if isinstance(columns, slice):
            start, stop = columns.start, columns.stop
            if isinstance(start, str) or isinstance(stop, str):  # It then includes its end.
                start, stop = start and self._position(start), stop and self._position(stop) + 1
            return list(range(len(names))[start : stop : columns.step])
        listed = np.atleast_1d(sorted(columns) if isinstance(columns, set) else columns)
        if listed.dtype == bool:
            return np.flatnonzero(listed).tolist()
        return [self._position(column) for column in listed.tolist()]

    def narrow(self, columns: Any, owner: str) -> Any:
        """The kept ones among `columns`: by their new position, or where that is unknown, name."""
        if not self.moved_by:
            return [self.places[column] for column in self.asked(columns) if column in self.places]
        listed = np.atleast_1d(columns).tolist()
        if not all(column in self.names for column in listed):
            raise self.refusal(owner)
        return [name for name in listed if self.names.index(name) in self.places]

    def within(self, asked: Sequence[int]) -> "Selection":
        """The selection as a branch sees it that gets only the columns `asked`."""
        kept = [place for place, column in enumerate(asked) if column in self.places]
        return Selection(kept, [self.names[column] for column in asked])

    def refusal(self, owner: str) -> GaoptError:
        """The error for a step, `owner`, whose columns can no longer be followed."""
        if self.is_encoded:
            return GaoptError(
                f"{owner} points at columns, and {self.moved_by} moves those. Pass numbers without "
                "holes, a booster's symbols as categories, or a pipeline that encodes them itself."
            )
        return GaoptError(
            f"{owner} points at columns that come out of {self.moved_by}, and those shift when "
            "features are selected. Move it before that step, choose the columns with "
            'make_column_selector or by their dtype, or keep all features with search="params".'
        )

    def _position(self, column: str | int) -> int:
        count = len(self.names)
        if not (column in self.names if isinstance(column, str) else -count <= column < count):
            raise GaoptError(f"The estimator names a column {column!r} that the table lacks.")
        return self.names.index(column) if isinstance(column, str) else column % count
