"""Scores made of counts. Counts add up, so folds pool and resampling is cheap."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, NotRequired, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gaopt.errors import GaoptError, unknown
from gaopt.stats.display import COST

MEASURES = ("precision", "recall", "f1")
Codes = NDArray[np.integer]
Floats = NDArray[np.float64]
Tallies: TypeAlias = sparse.csr_array  # A row for each unit, which touches few of the classes.
Interval = tuple[float, float]
SHARE, UNBOUNDED = (0.0, 1.0), (-np.inf, np.inf)


class Leeway(NamedTuple):
    """How far one more test unit might move a score, and the range that it cannot leave."""

    down: float = 0.0
    up: float = 0.0
    bounds: Interval | None = None  # None if they are unknown.
    is_counted: bool = False  # The score counts hits, so it moves in steps.

    def times(self, units: float) -> "Leeway":
        """For so many units that go right or wrong together."""
        return self._replace(down=units * self.down, up=units * self.up)


class Measures(TypedDict):
    precision: float
    recall: float
    f1: float
    support: NotRequired[int]


class Nouns(TypedDict):
    label: str  # What a class is called, such as "tag".
    counted: str  # What the counts are of, such as "words".


class ClassReport(TypedDict):
    classes: dict[str, Measures]
    micro: Measures
    macro: Measures
    confusion: list[list[Any]]  # The cells that are not zero: true class, predicted class, count.
    nouns: NotRequired[Nouns]  # If given, a cell may name a kind of error instead of a class.


class Metric(ABC):
    """Turns a tally, which is a short vector of counts, into a score. Higher is better."""

    by_unit = True  # Each unit has a tally of its own, so units can be resampled.
    right_or_wrong = False  # A unit's tally is (1, 1) or (0, 1), as McNemar's test needs.
    bounds: Interval | None = None  # The range of a score that is not `by_unit`, if it is known.

    @abstractmethod
    def value(self, tallies: Floats) -> Floats:
        """Score tallies, or sums of them: `(..., m)` gives `(...)`."""

    def leeway(self, tallies: Tallies) -> Leeway:
        """From each unit's tally. By default nothing is known beyond what the units show."""
        return Leeway()


class Ratio(Metric):
    """For tallies of a part and a whole, such as the right words and all words of a sentence."""

    def value(self, tallies: Floats) -> Floats:
        return ratio(tallies[..., 0], tallies[..., 1])

    def leeway(self, tallies: Tallies) -> Leeway:
        part, whole = tallies.toarray().T[:2]
        if (part < 0).any() or (part > whole).any() or not whole.any():  # It is no share.
            return Leeway()
        total, share = whole.sum(), part.sum() / whole.sum()
        size = whole @ whole / total
        if 0 < share < 1:  # As much as is seen to go wrong together, which is less than a sentence.
            together = ((part - share * whole) ** 2).sum() / (total * share * (1 - share))
            size = max(together, whole[whole > 0].min())
        step = size / (total + size)
        return Leeway(step * share, step * (1 - share), SHARE, is_counted=True)


class LabelMetric(Metric):
    """A metric that tallies predicted labels, given as codes, against the true ones."""

    @abstractmethod
    def tally(self, gold: Codes, predicted: Codes) -> Floats:
        """Count for several systems at once: `(n,)` and `(systems, n)` give `(systems, m)`."""

    @abstractmethod
    def tally_each(self, gold: Codes, predicted: Codes) -> Tallies:
        """Count one system's labels one by one: `(n,)` and `(n,)` give `(n, m)`."""

    def tally_parts(
        self, gold: Codes, predicted: Codes, weights: Floats, parts: Codes, n_classes: int
    ) -> Floats:
        """Count one system's weighted classes in each part of the units, as `(parts, m)`."""
        size, n_parts = n_classes**2, parts.max() + 1
        cells = np.bincount(parts * size + gold * n_classes + predicted, weights, n_parts * size)
        return cells.reshape(n_parts, size) @ _cell_tallies(self, n_classes)

    def stakes(self) -> Floats | None:
        """If it singles out some classes, a number for each, which is higher for those."""
        return None


@lru_cache(maxsize=1)
def _cell_tallies(metric: LabelMetric, n_classes: int) -> Tallies:
    """The tally of one unit in each cell of the confusion matrix."""
    return metric.tally_each(*np.divmod(np.arange(n_classes**2), n_classes))


class Accuracy(Ratio, LabelMetric):
    right_or_wrong = True

    def tally(self, gold: Codes, predicted: Codes) -> Floats:
        tallies = np.full((len(predicted), 2), float(len(gold)))
        tallies[:, 0] = (predicted == gold).sum(axis=1)
        return tallies

    def tally_each(self, gold: Codes, predicted: Codes) -> Tallies:
        return sparse.csr_array(np.column_stack([predicted == gold, np.ones(len(gold))]))


