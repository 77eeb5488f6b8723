"""From a candidate to the scikit-learn pipeline that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline

from gaopt.columns.encodings import CELLS, Encoding
from gaopt.columns.formulas import Formula, columns_in, parse_formula
from gaopt.columns.frames import Positions, frame_library, is_frame, is_sparse, own_copy
from gaopt.columns.operation import Plan
from gaopt.columns.planning import Choices, as_given, encoded, unencoded
from gaopt.columns.preparing import Cache
from gaopt.columns.schema import Schema
from gaopt.columns.table import Table
from gaopt.columns.target import Target
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.sparse_tables import count_cells
from gaopt.models.heads.head import Estimator
from gaopt.registry import resolve
from gaopt.space.candidate import Candidate, Team
from gaopt.space.formula_genes import formulas_of
from gaopt.space.genes import split_feature_gene
from gaopt.space.space import Params
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.learner import ENCODINGS, Learner
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.table.pipelines.pointers import narrowed, narrowed_for_fit, refuse_further_rows
from gaopt.tasks.table.pipelines.positions import follow_selection
from gaopt.tasks.table.pipelines.sampling import (
    Sample,
    SampledPipeline,
    learner_params,
    sampled_rows,
)
from gaopt.tasks.table.pipelines.selection import Selection
from gaopt.tasks.table.pipelines.standard import StandardPipeline
from gaopt.tasks.table.pipelines.steps import Prepare, Unchanged
from gaopt.tasks.table.requests import Request, for_rows
from gaopt.tasks.table.space.pipeline_genes import PIPELINE_GENES

_NEUTRAL = {name: gene.neutral for name, gene in PIPELINE_GENES.items()}


@dataclass(frozen=True)
class Recipe:
    """A candidate's genes, sorted by the part of the model that they steer."""

    entrant: Entrant
    params: Params  # Where the learner departs from its defaults.
    choices: Choices
    sample: Sample | None
    bagging: int

    @property
    def represents(self) -> bool:
        """Whether it bins or pools."""
        return bool(self.choices.bins or self.choices.pools)

    @property
    def derives(self) -> bool:
        """Whether it makes features of dates, of text or by formulas."""
        return bool(self.choices.dates or self.choices.text or self.choices.formulas)


def encoding_of(learner: Learner) -> Encoding | None:
    """None if the learner takes the table as it is."""
    if learner.takes_cells:
        return None
    named = learner.encoding
    encoding = resolve(ENCODINGS.get(named, named) if isinstance(named, str) else named) or CELLS
    return encoding if learner.takes_sparse else encoding.dense()


def can_stay_sparse(learner: Learner) -> bool:
    """If not, a sparse table must be written out in full for it."""
    encoding = encoding_of(learner)
    return learner.takes_sparse if encoding is None else encoding.sparse_numbers is not None


