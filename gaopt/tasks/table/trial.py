"""Scoring a model on rows that no search has seen."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import make_folds
from gaopt.errors import GaoptError
from gaopt.stats.metrics import Floats
from gaopt.stats.resampling import Interval, score_interval, t_interval
from gaopt.tasks.table.decoder import fit_quietly
from gaopt.tasks.table.scoring import Scoring

PARTS = 10


def majority_model() -> Any:
    return DummyClassifier(strategy="prior")


def _hint(train: Dataset, test: Dataset) -> str:
    if not (lopsided := set(train.y.tolist()) ^ set(test.y.tolist())):
        return ""
    return (
        f"\nThe class {min(lopsided)!r} is not among both the training and the test rows. "
        "Counted scores, such as f1_macro, and neg_log_loss allow that."
    )


class Trial:
    """A model, fitted on `train` and tried on `test`."""

    def __init__(self, model: Any, train: Dataset, test: Dataset, wanted: Any) -> None:
        self._model, self._test = fit_quietly(model, train), test
        self._scoring = scoring = Scoring(wanted, np.concatenate([train.y, test.y]))
        try:
            self.predictions: NDArray[Any] = np.ravel(self._model.predict(test.X))
            if scoring.metric:
                self._codes = scoring.codes(test.y), scoring.codes(self.predictions)[np.newaxis]
                self.score = float(scoring.value(scoring.metric.tally(*self._codes))[0])
            else:
                self.score = self._scorer_score(test)
        except Exception as error:  # Learner and scorer may be anybody's code.
            raise GaoptError(
                f"Scoring the test rows failed: {error}{_hint(train, test)}"
            ) from error
        if not np.isfinite(self.score):
            raise GaoptError(
                f"The {scoring.name} of the test rows is {self.score}.{_hint(train, test)}"
            )

    def interval(self, seed: int) -> Interval | None:
        if self._scoring.metric:
            return score_interval(self._scoring.metric, *self._codes, self._test.groups, seed)
        return t_interval(self.score, self.part_scores)

    @cached_property
    def part_scores(self) -> Floats:
        """A scorer yields no counts to resample, so its spread is taken over parts of the rows."""
        try:
            parts = make_folds(self._test, PARTS, "stratified", seed=0)
            return np.array([self._scorer_score(self._test.take(rows)) for _, rows in parts])
        except ValueError:  # Too few rows, or a part lacks a class that the scorer needs.
            return np.full(PARTS, np.nan)

    def _scorer_score(self, rows: Dataset) -> float:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return float(self._scoring.scorer(self._model, rows.X, rows.y))
