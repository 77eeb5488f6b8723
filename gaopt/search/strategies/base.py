"""The interface between a strategy and the search loop."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from gaopt.search.endings import Ending
from gaopt.search.options import Limits
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Space

# For fits that compete with each other: a rank for each, which compares with `Fit.rank`.
Ranking = Callable[[Sequence[Fit]], list[tuple[float, ...]]]


class Timekeeper:
    """What a strategy may ask about time. This one has no end, and takes every fit to be free."""

    seconds: float = math.inf  # For the whole search.
    workers: int = 1

    def used(self) -> float:
        """The seconds since the search began."""
        return 0.0

    def left(self) -> float:
        """The seconds for further fits."""
        return self.seconds - self.used()

    def longest_fit(self) -> float:
        """The seconds that one last fit may take, if its model is to be delivered."""
        return self.left()

    def fit_seconds(self, candidate: Candidate) -> float:
        """A guess at the seconds to score a candidate."""
        return 0.0

    def price(self, candidate: Candidate) -> float:
        """A guess at the seconds to score a candidate, and to train it if it wins."""
        return self.fit_seconds(candidate)


@dataclass(frozen=True)
class Briefing:
    """What a strategy is told before its first question."""

    # It expected to afford few fits. A resumed search is told the same, whatever its limits.
    is_thrifty: bool = False
    starts: Sequence[Candidate] = ()  # Promising candidates.
    inherited: Sequence[Fit] = ()  # From an earlier release's search. It is not told these again.
    may_climb: bool = False  # The task's fronts are best begun from single features.
    may_reward_small: bool = False  # The score is the user's own, and may put a penalty on size.
    ranking: Ranking | None = None  # By what each adds to a team, in place of its own score.
    # The rest is for a strategy that plans its time, and so cannot work out its choices again.
    recorded: Sequence[Candidate] = ()  # What it asked for before the run was broken off.
    clock: Timekeeper = field(default_factory=Timekeeper)
    learner_weights: Callable[[], Mapping[str, float]] = dict  # In the model, were it made now.


class Strategy(ABC):
    """The loop calls `ask` and `tell` in turn. The same answers must lead to the same questions.

    Resuming replays the answers, so `rng` is the only source of chance that a strategy may use.
    """

    ending = Ending.FINISHED  # Why the search has stopped, once `ask` has nothing more.
    has_bred: bool | None = None  # Of one that breeds: whether it has been told a child's fit.
    wants_front = False  # Whether the result offers a model for each number of features.
    # Above 1, the loop asks ahead: it calls `ask` for the nth time when `tell` has had the answers
    # to the first n - lag calls. Answers come in the order of the questions.
    lag = 1
    asks_per_step = 1  # A step is what limits count as a generation, and a point on the curve.

    def __init__(
        self, space: Space, options: Any, seed: int, briefing: Briefing | None = None
    ) -> None:
        self.space, self.options, self.rng = space, options, Random(seed)
        self.briefing = briefing or Briefing()
        self.start()

    @classmethod
    def needs_thrift(cls, options: Any, limits: Limits, has_slow_fits: bool) -> bool:
        """Whether these limits allow so few fits that it should start small."""
        return False

    @classmethod  # noqa: B027
    def check_options(cls, options: Any) -> None:
        """Refuse those of its options that it would ignore."""

    @classmethod
    def settings(cls, options: Any, space: Space, briefing: Briefing) -> dict[str, object]:
        """What it goes by, as JSON data, for a reader of the run folder."""
        return {}

    def start(self) -> None:  # noqa: B027
        """Set up, and refuse a space that does not suit."""

    @abstractmethod
    def ask(self) -> list[Candidate]:
        """The next candidates to score; none when the strategy is done."""

    def tell(self, fits: Sequence[Fit]) -> Sequence[Fit] | None:
        """Take one fit for each candidate asked. Return the population, if it is not just those.

        When a limit ends the search in mid-step, only the first candidates' fits arrive.
        """
        return None
