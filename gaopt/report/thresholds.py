"""How well one class is found at each threshold on its probability."""

from typing import NamedTuple

import numpy as np

from gaopt.runs.predictions import Forecasts
from gaopt.stats.metrics import Floats, find_metric, ratio


class Cuts(NamedTuple):
    """The rows' weights when the class is given from each threshold up. The highest comes first."""

    thresholds: Floats
    hits: Floats
    false_alarms: Floats

    @property
    def precision(self) -> Floats:
        return ratio(self.hits, self.hits + self.false_alarms)

    @property
    def recall(self) -> Floats:
        return self.hits / self.hits[-1]

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


def cuts_of(forecasts: Forecasts, code: int) -> Cuts:
    """At each probability that some row has for this class."""
    counts = forecasts.weights > 0
    distinct, places = np.unique(-forecasts.probabilities[counts, code], return_inverse=True)
    is_own, weights = forecasts.true[counts] == code, forecasts.weights[counts]
    hits, false_alarms = (
        np.bincount(places, weights * side).cumsum() for side in (is_own, ~is_own)
    )
    return Cuts(-distinct, hits, false_alarms)


def scores_at(cuts: Cuts, classes: list[str], code: int, scoring: str) -> tuple[str, Floats]:
    """The name of the run's score and its value at each cut; F1's, if no cut decides it."""
    missed, passed = cuts.hits[-1] - cuts.hits, cuts.false_alarms[-1] - cuts.false_alarms
    if len(classes) == 2 and scoring == "balanced_accuracy":
        return scoring, (cuts.recall + passed / cuts.false_alarms[-1]) / 2
    if len(classes) > 2 or not (metric := find_metric(scoring, classes)):
        return f"f1:{classes[code]}", 2 * cuts.hits / (2 * cuts.hits + cuts.false_alarms + missed)
    other = 1 - code
    outcomes = metric.tally_each(
        np.array([code, other, code, other]), np.array([code, code, other, other])
    )
    counts = np.column_stack([cuts.hits, cuts.false_alarms, missed, passed])
    return scoring, metric.value(counts @ outcomes.toarray())
