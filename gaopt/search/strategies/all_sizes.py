"""The GA's rivals as they run for a front, where each needs candidates of every size."""

from collections.abc import Iterator, Sequence
from itertools import chain

from gaopt.search.strategies.base import Strategy
from gaopt.search.strategies.greedy import BackwardElimination, ForwardSelection
from gaopt.search.strategies.random import RandomSearch
from gaopt.space.candidate import Candidate, Fit

REACH = 20  # On a wide table, walking on to the last feature would take days.


class ForwardToReach(ForwardSelection):
    """It takes a step that does not help, too, until it has `REACH` features."""

    def tell(self, fits: Sequence[Fit]) -> None:
        if self._leader and len(self._leader.candidate.features) < REACH - 1:
            self._leader = None
        super().tell(fits)


class BackwardToOne(BackwardElimination):
    """It takes every step, down to the last feature."""

    def tell(self, fits: Sequence[Fit]) -> None:
        self._leader = None
        super().tell(fits)


class RandomOfAnySize(RandomSearch):
    """Its subsets have any size, and not about half of the features."""

    def start(self) -> None:
        super().start()
        self._starts = chain(self._starts, self._samples())

    def _samples(self) -> Iterator[Candidate]:
        while True:
            yield self.space.decode(*self.space.sample(self.rng, None))


FOR_A_FRONT: dict[type[Strategy], type[Strategy]] = {
    ForwardSelection: ForwardToReach,
    BackwardElimination: BackwardToOne,
    RandomSearch: RandomOfAnySize,
}
