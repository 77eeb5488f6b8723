"""From a candidate to the scikit-learn pipeline that it stands for."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any

from sklearn.base import clone, is_regressor
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError
from gaopt.space.candidate import Candidate
from gaopt.tasks.table.catalog import Learner
from gaopt.tasks.table.column_transformers import follow_selection
from gaopt.tasks.table.committee import combine
from gaopt.tasks.table.encoding import Encode
from gaopt.tasks.table.pipeline_genes import LEARNER, PER_FEATURE, WHOLE_MODEL, split_feature_gene
from gaopt.tasks.table.steps import Represent, Sample, SampledPipeline, SelectColumns


@dataclass(frozen=True)
class Recipe:
    """A candidate's genes, sorted by the part of the model that they steer."""

    learner: Learner
    params: Mapping[str, Any]  # Where the learner departs from its defaults.
    per_feature: Mapping[str, tuple[Any, ...]]  # Aligned with the selected features.
    sample: Sample | None
    bagging: int

    @property
    def represents(self) -> bool:
        return "bins" in self.per_feature or "pool" in self.per_feature


class Decoder:
    """Builds models. A parameter that a candidate leaves out keeps the learner's default."""

    def __init__(self, learners: Sequence[Learner], data: Dataset, seed: int) -> None:
        self.learners = {learner.name: learner for learner in learners}
        self.defaults = {learner.name: learner.estimator.get_params() for learner in learners}
        self._numeric, self._names, self._seed = data.numeric, data.feature_names, seed
        self._seeds = {
            learner: {
                name: seed
                for name, value in defaults.items()
                if name.rpartition("__")[2] == "random_state" and value is None
            }
            for learner, defaults in self.defaults.items()
        }

    def recipe(self, candidate: Candidate) -> Recipe:
        genes = dict(candidate.params)
        name = next(iter(self.learners))
        if len(self.learners) > 1:
            name = genes.pop(LEARNER, name)
        learner, params = self.learners[name], dict(self._seeds[name])
        whole: dict[str, Any] = dict(WHOLE_MODEL)
        columns: dict[str, dict[int, Any]] = {}
        for gene, value in genes.items():
            if (own := gene.removeprefix(f"{name}.")) in self.defaults[name]:
                params[own] = value
                continue
            kind, column = split_feature_gene(gene)
            if column is None:
                whole[gene] = value
            elif value != PER_FEATURE[kind]:
                columns.setdefault(kind, {})[column] = value
        per_feature = {
            kind: tuple(values.get(column, PER_FEATURE[kind]) for column in candidate.features)
            for kind, values in columns.items()
        }
        if learner.encoding is None:  # Otherwise the encoder applies the weights.
            params |= {
                f"feature_{k}s": v for k, v in per_feature.items() if k in ("metric", "weight")
            }
        shares = whole["train_fraction"], whole["class_cap"]
        sample = None if shares == (1, 1) else Sample(*shares, self._seed)
        return Recipe(learner, params, per_feature, sample, whole["bagging"])

    def build(self, candidate: Candidate) -> Pipeline:
        """An unfitted pipeline that takes the whole table."""
        recipe = self.recipe(candidate)
        # Cloned twice, because a gene's value may itself be an estimator.
        model = clone(recipe.learner.estimator).set_params(**clone(recipe.params, safe=False))
        follow_selection(model, candidate.features, self._names)
        steps = self.column_steps(candidate, recipe)
        bins = recipe.per_feature.get("bins", [0] * len(candidate.features))
        numeric = tuple(
            self._numeric[column] and not (count and _bins_are_symbols(recipe))
            for column, count in zip(candidate.features, bins, strict=True)
        )
        encoding, weights = recipe.learner.encoding, recipe.per_feature.get("weight")
        if encoding and (encoding != "plain" or weights):
            steps.append(("encode", Encode(encoding, numeric, weights)))
        if encoding == "ordinal":
            model.set_params(categorical_features=[not is_numeric for is_numeric in numeric])
        if recipe.bagging:
            bag = BaggingRegressor if is_regressor(model) else BaggingClassifier
            model = bag(model, n_estimators=recipe.bagging, random_state=self._seed)
        steps.append(("model", model))
        return SampledPipeline(steps, sample=recipe.sample) if recipe.sample else Pipeline(steps)

    def build_vote(self, members: Sequence[Candidate]) -> Any:
        """The members' vote; for one member, its own pipeline."""
        return combine([self.build(member) for member in members])

    def column_steps(self, candidate: Candidate, recipe: Recipe) -> list[tuple[str, Any]]:
        """The steps that select columns and change their representation."""
        steps: list[tuple[str, Any]] = [("select", SelectColumns(candidate.features))]
        if recipe.represents:
            bins, pool = (recipe.per_feature.get(kind, ()) for kind in ("bins", "pool"))
            steps.append(("represent", Represent(bins, pool, _bins_are_symbols(recipe))))
        return steps


def _bins_are_symbols(recipe: Recipe) -> bool:
    return recipe.learner.encoding != "plain"


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    """Hold BLAS and OpenMP to one thread, so that only `jobs` decides how many cores are busy."""
    return _thread_pools().limit(limits=1)


def fit_quietly(model: Any, data: Dataset) -> Any:
    """Fit a final model. Its failure is bad input, such as a parameter out of range."""
    try:
        with one_thread(), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.simplefilter("ignore", FutureWarning)  # About our genes, not the user's code.
            return model.fit(data.X, data.y)
    except Exception as error:  # The learner may be anybody's code.
        raise GaoptError(f"The learner failed: {type(error).__name__}: {error}") from error
