"""Which sets of columns a search may choose, and how users name columns."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from random import Random
from typing import Any

from gaopt.errors import GaoptError, unknown

Columns = tuple[int, ...]
WIDE = 100  # From so many features on, a bit for each gives a search too much freedom.


@dataclass(frozen=True)
class FeatureSpace:
    """Each bit of a chromosome switches one unit: a column, or columns that go together."""

    units: tuple[Columns, ...]
    forced: Columns = ()
    cap: int | None = None
    # Stored runs are identified by a repr without these two.
    costs: tuple[float, ...] | None = field(default=None, repr=False)  # One for each column.
    max_cost: float | None = field(default=None, repr=False)

    def columns(self, bits: Sequence[bool]) -> Columns:
        """The forced columns and those whose unit is on, ascending."""
        chosen = [
            column for unit, on in zip(self.units, bits, strict=True) if on for column in unit
        ]
        return tuple(sorted([*self.forced, *chosen]))

    def cost(self, columns: Collection[int]) -> float:
        """What these columns cost together; without costs, their number."""
        if self.costs is None:
            return len(columns)
        # Rounded, so that 0.1 and 0.2 stay within 0.3.
        return float(f"{math.fsum(self.costs[column] for column in columns):.12g}")

    def affords(self, columns: Collection[int]) -> bool:
        """Whether these columns stay within the cap on costs."""
        return self.max_cost is None or self.cost(columns) <= self.max_cost

    def fits(self, columns: Collection[int]) -> bool:
        """Whether these columns stay within both caps."""
        return (self.cap is None or len(columns) <= self.cap) and self.affords(columns)

    def priced(self, costs: tuple[float, ...] | None, max_cost: float | None) -> "FeatureSpace":
        """A copy with costs, and without the units that could never be afforded."""
        space = replace(self, costs=costs, max_cost=max_cost)
        if max_cost is None:
            return space
        units = tuple(unit for unit in self.units if space.affords((*self.forced, *unit)))
        smallest = [self.forced] if self.forced else self.units
        if not any(map(space.fits, smallest)):
            least = min(space.cost(one) for one in smallest if self.fits(one))
            raise GaoptError(f"max_cost is {max_cost:g}, but the cheapest choice costs {least:g}.")
        return replace(space, units=units)

    def allows(self, bits: Sequence[bool]) -> bool:
        """Whether the bits leave a column, and stay within the caps."""
        columns = self.columns(bits)
        return bool(columns) and self.fits(columns)

    @property
    def is_capped(self) -> bool:
        """Whether a cap forbids taking all the units."""
        return bool(self.units) and not self.allows([True] * len(self.units))

    @property
    def fewest(self) -> int:
        """The fewest columns that a candidate can have."""
        return len(self.forced) or min(map(len, self.units))

    def first(self, ranked: Iterable[int], count: int) -> Columns:
        """The forced columns, and then the units of `ranked` columns that fit, up to `count`."""
        chosen, count = set(self.forced), max(self.fewest, min(count, self.cap or count))
        for column in ranked:
            if len(chosen) >= count:
                break
            unit = self._unit_of.get(column, ())
            has_room = column not in chosen and len(chosen) + len(unit) <= count
            if has_room and (self.max_cost is None or self.affords([*chosen, *unit])):
                chosen.update(unit)
        return tuple(sorted(chosen))

    @cached_property
    def _unit_of(self) -> dict[int, Columns]:
        return {column: unit for unit in self.units for column in unit}

    def repair(self, bits: Sequence[bool], rng: Random) -> list[bool]:
        """Switch random units off until the caps hold, and one on if no column is left."""
        bits, columns = list(bits), set(self.columns(bits))
        if not self.fits(columns):
            switched_on = [index for index, on in enumerate(bits) if on]
            rng.shuffle(switched_on)
            while not self.fits(columns):
                index = switched_on.pop()
                bits[index] = False
                columns.difference_update(self.units[index])
        if not self.forced and not any(bits):
            bits[rng.choice([i for i, unit in enumerate(self.units) if self.fits(unit)])] = True
        return bits

    def neighbour(self, bits: Sequence[bool], rng: Random) -> list[bool]:
        """Add a unit, drop one, or swap one for another. Flips would mostly add to a small set."""
        bits = list(bits)
        for state in rng.choice([(False,), (True,), (True, False)]):
            if places := [index for index, on in enumerate(bits) if on == state]:
                bits[rng.choice(places)] = not state
        return self.repair(bits, rng)


def feature_space(
    count: int, forced: Columns, links: Sequence[Columns], cap: int | None
) -> FeatureSpace:
    """Links that overlap are merged, and forcing a column forces those linked to it."""
    unit_of: dict[int, Columns] = {column: (column,) for column in range(count)}
    for link in [*links, forced]:
        merged = tuple(sorted({member for column in link for member in unit_of[column]}))
        unit_of |= dict.fromkeys(merged, merged)
    forced = unit_of[forced[0]] if forced else ()
    units = tuple(unit for unit in dict.fromkeys(unit_of.values()) if unit != forced)
    least = len(forced) or min(map(len, units))
    if cap is not None and cap < least:
        raise GaoptError(f"max_features is {cap}, but forced or linked features need {least}.")
    return FeatureSpace(units, forced, cap)


def parse_features(wanted: str | int | Iterable[str | int], names: Sequence[str]) -> Columns:
    """Columns counted from 0, for a text or for Python's list of names and positions from 0.

    A text is like `1,3,5-7,size`. In it, a whole number is always a position, counted from 1, even
    if a feature has it for a name.
    """
    if not isinstance(wanted, str):
        items = wanted if isinstance(wanted, Iterable) else [wanted]
        return tuple(sorted({find_column(item, names) for item in items}))
    columns: set[int] = set()
    for text in [wanted] if wanted in names else wanted.split(","):
        span = re.fullmatch(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*", text)
        if span and (not span[2] or text not in names):
            first, last = int(span[1]), int(span[2] or span[1])
            if not 1 <= first <= last <= len(names):
                raise GaoptError(f"No feature {text}: features are numbered 1 to {len(names)}.")
            columns.update(range(first - 1, last))
        else:
            columns.add(find_column(text if text in names else text.strip(), names))
    return tuple(sorted(columns))


def find_column(item: Any, names: Sequence[str]) -> int:
    """The column with this name, or at this position from 0."""
    if isinstance(item, Integral) and not isinstance(item, bool):
        if not 0 <= int(item) < len(names):
            raise GaoptError(f"No column {item}: positions run from 0 to {len(names) - 1}.")
        return int(item)
    if item not in names:
        raise unknown("feature", item, names)
    return names.index(item)
