"""Two-sided significance tests. Each returns a p-value, which is 1 for identical systems."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from gaopt.stats.metrics import Floats, Metric
from gaopt.stats.resampling import SHUFFLES, Units, standard_error

ALPHA = 0.05
EXACT_BELOW = 1000  # Disagreements; from there on the chi-squared approximation is as good.
TOLERANCE = 1e-12  # Scores that differ by less are the same sum in another order.


def mcnemar(a_is_right: NDArray[np.bool_], b_is_right: NDArray[np.bool_]) -> float:
    only_a = int(np.count_nonzero(a_is_right & ~b_is_right))
    only_b = int(np.count_nonzero(b_is_right & ~a_is_right))
    if only_a == only_b:
        return 1.0
    if only_a + only_b < EXACT_BELOW:
        return float(stats.binomtest(only_a, only_a + only_b).pvalue)
    return float(stats.chi2.sf((abs(only_a - only_b) - 1) ** 2 / (only_a + only_b), 1))


def paired_t(differences: Floats, overlap: float = 0.0) -> float | None:
    """The t-test on per-fold differences; see `standard_error` for the corrected one."""
    if differences.size < 2:
        return None  # One difference says nothing about its own spread.
    t = _quotient(abs(differences.mean()), standard_error(differences, overlap))
    return float(2 * stats.t.sf(t, differences.size - 1))


def five_by_two_t(differences: Floats) -> float:
    """Dietterich's test, on `differences[repeat, fold]` from five repeats of two folds."""
    variance = differences.var(axis=1, ddof=1).mean()
    return float(2 * stats.t.sf(_quotient(abs(differences[0, 0]), np.sqrt(variance)), 5))


def five_by_two_f(differences: Floats) -> float:
    """Alpaydin's test, on the same."""
    variance = differences.var(axis=1, ddof=1).mean()
    root = _quotient(np.sqrt(np.mean(differences**2)), np.sqrt(variance))
    return float(stats.f.sf(root**2, 10, 5))


def randomisation(metric: Metric, units: Units, seed: int, shuffles: int = SHUFFLES) -> float:
    """Swap two systems' outputs on each unit at random, and count differences at least as large."""
    total_a, total_b = units.totals
    observed = abs(metric.value(total_a) - metric.value(total_b))
    tolerance = TOLERANCE * max(1, abs(float(metric.value(total_a))))
    gains = units.tallies[1] - units.tallies[0]
    differ = np.flatnonzero(abs(gains).sum(axis=1))
    gains, counts = gains[differ], units.counts[differ]
    rng, as_large = np.random.default_rng(seed), 0
    for size in units.batches(shuffles):
        moved = rng.binomial(counts, 0.5, (size, len(counts))) @ gains
        shuffled = np.abs(metric.value(total_a + moved) - metric.value(total_b - moved))
        as_large += int(np.count_nonzero(shuffled >= observed - tolerance))
    return (as_large + 1) / (shuffles + 1)


def wilcoxon(differences: Floats) -> float:
    """The signed-rank test, on one difference for each data set."""
    rounded = differences.round(12)
    return float(stats.wilcoxon(rounded[rounded != 0]).pvalue) if rounded.any() else 1.0


def friedman(scores: Floats) -> float:
    """Whether three or more systems rank alike, on `scores[data set, system]`."""
    rounded = scores.round(12)
    return float(stats.friedmanchisquare(*rounded.T).pvalue) if np.ptp(rounded, 1).any() else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false claim among them stays at alpha."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()


def _quotient(effect: float, error: float) -> float:
    if effect < TOLERANCE:
        return 0.0
    return effect / error if error > 0 else np.inf
