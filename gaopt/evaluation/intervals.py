"""95% intervals around scores."""

from scipy import stats


def wilson_interval(correct: int, total: int) -> tuple[float, float]:
    interval = stats.binomtest(correct, total).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)
