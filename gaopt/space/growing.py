"""The space of a search whose fits are so slow that it can afford only a few."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gaopt.space.candidate import Candidate
from gaopt.space.space import CEILING, Params, Space


@dataclass(frozen=True)
class Growth:
    """The genes by which a learner trains for longer."""

    length: str  # Its trees, or its passes over the rows.
    rate: str | None = None  # A booster's learning rate, which must suit the length.
    # Those worth a short fit each, the most telling first, with the factor of one step.
    shape: Mapping[str, float] = field(default_factory=dict)
    heeds_deadline: bool = False  # Its fit ends in time, however long it was meant to be.


class GrowingSpace(Space):
    """A booster grows up to its ceiling, and its one score is that of its best number of trees."""

    def __init__(
        self, space: Space, growths: Mapping[str, Growth], openings: Sequence[Candidate]
    ) -> None:
        """`growths` are by learner. `openings` are short fits, a booster's first."""
        super().__init__(
            space.features, space.genes, space.start, space.free, space.screen, space.keeps_size
        )
        self.growths, self.openings = growths, openings

    @property
    def swept(self) -> dict[str, list[Any]]:
        return {}

    def variants(self, candidate: Candidate) -> list[Params]:
        params = candidate.params
        return [{name: params[CEILING] for name in self.free if name in params}]
