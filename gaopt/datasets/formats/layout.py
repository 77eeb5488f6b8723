"""What a model remembers of its training file, and matching another file's columns to it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.formats.grid import Grid, find_name
from gaopt.errors import GaoptError
from gaopt.text import counted, listed, shown

# The position of each feature, in the training order, and that of the class if it is there.
Match = tuple[list[int], int | None]


@dataclass(frozen=True)
class Layout:
    """Saved models hold these fields, so their names and meanings are fixed."""

    columns: int
    target: int  # Positions count from 0.
    dropped: list[int] = field(default_factory=list)
    named: bool = True
    format: str | None = None
    width: int | None = None
    sheet: str | None = None
    decimal: str | None = None

    @classmethod
    def of(cls, data: Dataset) -> "Layout":
        count = len(data.feature_names)
        try:
            layout = cls(**data.layout) if data.layout else cls(count + 1, count)
            if layout.columns == count + 1 + len(layout.dropped) and len(layout.features) == count:
                return layout
        except TypeError:
            pass
        raise GaoptError("The model's record of its training file (its layout) is damaged.")

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def features(self) -> list[int]:
        return sorted(set(range(self.columns)) - {self.target, *self.dropped})

    def arrangements(self, labelled: bool) -> dict[int, list[int]]:
        """For each width that a file without names may have, which columns it then holds."""
        everything = list(range(self.columns))
        options = [everything, sorted([*self.features, self.target])]
        if not labelled:
            options += [self.features, [index for index in everything if index != self.target]]
        return {len(option): option for option in options}


def match_by_position(grid: Grid, layout: Layout, labelled: bool) -> Match:
    arrangements = layout.arrangements(labelled)
    if grid.width not in arrangements:
        raise grid.table.refusal(
            grid.table.lines[0],
            f"{counted(grid.width, 'column')}, but the training data has {layout.columns}"
            + (
                ", the class included." if labelled else f", or {layout.columns - 1} without class."
            ),
        )
    places = {column: place for place, column in enumerate(arrangements[grid.width])}
    return [places[column] for column in layout.features], places.get(layout.target)


def match_by_name(grid: Grid, names: Sequence[str], known: Dataset, labelled: bool) -> Match:
    wanted = [*known.feature_names, known.target]
    exact = {name: index for index, name in enumerate(names)}
    places = [exact[name] if name in exact else find_name(name, names) for name in wanted]
    # With features `a` and `A`, one column must not stand in for both.
    taken = {exact[name] for name in wanted if name in exact}
    places = [
        p if n in exact or p not in taken else None for n, p in zip(wanted, places, strict=True)
    ]
    needed = wanted if labelled else wanted[:-1]
    if absent := [shown(name) for name, p in zip(needed, places, strict=False) if p is None]:
        raise grid.table.refusal(
            grid.table.header_line,
            f"the training data's column {listed(absent)} is missing. "
            f"This file has {listed([shown(name) for name in names])}.",
        )
    used = set(places)
    if unused := [shown(name) for index, name in enumerate(names) if index not in used]:
        grid.table.notes.append(f"not used: {listed(unused)}")
    return [place for place in places[:-1] if place is not None], places[-1]
