"""Forward selection and backward elimination, with the whole grid retuned inside every step."""

from collections.abc import Sequence

from gaopt.errors import GaoptError
from gaopt.search.strategies.base import Strategy
from gaopt.space.candidate import Candidate, Fit, best_fit


class Greedy(Strategy):
    """Each step switches the one feature that helps most, until none does.

    Fewer features win a tie, so forward selection stops at a tie and backward elimination goes on.
    """

    forward: bool

    def start(self) -> None:
        space, forward = self.space, self.forward
        start = [not forward] * len(space.features.units)
        if not forward and not space.features.allows(start):
            raise GaoptError("Backward elimination starts from all features, so it takes no cap.")
        self._subsets = [start] if space.features.allows(start) else self._neighbours(start)
        self._leader: Fit | None = None

    def ask(self) -> list[Candidate]:
        return [candidate for bits in self._subsets for candidate in self.space.grid(bits)]

    def tell(self, fits: Sequence[Fit]) -> None:
        best = best_fit(fits)
        # While all fail, walk on: a parameter may need more features than there are yet.
        if self._leader is None or not self._leader.usable or best.rank > self._leader.rank:
            self._leader = best
            self._subsets = self._neighbours(self.space.encode(best.candidate)[0])
        else:
            self._subsets = []

    def _neighbours(self, bits: list[bool]) -> list[list[bool]]:
        switched = (
            [*bits[:index], self.forward, *bits[index + 1 :]]
            for index, on in enumerate(bits)
            if on != self.forward
        )
        return [subset for subset in switched if self.space.features.allows(subset)]


class ForwardSelection(Greedy):
    forward = True


class BackwardElimination(Greedy):
    forward = False
