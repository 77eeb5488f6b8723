"""What a model did on units that no search has seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from gaopt.stats import significance
from gaopt.stats.intervals import Estimate, estimates, score_interval, too_few_groups
from gaopt.stats.metrics import Floats, Interval, Metric, Tallies
from gaopt.stats.resampling import Groups, Units, counts_once


class Rescoring(Protocol):
    """Scores a model again on some of its test units, where there are no counts to add up."""

    estimate: Callable[[int], Estimate]  # On the resamples of a seed.

    def part_scores(self) -> Floats:
        """On disjoint parts, or NaN."""


class Contrast(NamedTuple):
    """A paired test, and the interval of the first score less the second."""

    test: str
    p_value: float
    interval: Interval | None


@dataclass(frozen=True)
class Trial:
    """A metric that is not `by_unit` has one tally in all; `rescoring` shows its spread."""

    metric: Metric
    tallies: Tallies
    groups: Groups
    predictions: Any
    rescoring: Rescoring | None = None

    @property
    def score(self) -> float:
        return float(self.metric.value(self.tallies.sum(axis=0)))

    def interval(self, seed: int) -> Interval | None:
        """The score's 95% interval, if these units can give one."""
        if self.metric.by_unit:
            return score_interval(self.metric, [self.tallies], self.groups, seed)
        return self.rescoring.estimate(seed).interval() if self.rescoring else None

    def against(self, other: "Trial", seed: int) -> Contrast | None:
        """The paired test that suits two trials on the same units. None if none can run."""
        if too_few_groups(self.groups):
            return None
        if not self.metric.by_unit:
            if not (self.rescoring and other.rescoring):
                return None
            gap = self.rescoring.estimate(seed) - other.rescoring.estimate(seed)
            p_value = gap.p_value()
            return None if p_value is None else Contrast("bootstrap", p_value, gap.interval())
        if self.tallies.shape[0] < 2:
            return None
        systems = [[self.tallies], [other.tallies]]
        own, theirs = estimates(self.metric, systems, self.groups, seed)
        interval = (own - theirs).interval()
        if self.groups is None and counts_once(self.metric, self.tallies):
            are_right = (trial.tallies.toarray()[:, 0] > 0 for trial in (self, other))
            return Contrast("mcnemar", significance.mcnemar(*are_right), interval)
        p_value = significance.randomisation(self.metric, Units.of(systems, self.groups), seed)
        return Contrast("randomisation", p_value, interval)
