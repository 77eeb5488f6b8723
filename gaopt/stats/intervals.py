"""95% intervals from a bootstrap that allows for what few units cannot show.

Resamples hold only what was seen, so they are too alike when errors, positives or groups are few.
Two things make up for that. Their spread is stretched as Student's t stretches the normal curve.
And each end allows for one more unit that is very bad or very good, as the exact intervals of
Clopper and Pearson, and of Fay and Feuer, do.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from gaopt.stats.metrics import UNBOUNDED, Codes, Floats, Interval, Leeway, Metric, Tallies
from gaopt.stats.resampling import (
    RESAMPLES,
    Groups,
    Units,
    bootstrap_scores,
    counts_once,
    standard_error,
    wilson_interval,
)
from gaopt.text import counted

FEWEST_GROUPS = 5
NO_SPREAD = 1e-12  # Relative to the score, this is rounding.
Z = float(stats.norm.ppf(0.975))
# How often the further unit counts. Without other spread, this gives the rule of three, 3/n.
_FURTHER = 0.8 * stats.expon.ppf((np.arange(40) + 0.5) / 40 * 0.995)


@dataclass(frozen=True)
class Estimate:
    """A score, or a difference of two, and the same on resamples of the test units."""

    value: float
    draws: Floats
    leeway: Leeway
    n_units: float  # How many independent ones the spread rests on.

    @classmethod
    def mean_of(cls, repeats: Sequence["Estimate"]) -> "Estimate":
        """Of several models that were scored on the same resamples."""
        value = float(np.mean([each.value for each in repeats]))
        return replace(repeats[0], value=value, draws=np.mean([e.draws for e in repeats], axis=0))

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The paired difference. Both must come from the same resamples."""
        own, theirs, draws = self.leeway, other.leeway, self.draws - other.draws
        down, up = own.down + theirs.up, own.up + theirs.down
        if not own.is_counted:
            # Models that answer alike would meet a further unit alike.
            apart = np.hypot(self.draws.std(), other.draws.std())
            unlike = min(1, draws.std() / apart) if _varies(draws, self.value) and apart else 1
            down, up = unlike * max(own.down, theirs.up), unlike * max(own.up, theirs.down)
        bounds = UNBOUNDED
        if own.bounds and theirs.bounds:
            bounds = own.bounds[0] - theirs.bounds[1], own.bounds[1] - theirs.bounds[0]
        return Estimate(self.value - other.value, draws, Leeway(down, up, bounds), self.n_units)

    def interval(self) -> Interval | None:
        """None if nothing shows how far the score may be off."""
        draws, leeway, count = self.draws, self.leeway, self.n_units
        if count < 2 or not draws.size or not np.isfinite(draws).all():
            return None
        stretch = np.sqrt(count / (count - 1)) * stats.t.ppf(0.975, count - 1) / Z
        spread = (self.value + stretch * (draws - draws.mean()))[:, np.newaxis]
        low = np.quantile(spread - leeway.down * _FURTHER, 0.025)
        high = np.quantile(spread + leeway.up * _FURTHER, 0.975)
        bounds = leeway.bounds or _likely_bounds(np.append(draws, self.value))
        return _within((min(low, self.value), max(high, self.value)), bounds)

    def p_value(self) -> float | None:
        """Of a difference: it is below 0.05 just where the interval leaves out 0."""
        if (ends := self.interval()) is None:
            return None
        reach = self.value - ends[0] if self.value > 0 else ends[1] - self.value
        return float(2 * stats.norm.sf(Z * abs(self.value) / reach)) if reach else None


def too_few_groups(groups: Groups) -> int | None:
    """Their number, if it is too small for an interval or a test."""
    count = None if groups is None else len(np.unique(groups))
    return count if count is not None and count < FEWEST_GROUPS else None


def why_untested(groups: Groups, unit: str) -> str:
    """Why a test could not run on these units, as a clause."""
    if count := too_few_groups(groups):
        return (
            f"the test {unit}s are of only {counted(count, 'group')}, and an interval or a test "
            f"needs {FEWEST_GROUPS}"
        )
    return f"the test {unit}s are too few or too alike"


def effective_count(sizes: Floats | Codes) -> float:
    """Kish's: how many groups of equal size tell as much as these. Several count as 2 at least."""
    return max(float(sizes.sum() ** 2 / (sizes**2).sum()), min(2, len(sizes)))


def estimates(
    metric: Metric, systems: Sequence[Sequence[Tallies]], groups: Groups, seed: int
) -> list[Estimate]:
    """Each system's counted score, on the same resamples. From `systems[system][repeat]`."""
    units = Units.of(systems, groups)
    draws = bootstrap_scores(metric, units, seed).T
    leeways = [metric.leeway(sum(repeats[1:], repeats[0])) for repeats in systems]
    count = float(systems[0][0].shape[0])
    if groups is not None:
        sizes = np.unique(groups, return_counts=True)[1]
        apart = bootstrap_scores(metric, Units.of(systems), seed, RESAMPLES // 4).T
        largest, count = count / effective_count(sizes), effective_count(sizes)
        leeways = [
            leeway.times(_design_effect(whole, single, count, largest))
            for leeway, whole, single in zip(leeways, draws, apart, strict=True)
        ]
    if too_few_groups(groups):
        count = 0
    values = metric.value(units.totals).tolist()
    return [Estimate(*each, count) for each in zip(values, draws, leeways, strict=True)]


def score_interval(
    metric: Metric, repeats: Sequence[Tallies], groups: Groups, seed: int
) -> Interval | None:
    """For one system: Wilson's interval where it applies, else the bootstrap's."""
    if groups is None and len(repeats) == 1 and counts_once(metric, repeats[0]):
        return wilson_interval(*map(int, repeats[0].sum(axis=0)))
    return estimates(metric, [repeats], groups, seed)[0].interval()


def t_interval(
    centre: float, scores: Floats, overlap: float = 0.0, bounds: Interval | None = UNBOUNDED
) -> Interval | None:
    """Student's, over folds or data sets. None unless the scores vary."""
    if scores.size < 2 or not np.isfinite(scores).all() or not _varies(scores, centre):
        return None
    reach = float(stats.t.ppf(0.975, scores.size - 1)) * standard_error(scores, overlap)
    return _within((centre - reach, centre + reach), bounds or _likely_bounds(scores))


def _likely_bounds(scores: Floats) -> Interval:
    """Of a user's own score: it is taken not to pass 0 or 1 unless it is seen to."""
    high = next(end for end in (0.0, 1.0, np.inf) if scores.max() <= end)
    return 0.0 if scores.min() >= 0 else -np.inf, high


def _within(ends: Interval, bounds: Interval) -> Interval | None:
    """The ends, cut to the bounds. An interval of no width would claim certainty, so it is None."""
    low, high = np.clip(ends, *bounds).tolist()
    return (low, high) if _varies(np.array([low, high]), low) else None


def _design_effect(grouped: Floats, ungrouped: Floats, count: float, largest: float) -> float:
    """How many units go wrong together. Where none does, it may be a whole group."""
    if count < 2 or not _varies(ungrouped, ungrouped[0]):
        return largest
    seen = float(np.clip(grouped.var() / ungrouped.var(), 1, largest))
    # Few groups often lack a bad one and then look alike, so what they show counts for less.
    return seen + (largest - seen) / count


def _varies(scores: Floats, size: float) -> bool:
    return bool(np.ptp(scores) > NO_SPREAD * abs(size))
