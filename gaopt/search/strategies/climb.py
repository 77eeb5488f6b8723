"""The small end of a front, by forward selection: evolution alone is slow to find it."""

import math
from collections import deque
from collections.abc import Iterable

from gaopt.search.strategies.selection import Individual, has_score
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Space

SUMMIT = 8  # Units of features.
LEAST_COST = 1e-9  # What a free feature's gain is divided by.


class Climb:
    """Adds the best unit at the default parameters, up to `SUMMIT`, even if that gains nothing.

    With costs, the best has the highest gain for its cost. A step tries the units in the order of
    the step before, so that a budget cuts off the least promising.
    """

    def __init__(self, space: Space) -> None:
        self._space = space
        self._fits: dict[Candidate, Fit] = {}
        self._chosen: list[int] = []
        self._reached: Fit | None = None
        self._begin_step(range(len(space.features.units)))

    def next(self, seen: set[Candidate]) -> Individual | None:
        """One whose key is not in `seen`; None if it is done, or waits for fits."""
        while self._step:
            while self._waiting:
                if self._step[unit := self._waiting.popleft()] not in seen:
                    return Individual(self._bits_with(unit), dict(self._space.start))
            if not all(key in self._fits for key in self._step.values()):
                break
            self._end_step()
        return None

    def tell(self, fits: Iterable[Fit]) -> None:
        """Take all the search's fits, as another candidate may be one of its own."""
        if self._step:
            self._fits |= {self._space.fit_key(fit.candidate): fit for fit in fits}

    def _bits_with(self, unit: int) -> list[bool]:
        return [n == unit or n in self._chosen for n in range(len(self._space.features.units))]

    def _begin_step(self, units: Iterable[int]) -> None:
        space = self._space
        subsets = {unit: self._bits_with(unit) for unit in units if len(self._chosen) < SUMMIT}
        self._step = {
            unit: space.fit_key(space.decode(bits, space.start))
            for unit, bits in subsets.items()
            if space.features.allows(bits)
        }
        self._waiting = deque(self._step)

    def _end_step(self) -> None:
        fits = {unit: self._fits[self._step[unit]] for unit in sorted(self._step)}
        scores = [fit.score for fit in fits.values() if has_score(fit)]
        before = self._reached.score if self._reached else min(scores, default=math.nan)
        best, *others = sorted(
            fits,
            key=lambda n: (self._gain_per_cost(n, fits[n], before), fits[n].rank),
            reverse=True,
        )
        self._chosen.append(best)
        self._reached = fits[best] if has_score(fits[best]) else None
        self._begin_step(others)

    def _gain_per_cost(self, unit: int, fit: Fit, before: float) -> float:
        features = self._space.features
        if features.costs is None or not has_score(fit) or fit.score <= before:
            return 0.0
        return (fit.score - before) / max(features.cost(features.units[unit]), LEAST_COST)
