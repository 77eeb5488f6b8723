"""What a model did on units that no search has seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaopt.stats.metrics import Floats, Metric, Tallies
from gaopt.stats.resampling import Groups, Interval, score_interval, t_interval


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
