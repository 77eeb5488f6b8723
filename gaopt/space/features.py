"""Which sets of columns a search may choose, and how users name columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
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

    def columns(self, bits: Sequence[bool]) -> Columns:
        """The forced columns and those whose unit is on, ascending."""
        chosen = [
            column for unit, on in zip(self.units, bits, strict=True) if on for column in unit
        ]
        return tuple(sorted([*self.forced, *chosen]))

    def cost(self, columns: Collection[int]) -> float:
        """What these columns cost together; without costs, their number."""
        return len(columns)

    def allows(self, bits: Sequence[bool]) -> bool:
        """Whether the bits leave a column, and stay within the cap."""
        count = len(self.columns(bits))
        return count > 0 and (self.cap is None or count <= self.cap)

    @property
    def is_capped(self) -> bool:
        """Whether the cap forbids taking all the units."""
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
            if column not in chosen and len(chosen) + len(unit) <= count:
                chosen.update(unit)
        return tuple(sorted(chosen))

    @cached_property
    def _unit_of(self) -> dict[int, Columns]:
        return {column: unit for unit in self.units for column in unit}

    def repair(self, bits: Sequence[bool], rng: Random) -> list[bool]:
        """Switch random units off until the cap holds, and one on if no column is left."""
        bits = list(bits)
        excess = 0 if self.cap is None else len(self.columns(bits)) - self.cap
        if excess > 0:
            switched_on = [index for index, on in enumerate(bits) if on]
            rng.shuffle(switched_on)
            while excess > 0:
                index = switched_on.pop()
                bits[index] = False
                excess -= len(self.units[index])
        if not self.forced and not any(bits):
            fitting = [
                i for i, unit in enumerate(self.units) if len(unit) <= (self.cap or len(unit))
            ]
            bits[rng.choice(fitting)] = True
        return bits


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
        return tuple(sorted({_column(item, names) for item in items}))
    columns: set[int] = set()
    for text in [wanted] if wanted in names else wanted.split(","):
        span = re.fullmatch(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*", text)
        if span and (not span[2] or text not in names):
            first, last = int(span[1]), int(span[2] or span[1])
            if not 1 <= first <= last <= len(names):
                raise GaoptError(f"No feature {text}: features are numbered 1 to {len(names)}.")
            columns.update(range(first - 1, last))
        else:
            columns.add(_column(text if text in names else text.strip(), names))
    return tuple(sorted(columns))


def _column(item: Any, names: Sequence[str]) -> int:
    if isinstance(item, Integral) and not isinstance(item, bool):
        if not 0 <= int(item) < len(names):
            raise GaoptError(f"No column {item}: positions run from 0 to {len(names) - 1}.")
        return int(item)
    if item not in names:
        raise unknown("feature", item, names)
    return names.index(item)