class Decoder:
    """Builds and trains pipelines. A parameter that a candidate leaves out keeps its default."""

    def __init__(self, lineup: Lineup, data: Dataset, seed: int, is_by_time: bool = False) -> None:
        self.lineup, self.data, self._seed, self._is_by_time = lineup, data, seed, is_by_time
        self._request = Request.of(data)

    @cached_property
    def schema(self) -> Schema:
        """The names and kinds of the columns, as the learners are to read them."""
        schema, X = self.data.schema, self.data.X
        read_symbols = all(entrant.learner.fast_path for entrant in self.lineup.entrants.values())
        if read_symbols and isinstance(X, np.ndarray) and X.dtype == bool:  # As in a file.
            return replace(schema, symbols=dict.fromkeys(range(X.shape[1]), ()))
        return schema

    @cached_property
    def table(self) -> Table:
        """All the rows. Folds and final models share what has been read of it."""
        return Table(self.schema, self.data.X)

    @cached_property
    def target(self) -> Target:
        """`y` with the weights, groups and times that column operations may learn from."""
        data, first = self.data, next(iter(self.lineup.entrants.values()))
        times = data.order
        if times is None and self._is_by_time:
            times = np.arange(len(data), dtype=float)
        weights = self._request.fit.get("sample_weight")
        weights = None if weights is None else np.asarray(weights, dtype=float)
        return Target(data.y, is_regressor(first.estimator), weights, data.groups, times)

    def stays_sparse(self, learner: Learner) -> bool:
        """Whether this learner gets the table as a sparse matrix, and not written out."""
        if not (is_sparse(self.data.X) and can_stay_sparse(learner)):
            return False
        encoding = encoding_of(learner)
        return encoding is None or count_cells(self.data.X) > encoding.most_written_cells

    def recipe(self, candidate: Candidate) -> Recipe:
        """Sort a candidate's genes into what prepares the columns and what sets the learner."""
        entrant, params, others = self.lineup.sort_genes(candidate)
        learner, features, whole = entrant.learner, candidate.features, _NEUTRAL | others
        choices = self._choices(features, learner, whole["dates"] == "calendar")
        if formulas := self._formulas(others):
            choices = replace(choices, formulas=formulas)
        by_kind: dict[str, dict[int, object]] = {}
        for gene, value in others.items():
            kind, column = split_feature_gene(gene)
            if column in choices.plain and value != _NEUTRAL[kind]:
                by_kind.setdefault(kind, {})[column] = value
        if learner.fast_path:  # It takes parameters, and never sees the estimator.
            own = {**self.lineup.defaults[entrant.name], **params}
            params |= narrowed(own, Selection(features, self.data.feature_names))
        for kind, parameter in learner.per_feature.items():
            if values := by_kind.pop(kind, None):
                params[parameter] = tuple(values.get(c, _NEUTRAL[kind]) for c in choices.plain)
        if by_kind:
            choices = _with_genes(choices, by_kind)
        fractions = whole["train_fraction"], whole["class_cap"]
        is_quantity = None if entrant.is_earlier else self.target.is_quantity
        sample = None if fractions == (1, 1) else Sample(*fractions, self._seed, is_quantity)
        return Recipe(entrant, params, choices, sample, whole["bagging"])

    def columns_read(self, team: Team) -> list[int]:
        """Its members' features, and the columns that their formulas are made of."""
        columns: set[int] = set()
        for member in team.members:
            formulas = self._formulas(self.lineup.sort_genes(member)[2])
            columns.update(member.features, *map(columns_in, formulas))
        return sorted(columns)

    def plan(self, recipe: Recipe) -> Plan:
        """The operations that lead from the table to what the recipe's learner gets."""
        learner, X = recipe.entrant.learner, self.data.X
        if encoding := encoding_of(learner):
            return encoded(self.schema, recipe.choices, encoding, self.stays_sparse(learner))
        if learner.encoding is None and self.data.layout and not is_sparse(X):
            return unencoded(self.schema, recipe.choices)  # Then a frame is spelled as the file.
        dense = is_sparse(X) and not learner.takes_sparse
        return as_given(self.schema, recipe.choices, dense)

    def build(self, candidate: Candidate) -> Pipeline:
        """An unfitted pipeline that takes the whole table."""
        recipe = self.recipe(candidate)
        model = self.lineup.estimator(candidate, **recipe.params)
        selection = self._selection(candidate, recipe)
        follow_selection(model, selection)
        if (encoding := encoding_of(recipe.entrant.learner)) and encoding.is_ordinal:
            self._mark_categories(model, candidate, recipe)
        if recipe.bagging:
            from gaopt.tasks.table.pipelines.bagging import bagged  # A slow import.

            model = bagged(model, recipe.bagging, self._seed)
        steps = [("prepare", self._first_step(recipe)), ("model", model)]
        followed = selection if self._request.has_learners_params else None
        if followed:
            narrowed_for_fit(self._request.fit, followed)  # A refusal comes before any fit.
        if encoding:
            refuse_further_rows(self._request.fit)
        if self.has_standard_units(recipe.entrant):
            return StandardPipeline(steps, sample=recipe.sample, selection=followed)
        if recipe.sample or self._request.fit:
            return SampledPipeline(steps, sample=recipe.sample, selection=followed)
        return Pipeline(steps)

    def train(
        self, pipeline: Pipeline, rows: Positions | None = None, cache: Cache | None = None
    ) -> Pipeline:
        """Fit a pipeline from `build` on these rows, or on all."""
        y = self.data.y
        rows = np.arange(len(y)) if rows is None else rows
        rows = rows[sampled_rows(pipeline, y[rows])]
        X = pipeline[0].fit_rows(self.table, self.target, rows, cache)
        params = for_rows(learner_params(pipeline, self._request.fit), rows, len(y))
        if isinstance(pipeline, SampledPipeline):
            pipeline.fit_learner(own_copy(X), y[rows], params)
        else:
            pipeline[-1].fit(own_copy(X), y[rows], **params)
        return pipeline

    def has_standard_units(self, entrant: Entrant) -> bool:
        """A user's own estimator gets the weights and the target untouched."""
        if entrant.is_object or entrant.is_earlier or not entrant.learner.standard_units:
            return False
        return self.target.is_quantity or self.target.weights is not None

    def _formulas(self, genes: Params) -> tuple[Formula, ...]:
        codes = (code for code in formulas_of(genes).values() if code is not None)
        return tuple(parse_formula(code, self.schema) for code in codes)

    def _choices(self, features: tuple[int, ...], learner: Learner, has_calendar: bool) -> Choices:
        if learner.takes_cells or not (self.data.dates or self.data.text):
            return Choices(features)
        dates = tuple(c for c in self.data.dates if c in features) if has_calendar else ()
        text = tuple(column for column in self.data.text if column in features)
        return Choices(tuple(c for c in features if c not in dates + text), dates, text)

    def _first_step(self, recipe: Recipe) -> Prepare | Unchanged:
        if self._request.is_kernel or self._request.is_vector:
            return Unchanged(self._request.is_vector)
        encoding, library = encoding_of(recipe.entrant.learner), None
        if encoding and encoding.gives_cells and is_frame(self.data.X):
            library = frame_library(self.data.X)
        step = Prepare(self.schema, self.plan(recipe), self.target.is_quantity, library)
        # Whatever `transform_output` asks of users' steps, a learner gets what it was searched on.
        return step.set_output(transform="default")

    def _selection(self, candidate: Candidate, recipe: Recipe) -> Selection:
        encoding, moved_by = encoding_of(recipe.entrant.learner), None
        if recipe.derives:
            moved_by = "formulas" if recipe.choices.formulas else "the features of dates and text"
        elif encoding and not (encoding.is_ordinal or encoding.gives_cells):
            widens = encoding.numbers_singly or recipe.represents or self._needs_indicators
            moved_by = "the one-hot encoding" if widens else None
        return Selection(candidate.features, self.data.feature_names, moved_by, bool(moved_by))

    @cached_property
    def _needs_indicators(self) -> bool:
        if is_sparse(self.data.X):
            return False
        if not all(self.data.numeric):
            return True
        return bool(np.isnan(self.table.numbers(range(len(self.data.numeric)))).any())

    def _mark_categories(self, model: Estimator, candidate: Candidate, recipe: Recipe) -> None:
        """Symbols are categories, and so are the numbers that the user has marked."""
        own, marked = model.get_params().get("categorical_features"), set()
        if own is not None and not isinstance(own, str):
            names = [self.data.feature_names[column] for column in candidate.features]
            marked = set(Selection((), names).asked(own))
        places = [
            place
            for place, column in enumerate(recipe.choices.plain)
            if place in marked or not recipe.choices.gives_numbers(column, self.schema)
        ]
        model.set_params(**recipe.entrant.learner.categories(places))


def _with_genes(choices: Choices, by_kind: Mapping[str, Mapping[int, Any]]) -> Choices:
    """A pool of 0 rows changes as little as one of 1."""
    pools = {column: least for column, least in by_kind.get("pool", {}).items() if least > 1}
    return replace(
        choices, bins=by_kind.get("bins", {}), pools=pools, weights=by_kind.get("weight", {})
    )
