"""A table's task under `--learner auto`: which learners take part, on what folds and samples."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.resources import files
from math import prod
from random import Random
from typing import Any

from gaopt.datasets.dataset import column_values
from gaopt.datasets.folds import Fold, make_folds
from gaopt.datasets.sparse_tables import is_sparse
from gaopt.errors import GaoptError
from gaopt.runs.journal import REVISION
from gaopt.search.methods import GA, Method
from gaopt.space.candidate import Candidate
from gaopt.space.genes import Ordered
from gaopt.space.space import CEILING, LEARNER, SAMPLE, Space
from gaopt.tasks.catalog import AUTO, LEARNERS
from gaopt.tasks.entrants import Entrant, find_entrants, is_installed
from gaopt.tasks.learner import Genes
from gaopt.tasks.table.families import FAMILIES, TREES
from gaopt.tasks.table.regression import RegressionTask
from gaopt.tasks.table.task import TableTask

ENSEMBLE = 25
FEW_ROWS, MANY_ROWS, MOST_SCORED_ROWS = 2_000, 30_000, 50_000  # They decide on 5, 3 or 1 folds.
GROWTH = 4  # From one sample to the next.
# The first sample is the smallest that has both.
FEWEST_ROWS, FEWEST_CELLS = 1_000, 100_000
SYMBOLS_TO_DOUBLE = 500  # So many one-hot inputs make a forest or a network twice as slow.


class AutoTask(TableTask):
    def entrants(self) -> list[Entrant]:
        admitted, self._refusals = [], list[str]()
        for entrant in find_entrants(AUTO, self.setup.task):
            try:
                admitted.append(self.admit(entrant))
            except GaoptError as error:
                self._refusals.append(str(error))
        if len(admitted) < 2:
            raise GaoptError(self._refusals[0])
        return admitted

    @property
    def learner_name(self) -> str:
        return AUTO

    @property
    def notes(self) -> list[str]:
        extras = [name for name in FAMILIES if not is_installed(LEARNERS[name])]
        stand_in = " LightGBM would replace boosting, and is about three times as fast."
        missing = (
            f"Not installed: {' and '.join(extras)}. The extra of the same name adds each to the "
            f"search.{stand_in * ('lightgbm' in extras)}"
        )
        return [missing] * bool(extras) + [f"Left out: {why}" for why in self._refusals]

    @property
    def ensemble_size(self) -> int:
        return self.options.ensemble or ENSEMBLE

    @cached_property
    def folds(self) -> Sequence[Fold]:
        setup, rows = self.setup, len(self.data)
        if self._given_folds or setup.folds:
            return super().folds
        count = (
            5 if rows < FEW_ROWS else 3 if rows < MANY_ROWS else max(5, rows // MOST_SCORED_ROWS)
        )
        split = setup.task_type.split_for(self.data, setup.split)
        folds = make_folds(self.data, count, split, setup.seed)
        return folds if rows < MANY_ROWS else folds[-1:]

    def added_genes(self, method: Method) -> Genes:
        rows = len(self.folds[0][0])
        width = len(self.feature_names) * self._density * self._slowdowns["classes"]
        shares = [1.0]
        while rows * shares[0] / GROWTH >= max(FEWEST_ROWS, FEWEST_CELLS / max(width, 1)):
            shares.insert(0, shares[0] / GROWTH)
        return {SAMPLE: Ordered(shares)} if len(shares) > 1 else {}

    def space(self, method: Method = GA, revision: int = REVISION) -> Space:
        space = super().space(method, revision)
        swept = [name.partition(".")[0] for name in space.free]
        if not swept:
            return space
        genes = space.genes | {CEILING: TREES.given({LEARNER: swept})}
        return Space(space.features, genes, space.start, space.free, space.screen, space.keeps_size)

    def promising(self, space: Space, for_front: bool) -> list[Candidate]:
        """The portfolio. On a wide table, its first settings also try fewer columns."""
        everything = space.features.repair([True] * len(space.features.units), Random(0))
        sample = {SAMPLE: space.genes[SAMPLE].grid()[0]} if SAMPLE in space.genes else {}
        settings = [space.start | one | sample for one in self._portfolio(space)]
        screened = super().promising(space, for_front)[:3]
        fewer = ({n: c.params[n] for n in ("keep", "ranking") if n in c.params} for c in screened)
        narrowed = [one | genes for genes in fewer for one in settings[:2]]
        first = [space.decode(everything, one) for one in settings[:2] + narrowed]
        # No deadline holds for the very first fit, so that must be the cheapest.
        return sorted(first, key=self.effort) + [space.decode(everything, s) for s in settings[2:]]

    def _portfolio(self, space: Space) -> Iterator[dict[str, Any]]:
        stored = json.loads(files(__package__).joinpath("portfolio.json").read_bytes())
        for setting in stored[self.setup.task]:
            for name in self.lineup.entrants:
                family = FAMILIES[name]
                if setting[LEARNER] in (name, family.stands_in_for):
                    own = {f"{name}.{family.names.get(k, k)}": v for k, v in setting.items()}
                    own[CEILING] = own.get(f"{name}.{family.counts_trees}")
                    known = (gene for gene in own if gene in space.genes)
                    yield {LEARNER: name} | {g: space.genes[g].nearest(own[g]) for g in known}

    def costs(self) -> "AutoTask":
        return self

    def effort(self, candidate: Candidate) -> float:
        params = candidate.params
        slowdown = self._slowdowns.get(FAMILIES[params[LEARNER]].grows_with, 1)
        size = params.get(SAMPLE, 1) * (0.3 + len(candidate.features) * self._density / 20)
        return self._effort(params, params.get(CEILING)) * size * slowdown

    @property
    def _density(self) -> float:
        X = self.data.X
        return X.nnz / prod(X.shape) if is_sparse(X) else 1.0

    @cached_property
    def _slowdowns(self) -> dict[str | None, float]:
        data = self.data
        classes = len(set(data.y.tolist())) if self.setup.task == "classify" else 1
        symbolic = {i for i, is_number in enumerate(data.numeric) if not is_number} - {*data.dates}
        symbols = sum(len({*map(str, column_values(data.X, i))}) for i in symbolic)
        trees = classes if classes > 2 else 1
        return {"classes": trees, "symbols": 1 + symbols / SYMBOLS_TO_DOUBLE}

    def training_share(self, candidate: Candidate) -> float:
        params = candidate.params
        trees = self._effort(params, None) / self._effort(params, params.get(CEILING))
        return trees * len(self.data) / sum(len(train) for train, _ in self.folds)

    def _effort(self, params: Mapping[str, Any], trees: int | None) -> float:
        family, prefix = FAMILIES[params[LEARNER]], f"{params[LEARNER]}."
        genes = {name: gene.nearest(params[prefix + name]) for name, gene in family.genes.items()}
        return family.effort(genes | ({str(family.counts_trees): trees} if trees else {}))


class AutoRegression(AutoTask, RegressionTask):
    pass
