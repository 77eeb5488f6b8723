"""What a table's candidates cost, as far as that is known before any has been timed."""

from collections.abc import Sequence
from functools import cached_property
from math import prod

from gaopt.columns.frames import is_sparse
from gaopt.datasets.folds import Fold
from gaopt.space.candidate import Candidate
from gaopt.space.formula_genes import formulas_of
from gaopt.space.space import CEILING, SAMPLE
from gaopt.tasks.table.pipelines.decoder import Decoder

GROWTH = 4  # From one sample to the next.
FEWEST_ROWS, FEWEST_CELLS = 1_000, 100_000  # The first sample is the smallest that has both.
SYMBOLS_TO_DOUBLE = 500  # So many one-hot inputs make a forest or a network twice as slow.


class TableCosts:
    """Each learner's own `Cost`, scaled to this table."""

    def __init__(
        self, decoder: Decoder, folds: Sequence[Fold], has_classes: bool, is_large: bool = False
    ) -> None:
        self._data, self._lineup, self._table = decoder.data, decoder.lineup, decoder.table
        self._folds, self._has_classes, self._is_large = folds, has_classes, is_large
        self.threads = 1  # Those of a fit. A final model is trained on one.

    @property
    def usual_training_share(self) -> float:
        """As `training_share`, for a fit that keeps all its trees."""
        return self.threads * len(self._data) / sum(len(train) for train, _ in self._folds)

    def effort(self, candidate: Candidate) -> float:
        """A guess at a fit's seconds, up to a factor that depends on the data and the machine."""
        params, cost = candidate.params, self._lineup.sort_genes(candidate)[0].learner.cost
        width = len(candidate.features) * self._density + len(formulas_of(params))
        size = params.get(SAMPLE, 1) * (0.3 + width / 20)
        slowdown = self._slowdowns.get(cost.grows_with, 1)
        return self._seconds(candidate, params.get(CEILING)) * size * slowdown

    def training_share(self, candidate: Candidate) -> float:
        """The time to train it on all rows, as a share of its fit's."""
        ceiling = candidate.params.get(CEILING)  # A fit grows so many trees, and a model its own.
        trees = self._seconds(candidate, None) / self._seconds(candidate, ceiling)
        if self._is_large:  # There a fit stops soon after its best tree.
            trees = 1.0
        return trees * self.usual_training_share

    def sample_sizes(self) -> list[float]:
        """The fractions of the training rows that are worth a fit, the smallest first."""
        rows = len(self._folds[0][0])
        width = len(self._data.feature_names) * self._density * self._slowdowns["classes"]
        fractions = [1.0]
        while rows * fractions[0] / GROWTH >= max(FEWEST_ROWS, FEWEST_CELLS / max(width, 1)):
            fractions.insert(0, fractions[0] / GROWTH)
        return fractions

    def _seconds(self, candidate: Candidate, trees: int | None) -> float:
        entrant, params, _ = self._lineup.sort_genes(candidate)
        learner = entrant.learner
        large = learner.large.genes if self._is_large and learner.large else {}
        genes = {**learner.genes, **large}
        values = {name: gene.nearest(params.get(name)) for name, gene in genes.items()}
        if trees and learner.cost.trees:
            values[learner.cost.trees] = trees
        return learner.cost.seconds(values)

    @property
    def _density(self) -> float:
        X = self._data.X
        return X.nnz / prod(X.shape) if is_sparse(X) else 1.0

    @cached_property
    def _slowdowns(self) -> dict[str | None, float]:
        data = self._data
        classes = len(set(data.y.tolist())) if self._has_classes else 1
        symbolic = {i for i, is_number in enumerate(data.numeric) if not is_number} - {*data.dates}
        symbols = sum(len(self._table.symbols(column).values) for column in symbolic)
        trees = classes if classes > 2 else 1
        return {"classes": trees, "symbols": 1 + symbols / SYMBOLS_TO_DOUBLE}
