"""Scoring one model on resamples of its test rows, without asking it again."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from math import isclose
from typing import Any

import numpy as np
from sklearn import config_context

from gaopt.columns.frames import AnyTable, Cells, take_rows
from gaopt.datasets.dataset import Dataset
from gaopt.models.heads.head import Estimator
from gaopt.search.quiet import ignoring
from gaopt.stats.intervals import Estimate
from gaopt.stats.metrics import Codes, Floats
from gaopt.stats.scorer_bootstrap import RESAMPLES, Judge, Sample, auc_judge
from gaopt.tasks.table.requests import Request, for_rows
from gaopt.tasks.table.scoring.scorers import Scoring

ANSWERS = ("predict", "predict_proba", "predict_log_proba", "decision_function")
BLIND_TO_SHARES = ("roc_auc", "roc_auc_ovr", "roc_auc_ovo", "balanced_accuracy")


class _Remembering:
    """Stands in for a model. Asked about the rows on show, it repeats what it said about them."""

    def __init__(self, model: Estimator, rows: Dataset) -> None:
        self._model = model
        self._answers = cache(lambda method: np.asarray(getattr(model, method)(rows.X)))
        self.show(rows.X, np.arange(len(rows)))

    def show(self, X: AnyTable, positions: Codes) -> None:
        self._shown, self._positions = X, positions

    def __getattr__(self, name: str) -> Any:
        real = getattr(self._model, name)
        if name not in ANSWERS:
            return real

        @wraps(real)
        def answer(X: AnyTable, **options: object) -> Cells:
            if X is self._shown and not options:
                return self._answers(name)[self._positions]
            return real(X, **options)

        return answer


class ScorerRescoring:
    """A scorer's verdicts on a model, for resamples or parts of the test rows."""

    def __init__(
        self, scoring: Scoring, model: Estimator, rows: Dataset, score: float, has_classes: bool
    ) -> None:
        self._scoring, self._model, self._rows, self._score = scoring, model, rows, score
        classes = rows.y if has_classes else np.zeros(len(rows))
        # A call of a scorer takes milliseconds, however few the rows. Only AUC needs none.
        resamples = RESAMPLES if scoring.name == "roc_auc" else RESAMPLES // 2
        keeps_shares = scoring.name in BLIND_TO_SHARES
        self._sample = Sample(classes, rows.groups, rows.weights, keeps_shares, resamples)
        self.estimate: Callable[[int], Estimate] = cache(self._estimate)

    def part_scores(self) -> Floats:
        return self._scoring.judge_parts(self._model, self._rows)

    def _estimate(self, seed: int) -> Estimate:
        with ignoring(Warning), config_context(skip_parameter_validation=True):
            return self._sample.estimate(self._score, self._judge(), self._scoring.bounds, seed)

    def _judge(self) -> Judge:
        """The quickest way of scoring that gives the scorer's own score on all rows."""
        rows, once = self._rows, np.ones(len(self._rows), dtype=int)
        remembering = _Remembering(self._model, rows)
        judges = [self._through(remembering)]
        if self._scoring.name == "roc_auc":
            has_margins = hasattr(self._model, "decision_function")
            ask = remembering.decision_function if has_margins else remembering.predict_proba
            answers = np.reshape(ask(rows.X), (len(rows), -1))[:, -1]
            judges.insert(0, auc_judge(rows.y == self._scoring.classes[-1], answers, rows.weights))
        for judge in judges:
            if isclose(judge(once), self._score, rel_tol=1e-6):
                return judge
        return self._through(self._model)

    def _through(self, model: Any) -> Judge:
        rows, params = self._rows, Request.of(self._rows).score
        is_remembered = isinstance(model, _Remembering)
        needs_cells = self._scoring.needs_model or not is_remembered

        def judge(times: Codes) -> float:
            drawn = np.repeat(np.arange(len(rows)), times)
            X = take_rows(rows.X, drawn) if needs_cells else rows.X
            if is_remembered:
                model.show(X, drawn)
            with suppress(Exception):  # The scorer may be anybody's code.
                own = for_rows(params, drawn, len(rows))
                return float(self._scoring.scorer(model, X, rows.y[drawn], **own))
            return np.nan

        return judge
