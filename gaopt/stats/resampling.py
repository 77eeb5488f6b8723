"""Resampling test units, or groups of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

from gaopt.stats.metrics import Floats, Interval, Metric, Tallies

SHUFFLES, RESAMPLES = 10_000, 2000
LOTS = 1000
NARROW = 2  # The width of a ratio's tallies.
Groups = NDArray[Any] | None


@dataclass(frozen=True)
class Units:
    """Each system's tallies for each kind of unit, of which there are `counts[kind]`."""

    tallies: Sequence[Tallies]
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, systems: Sequence[Sequence[Tallies]], groups: Groups = None) -> "Units":
        """From `systems[system][repeat]`. A unit's repeats are not independent, so they add up."""
        totals = [sum(repeats[1:], repeats[0]) for repeats in systems]
        if any((tallies.data % 1).any() for tallies in totals):
            groups = _in_lots(groups, totals[0].shape[0])
        if groups is None:
            keys = [_sort_keys(tallies) for repeats in systems for tallies in repeats]
        else:
            group = np.unique(groups, return_inverse=True)[1]
            members = sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))))
            totals = [members @ tallies for tallies in totals]
            if totals[0].shape[1] > NARROW:  # Hardly two groups would tally alike.
                return cls(totals, np.ones(members.shape[0], dtype=np.int64))
            keys = [_sort_keys(tallies) for tallies in totals]
        _, first, counts = np.unique(np.hstack(keys), axis=0, return_index=True, return_counts=True)
        return cls([tallies[first] for tallies in totals], counts)

    @property
    def totals(self) -> Floats:
        return np.array([self.counts @ tallies for tallies in self.tallies])

    def batches(self, resamples: int) -> Iterator[int]:
        """Sizes that add up to `resamples`, each small enough to hold in memory."""
        size = max(1, 2_000_000 // max(self.tallies[0].shape))
        return (min(size, resamples - start) for start in range(0, resamples, size))


def _in_lots(groups: Groups, n_units: int) -> Groups:
    """Errors and weights make every unit a kind of its own, and resampling many of those is slow.

    Random lots of independent units are independent too, and their sums vary just as much.
    """
    group = np.arange(n_units) if groups is None else np.unique(groups, return_inverse=True)[1]
    if (count := int(group.max()) + 1) <= LOTS:
        return groups
    return np.random.RandomState(0).permutation(count)[group] % LOTS


def _sort_keys(tallies: Tallies) -> Floats:
    """Short dense rows that are equal where the tallies are: their cells, from last to first."""
    if tallies.shape[1] <= NARROW:
        return tallies.toarray()
    tallies.sort_indices()
    sizes = np.diff(tallies.indptr)
    unit = np.repeat(np.arange(len(sizes)), sizes)
    keys = np.full((len(sizes), max(1, sizes.max()), 2), -1.0)
    place = tallies.indptr[1:][unit] - 1 - np.arange(len(unit))
    keys[unit, place] = np.column_stack([tallies.indices, tallies.data])
    return keys.reshape(len(sizes), -1)


def bootstrap_scores(metric: Metric, units: Units, seed: int, count: int = RESAMPLES) -> Floats:
    """Each system's score on each of many resamples of the units: `(resamples, systems)`."""
    rng, total = np.random.default_rng(seed), units.counts.sum()
    drawn = (rng.multinomial(total, units.counts / total, n) for n in units.batches(count))
    return np.hstack([[metric.value(times @ own) for own in units.tallies] for times in drawn]).T


def wilson_interval(correct: int, total: int) -> Interval:
    interval = stats.binomtest(correct, total).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)


def counts_once(metric: Metric, tallies: Tallies) -> bool:
    """Whether each unit is right or wrong, and has no weight: Wilson and McNemar assume that."""
    return metric.right_or_wrong and bool((tallies.toarray()[:, 1] == 1).all())


def standard_error(scores: Floats, overlap: float = 0.0) -> float:
    """Of the mean. `overlap`, test rows over training rows, is Nadeau and Bengio's correction."""
    return float(np.sqrt(np.var(scores, ddof=1) * (1 / scores.size + overlap)))
