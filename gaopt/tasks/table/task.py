"""The task of predicting one column of a table from the others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from time import perf_counter
from typing import Any, Self

import numpy as np
import sklearn
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from gaopt.datasets.arrays import Schema
from gaopt.datasets.dataset import Dataset, is_categorical
from gaopt.datasets.folds import LeaveOneOut, tested_units
from gaopt.datasets.python_checks import refuse_times
from gaopt.datasets.python_tables import adopt_tables
from gaopt.datasets.reading import lined_up
from gaopt.datasets.sparse_tables import (
    MAX_DENSE_CELLS,
    count_cells,
    is_sparse,
)
from gaopt.datasets.stored import table_from_json, table_to_json
from gaopt.errors import GaoptError
from gaopt.registry import resolve
from gaopt.runs.journal import REVISION
from gaopt.runs.records import Explanation, Identity, Stability
from gaopt.search.fitting import OutOfFold
from gaopt.search.methods import GA, Method
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.genes import Choice, Gene, split_feature_gene
from gaopt.space.space import SCREEN_GENES, Params, Space
from gaopt.stats.display import ERRORS, is_fraction
from gaopt.stats.metrics import MEASURES, ClassReport, Floats, Metric, Tallies, class_report
from gaopt.stats.trial import Trial
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.learner import Genes
from gaopt.tasks.options import Setup
from gaopt.tasks.table.decoder import Decoder, Recipe
from gaopt.tasks.table.explaining import explanation
from gaopt.tasks.table.fast_path import FastPath
from gaopt.tasks.table.options import TableOptions
from gaopt.tasks.table.pipeline_genes import PIPELINE_GENES, check_pipeline_gene, gene_set
from gaopt.tasks.table.plain_path import PlainPath
from gaopt.tasks.table.requests import Request
from gaopt.tasks.table.scoring import ROW_MEANS, Scoring
from gaopt.tasks.table.screening import RankingScreen
from gaopt.tasks.table.unread import without_unread
from gaopt.tasks.task import Task

_warm: set[str] = set()  # The fast paths whose kernels this process has loaded.


class TableTask(Task):
    data: Dataset
    options: TableOptions
    genes = PIPELINE_GENES
    has_classes = True

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.feature_names = self.data.feature_names
        self.decoder = Decoder(self.lineup, self.data, self.setup.seed)
        self._request = Request.of(self.data)
        self._sklearn_config = sklearn.get_config()  # Worker processes do not inherit it.

    def train(self, candidate: Candidate, data: Dataset) -> Any:
        return self.decoder.build(candidate).fit(data.X, data.y, **Request.of(data).fit)

    def predict(self, model: Any, inputs: Any) -> Any:
        is_ours = isinstance(inputs, Dataset)
        return np.ravel(model.predict(inputs.X if is_ours else self.schema.rows(inputs)))

    @cached_property
    def schema(self) -> Schema:
        return Schema.of(self.data)

    def for_any_rows(self, model: Any) -> Any:
        """Have a fitted model itself match columns and spell cells as `predict` does."""
        for pipeline in [model] if isinstance(model, Pipeline) else model.estimators_:
            pipeline[0].schema_ = self.schema
        return model

    def tally(self, data: Dataset, predictions: Any) -> Tallies:
        scoring = self._scoring_with(data)
        assert scoring.label_metric
        each = scoring.label_metric.tally_each(scoring.codes(data.y), scoring.codes(predictions))
        return each if data.weights is None else Tallies(each * data.weights[:, np.newaxis])

    @classmethod
    def adopt(cls, given: Any, y: Any, groups: Any) -> list[Dataset]:
        return adopt_tables(given, y, groups, cls.has_classes)

    def show(self, inputs: Any, predictions: Any) -> str:
        return lined_up(super().show(inputs, predictions), inputs)

    def identity(self) -> Identity:
        return dict(self.data.digests)  # Its options show in the space, or steer no search.

    def to_json(self) -> dict[str, Any]:
        return table_to_json(self.data)

    @classmethod
    def from_json(cls, record: Mapping[str, Any], setup: Setup) -> Self:
        task = cls(table_from_json(record), setup)
        _ = task.schema  # It reads every cell, so that damage shows while the file is loaded.
        return task

    def admit(self, entrant: Entrant) -> Entrant:
        """A user's own estimator gets the table untouched, unless it cannot read symbols."""
        learner, X = entrant.learner, self.data.X
        if is_sparse(X) and not learner.takes_sparse and not self.data.layout:
            raise GaoptError(f"{entrant.name} takes no sparse matrix. Pass X.toarray().")
        if self.data.weights is not None and not has_fit_parameter(
            entrant.estimator, "sample_weight"
        ):
            raise GaoptError(
                f"{entrant.name} takes no row weights. Try another --learner, such as boosting."
            )
        if entrant.is_object and learner.encoding and self._reads_all_columns(entrant):
            return replace(entrant, learner=replace(learner, encoding="plain"))
        if learner.encoding != "plain" and learner.name != "majority":
            refuse_times(self.data)
        if is_sparse(X) and learner.needs_dense and count_cells(X) > MAX_DENSE_CELLS:
            raise GaoptError(
                f"{entrant.name} needs every cell written out, and {X.shape[0]:,} rows of "
                f"{X.shape[1]:,} features exceed the limit of {MAX_DENSE_CELLS:,}. These learners "
                "keep a table sparse: logistic, svm, perceptron, knn, tree, forest."
            )
        return entrant

    def _reads_all_columns(self, entrant: Entrant) -> bool:
        """LightGBM and XGBoost read a data frame's categories themselves."""
        has_own = entrant.learner.extra or getattr(entrant.estimator, "enable_categorical", False)
        columns = enumerate(self.data.numeric)
        return all(
            is_number or (has_own and is_categorical(self.data.X, i)) for i, is_number in columns
        )

    def space(self, method: Method = GA, revision: int = REVISION) -> Space:
        space = self._bitwise_space(method, revision)
        if self._learner_has_screen_names:
            return space
        asked = SCREEN_GENES & space.genes.keys()
        has_own_genes = any(split_feature_gene(name)[1] is not None for name in space.genes)
        can_screen = self.options.screen == "auto" and not has_own_genes
        if not method.searches and "keep" not in asked:
            return space
        can_screen = can_screen and self.wanted.search != "params"
        if asked and not (can_screen and (method.is_open_ended or not method.selects)):
            raise GaoptError(
                f"The gene {min(asked)} does not go with --screen off, with --search params, "
                "with genes for each feature, or with a method that chooses features one by one."
            )
        if asked or (can_screen and method.is_open_ended and space.keeps_size):
            return self._screen.space(space)
        return space

    def promising(self, space: Space, for_front: bool) -> list[Candidate]:
        return self._screen.promising(space) if space.screen else []

    def stability(self, candidate: Candidate) -> Stability | None:
        return self._screen.stability(candidate) if self._is_screened(candidate) else None

    @cached_property
    def _learner_has_screen_names(self) -> bool:
        """Then they mean the learner's own parameters, and the features keep their bits."""
        return any(SCREEN_GENES & own.keys() for own in self.lineup.defaults.values())

    def _is_screened(self, candidate: Candidate) -> bool:
        return "keep" in candidate.params and not self._learner_has_screen_names

    def _bitwise_space(self, method: Method, revision: int) -> Space:
        space = super().space(method, revision)
        has_dates = self.data.dates and self.lineup.affected_by("dates")
        if "dates" in space.genes and not has_dates:
            raise GaoptError("The gene dates has no effect, as no column holds dates.")
        if revision > 1:
            dates = {"dates": space.genes.get("dates", Choice(["calendar"]))} if has_dates else {}
            genes, free = space.genes | dates, [*space.free, *self._swept(space.genes, method)]
            space = Space(space.features, genes, space.start, free, None, space.keeps_size)
        # Revision 1 gave the columns that a pipeline drops their bits too.
        return space if revision == 1 else without_unread(space, self.decoder, self.data)

    def _swept(self, genes: Genes, method: Method) -> Iterator[str]:
        """The genes that one fit of an estimator varies at no cost."""
        entrants = self.lineup.entrants
        for owner, entrant in () if "bagging" in genes else entrants.items():
            for name in self._plain_path.free_parameters(entrant.estimator):
                gene = genes.get(name := f"{owner}." * (len(entrants) > 1) + name)
                # A method that samples would lose all but the grid's five values of a range.
                is_listed = isinstance(gene, Choice) or not method.is_open_ended
                if gene and is_listed and len(gene.grid()) > 1 and not gene.unprintable():
                    yield name

    @cached_property
    def _screen(self) -> RankingScreen:
        allowed = self._bitwise_space(GA, REVISION).features
        return RankingScreen(self.data, self.folds, allowed, self._is_quantity)

    @property
    def _is_quantity(self) -> bool:
        return bool(is_regressor(next(iter(self.lineup.entrants.values())).estimator))

    def _in_fold(self, candidate: Candidate, fold: int) -> Candidate:
        if not self._is_screened(candidate):
            return candidate
        return Candidate(self._screen.features(candidate.params, fold), candidate.params)

    def added_genes(self, method: Method) -> Genes:
        entrants, added = list(self.lineup.entrants.values()), dict[str, Gene]()
        for kind in self.options.genes:
            genes = gene_set(kind, self.data.numeric, not self._is_quantity)
            genes = {name: gene for name, gene in genes.items() if self._can_act(name)}
            for entrant in entrants:
                own = entrant.learner.gene_sets.get(kind, {})
                genes |= {f"{entrant.name}.{name}": gene for name, gene in own.items()}
            if not genes:
                names = " or ".join(self.lineup.entrants)
                raise GaoptError(f"The genes {kind!r} have no effect on {names}.")
            # A gene for each feature would make any grid astronomical.
            if method.is_open_ended or split_feature_gene(next(iter(genes)))[1] is None:
                added |= genes
        return added

    def _can_act(self, gene: str) -> bool:
        """A learner's own list of the features' settings would have to cover derived ones too."""
        (kind, column), derived = split_feature_gene(gene), self.data.dates + self.data.text
        listed = (entrant.learner.per_feature for entrant in self.lineup.entrants.values())
        is_blocked = column in derived or (derived and any(kind in own for own in listed))
        return bool(self.lineup.affected_by(gene)) and not is_blocked

    def check_gene(self, name: str, gene: Gene) -> None:
        check_pipeline_gene(name, gene, self.data.numeric)
        if not self._can_act(name):
            raise GaoptError(f"The gene {name} does not go with columns of dates or text.")
        if split_feature_gene(name)[0] == "bins":
            for owner, entrant in self.lineup.entrants.items():
                if self.decoder.stays_sparse(entrant.learner):
                    raise GaoptError(f"{name}: {owner} gets a sparse table, which has no bins.")

    def scores_free_settings(self, genes: Genes) -> bool:
        learners = (entrant.learner for entrant in self.lineup.entrants.values())
        have_paths = all(learner.fast_path for learner in learners if learner.free)
        return have_paths and not self._needs_model and "bagging" not in genes

    def find_metric(self) -> Metric:
        wanted = self.setup.scoring
        if self.has_classes and wanted in ERRORS:
            raise GaoptError(f"{wanted} scores quantities. Give --task regress.")
        if not self.has_classes and isinstance(wanted, str) and is_fraction(wanted):
            raise GaoptError(f"{wanted} scores classes. For --task regress, try rmse, mae or r2.")
        try:
            self._scoring = Scoring(wanted, self.data.y, not self.has_classes)
        except GaoptError as error:
            if not str(wanted).startswith(tuple(f"{measure}:" for measure in MEASURES)):
                raise
            hint = "A class that only test rows have cannot be learned."
            raise GaoptError(f"{error} {hint}") from error
        if self.data.weights is not None and not self._scoring.takes_weights:
            raise GaoptError(f"The score {self.setup.scoring_name} takes no row weights.")
        if len(self._scoring.classes) < 2:
            raise GaoptError("The rows to search on have only one class.")
        return self._scoring.metric

    def fold_tallies(
        self, candidate: Candidate, variants: Sequence[Params], kept: OutOfFold
    ) -> Iterator[Floats]:
        by_fold = (self._in_fold(candidate, fold) for fold in range(len(self.folds)))
        path = self._fast_path if self.is_compiled(candidate) else self._plain_path
        started = perf_counter()
        for tally in path.tallies(by_fold, variants, kept):
            if self._request.is_timed:
                scoring_time = kept.measures.get("score_time", [0.0])[-1]
                kept.note({"fit_time": perf_counter() - started - scoring_time})
            yield tally
            started = perf_counter()

    @property
    def scores_single_units(self) -> bool:
        return self.metric.by_unit or self.setup.scoring in ROW_MEANS

    def is_compiled(self, candidate: Candidate) -> bool:
        return self._is_fast(self.decoder.recipe(candidate))

    def warm_up(self) -> None:
        for entrant in self.lineup.entrants.values():
            if (path := entrant.learner.fast_path) and path not in _warm:
                # The last values, such as MVDM, need every kernel.
                params = {name: gene.grid()[-1] for name, gene in entrant.learner.genes.items()}
                type(entrant.estimator)(**params).fit([["a"], ["b"]], [0, 1]).predict([["a"]])
                _warm.add(path)
            if (path := entrant.learner.loo_path) and isinstance(self.folds, LeaveOneOut):
                resolve(path).warm_up()

    def members(self, fits: Sequence[Fit]) -> list[Candidate]:
        from gaopt.tasks.table.committee import choose_members

        return choose_members(fits, self.options.vote)

    @property
    def ensemble_size(self) -> int:
        return self.options.ensemble or 1

    def true_shares(self) -> Any:
        rows = np.concatenate(tested_units(self.folds))
        y = self.data.y[rows, np.newaxis]
        truth = y if self._is_quantity else y == self._scoring.classes
        return self._plain_path.weighted(truth, rows).astype(np.float32)

    def train_together(
        self, members: Sequence[Candidate], weights: Sequence[float] | None = None
    ) -> Any:
        model, *others = (self.decoder.build(member) for member in members)
        if others:  # Importing scikit-learn's ensembles takes longer than a small fit.
            from gaopt.tasks.table.committee import combine

            model = combine([model, *others], weights)
        return model.fit(self.data.X, self.data.y, **self._request.fit)

    def test(self, model: Any, data: Dataset) -> Trial:
        scoring = self._scoring_with(data)
        try:
            predictions = self.predict(model, data)
            if scoring.label_metric:
                tallies = self.tally(data, predictions)
            else:
                tallies = Tallies([[scoring.judge(model, data), 1.0]])
        except Exception as error:  # Learner and scorer may be anybody's code.
            raise GaoptError(f"Scoring the test rows failed: {error}{self._hint(data)}") from error
        parts = partial(scoring.judge_parts, model, data)
        trial = Trial(scoring.metric, tallies, data.groups, predictions, parts)
        if not np.isfinite(trial.score):
            name = self.setup.scoring_name
            raise GaoptError(f"The {name} of the test rows is {trial.score}.{self._hint(data)}")
        return trial

    def breakdown(self, data: Dataset, predictions: Any) -> ClassReport | None:
        return class_report(data.y, predictions)

    def explain(self, model: Any, members: Sequence[Candidate]) -> Explanation:
        return explanation(model, members, self.decoder, self.data)

    @cached_property
    def _plain_path(self) -> PlainPath:
        return PlainPath(self.data, self.folds, self.decoder, self._scoring, self._sklearn_config)

    @cached_property
    def _fast_path(self) -> FastPath:
        return FastPath(self.data, self.folds, self.decoder, self._scoring)

    def _is_fast(self, recipe: Recipe) -> bool:
        has_path = bool(recipe.entrant.learner.fast_path)
        return has_path and not (recipe.bagging or self._needs_model)

    @property
    def _needs_model(self) -> bool:
        return self._scoring.needs_model or self._request.needs_model

    def _scoring_with(self, test: Dataset) -> Scoring:
        """Over the classes of both, so that the tallies of all outer folds line up."""
        if not self.has_classes:
            return self._scoring
        return Scoring(self.setup.scoring, np.concatenate([self.data.y, test.y]))

    def _hint(self, test: Dataset) -> str:
        if not (lopsided := set(self.data.y.tolist()) ^ set(test.y.tolist())):
            return ""
        return (
            f"\nThe class {min(lopsided)!r} is not among both the training and the test rows. "
            "Counted scores, such as f1_macro, and neg_log_loss allow that."
        )
