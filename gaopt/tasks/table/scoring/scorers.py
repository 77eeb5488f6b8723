"""What "better" means: one of our metrics, a scikit-learn scorer, or a user's function."""

from collections.abc import Callable, Sequence
from functools import cached_property
from inspect import signature
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names

from gaopt.columns.frames import AnyTable, Cells
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import make_folds
from gaopt.errors import GaoptError, unknown
from gaopt.models.heads.head import Estimator
from gaopt.search.quiet import ignoring
from gaopt.stats.errors import ERROR_SCORES, ErrorMetric
from gaopt.stats.metrics import (
    MEASURES,
    SHARE,
    Floats,
    Interval,
    LabelMetric,
    Metric,
    Ratio,
    find_metric,
)
from gaopt.tasks.table.requests import Request

PARTS = 10
# The scorers that average over rows, and so can judge them one at a time.
ROW_MEANS = ("neg_log_loss", "neg_mean_absolute_error", "neg_mean_squared_error")
# scikit-learn's scores that are about one class: the function, and what it asks of a model.
_OF_ONE_CLASS = {
    "average_precision": ("average_precision_score", ("decision_function", "predict_proba")),
    "jaccard": ("jaccard_score", "predict"),
    "neg_brier_score": ("brier_score_loss", "predict_proba"),
    "d2_brier_score": ("d2_brier_score", "predict_proba"),
}
# The range of scikit-learn's scores, by how their names begin. The first that fits counts.
_BOUNDS: dict[tuple[str, ...], Interval] = {
    ("neg_",): (-np.inf, 0.0),
    ("r2", "d2_", "explained_variance", "adjusted_mutual_info"): (-np.inf, 1.0),
    ("matthews", "adjusted_rand"): (-1.0, 1.0),
    ("positive_likelihood", "mutual_info"): (0.0, np.inf),
    ("roc_auc", "average_precision", "balanced_accuracy", "top_k", "jaccard", *MEASURES): SHARE,
}


class ScorerMean(Ratio):
    """A scorer judges rows only together. Its tally is its score times the rows, and the rows."""

    by_unit = False

    def __init__(self, bounds: Interval | None) -> None:
        self.bounds = bounds


class Scoring:
    """A `label_metric` is counted on predicted labels. Anything else is `scorer(model, X, y)`."""

    def __init__(self, wanted: object, y: Cells, by_errors: bool = False) -> None:
        self.classes = np.array(sorted(set(y.tolist())), dtype=y.dtype)
        self.label_metric: LabelMetric | None = None
        self.scorer: Any = wanted
        labels = self.classes.tolist()
        # Unless it goes `by_errors`, r2 is scikit-learn's scorer.
        if wanted in ERROR_SCORES and (by_errors or wanted != "r2"):
            self.label_metric, self.scorer = ErrorMetric(wanted, float(y[0])), None
        elif not callable(wanted):
            name = _with_class(str(wanted), labels)
            self.label_metric = find_metric(name, labels)
            self.scorer = None if self.label_metric else _named_scorer(name, labels)
        self.name = wanted if isinstance(wanted, str) else ""
        self.bounds = next((b for names, b in _BOUNDS.items() if self.name.startswith(names)), None)
        self.metric: Metric = self.label_metric or ScorerMean(self.bounds)

    @cached_property
    def needs_model(self) -> bool:
        """scikit-learn's scorers only ask for predictions; a user's function may ask anything."""
        is_theirs = isinstance(self.scorer, type(get_scorer("accuracy")))
        return self.label_metric is None and not is_theirs and self.scorer is not _neg_log_loss

    @property
    def suits_a_rule(self) -> bool:
        """Not accuracy, which needs none, nor a score that a useless rule would maximise."""
        kind = self.name.partition(":")[0]
        is_accuracy = kind in ("accuracy", "recall_weighted") or kind.endswith("_micro")
        return not (is_accuracy or kind == "recall" or kind.startswith("precision"))

    def codes(self, labels: Cells) -> Cells:
        """Labels as the metric counts them: places among the classes, or else quantities."""
        if isinstance(self.label_metric, ErrorMetric):
            return np.ravel(labels).astype(float)
        code_of = {label: code for code, label in enumerate(self.classes.tolist())}
        try:
            return np.array([code_of[label] for label in np.ravel(labels).tolist()], np.int32)
        except KeyError as error:
            raise ValueError(f"The learner predicted {error}, which is no class.") from None

    @property
    def takes_weights(self) -> bool:
        """Whether `sample_weight` may be passed to this score."""
        # scikit-learn's scorers keep their function inside.
        function = getattr(self.scorer, "_score_func", self.scorer)
        return self.label_metric is not None or "sample_weight" in signature(function).parameters

    def tally_model(self, model: Estimator, X: AnyTable, y: Cells, **params: Any) -> Floats:
        """One tally for all these rows. `params` are the scorer's, such as `sample_weight`."""
        weights = params.get("sample_weight")
        if self.label_metric is None:
            count = len(y) if weights is None else np.sum(weights)
            return np.array([float(self.scorer(model, X, y, **params)) * count, count])
        gold, predicted = self.codes(y), self.codes(model.predict(X))
        if weights is None:
            return self.label_metric.tally(gold, predicted[np.newaxis])[0]
        return self.label_metric.tally_each(gold, predicted).T @ np.asarray(weights, float)

    def score(self, model: Estimator, X: AnyTable, y: Cells, **params: object) -> float:
        """How well a fitted model does on these rows. Higher is better."""
        return float(self.metric.value(self.tally_model(model, X, y, **params)))

    def judge(self, model: Estimator, rows: Dataset) -> float:
        """The scorer's verdict on test rows."""
        with ignoring(Warning):
            return float(self.scorer(model, rows.X, rows.y, **Request.of(rows).score))

    def judge_parts(self, model: Estimator, rows: Dataset) -> Floats:
        """The scores of parts of the rows, for a t-test.

        Groups make unequal parts. A part's distance from the mean is scaled by its size, so that
        the plain mean and spread of the result are those of the rows.
        """
        try:
            parts = [rows.take(part) for _, part in make_folds(rows, PARTS, "stratified", seed=0)]
            scores = np.array([self.judge(model, part) for part in parts])
        except ValueError:  # Too few rows, or a part lacks a class that the scorer needs.
            return np.full(PARTS, np.nan)
        sizes = np.array([len(p) if p.weights is None else p.weights.sum() for p in parts])
        mean = np.average(scores, weights=sizes)
        return mean + (scores - mean) * sizes / sizes.mean()


