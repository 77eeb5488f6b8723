"""From a candidate to the scikit-learn pipeline that it stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.ensemble import BaggingRegressor
from sklearn.pipeline import Pipeline

from gaopt.datasets.dataset import Dataset, column_values
from gaopt.datasets.sparse_tables import count_cells, is_sparse
from gaopt.space.candidate import Candidate
from gaopt.space.genes import split_feature_gene
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.learner import Learner
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.table.bagging import Bag
from gaopt.tasks.table.encoding import Encode
from gaopt.tasks.table.pipeline_genes import PIPELINE_GENES
from gaopt.tasks.table.positions import Selection, follow_selection, narrowed
from gaopt.tasks.table.steps import Represent, Sample, SampledPipeline, SelectColumns

_NEUTRAL = {name: gene.neutral for name, gene in PIPELINE_GENES.items()}
FEW_CELLS = 20_000_000  # Up to here, a sparse table is encoded just as its dense twin would be.


@dataclass(frozen=True)
class Recipe:
    """A candidate's genes, sorted by the part of the model that they steer."""

    entrant: Entrant
    params: Mapping[str, Any]  # Where the learner departs from its defaults.
    per_feature: Mapping[str, tuple[Any, ...]]  # For the steps, by selected feature.
    sample: Sample | None
    bagging: int

    @property
    def represents(self) -> bool:
        return "bins" in self.per_feature or "pool" in self.per_feature


class Decoder:
    """Builds models. A parameter that a candidate leaves out keeps the learner's default."""

    def __init__(self, lineup: Lineup, data: Dataset, seed: int) -> None:
        self.lineup, self._seed = lineup, seed
        self._numeric, self._names = data.numeric, data.feature_names
        self._X = data.X
        self._sparse_cells = count_cells(data.X) if is_sparse(data.X) else 0

    def stays_sparse(self, learner: Learner) -> bool:
        if not self._sparse_cells or learner.needs_dense:
            return False
        return learner.encoding != "one-hot" or self._sparse_cells > FEW_CELLS

    def recipe(self, candidate: Candidate) -> Recipe:
        entrant, params, others = self.lineup.sort_genes(candidate)
        columns: dict[str, dict[int, Any]] = {}
        for gene, value in others.items():
            kind, column = split_feature_gene(gene)
            if column is not None and value != _NEUTRAL[kind]:
                columns.setdefault(kind, {})[column] = value
        per_feature = {
            kind: tuple(values.get(column, _NEUTRAL[kind]) for column in candidate.features)
            for kind, values in columns.items()
        }
        if entrant.learner.fast_path:  # It takes parameters, and never sees the estimator.
            own = {**self.lineup.defaults[entrant.name], **params}
            params |= narrowed(own, Selection(candidate.features, self._names))
        for kind, parameter in entrant.learner.per_feature.items():
            if kind in per_feature:
                params[parameter] = per_feature.pop(kind)
        whole = _NEUTRAL | others
        shares = whole["train_fraction"], whole["class_cap"]
        sample = None if shares == (1, 1) else Sample(*shares, self._seed)
        return Recipe(entrant, params, per_feature, sample, whole["bagging"])

    def build(self, candidate: Candidate) -> Pipeline:
        """An unfitted pipeline that takes the whole table."""
        recipe = self.recipe(candidate)
        model = self.lineup.estimator(candidate, **recipe.params)
        follow_selection(model, self._selection(candidate, recipe))
        steps = self.column_steps(candidate, recipe)
        bins = recipe.per_feature.get("bins", [0] * len(candidate.features))
        numeric = tuple(
            self._numeric[column] and not (count and _bins_are_symbols(recipe))
            for column, count in zip(candidate.features, bins, strict=True)
        )
        encoding, weights = recipe.entrant.learner.encoding, recipe.per_feature.get("weight")
        if encoding and (encoding != "plain" or weights):
            steps.append(("encode", _plain(Encode(encoding, numeric, weights))))
        if encoding == "ordinal":
            self._mark_categories(model, candidate, numeric)
        if recipe.bagging:
            bag = BaggingRegressor if is_regressor(model) else Bag
            model = bag(model, n_estimators=recipe.bagging, random_state=self._seed)
        steps.append(("model", model))
        return SampledPipeline(steps, sample=recipe.sample) if recipe.sample else Pipeline(steps)

    def column_steps(self, candidate: Candidate, recipe: Recipe) -> list[tuple[str, Any]]:
        """The steps that select columns and change their representation."""
        dense = bool(self._sparse_cells) and not self.stays_sparse(recipe.entrant.learner)
        steps: list[tuple[str, Any]] = [("select", SelectColumns(candidate.features, dense))]
        if recipe.represents:
            bins, pool = (recipe.per_feature.get(kind, ()) for kind in ("bins", "pool"))
            steps.append(("represent", Represent(bins, pool, _bins_are_symbols(recipe))))
        return [(name, _plain(step)) for name, step in steps]

    def _selection(self, candidate: Candidate, recipe: Recipe) -> Selection:
        encoding = recipe.entrant.learner.encoding
        widens = encoding in ("one-hot", "dense") and (recipe.represents or self._needs_indicators)
        moved_by = "the one-hot encoding" if widens or encoding == "binned" else None
        return Selection(candidate.features, self._names, moved_by)

    @cached_property
    def _needs_indicators(self) -> bool:
        if self._sparse_cells or not all(self._numeric):
            return not self._sparse_cells
        columns = (column_values(self._X, index) for index in range(len(self._names)))
        return any(np.isnan(column.astype(float)).any() for column in columns)

    def _mark_categories(self, model: Any, candidate: Candidate, numeric: Sequence[bool]) -> None:
        """Symbols are categories, and so are the numbers that the user has marked."""
        own, marked = model.get_params().get("categorical_features"), set()
        if own is not None and not isinstance(own, str):
            names = [self._names[column] for column in candidate.features]
            marked = set(Selection((), names).asked(own))
        mask = [not is_numeric or place in marked for place, is_numeric in enumerate(numeric)]
        model.set_params(categorical_features=mask)


def _plain(step: Any) -> Any:
    """Whatever `transform_output` asks of users' steps, a learner gets what it was searched on."""
    return step.set_output(transform="default")


def _bins_are_symbols(recipe: Recipe) -> bool:
    return recipe.entrant.learner.encoding != "plain"
