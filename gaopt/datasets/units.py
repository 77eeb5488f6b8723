"""What folds, hold-outs and comparisons need of any data: units that can be counted and picked."""

import json
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.frames import Cells, Positions
from gaopt.errors import GaoptError
from gaopt.text import digest


class Data(Protocol):
    """The rows of a `Dataset`, or the items of `Examples`."""

    @property
    def name(self) -> str: ...

    @property
    def groups(self) -> Cells | None:
        """Units of one group stay together in every split."""

    @property
    def strata(self) -> Cells:
        """What a stratified split shares out evenly."""

    @property
    def split(self) -> str:
        """How it is cut unless the user says otherwise."""

    @property
    def test(self) -> "Data | None": ...

    @property
    def dev(self) -> "Data | None":
        """Units on which a search scores its candidates, in place of folds."""

    @property
    def warnings(self) -> Sequence[str]:
        """What was doubtful when its files were read."""

    @property
    def digests(self) -> Mapping[str, str]:
        """Short hashes that tell whether a run folder was made from these very units."""

    def __len__(self) -> int: ...

    def take(self, positions: Positions, /) -> "Data": ...

    def unit_keys(self) -> Iterable[Hashable]:
        """For each unit, a key that only its exact copies share."""

    def followed_by(self, more: Any, /) -> "Data": ...


@dataclass(frozen=True, eq=False)
class Examples:
    """Units of any kind that JSON can hold, such as sentences."""

    items: Sequence[Any]
    name: str = "data"
    groups: NDArray[Any] | None = None
    test: "Examples | None" = None
    split: str = "stratified"
    layout: Mapping[str, Any] = field(default_factory=dict)  # The options that it was read with.
    dev: "Examples | None" = None
    warnings: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not len(self):
            raise GaoptError(f"{self.name} holds nothing to learn from or to test on.")
        for part in ("test", "dev"):
            if not isinstance(getattr(self, part), Examples | None):
                object.__setattr__(self, part, Examples(getattr(self, part)))
        if self.groups is not None:
            object.__setattr__(self, "groups", np.asarray(self.groups))
            if len(self.groups) != len(self):
                raise GaoptError(f"There are {len(self)} units, but {len(self.groups)} groups.")

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    @property
    def strata(self) -> Cells:
        return np.zeros(len(self))

    @cached_property
    def digests(self) -> dict[str, str]:
        try:
            return {"data": digest(json.dumps(list(self.items)))}
        except (TypeError, ValueError) as error:
            raise GaoptError(f"A run stores its units as JSON: {error}.") from error

    def take(self, positions: Positions) -> "Examples":
        groups = None if self.groups is None else self.groups[positions]
        items = [self.items[i] for i in positions]
        return replace(self, items=items, groups=groups, test=None, dev=None)

    def unit_keys(self) -> Iterable[Hashable]:
        return map(repr, self)

    def followed_by(self, more: "Examples") -> "Examples":
        return replace(self, items=[*self, *more], groups=None, test=None, dev=None)
