"""The bootstrap of a score that is not made of counts, such as AUC."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.stats.intervals import Estimate, effective_count, too_few_groups
from gaopt.stats.metrics import Codes, Floats, Interval, Leeway
from gaopt.stats.resampling import Groups

RESAMPLES, FEWEST_RESAMPLES, MOST_ROWS = 400, 100, 10_000_000
MOST_UNSCORED = 0.1  # The share of resamples on which a scorer may fail.
Judge = Callable[[Codes], float]  # From how often each row is drawn to a score.


@dataclass(frozen=True)
class Sample:
    """What decides how test rows are resampled. Equal samples and seeds give equal resamples."""

    classes: NDArray[Any]  # One for all rows, if the target is a quantity.
    groups: Groups = None
    weights: Floats | None = None
    # A score such as AUC ignores how common each class is. For any other, that must vary too.
    keeps_shares: bool = False
    resamples: int = RESAMPLES  # Many rows get fewer.

    def estimate(self, score: float, judge: Judge, bounds: Interval | None, seed: int) -> Estimate:
        """The score and its resamples. There are none if they cannot be scored."""
        draws = np.empty(0)
        if not too_few_groups(self.groups):
            draws = np.array([judge(times) for times in self._resamples(seed)])
            is_scored = np.isfinite(draws)
            if is_scored.mean() >= 1 - MOST_UNSCORED:
                draws[~is_scored] = score  # They keep their places, so that models stay paired.
        # The spread comes from all classes, so the rarest alone would understate what it rests on.
        count = min(2 * self._rarest(), effective_count(np.bincount(self._units(), self.weights)))
        return Estimate(score, draws, self.leeway(score, bounds), count)

    def leeway(self, score: float, bounds: Interval | None) -> Leeway:
        """A further unit of the rarest class, scored halfway between the others and either end."""
        if bounds is None or not np.isfinite(bounds).all():
            return Leeway(bounds=bounds)
        share = 0.5 / (self._rarest() + 1)
        return Leeway(share * (score - bounds[0]), share * (bounds[1] - score), bounds)

    def _units(self) -> Codes:
        return np.arange(len(self.classes)) if self.groups is None else _codes(self.groups)

    def _rarest(self) -> float:
        """The number of rows or groups that hold the rarest class."""
        units, classes = self._units(), _codes(self.classes)
        weights = np.ones(len(units)) if self.weights is None else self.weights
        held = (np.bincount(units, weights * (classes == c)) for c in range(classes.max() + 1))
        return min(effective_count(sizes[sizes > 0]) for sizes in held if sizes.any())

    def _resamples(self, seed: int) -> Iterator[Codes]:
        """Each keeps every class. A group is of the stratum of the rarest class that it holds."""
        rng, units, classes = np.random.default_rng(seed), self._units(), _codes(self.classes)
        rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))[classes]
        stratum = np.full(units.max() + 1, rarity.max())
        np.minimum.at(stratum, units, rarity)
        strata = [np.flatnonzero(stratum == each) for each in np.unique(stratum)]
        sizes = np.array([len(members) for members in strata])
        for _ in range(int(np.clip(MOST_ROWS // len(units), FEWEST_RESAMPLES, self.resamples))):
            counts = sizes
            if not self.keeps_shares:
                counts = np.maximum(rng.multinomial(sizes.sum(), sizes / sizes.sum()), 1)
            drawn = [m[rng.integers(len(m), size=n)] for m, n in zip(strata, counts, strict=True)]
            yield np.bincount(np.concatenate(drawn), minlength=len(stratum))[units]


def auc_judge(is_positive: NDArray[np.bool_], answers: Floats, weights: Floats | None) -> Judge:
    """The area under the ROC curve, with the answers sorted only once."""
    ranks = _codes(answers)
    weights = np.ones(len(ranks)) if weights is None else weights
    sides = weights * is_positive, weights * ~is_positive

    def judge(times: Codes) -> float:
        positives, negatives = (np.bincount(ranks, times * side) for side in sides)
        pairs = positives.sum() * negatives.sum()
        return float(positives @ (negatives.cumsum() - negatives / 2) / pairs) if pairs else np.nan

    return judge


def _codes(values: NDArray[Any]) -> Codes:
    return np.unique(values, return_inverse=True)[1]
