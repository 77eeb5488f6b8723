"""Test rows, or groups of them, as units to resample; and 95% intervals around scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

from gaopt.stats.metrics import Accuracy, Codes, Floats, Metric

RESAMPLES = 10_000
Interval = tuple[float, float]


@dataclass(frozen=True)
class Units:
    """`tallies[kind, system]` for each kind of unit, of which there are `counts[kind]`."""

    tallies: Floats
    counts: NDArray[np.int64]

    @classmethod
    def of(
        cls, metric: Metric, gold: Codes, predicted: Codes, groups: NDArray[Any] | None = None
    ) -> "Units":
        """Tally `predicted[system, repeat, row]`. A row's repeats are not independent: one unit."""
        systems, repeats, _ = predicted.shape
        flat = predicted.reshape(systems * repeats, -1)
        if groups is None:
            alike = flat == gold if isinstance(metric, Accuracy) else np.vstack([gold, flat])
            _, first, counts = np.unique(alike, axis=1, return_index=True, return_counts=True)
            members = list(first[:, np.newaxis])
        else:
            _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
            members = np.split(np.argsort(group, kind="stable"), np.cumsum(sizes)[:-1])
            counts = np.ones(len(members), dtype=np.int64)
        tallies = np.array([metric.tally(gold[rows], flat[:, rows]) for rows in members])
        tallies = tallies.reshape(len(members), systems, repeats, -1).sum(axis=2)
        if groups is not None and isinstance(metric, Accuracy):  # Many sentences tally alike.
            tallies, counts = np.unique(tallies, axis=0, return_counts=True)
        return cls(tallies, counts)

    @property
    def totals(self) -> Floats:
        return np.tensordot(self.counts, self.tallies, axes=1)

    def batches(self, resamples: int) -> Iterator[int]:
        """Sizes that add up to `resamples`, each small enough to hold in memory."""
        size = max(1, 2_000_000 // max(len(self.counts), self.tallies[0].size))
        return (min(size, resamples - start) for start in range(0, resamples, size))


def bootstrap_scores(metric: Metric, units: Units, seed: int) -> Floats:
    """Each system's score on each of many resamples of the units: `(resamples, systems)`."""
    rng, total = np.random.default_rng(seed), units.counts.sum()
    drawn = (rng.multinomial(total, units.counts / total, n) for n in units.batches(RESAMPLES))
    # Sparse, because a unit touches few of the classes.
    tallies = sparse.csr_array(units.tallies.reshape(len(units.counts), -1))
    shape = (-1, *units.tallies.shape[1:])
    return np.concatenate([metric.value((times @ tallies).reshape(shape)) for times in drawn])


def percentile_interval(scores: Floats) -> Interval:
    low, high = np.percentile(scores, [2.5, 97.5])
    return float(low), float(high)


def wilson_interval(correct: int, total: int) -> Interval:
    interval = stats.binomtest(correct, total).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)


def score_interval(
    metric: Metric, gold: Codes, predicted: Codes, groups: NDArray[Any] | None, seed: int
) -> Interval:
    """For one system's `predicted[repeat, row]`: Wilson's where it applies, else the bootstrap."""
    if isinstance(metric, Accuracy) and groups is None and len(predicted) == 1:
        return wilson_interval(int(np.count_nonzero(predicted == gold)), len(gold))
    units = Units.of(metric, gold, predicted[np.newaxis], groups)
    return percentile_interval(bootstrap_scores(metric, units, seed))


def standard_error(scores: Floats, overlap: float = 0.0) -> float:
    """Of the mean. `overlap`, test rows over training rows, is Nadeau and Bengio's correction."""
    return float(np.sqrt(np.var(scores, ddof=1) * (1 / scores.size + overlap)))


def t_interval(centre: float, scores: Floats, overlap: float = 0.0) -> Interval | None:
    """None unless the scores vary: an interval of no width would claim certainty."""
    if scores.size < 2 or not np.isfinite(scores).all() or np.ptp(scores) == 0:
        return None
    reach = float(stats.t.ppf(0.975, scores.size - 1)) * standard_error(scores, overlap)
    return centre - reach, centre + reach
