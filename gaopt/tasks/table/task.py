"""The task of predicting one column of a table from the others."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import sklearn
from numpy.typing import ArrayLike
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from gaopt.columns.frames import AnyTable, Cells, is_categorical, is_sparse
from gaopt.datasets.dataset import Dataset, numeric_columns
from gaopt.datasets.folds import TIME
from gaopt.datasets.python_checks import refuse_times
from gaopt.datasets.python_tables import adopt_tables
from gaopt.datasets.reading import lined_up
from gaopt.datasets.sparse_tables import MAX_DENSE_CELLS, count_cells
from gaopt.errors import GaoptError
from gaopt.models.heads.head import Estimator
from gaopt.runs.records import Details, Explanation, Identity
from gaopt.space.candidate import Candidate, Team
from gaopt.space.space import Params
from gaopt.stats.display import COST, ERRORS, is_fraction
from gaopt.stats.metrics import MEASURES, Metric, Tallies, class_report
from gaopt.stats.trial import Trial
from gaopt.tasks.constructor import Constructor
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.table.delivery.explaining import explanation
from gaopt.tasks.table.insight.inspection import inspect
from gaopt.tasks.table.options import TableOptions
from gaopt.tasks.table.pipelines.decoder import Decoder, can_stay_sparse
from gaopt.tasks.table.scoring.kinds_read import kinds_read
from gaopt.tasks.table.scoring.large_tables import LargeObjective
from gaopt.tasks.table.scoring.objective import TableObjective
from gaopt.tasks.table.scoring.plain_path import PlainPath
from gaopt.tasks.table.scoring.rescoring import ScorerRescoring
from gaopt.tasks.table.scoring.scorers import ROW_MEANS, Scoring
from gaopt.tasks.table.scoring.shared_steps import Recent
from gaopt.tasks.table.space.builder import TableSpaceBuilder
from gaopt.tasks.table.space.costs import TableCosts
from gaopt.tasks.table.space.pipeline_genes import PIPELINE_GENES
from gaopt.tasks.task import Inspection, Task


class TableTask(Task):
    """Predict a class for each row of a table. Regression builds on it."""

    data: Dataset
    options: TableOptions
    genes = PIPELINE_GENES
    has_classes = True

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.feature_names = self.data.feature_names
        self._is_by_time = self.setup.task_type.split_for(self.data, self.setup.split) == TIME
        self.decoder = Decoder(self.lineup, self.data, self.setup.seed, self._is_by_time)
        learners = (entrant.learner for entrant in self.lineup.entrants.values())
        if not self.data.layout and not all(learner.takes_cells for learner in learners):
            self.decoder.table.check_numbers()  # A file's reader has done so.
        self._sklearn_config = sklearn.get_config()  # Worker processes do not inherit it.
        self._trained: dict[Candidate, Pipeline] = {}  # On these very rows, by a search.

    def train(self, candidate: Candidate, data: Dataset) -> Pipeline:
        decoder = Decoder(self.lineup, data, self.setup.seed, self._is_by_time)
        return decoder.train(decoder.build(candidate))

    def predict(self, model: Estimator, inputs: Dataset | AnyTable) -> Cells:
        return np.ravel(model.predict(inputs.X if isinstance(inputs, Dataset) else inputs))

    def tally(self, data: Dataset, predictions: Cells) -> Tallies:
        scoring = self._scoring_with(data)
        assert scoring.label_metric
        each = scoring.label_metric.tally_each(scoring.codes(data.y), scoring.codes(predictions))
        return each if data.weights is None else Tallies(each * data.weights[:, np.newaxis])

    @classmethod
    def adopt(cls, given: object, y: object, groups: ArrayLike | None) -> list[Dataset]:
        return adopt_tables(given, y, groups, cls.has_classes)

    def show(self, inputs: object, predictions: Cells) -> str:
        return lined_up(super().show(inputs, predictions), inputs)

    def identity(self) -> Identity:
        """Its other options show in the space, or steer no search."""
        wanted = self.options.construct
        is_usual = wanted == "auto" or (wanted == "off" and not self.setup.preset)
        return {**self.data.digests, **({} if is_usual else {"construct": wanted})}

    def constructor(self) -> Constructor | None:
        wanted = self.options.construct
        if wanted == "off" or (wanted == "auto" and not self.setup.preset):
            return None
        # Its imports take longer than a small search.
        from gaopt.tasks.table.construction.constructor import TableConstructor, obstacle_in

        obstacle, is_large = obstacle_in(self.wanted, self.options), bool(self._openings)
        seed, is_asked = self.setup.seed, wanted == "on"
        return TableConstructor(self.decoder, self.folds, seed, is_asked, is_large, obstacle)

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
        if is_sparse(X) and not can_stay_sparse(learner) and count_cells(X) > MAX_DENSE_CELLS:
            raise GaoptError(
                f"{entrant.name} needs every cell written out, and {X.shape[0]:,} rows of "
                f"{X.shape[1]:,} features exceed the limit of {MAX_DENSE_CELLS:,}. These learners "
                "keep a table sparse: logistic, svm, perceptron, knn, tree, forest."
            )
        return entrant

    def _reads_all_columns(self, entrant: Entrant) -> bool:
        """LightGBM and XGBoost read a data frame's categories themselves."""
        has_own = entrant.learner.extra or getattr(entrant.estimator, "enable_categorical", False)
        columns = enumerate(numeric_columns(self.data.X))
        return all(
            is_number or (has_own and is_categorical(self.data.X, i)) for i, is_number in columns
        )

    @cached_property
    def space_builder(self) -> TableSpaceBuilder:
        preset, learners = self.setup.preset, list(self.lineup.entrants)
        portfolio = (
            preset.settings_for(preset.portfolio(self.setup.task), learners) if preset else []
        )
        return TableSpaceBuilder(
            self.wanted,
            self.options,
            self._plain_path,
            self._costs,
            portfolio,
            self._is_quantity,
            self._openings,
        )

    @cached_property
    def objective(self) -> TableObjective:
        in_fold = self.space_builder.in_fold
        parts = self, self._exam(), self._plain_path, self._costs, in_fold, self._is_quantity
        if self._openings:
            return LargeObjective(*parts, may_deliver=self._may_deliver_as_searched())
        return TableObjective(*parts, is_preset=self.setup.preset is not None)

    def as_searched(self) -> "TableTask":
        assert isinstance(self.objective, LargeObjective)
        task = type(self)(self.data.take(self.folds[0][0]), self.setup, self.options)
        task._trained = self.objective.kept_models()
        return task

    @cached_property
    def _openings(self) -> list[Params]:
        """There are some if the table is large for its preset, and has a single split."""
        if not (preset := self.setup.preset) or len(self.folds) > 1:
            return []
        return preset.settings_for(preset.openings(len(self.data)), list(self.lineup.entrants))

    def _may_deliver_as_searched(self) -> bool:
        """Not if the scored rows are the latest, or the user's choice, or alone have a class."""
        if self._is_by_time or self._given_folds:
            return False
        trained = self.data.y[self.folds[0][0]]
        return not self.has_classes or len(set(trained.tolist())) == len(self._scoring.classes)

    @property
    def _is_quantity(self) -> bool:
        return bool(is_regressor(next(iter(self.lineup.entrants.values())).estimator))

    def _find_metric(self) -> Metric:
        wanted = self.setup.scoring
        if self.has_classes and wanted in ERRORS:
            raise GaoptError(f"{wanted} scores quantities. Give --task regress.")
        if (
            not self.has_classes
            and isinstance(wanted, str)
            and (is_fraction(wanted) or wanted.startswith(COST))
        ):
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

    def _train_team(self, team: Team) -> Estimator:
        return self.train_as_asked(team)

    def train_as_asked(self, team: Team) -> Estimator:
        """Like `fit`, but with the threads, warnings and errors of the user's own estimator."""
        decoder, shared = self.decoder, Recent()  # What members have in common is fitted once.
        pipelines = [self._trained.get(one) or decoder.build(one) for one in team.members]
        for member, pipeline in zip(team.members, pipelines, strict=True):
            if member not in self._trained:
                decoder.train(pipeline, cache=shared.for_rows(getattr(pipeline, "sample", None)))
        if len(pipelines) == 1 and not team.rule:
            return pipelines[0]
        # Importing scikit-learn's ensembles takes longer than a small fit.
        from gaopt.tasks.table.pipelines.committee import combine

        return combine(pipelines, team, self.data.y)

    def test(self, model: Estimator, data: Dataset) -> Trial:
        scoring = self._scoring_with(data)
        try:
            predictions = self.predict(model, data)
            if scoring.label_metric:
                tallies = self.tally(data, predictions)
            else:
                tallies = Tallies([[scoring.judge(model, data), 1.0]])
        except Exception as error:  # Learner and scorer may be anybody's code.
            raise GaoptError(f"Scoring the test rows failed: {error}{self._hint(data)}") from error
        trial = Trial(scoring.metric, tallies, data.groups, predictions)
        if not np.isfinite(trial.score):
            name = self.setup.scoring_name
            raise GaoptError(f"The {name} of the test rows is {trial.score}.{self._hint(data)}")
        if scoring.label_metric:
            return trial
        rescoring = ScorerRescoring(scoring, model, data, trial.score, self.has_classes)
        return replace(trial, rescoring=rescoring)

    def details(self, data: Dataset, predictions: Cells) -> Details:
        return {"per_class": class_report(data.y, predictions)}

    def inspect(self, model: Estimator, team: Team, data: Dataset, seconds: float) -> Inspection:
        columns = self.decoder.columns_read(team)
        return inspect(model, columns, data, self.decoder.target.classes, seconds, self.setup.seed)

    def kinds_read(self, candidate: Candidate) -> set[str]:
        found = kinds_read(self.decoder, self.folds, candidate)
        return found | {"decision rule"} if self.objective.ranks_with_rule else found

    def explain(self, model: Estimator, members: Sequence[Candidate]) -> Explanation:
        if len(members) == 1 and not isinstance(model, Pipeline):  # A rule overrides its learner.
            return super().explain(model, members)
        return explanation(model, members, self.decoder)

    @cached_property
    def _plain_path(self) -> PlainPath:
        return PlainPath(self.data, self.folds, self.decoder, self._scoring, self._sklearn_config)

    @cached_property
    def _costs(self) -> TableCosts:
        return TableCosts(self.decoder, self.folds, self.has_classes, bool(self._openings))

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
