"""Scores made of counts. Counts add up, so folds pool and resampling is cheap."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.errors import unknown

MEASURES = ("precision", "recall", "f1")
Codes = NDArray[np.integer]
Floats = NDArray[np.float64]


class Metric(ABC):
    @abstractmethod
    def tally(self, gold: Codes, predicted: Codes) -> Floats:
        """Count for several systems at once: `(n,)` and `(systems, n)` give `(systems, m)`."""

    @abstractmethod
    def value(self, tallies: Floats) -> Floats:
        """Turn tallies, or sums of them, into scores: `(..., m)` gives `(...)`."""


class Accuracy(Metric):
    def tally(self, gold: Codes, predicted: Codes) -> Floats:
        tallies = np.full((len(predicted), 2), float(len(gold)))
        tallies[:, 0] = (predicted == gold).sum(axis=1)
        return tallies

    def value(self, tallies: Floats) -> Floats:
        return ratio(tallies[..., 0], tallies[..., 1])


class ClassMetric(Metric):
    """Precision, recall or F-score: of one class (its code), `micro` or `macro`."""

    def __init__(self, measure: str, over: int | str, n_classes: int) -> None:
        self._measure, self._over, self._n_classes = measure, over, n_classes

    def tally(self, gold: Codes, predicted: Codes) -> Floats:
        """Each class's hits, then how often it was predicted, then how often it was right."""
        size = len(predicted) * self._n_classes
        slots = predicted + np.arange(0, size, self._n_classes)[:, np.newaxis]
        hits = np.bincount(slots[predicted == gold], minlength=size)
        claims = np.bincount(slots.ravel(), minlength=size)
        truths = np.tile(np.bincount(gold, minlength=self._n_classes), len(predicted))
        counts = [count.reshape(-1, self._n_classes) for count in (hits, claims, truths)]
        return np.hstack(counts).astype(np.float64)

    def value(self, tallies: Floats) -> Floats:
        hits, claims, truths = np.split(tallies, 3, axis=-1)
        whole = {"precision": claims, "recall": truths, "f1": (claims + truths) / 2}[self._measure]
        if self._over == "micro":
            return ratio(hits.sum(axis=-1), whole.sum(axis=-1))
        if self._over == "macro":  # Like scikit-learn, over the classes that occur on either side.
            occurring = np.count_nonzero(claims + truths, axis=-1)
            return ratio(ratio(hits, whole).sum(axis=-1), occurring)
        return ratio(hits, whole)[..., int(self._over)]


def find_metric(name: str, classes: Sequence[Any]) -> Metric | None:
    """`accuracy`, `f1_macro`, `recall_micro`, `precision:LABEL` and their like; else None."""
    if name == "accuracy":
        return Accuracy()
    measure, colon, label = name.partition(":")
    if colon and measure in MEASURES:
        labels = [str(label) for label in classes]
        if label not in labels:
            raise unknown("class", label, labels)
        return ClassMetric(measure, labels.index(label), len(classes))
    measure, _, average = name.partition("_")
    if measure in MEASURES and average in ("micro", "macro"):
        return ClassMetric(measure, average, len(classes))
    return None


def class_report(gold: NDArray[Any], predicted: NDArray[Any]) -> dict[str, Any]:
    """Precision, recall and F for each class and on average, and the confusion matrix.

    The matrix lists its cells that are not zero, as `[true class, predicted class, count]`.
    """
    classes, codes = np.unique(np.concatenate([gold, predicted]), return_inverse=True)
    truth, claim = codes[: len(gold)], codes[len(gold) :]
    tallies = ClassMetric("f1", "micro", len(classes)).tally(truth, claim[np.newaxis])[0]
    support = np.bincount(truth, minlength=len(classes)).tolist()

    def measures(over: int | str) -> dict[str, float]:
        return {m: float(ClassMetric(m, over, len(classes)).value(tallies)) for m in MEASURES}

    names = [str(label) for label in classes]
    cells, counts = np.unique(truth * len(classes) + claim, return_counts=True)
    return {
        "classes": {name: {**measures(i), "support": support[i]} for i, name in enumerate(names)},
        "micro": measures("micro"),
        "macro": measures("macro"),
        "confusion": [
            [names[cell // len(names)], names[cell % len(names)], count]
            for cell, count in zip(cells.tolist(), counts.tolist(), strict=True)
        ],
    }


def ratio(part: Floats, whole: Floats) -> Floats:
    """`part / whole`, and 0 where `whole` is 0."""
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole != 0)
