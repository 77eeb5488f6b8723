"""Grid search."""

from gaopt.space.candidate import Candidate
from gaopt.space.space import Space
from gaopt.strategies.base import Strategy


class Grid(Strategy):
    """Every setting of the parameters, on all features, in one step."""

    def __init__(self, space: Space) -> None:
        self._candidates = space.grid([True] * len(space.features.units))

    def ask(self) -> list[Candidate]:
        return list(self._candidates)
