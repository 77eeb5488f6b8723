"""From a candidate to the scikit-learn pipeline that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline

from gaopt.datasets.dataset import Dataset, column_values
from gaopt.datasets.sparse_tables import count_cells, is_sparse
from gaopt.space.candidate import Candidate
from gaopt.space.features import Columns
from gaopt.space.genes import split_feature_gene
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.learner import Learner
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.table.encoding import Encode
from gaopt.tasks.table.pipeline_genes import PIPELINE_GENES
from gaopt.tasks.table.positions import Selection, follow_selection, narrowed
from gaopt.tasks.table.requests import Request
from gaopt.tasks.table.steps import AsGiven, Represent, Sample, SampledPipeline, SelectColumns

Steps = list[tuple[str, Any]]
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
    # Which of the selected features are dates and text. `per_feature` is about the others.
    dates: Columns = ()
    text: Columns = ()

    @property
    def represents(self) -> bool:
        return "bins" in self.per_feature or "pool" in self.per_feature

    @property
    def derives(self) -> bool:
        return bool(self.dates or self.text)

    def ordinary(self, features: Columns) -> Columns:
        derived = self.dates + self.text
        return tuple(column for place, column in enumerate(features) if place not in derived)


class Decoder:
    """Builds models. A parameter that a candidate leaves out keeps the learner's default."""

    def __init__(self, lineup: Lineup, data: Dataset, seed: int) -> None:
        self.lineup, self._seed = lineup, seed
        self._numeric, self._names = data.numeric, data.feature_names
        self._X, self._dates, self._text = data.X, data.dates, data.text
        self._request = Request.of(data)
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
        whole, per_feature = _NEUTRAL | others, dict[str, tuple[Any, ...]]()
        shares = whole["train_fraction"], whole["class_cap"]
        sample = None if shares == (1, 1) else Sample(*shares, self._seed)
        takes_cells = entrant.learner.takes_cells
        dates = () if takes_cells or whole["dates"] == "symbols" else self._dates
        places = (_places(kind, candidate) for kind in (dates, () if takes_cells else self._text))
        recipe = Recipe(entrant, params, per_feature, sample, whole["bagging"], *places)
        for kind, values in columns.items():
            ordinary = recipe.ordinary(candidate.features)
            per_feature[kind] = tuple(values.get(column, _NEUTRAL[kind]) for column in ordinary)
        if entrant.learner.fast_path:  # It takes parameters, and never sees the estimator.
            own = {**self.lineup.defaults[entrant.name], **params}
            params |= narrowed(own, Selection(candidate.features, self._names))
        for kind, parameter in entrant.learner.per_feature.items():
            if kind in per_feature:
                params[parameter] = per_feature.pop(kind)
        return recipe

    def build(self, candidate: Candidate) -> Pipeline:
        """An unfitted pipeline that takes the whole table."""
        recipe = self.recipe(candidate)
        model = self.lineup.estimator(candidate, **recipe.params)
        follow_selection(model, self._selection(candidate, recipe))
        steps = self.column_steps(candidate, recipe)
        if recipe.entrant.learner.encoding == "ordinal":
            self._mark_categories(model, candidate, recipe)
        if recipe.bagging:
            from sklearn.ensemble import BaggingRegressor

            from gaopt.tasks.table.bagging import Bag

            bag = BaggingRegressor if is_regressor(model) else Bag
            model = bag(model, n_estimators=recipe.bagging, random_state=self._seed)
        steps.append(("model", model))
        is_usual = not (recipe.sample or self._request.fit)
        return Pipeline(steps) if is_usual else SampledPipeline(steps, sample=recipe.sample)

    def column_steps(self, candidate: Candidate, recipe: Recipe) -> Steps:
        """The steps that select columns, change their representation, and encode them."""
        if self._request.is_kernel or self._request.is_vector:
            return [("select", AsGiven(self._request.is_vector))]
        learner, steps = recipe.entrant.learner, Steps()
        encoding, weights = learner.encoding, recipe.per_feature.get("weight")
        if recipe.represents:
            bins, pool = (recipe.per_feature.get(kind, ()) for kind in ("bins", "pool"))
            steps.append(("represent", _plain(Represent(bins, pool, _bins_are_symbols(recipe)))))
        if encoding and (encoding != "plain" or weights):
            encode = Encode(encoding, self._are_numbers(candidate, recipe), weights)
            steps.append(("encode", _plain(encode)))
        if recipe.derives:
            from gaopt.tasks.table.derived import Derive

            rest, dense = Pipeline(steps) if steps else None, learner.needs_dense
            is_quantity = is_regressor(recipe.entrant.estimator)
            dense = dense and encoding != "binned"  # Counts of words are naive Bayes' own field.
            derive = Derive(rest, recipe.dates, recipe.text, encoding, dense, is_quantity)
            steps = [("derive", _plain(derive))]
        dense = bool(self._sparse_cells) and not self.stays_sparse(learner)
        return [("select", _plain(SelectColumns(candidate.features, dense))), *steps]

    def _are_numbers(self, candidate: Candidate, recipe: Recipe) -> tuple[bool, ...]:
        columns = recipe.ordinary(candidate.features)
        bins = recipe.per_feature.get("bins", [0] * len(columns))
        return tuple(
            self._numeric[column] and not (count and _bins_are_symbols(recipe))
            for column, count in zip(columns, bins, strict=True)
        )

    def _selection(self, candidate: Candidate, recipe: Recipe) -> Selection:
        encoding = recipe.entrant.learner.encoding
        widens = encoding in ("one-hot", "dense") and (recipe.represents or self._needs_indicators)
        moved_by = "the one-hot encoding" if widens or encoding == "binned" else None
        moved_by = "the features of dates and text" if recipe.derives else moved_by
        return Selection(candidate.features, self._names, moved_by)

    @cached_property
    def _needs_indicators(self) -> bool:
        if self._sparse_cells or not all(self._numeric):
            return not self._sparse_cells
        columns = (column_values(self._X, index) for index in range(len(self._names)))
        return any(np.isnan(column.astype(float)).any() for column in columns)

    def _mark_categories(self, model: Any, candidate: Candidate, recipe: Recipe) -> None:
        """Symbols are categories, and so are the numbers that the user has marked."""
        own, marked = model.get_params().get("categorical_features"), set()
        if own is not None and not isinstance(own, str):
            names = [self._names[column] for column in candidate.features]
            marked = set(Selection((), names).asked(own))
        numeric = enumerate(self._are_numbers(candidate, recipe))
        places = [place for place, is_numeric in numeric if not is_numeric or place in marked]
        model.set_params(**recipe.entrant.learner.categories(places))


def _places(columns: Columns, candidate: Candidate) -> Columns:
    return tuple(candidate.features.index(one) for one in columns if one in candidate.features)


def _plain(step: Any) -> Any:
    """Whatever `transform_output` asks of users' steps, a learner gets what it was searched on."""
    return step.set_output(transform="default")


def _bins_are_symbols(recipe: Recipe) -> bool:
    return recipe.entrant.learner.encoding != "plain"
