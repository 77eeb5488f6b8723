"""The interface between a strategy and the search loop."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from gaopt.space.candidate import Candidate, Fit


class Strategy(ABC):
    """The loop calls `ask` and `tell` in turn. The same answers must lead to the same questions."""

    @abstractmethod
    def ask(self) -> list[Candidate]:
        """The next candidates to score; none when the strategy is done."""

    def tell(self, fits: Sequence[Fit]) -> Sequence[Fit]:
        """Take one fit for each candidate asked; return the population to report on.

        When a limit ends the search in mid-step, only the first candidates' fits arrive.
        """
        return fits
