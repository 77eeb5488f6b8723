"""The task of predicting one column of a table from the others."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import sklearn
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from gaopt.datasets.arrays import Schema
from gaopt.datasets.dataset import Dataset, is_categorical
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
from gaopt.runs.records import Details, Explanation, Identity
from gaopt.space.candidate import Candidate, Team
from gaopt.stats.display import ERRORS, is_fraction
from gaopt.stats.metrics import MEASURES, Metric, Tallies, class_report
from gaopt.stats.trial import Trial
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.options import Setup
from gaopt.tasks.table.costs import TableCosts
from gaopt.tasks.table.decoder import Decoder
from gaopt.tasks.table.explaining import explanation
from gaopt.tasks.table.objective import TableObjective
from gaopt.tasks.table.options import TableOptions
from gaopt.tasks.table.pipeline_genes import PIPELINE_GENES
from gaopt.tasks.table.plain_path import PlainPath
from gaopt.tasks.table.requests import Request
from gaopt.tasks.table.scoring import ROW_MEANS, Scoring
from gaopt.tasks.table.space_builder import TableSpaceBuilder
from gaopt.tasks.task import Task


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

    def _admit(self, entrant: Entrant) -> Entrant:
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

    @cached_property
    def space_builder(self) -> TableSpaceBuilder:
        preset, learners = self.setup.preset, list(self.lineup.entrants)
        portfolio = preset.settings_for(self.setup.task, learners) if preset else []
        return TableSpaceBuilder(
            self.wanted, self.options, self._plain_path, self._costs, portfolio, self._is_quantity
        )

    @cached_property
    def objective(self) -> TableObjective:
        in_fold = self.space_builder.in_fold
        return TableObjective(
            self, self._exam(), self._plain_path, self._costs, in_fold, self._is_quantity
        )

    @property
    def _is_quantity(self) -> bool:
        return bool(is_regressor(next(iter(self.lineup.entrants.values())).estimator))

    def _find_metric(self) -> Metric:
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

    def _scores_single_units(self) -> bool:
        return self.metric.by_unit or self.setup.scoring in ROW_MEANS

    def _train_team(self, team: Team) -> Any:
        return self.train_as_asked(team)

    def train_as_asked(self, team: Team) -> Any:
        """Like `fit`, but with the threads, warnings and errors of the user's own estimator."""
        model, *others = (self.decoder.build(member) for member in team.members)
        if others:  # Importing scikit-learn's ensembles takes longer than a small fit.
            from gaopt.tasks.table.committee import combine

            model = combine([model, *others], team.weights)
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

    def details(self, data: Dataset, predictions: Any) -> Details:
        return {"per_class": class_report(data.y, predictions)}

    def explain(self, model: Any, members: Sequence[Candidate]) -> Explanation:
        return explanation(model, members, self.decoder, self.data)

    @cached_property
    def _plain_path(self) -> PlainPath:
        return PlainPath(self.data, self.folds, self.decoder, self._scoring, self._sklearn_config)

    @cached_property
    def _costs(self) -> TableCosts:
        return TableCosts(self.data, self.folds, self.lineup, self.has_classes)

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
