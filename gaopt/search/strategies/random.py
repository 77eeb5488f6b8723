"""Random search."""

from dataclasses import dataclass

from gaopt.options import Options
from gaopt.search.options import search_seed_option
from gaopt.search.strategies.base import Strategy
from gaopt.space.candidate import Candidate

BATCH = 30
TRIES = 300  # So many repeats in a row mean that the space is used up.


@dataclass(frozen=True)
class Sampling(Options):
    search_seed: int | None = search_seed_option()


class RandomSearch(Strategy):
    """Each feature on with probability one half, each gene uniform, no candidate twice.

    It gets the task's promising candidates first, as the GA does.
    """

    def start(self) -> None:
        self._seen: set[Candidate] = set()
        self._starts = iter(self.briefing.starts)

    def ask(self) -> list[Candidate]:
        batch: list[Candidate] = []
        repeats = 0
        while len(batch) < BATCH and repeats < TRIES:
            candidate = next(self._starts, None) or self.space.decode(*self.space.sample(self.rng))
            key = self.space.fit_key(candidate)
            repeats = repeats + 1 if key in self._seen else 0
            if not repeats:
                self._seen.add(key)
                batch.append(candidate)
        return batch