class ClassMetric(LabelMetric):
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

    def tally_each(self, gold: Codes, predicted: Codes) -> Tallies:
        rows, hit, size = np.arange(len(gold)), predicted == gold, self._n_classes
        columns = np.concatenate([gold[hit], size + predicted, 2 * size + gold])
        cells = np.ones(len(columns)), (np.concatenate([rows[hit], rows, rows]), columns)
        return sparse.csr_array(cells, (len(gold), 3 * size))

    def value(self, tallies: Floats) -> Floats:
        hits, claims, truths = np.split(tallies, 3, axis=-1)
        whole = {"precision": claims, "recall": truths, "f1": (claims + truths) / 2}[self._measure]
        if self._over == "micro":
            return ratio(hits.sum(axis=-1), whole.sum(axis=-1))
        if self._over == "macro":  # Like scikit-learn, over the classes that occur on either side.
            occurring = np.count_nonzero(claims + truths, axis=-1)
            return ratio(ratio(hits, whole).sum(axis=-1), occurring)
        return ratio(hits, whole)[..., int(self._over)]

    def stakes(self) -> Floats | None:
        return None if isinstance(self._over, str) else np.eye(self._n_classes)[self._over]

    def leeway(self, tallies: Tallies) -> Leeway:
        """An error, or a hit, in the class where it matters most."""
        weights = tallies[:, 2 * self._n_classes :].sum(axis=1)
        size = weights @ weights / weights.sum()
        hits, claims, truths = np.split(tallies.sum(axis=0), 3)
        whole = {"precision": claims, "recall": truths, "f1": (claims + truths) / 2}[self._measure]
        occurs = claims + truths > 0
        if self._over == "micro":
            hits, whole = hits.sum(keepdims=True), whole.sum(keepdims=True)
        else:
            counted = occurs if self._over == "macro" else [int(self._over)]
            hits, whole = hits[counted], whole[counted]
        scores = ratio(hits, whole)
        down = (scores * size / (whole + size)).max() / len(scores)
        up = ((1 - scores) * size / (whole + size)).max() / len(scores)
        if self._over == "macro" and not occurs.all():  # A class may turn up, and be missed.
            down = max(down, scores.mean() / (len(scores) + 1) / 2)
        return Leeway(down, up, SHARE, is_counted=True)


class Cost(LabelMetric):
    """The mean cost of a row, negated. An error costs what its true class says."""

    def __init__(self, costs: Floats) -> None:
        self._costs = costs

    def tally(self, gold: Codes, predicted: Codes) -> Floats:
        paid = (predicted != gold) @ self._costs[gold]
        return np.column_stack([paid, np.full(len(predicted), len(gold))])

    def tally_each(self, gold: Codes, predicted: Codes) -> Tallies:
        paid = (predicted != gold) * self._costs[gold]
        return sparse.csr_array(np.column_stack([paid, np.ones(len(gold))]))

    def value(self, tallies: Floats) -> Floats:
        return -ratio(tallies[..., 0], tallies[..., 1])

    def stakes(self) -> Floats:
        return np.log(self._costs)

    def leeway(self, tallies: Tallies) -> Leeway:
        """The dearest error, or a hit."""
        paid, weights = tallies.toarray().T
        size, mean = weights @ weights / weights.sum(), paid.sum() / weights.sum()
        step, dearest = size / (weights.sum() + size), float(self._costs.max())
        return Leeway(step * (dearest - mean), step * mean, (-dearest, 0.0), is_counted=True)


def _costs(listed: str, labels: Sequence[str]) -> Floats:
    """From `bad=5,worse=10`. A single class may have commas in its name."""
    costs, named = np.ones(len(labels)), set[str]()
    for item in [listed] if listed.rpartition("=")[0] in labels else listed.split(","):
        label, equals, number = item.rpartition("=")
        try:
            cost = float(number)
        except ValueError:
            cost = np.nan
        if not equals or not 0 < cost < np.inf or label in named:
            raise GaoptError(
                f"{COST}{listed} must give each class once, with a cost above 0, as in "
                f"{COST}{labels[0]}=5."
            )
        if label not in labels:
            raise unknown("class", label, labels)
        costs[labels.index(label)] = cost
        named.add(label)
    return costs


def find_metric(name: str, classes: Sequence[object]) -> LabelMetric | None:
    """`accuracy`, `f1_macro`, `precision:LABEL`, `cost:LABEL=5` and so on, or None."""
    if name == "accuracy":
        return Accuracy()
    if name.startswith(COST):
        return Cost(_costs(name.removeprefix(COST), [str(label) for label in classes]))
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


def class_report(gold: NDArray[Any], predicted: NDArray[Any]) -> ClassReport:
    """Precision, recall and F for each class and on average, and the confusion matrix."""
    classes, codes = np.unique(np.concatenate([gold, predicted]), return_inverse=True)
    truth, claim = codes[: len(gold)], codes[len(gold) :]
    tallies = ClassMetric("f1", "micro", len(classes)).tally(truth, claim[np.newaxis])[0]
    names = [str(label) for label in classes]
    cells, counts = np.unique(truth * len(classes) + claim, return_counts=True)
    confusion = [
        [names[cell // len(names)], names[cell % len(names)], count]
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True)
    ]
    return _report(names, tallies, confusion)


def report_of_counts(
    truths: Counter[str], claims: Counter[str], outcomes: Counter[tuple[str, str]], nouns: Nouns
) -> ClassReport:
    """The same, where the true and the predicted things need not pair up, as with spans.

    `outcomes` counts the cells of the confusion; one that names a class twice holds its hits.
    """
    names = sorted(truths | claims)
    counts = [outcomes[name, name] for name in names]
    counts += [side[name] for side in (claims, truths) for name in names]
    confusion = [[*cell, count] for cell, count in sorted(outcomes.items())]
    return {**_report(names, np.array(counts, np.float64), confusion), "nouns": nouns}


def _report(names: list[str], tallies: Floats, confusion: list[list[Any]]) -> ClassReport:
    def measures(over: int | str) -> Measures:
        p, r, f = (float(ClassMetric(m, over, len(names)).value(tallies)) for m in MEASURES)
        return {"precision": p, "recall": r, "f1": f}

    support = tallies[2 * len(names) :].astype(int).tolist()
    return {
        "classes": {name: {**measures(i), "support": support[i]} for i, name in enumerate(names)},
        "micro": measures("micro"),
        "macro": measures("macro"),
        "confusion": confusion,
    }


def ratio(part: Floats, whole: Floats) -> Floats:
    """`part / whole`, and 0 where `whole` is 0."""
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole != 0)
