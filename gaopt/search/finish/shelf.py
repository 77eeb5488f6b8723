"""The candidates that a team may take, with their out-of-fold answers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaopt.errors import GaoptError
from gaopt.runs.probabilities import ProbabilityStore
from gaopt.search.jobs import Answers, Job, Probabilities
from gaopt.search.strategies.base import Ranking
from gaopt.search.workers.pool import Workers
from gaopt.space.candidate import Candidate, Fit, Team
from gaopt.text import digest

MOST_BYTES = 2**28


class Blend(NamedTuple):
    """A team, with its search score unless the scorer needs more than answers to give one."""

    team: Team
    score: float | None = None
    warnings: Sequence[str] = ()


class Shelf(ABC):
    """Holds the best fits in a fifth of its places, and a sample of the others in the rest.

    Weaker candidates err differently, which a team needs. Answers that came with their fit also
    go into the run's `store`, so that a resumed search need not fit them again.
    """

    most_candidates = 100

    def __init__(
        self, like: Probabilities, workers: Workers, store: ProbabilityStore | None
    ) -> None:
        """All answers have the shape of `like`."""
        self._shape, self._workers, self._store = like.shape, workers, store
        self._places = int(np.clip(MOST_BYTES // like.nbytes, 5, self.most_candidates))
        self._fits: dict[str, Fit] = {}
        self._probabilities: dict[str, Probabilities] = {}
        self._members: set[str] = set()  # Of the last blend.

    @abstractmethod
    def scored_blend(
        self,
        size: int,
        cost: Callable[[Fit], float] = lambda _: 0,
        allowance: float = math.inf,
        has_time: Callable[[], bool] = lambda: True,
    ) -> Blend:
        """The final team, of at most `size`. The other arguments come from a search's clock."""

    def blend(
        self, size: int, cost: Callable[[Fit], float] = lambda _: 0, allowance: float = math.inf
    ) -> Team:
        """A quick guess at that team."""
        return self.scored_blend(size, cost, allowance).team

    def wants_answers(self, candidate: Candidate) -> bool:
        """Whether they should come with its fit. If not, it is fitted again once it has a place."""
        return True

    def ranking(self) -> Ranking | None:
        """How a search that breeds for this team ranks its fits, if not by their own scores."""
        return None

    def add(self, fit: Fit, number: int, answers: Answers | None, is_new: bool) -> None:
        """Offer it a place. `number` counts the search's fits from 1."""
        if not fit.usable:
            return
        key = digest([self._store.name if self._store else "", fit.candidate.to_json(), number])
        self._fits[key] = fit
        if len(self._fits) > self._places:
            # A digest is as good as a lot.
            others = self._best_first()[self._places // 5 :]
            dropped = max(others, key=lambda key: (key not in self._members, key))
            del self._fits[dropped]
            self._probabilities.pop(dropped, None)
            if self._store and is_new:
                self._store.remove(dropped)
        if answers is not None and key in self._fits:
            self._probabilities[key] = answers.probabilities
            if self._store:
                self._store.save(key, answers.probabilities)

    def _usable_keys(self) -> list[str]:
        """The better candidate comes first, and so wins a tie."""
        self._fetch_missing()
        known = self._probabilities
        keys = [key for key in self._best_first() if key in known and np.isfinite(known[key]).all()]
        if not keys:
            raise GaoptError("No candidate gives probabilities that an ensemble could blend.")
        return keys

    def _best_first(self) -> list[str]:
        return sorted(self._fits, key=lambda key: self._fits[key].rank, reverse=True)

    def _fetch_missing(self) -> None:
        """From the store, or else by fitting again."""
        unstored = []
        for key in self._fits:
            if key in self._probabilities:
                continue
            if self._store and (stored := self._store.load(key, self._shape)) is not None:
                self._probabilities[key] = stored
            else:
                unstored.append(key)
        jobs = [Job(self._fits[key].candidate, wants_answers=True) for key in unstored]
        for key, outcome in zip(unstored, list(self._workers.run(jobs)), strict=True):
            if outcome.answers is not None:
                self._probabilities[key] = outcome.answers.probabilities
