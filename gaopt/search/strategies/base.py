"""The interface between a strategy and the search loop."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any

from gaopt.runs.journal import REVISION
from gaopt.search.options import Limits
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Space

if TYPE_CHECKING:
    from gaopt.search.clock import Clock


@dataclass(frozen=True)
class Outset:
    """How a search began. A resumed search gets the same, whatever its limits are by then."""

    revision: int = REVISION
    is_thrifty: bool = False  # It expected to afford few fits.
    starts: Sequence[Candidate] = ()  # Promising candidates.
    clock: "Clock | None" = None  # For a strategy that plans its time.


class Strategy(ABC):
    """The loop calls `ask` and `tell` in turn. The same answers must lead to the same questions.

    Resuming replays the answers, so `rng` is the only source of chance that a strategy may use.
    """

    ending = "finished"  # Why the search has stopped, once `ask` has nothing more.
    wants_front = False  # Whether the result offers a model for each number of features.
    # Above 1, the loop asks ahead: it calls `ask` for the nth time when `tell` has had the answers
    # to the first n - lag calls. Answers come in the order of the questions.
    lag = 1
    asks_per_step = 1  # A step is what limits count as a generation, and a point on the curve.

    def __init__(self, space: Space, options: Any, seed: int, outset: Outset | None = None) -> None:
        self.space, self.options, self.rng = space, options, Random(seed)
        self.outset = outset or Outset()
        self.start()

    @classmethod
    def needs_thrift(cls, options: Any, limits: Limits, fits_are_dear: bool) -> bool:
        return False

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