def _with_class(name: str, classes: Sequence[object]) -> str:
    """Name the class that a score is about. scikit-learn assumes 1, which a file gives as text."""
    if name not in (*MEASURES, *_OF_ONE_CLASS) or 1 in classes:
        return name
    if len(classes) > 2 and name not in (*MEASURES, "jaccard"):
        return name  # scikit-learn has a form for several classes.
    ones = [label for label in classes if str(label).lower() in ("1", "+1", "1.0", "true")]
    if len(classes) == 2 and (ones or "brier" in name):  # Brier's is the same for either class.
        return f"{name}:{(ones or classes)[-1]}"
    averages = "" if name == "average_precision" else f"{name}_macro, {name}_micro, or "
    raise GaoptError(
        f"Say which {name} to score: {averages}that of one class, such as {name}:{classes[0]}."
    )


def _named_scorer(name: str, classes: Sequence[object]) -> Callable[..., float]:
    kind, colon, label = name.partition(":")
    if colon and kind in _OF_ONE_CLASS:
        by_text = {str(each): each for each in classes}
        if label not in by_text:
            raise unknown("class", label, by_text)
        function, response = _OF_ONE_CLASS[kind]
        if len(classes) > 2 and kind != "jaccard":
            raise GaoptError(f"{name} needs two classes, but there are {len(classes)}.")
        own = {"labels": [by_text[label]], "average": "micro", "pos_label": None}
        return metrics.make_scorer(
            getattr(metrics, function),
            response_method=response,
            greater_is_better=not kind.startswith("neg_"),
            **(own if kind == "jaccard" else {"pos_label": by_text[label]}),
        )
    if name not in get_scorer_names():
        raise unknown("scoring", name, ["f1:LABEL", "cost:LABEL=5", *get_scorer_names()])
    return _neg_log_loss if name == "neg_log_loss" else get_scorer(name)


def _neg_log_loss(
    model: Estimator, X: AnyTable, y: Cells, sample_weight: Floats | None = None
) -> float:
    """scikit-learn's score, but a class may be absent from the training rows or from these."""
    probabilities = model.predict_proba(X)
    is_true = y[:, np.newaxis] == np.asarray(model.classes_)
    least = np.finfo(probabilities.dtype).eps
    logs = np.log(np.clip((probabilities * is_true).sum(axis=1), least, 1 - least))
    return float(np.average(logs, weights=sample_weight))


class Replay(ClassifierMixin, BaseEstimator):
    """Shows a scorer the answers of a fast path as if they came from a fitted classifier."""

    def __init__(self, classes: Cells, labels: Cells, probabilities: Callable[[], Floats]) -> None:
        self.classes, self.labels, self.probabilities = classes, labels, probabilities

    @property
    def classes_(self) -> Cells:
        """The labels in the order of the probabilities' columns."""
        return self.classes

    def predict(self, X: object) -> Cells:
        return self.labels

    def predict_proba(self, X: object) -> Floats:
        return self.probabilities()
