"""The user's score of out-of-fold answers, with the decision rule that they deserve."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from math import isclose
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin

from gaopt.columns.frames import AnyTable, Cells, Positions, take_rows
from gaopt.datasets.folds import LeaveOneOut, tested_units
from gaopt.search.finish.judging import Answered, Verdict
from gaopt.search.finish.rules import RuleSearch
from gaopt.search.quiet import ignoring
from gaopt.stats.metrics import Codes, Floats, LabelMetric, find_metric
from gaopt.stats.shortfalls import never_predicted, no_better_than
from gaopt.tasks.objective import Exam
from gaopt.tasks.table.requests import for_rows
from gaopt.tasks.table.scoring.plain_path import PlainPath
from gaopt.tasks.table.scoring.scorers import Replay, Scoring

# The parts of the rows and the rules along a line. Each call of a scorer takes milliseconds.
COUNTED_SEARCH, SCORER_SEARCH = (10, 60), (4, 18)
FEW_CLASSES = 5  # Up to so many, a scorer that names no class is tried with each one raised.
# The squared error is these scores, or as good a guide to them.
LIKE_SQUARED_ERROR = (
    *("rmse", "r2", "neg_mean_squared_error", "neg_root_mean_squared_error"),
    *("neg_log_loss", "neg_brier_score", "d2_brier_score", "d2_log_loss_score"),
)


class _Quantities(RegressorMixin, BaseEstimator):
    """Shows a scorer predictions as if they came from a fitted regressor."""

    def __init__(self, predictions: Floats) -> None:
        self.predictions = predictions

    def predict(self, X: object) -> Floats:
        return self.predictions


class _Watched(Replay):
    was_asked_for_labels = False

    def predict(self, X: object) -> Cells:
        self.was_asked_for_labels = True
        return super().predict(X)


class TableJudge:
    """Its answers are for the rows that the folds test, fold after fold. It knows no others."""

    def __init__(
        self,
        exam: Exam,
        path: PlainPath,
        scoring: Scoring,
        params: Mapping[str, object],
        ranks_with_rule: bool = False,
    ) -> None:
        """`params` are the scorer's, such as `sample_weight`."""
        self._exam, self._path, self._scoring, self._params = exam, path, scoring, params
        self._ranks_with_rule, self._data = ranks_with_rule, path.data
        self._is_quantity = path.decoder.target.is_quantity

    @property
    def steers_blend(self) -> bool:
        """A score of labels moves in jumps, so weights that are fitted to it fit its noise."""
        name = self._scoring.name.partition(":")[0]
        return name not in LIKE_SQUARED_ERROR and not self.scores_labels

    @property
    def adds_rule(self) -> bool:
        return self.takes_rule and not self._ranks_with_rule

    @cached_property
    def scores_labels(self) -> bool:
        """Whether the score goes by predicted classes. A scorer is watched to find out."""
        if self._is_quantity or self._scoring.label_metric:
            return not self._is_quantity
        classes, places = self._scoring.classes, np.arange(len(self._rows))
        model = _Watched(classes, classes[self._gold], lambda: self._floor)
        return bool(np.isfinite(self._ask(model, places)).all()) and model.was_asked_for_labels

    @property
    def takes_rule(self) -> bool:
        """Whether a rule may serve this score."""
        return self.scores_labels and self._scoring.suits_a_rule

    def verdict(self, answered: Answered) -> Verdict:
        answers = np.asarray(answered, float)
        plain = self.verdict_on(answers)
        search = self._rule_search if self.takes_rule else None
        if search is None or (learned := search.learn(answers)) is None:
            return plain
        ruled = self.verdict_on(answers, learned.decided)
        labels = map(str, self._scoring.classes.tolist())
        rule = dict(zip(labels, learned.weights.tolist(), strict=True))
        return ruled._replace(rule=rule) if ruled.score > plain.score else plain

    def verdict_on(self, answers: Floats, decided: Codes | None = None) -> Verdict:
        """With these classes for the rows, or else the likeliest."""
        if decided is None and not self._is_quantity:
            decided = answers.argmax(axis=1)
        tallies = np.array([self._tally(answers, decided, places) for places in self._folds])
        metric = self._scoring.metric
        by_fold = metric.value(tallies)
        score = metric.value(tallies.sum(axis=0)) if self._exam.is_pooled else by_fold.mean()
        return Verdict(float(score), None, tuple(by_fold.tolist()), decided)

    def agrees(self, answers: Answered, score: float) -> bool:
        if not self._scoring.needs_model:
            return True
        verdicts = (judge(np.asarray(answers, float)) for judge in (self.verdict_on, self.verdict))
        return any(isclose(one.score, score, rel_tol=1e-4, abs_tol=1e-9) for one in verdicts)

    def warnings(self, answers: Answered, verdict: Verdict) -> list[str]:
        found, where = [], "in the search's folds"
        if self.scores_labels:
            weights = list(verdict.rule.values()) if verdict.rule else 1
            decided = (answers * weights).argmax(axis=1)
            classes = self._scoring.classes
            found += never_predicted(classes[self._gold], classes[decided], where)
        floor = "mean" if self._is_quantity else "majority class"
        trivial = self.verdict_on(self._floor).score
        return found + no_better_than(floor, verdict.score, trivial, self._exam.scoring_name, where)

    def squared_loss(self, answers: Floats) -> float:
        """Of probabilities."""
        misses = answers - np.eye(answers.shape[1])[self._gold]
        return float(self._weights @ (misses**2).sum(axis=1))

    @cached_property
    def _rows(self) -> Positions:
        return np.concatenate(tested_units(self._exam.folds))

    @cached_property
    def _folds(self) -> list[Positions]:
        """Each fold's places among the rows."""
        folds = self._exam.folds
        if isinstance(folds, LeaveOneOut) and folds.is_pooled:
            return [np.arange(len(self._rows))]
        ends = np.cumsum([0, *map(len, tested_units(folds))])
        return [np.arange(start, end) for start, end in pairwise(ends)]

    @cached_property
    def _gold(self) -> Cells:
        """Each row's place among the classes, or its quantity."""
        y = self._data.y[self._rows]
        return y.astype(float) if self._is_quantity else np.searchsorted(self._scoring.classes, y)

    @cached_property
    def _weights(self) -> Floats:
        given = self._params.get("sample_weight")
        return np.ones(len(self._rows)) if given is None else np.asarray(given, float)[self._rows]

    @cached_property
    def _floor(self) -> Floats:
        """The answers of a model that knows only the mean, or the classes' shares."""
        if self._is_quantity:
            mean = np.array([np.average(self._gold, weights=self._weights)])
            answer = self._path.blending_units.standard(mean)
        else:
            counts = np.bincount(self._gold, self._weights, len(self._scoring.classes))
            answer = counts / counts.sum()
        return np.tile(answer, (len(self._rows), 1))

    def _tally(self, answers: Floats, decided: Codes | None, places: Positions) -> Floats:
        metric, classes = self._scoring.label_metric, self._scoring.classes
        if decided is None:
            predicted: NDArray[Any] = self._path.blending_units.restored(answers[places, 0])
            model: BaseEstimator = _Quantities(predicted)
        else:
            predicted = np.take(decided, places)
            model = Replay(classes, classes[predicted], lambda: answers[places])
        if metric is None:
            return self._ask(model, places)
        return metric.tally_each(self._gold[places], predicted).T @ self._weights[places]

    def _ask(self, model: BaseEstimator, places: Positions) -> Floats:
        """The scorer's tally, or NaN if it wants more of a model than its answers."""
        rows, data = self._rows[places], self._data
        X: AnyTable = take_rows(data.X, rows) if self._scoring.needs_model else None
        params = for_rows(self._params, rows, len(data))
        try:
            with ignoring(Warning), config_context(skip_parameter_validation=True):
                return self._scoring.tally_model(model, X, data.y[rows], **params)
        except Exception:  # The scorer may be anybody's code.
            return np.full(2, np.nan)

    @cached_property
    def _counted(self) -> LabelMetric | None:
        """A quick metric that prefers the same rules as the score."""
        if self._scoring.name == "balanced_accuracy":
            return find_metric("recall_macro", self._scoring.classes.tolist())
        return self._scoring.label_metric

    @cached_property
    def _rule_search(self) -> RuleSearch | None:
        n_parts, steps = COUNTED_SEARCH if self._counted else SCORER_SEARCH
        parts, counts, lines = self._parts(n_parts), np.bincount(self._gold), self._lines()
        if not lines or not parts.any():
            return None
        places = [np.flatnonzero(parts == part) for part in range(parts.max() + 1)]
        n_classes = len(self._scoring.classes)

        def tally(decided: Codes) -> Floats:
            if metric := self._counted:
                return metric.tally_parts(self._gold, decided, self._weights, parts, n_classes)
            # Whatever the scorer makes of probabilities, no rule changes that.
            return np.array([self._tally(self._floor, decided, own) for own in places])

        metric = self._counted or self._scoring.metric
        return RuleSearch(lines, steps, parts, tally, metric, int(counts[counts > 0].min()))

    def _lines(self) -> list[Floats]:
        """The classes that the score names are raised, or else the rare ones."""
        shares, each = self._floor[0], np.eye(len(self._scoring.classes))
        if len(each) == 2:
            return [each[shares.argmin()]]
        if self._counted and (stakes := self._counted.stakes()) is not None:
            lines = [stakes]
        else:
            lines = [-np.log(np.where(shares > 0, shares, shares.max()))]
        if not self._counted and len(each) <= FEW_CLASSES:
            lines += list(each)
        return [(line - line.min()) / np.ptp(line) for line in lines if np.ptp(line)]

    def _parts(self, count: int) -> Codes:
        """Groups and periods stay whole, as does a row that several folds test."""
        target = self._path.decoder.target
        rows, first, row_of = np.unique(self._rows, return_index=True, return_inverse=True)
        if target.groups is not None and np.ptp(groups := target.group_numbers()[rows]):
            parts = np.unique(groups, return_inverse=True)[1] % count
        elif target.times is not None:
            parts = np.searchsorted(np.sort(target.times[rows]), target.times[rows])
            parts = parts * count // len(rows)
        else:
            parts = self._gold[first].argsort(kind="stable").argsort() % count
        return np.unique(parts, return_inverse=True)[1][row_of]
