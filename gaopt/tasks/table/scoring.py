"""What "better" means: one of our metrics, a scikit-learn scorer, or a user's function."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names

from gaopt.errors import GaoptError, unknown
from gaopt.stats.metrics import MEASURES, Codes, Floats, find_metric


class Scoring:
    """A metric is computed from predicted labels. Anything else is `scorer(model, X, y)`.

    With `pooled`, a score over several folds counts every row alike; without, every fold.
    """

    def __init__(self, wanted: Any, y: NDArray[Any], pooled: bool = True) -> None:
        self.pooled = pooled
        self.classes = np.array(sorted(set(y.tolist())), dtype=y.dtype)
        self.name = self.name_of(wanted)
        self.metric = (
            find_metric(wanted, self.classes.tolist()) if isinstance(wanted, str) else None
        )
        self.scorer = wanted
        if self.metric is None and not callable(wanted):
            if str(wanted) not in get_scorer_names():
                raise unknown("scoring", wanted, ["f1:LABEL", *get_scorer_names()])
            if wanted in MEASURES and 1 not in self.classes.tolist():
                raise GaoptError(
                    f"Say which {wanted} to score: {wanted}_macro, {wanted}_micro, or that of one "
                    f"class, such as {wanted}:{self.classes[0]}."
                )
            self.scorer = _neg_log_loss if wanted == "neg_log_loss" else get_scorer(wanted)

    @staticmethod
    def name_of(wanted: Any) -> str:
        return wanted if isinstance(wanted, str) else getattr(wanted, "__name__", repr(wanted))

    @cached_property
    def needs_model(self) -> bool:
        """scikit-learn's scorers only ask for predictions; a user's function may ask anything."""
        is_theirs = isinstance(self.scorer, type(get_scorer("accuracy")))
        return self.metric is None and not is_theirs and self.scorer is not _neg_log_loss

    def codes(self, labels: NDArray[Any]) -> Codes:
        code_of = {label: code for code, label in enumerate(self.classes.tolist())}
        try:
            return np.array([code_of[label] for label in np.ravel(labels).tolist()], np.int32)
        except KeyError as error:
            raise ValueError(f"The learner predicted {error}, which is no class.") from None

    def tally_model(self, model: Any, X: Any, y: NDArray[Any]) -> Floats:
        if self.metric is not None:
            return self.metric.tally(self.codes(y), self.codes(model.predict(X))[np.newaxis])[0]
        return np.array([float(self.scorer(model, X, y)) * len(y), len(y)])

    def value(self, tallies: Floats) -> Floats:
        return self.metric.value(tallies) if self.metric else tallies[..., 0] / tallies[..., 1]

    def overall(self, tallies: Floats) -> Floats:
        """The score over all folds, which run along the first axis."""
        return self.value(tallies.sum(axis=0)) if self.pooled else self.value(tallies).mean(axis=0)


def _neg_log_loss(model: Any, X: Any, y: NDArray[Any]) -> float:
    """scikit-learn's score, but a class may be absent from the training rows or from these."""
    shares = model.predict_proba(X)
    is_true = y[:, np.newaxis] == np.asarray(model.classes_)
    least = np.finfo(shares.dtype).eps
    return float(np.log(np.clip((shares * is_true).sum(axis=1), least, 1 - least)).mean())


class Replay(ClassifierMixin, BaseEstimator):
    """Shows a scorer the answers of a fast path as if they came from a fitted classifier."""

    def __init__(
        self, classes: NDArray[Any], labels: NDArray[Any], shares: Callable[[], Floats]
    ) -> None:
        self.classes, self.labels, self.shares = classes, labels, shares

    @property
    def classes_(self) -> NDArray[Any]:
        return self.classes

    def predict(self, X: Any) -> NDArray[Any]:
        return self.labels

    def predict_proba(self, X: Any) -> Floats:
        return self.shares()
