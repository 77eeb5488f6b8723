"""Choosing and breeding candidates for a vote, in which they should err differently."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gaopt.runs.probabilities import ProbabilityStore
from gaopt.search.finish.shelf import Blend, Shelf
from gaopt.search.jobs import Probabilities
from gaopt.search.strategies.base import Ranking
from gaopt.search.workers.pool import Workers
from gaopt.space.candidate import Fit, Team

Marks = NDArray[np.int32]


class Ballot(Protocol):
    """What a task knows of its candidates' answers."""

    @property
    def truth(self) -> Probabilities:
        """What a perfect candidate would answer."""

    def marks(self, answers: Probabilities) -> Marks:
        """A number for each decision. Two are equal if the score takes them for the same."""

    def score(self, answers: Sequence[Probabilities]) -> float:
        """The search score of these candidates' vote."""


class Jury(Shelf):
    """The best candidate comes first, and then each time the one that helps the vote most."""

    most_candidates = 2000

    def __init__(self, ballot: Ballot, workers: Workers, store: ProbabilityStore | None) -> None:
        super().__init__(ballot.truth, workers, store)
        self._ballot = ballot

    def scored_blend(
        self,
        size: int,
        cost: Callable[[Fit], float] = lambda _: 0,
        allowance: float = math.inf,
        has_time: Callable[[], bool] = lambda: True,
    ) -> Blend:
        """The best candidate stays alone if the vote does no better."""
        keys = list(islice(self._most_helpful_first(self._usable_keys()), size))
        score = self._ballot.score([self._probabilities[key] for key in keys])
        if score <= (best := self._fits[keys[0]]).score:
            return Blend(Team([best.candidate], [1.0]), best.score)
        members = [self._fits[key].candidate for key in keys]
        return Blend(Team(members, [1 / len(keys)] * len(keys)), score)

    def ranking(self) -> Ranking:
        return self._ranks

    def _ranks(self, fits: Sequence[Fit]) -> list[tuple[float, ...]]:
        """So a near copy of a good parser ranks below a weaker one of another kind."""
        self._fetch_missing()
        rivals = {fit.candidate for fit in fits}
        known = (key for key in self._best_first() if key in self._probabilities)
        order = self._most_helpful_first([k for k in known if self._fits[k].candidate in rivals])
        places = {self._fits[key].candidate: place for place, key in enumerate(order)}
        return [
            (2, -places[fit.candidate]) if fit.candidate in places else fit.rank for fit in fits
        ]

    def _most_helpful_first(self, keys: Sequence[str]) -> Iterator[str]:
        if keys:
            marks = np.array([self._ballot.marks(self._probabilities[key]) for key in keys])
            yield from (keys[at] for at in by_help(marks, self._ballot.marks(self._ballot.truth)))


def by_help(marks: Marks, truth: Marks) -> Iterator[int]:
    """The places of all `[candidate, decision]` marks, beginning with the first.

    Each next one lowers the squared loss of the shares of the votes most, as in a table's blend.
    That is the one with the most right answers, less its mean agreement with those before it.
    """
    right = (marks == truth).sum(axis=1)
    agreement = np.zeros(len(marks), np.int64)
    left, chosen = list(range(len(marks))), 0
    for count in range(2, len(marks) + 2):
        yield chosen
        left.remove(chosen)
        agreement += (marks == marks[chosen]).sum(axis=1)
        if left:
            help_of = count * right[left] - agreement[left]
            chosen = left[int(help_of.argmax())]
