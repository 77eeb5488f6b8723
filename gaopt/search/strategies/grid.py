"""Grid search, over the parameters alone or over every subset of the features too."""

from itertools import islice, product

from gaopt.errors import GaoptError
from gaopt.search.strategies.base import Strategy
from gaopt.space.candidate import Candidate
from gaopt.space.space import MAX_GRID

BATCH = 1000


class GridSearch(Strategy):
    def start(self) -> None:
        space = self.space
        count = len(space.features.units)
        if 2**count * len(list(space.grid([True] * count))) > MAX_GRID:
            raise GaoptError(
                f"All subsets of {count} features, each with the whole grid, come to over "
                f"{MAX_GRID:,} fits. Use the GA or a greedy search."
            )
        subsets = filter(space.features.allows, product((True, False), repeat=count))
        self._candidates = (candidate for bits in subsets for candidate in space.grid(bits))

    def ask(self) -> list[Candidate]:
        return list(islice(self._candidates, BATCH))
