"""Forward selection and backward elimination, with the whole grid retuned inside every step."""

from collections.abc import Sequence

from gaopt.errors import GaoptError
from gaopt.search.strategies.base import Strategy
from gaopt.space.candidate import Candidate, Fit, best_fit
from gaopt.space.space import Space


class Greedy(Strategy):
    """Each step switches the one feature that helps most, until none does.

    Fewer features win a tie, so forward selection stops at a tie and backward elimination goes on.
    """

    def __init__(self, space: Space, forward: bool) -> None:
        self._space, self._forward = space, forward
        start = [not forward] * len(space.features.units)
        if not forward and not space.features.allows(start):
            raise GaoptError("Backward elimination starts from all features, so it takes no cap.")
        self._subsets = [start] if space.features.allows(start) else self._neighbours(start)
        self._leader: Fit | None = None

    def ask(self) -> list[Candidate]:
        return [candidate for bits in self._subsets for candidate in self._space.grid(bits)]

    def tell(self, fits: Sequence[Fit]) -> Sequence[Fit]:
        best = best_fit(fits)
        # While all fail, walk on: a parameter may need more features than there are yet.
        if self._leader is None or not self._leader.usable or best.rank > self._leader.rank:
            self._leader = best
            chosen = set(best.candidate.features)
            bits = [unit[0] in chosen for unit in self._space.features.units]
            self._subsets = self._neighbours(bits)
        else:
            self._subsets = []
        return fits

    def _neighbours(self, bits: list[bool]) -> list[list[bool]]:
        switched = (
            [*bits[:index], self._forward, *bits[index + 1 :]]
            for index, on in enumerate(bits)
            if on != self._forward
        )
        return [subset for subset in switched if self._space.features.allows(subset)]
