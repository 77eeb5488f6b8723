"""Saying so when many fits fail, since the winner then comes from a small part of the space."""

from dataclasses import dataclass
from typing import Self

from gaopt.search.loop import Search
from gaopt.space.candidate import FitState

MANY = 0.2  # Of the fits, and more than one.


@dataclass(frozen=True)
class Failures:
    """How the fits of one search have fared."""

    fits: int
    failed: int  # Those that timed out too.
    first_cause: str | None

    @classmethod
    def of(cls, search: Search) -> Self:
        """Count a search's."""
        states = FitState.FAILED, FitState.TIMED_OUT
        causes = [fit.error for fit in search.fits if fit.state in states]
        return cls(len(search.fits), len(causes), causes[0] if causes else None)

    def warnings(self, where: str = "") -> list[str]:
        """One if many have failed, and otherwise none."""
        if self.failed < max(2, MANY * self.fits):
            return []
        return [
            f"{self.failed:,} of {self.fits:,} fits failed{where}, so the search chose among the "
            f"rest. The first cause: {self.first_cause}"
        ]
