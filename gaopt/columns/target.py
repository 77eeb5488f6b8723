"""What an operation may know of the training rows besides their columns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaopt.columns.frames import Cells, Positions
from gaopt.columns.typed import Floats

INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Target:
    values: Cells  # Classes, or else quantities.
    is_quantity: bool
    weights: Floats | None = None
    groups: Cells | None = None
    times: Floats | None = None  # Only if rows may learn from their past alone.
    classes: Cells | None = None  # Those of all rows, in order. These rows may lack some.

    def __post_init__(self) -> None:
        if self.classes is None and not self.is_quantity:
            classes = np.array(sorted(set(self.values.tolist())), dtype=self.values.dtype)
            object.__setattr__(self, "classes", classes)

    def __getitem__(self, rows: Positions) -> Self:
        def taken(array: Cells | None) -> Cells | None:
            return None if array is None else array[rows]

        return replace(
            self,
            values=self.values[rows],
            weights=taken(self.weights),
            groups=taken(self.groups),
            times=taken(self.times),
        )

    def inner_folds(self, count: int = INNER_FOLDS) -> list[tuple[Positions, Positions]]:
        """Rows to learn from, and rows of other groups and later times that get the result.

        The earliest rows have no past, and are in no fold. Labels play no part in the dealing.
        """
        group = self.group_numbers()
        if self.times is None:
            block = np.random.RandomState(0).permutation(group.max() + 1)[group] % count
        else:
            earlier = np.searchsorted(np.sort(self.times), self.times)  # Equal times stay together.
            block = earlier * (count + 1) // len(earlier)
        folds = []
        for number in np.unique(block):
            served = block == number
            allowed = ~np.isin(group, group[served])
            if self.times is not None:
                allowed &= block < number
            if allowed.any():
                folds.append((np.flatnonzero(allowed), np.flatnonzero(served)))
        return folds

    def group_numbers(self) -> Positions:
        """Each row's group, numbered from 0. Without groups, each row is its own."""
        if self.groups is None:
            return np.arange(len(self.values))
        number: dict[object, int] = {}
        return np.array([number.setdefault(name, len(number)) for name in self.groups.tolist()])
