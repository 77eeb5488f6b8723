"""What a model did on units that no search has seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaopt.stats import significance
from gaopt.stats.metrics import Floats, Metric, Tallies
from gaopt.stats.resampling import Groups, Interval, Units, counts_once, score_interval, t_interval


@dataclass(frozen=True)
class Trial:
    """A metric that is not `by_unit` has one tally in all; `part_scores` shows its spread."""

    metric: Metric
    tallies: Tallies
    groups: Groups
    predictions: Any
    part_scores: Callable[[], Floats] = lambda: np.empty(0)

    @property
    def score(self) -> float:
        return float(self.metric.value(self.tallies.sum(axis=0)))

    def interval(self, seed: int) -> Interval | None:
        if self.metric.by_unit:
            return score_interval(self.metric, [self.tallies], self.groups, seed)
        return t_interval(self.score, self.part_scores())

    def against(self, other: "Trial", seed: int) -> tuple[str, float]:
        """The paired test that suits two trials on the same units, and its p-value, or NaN."""
        if not self.metric.by_unit:
            differences = self.part_scores() - other.part_scores()
            can_test = np.isfinite(differences).all()
            return "t", significance.paired_t(differences) if can_test else np.nan
        if self.groups is None and counts_once(self.metric, self.tallies):
            are_right = (trial.tallies.toarray()[:, 0] > 0 for trial in (self, other))
            return "mcnemar", significance.mcnemar(*are_right)
        units = Units.of([[self.tallies], [other.tallies]], self.groups)
        return "randomisation", significance.randomisation(self.metric, units, seed)
