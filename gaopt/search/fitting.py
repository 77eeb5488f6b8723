"""From a candidate's tallies, as they arrive fold by fold, to its fit."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.search.jobs import Job
from gaopt.search.racing import dropped, is_hopeless
from gaopt.space.candidate import FULL_SECONDS, SECONDS, Fit, FitState
from gaopt.stats.metrics import Floats, Metric


@dataclass
class OutOfFold:
    """Collects, within one pass over the folds, what is to be kept besides the tallies."""

    predictions: NDArray[Any] | None = None  # With a place for each unit.
    probabilities: list[Floats] | None = None  # Each fold adds `[variant, unit, class]`.
    measures: dict[str, list[float]] = field(default_factory=dict)

    def note(self, measures: Mapping[str, float]) -> None:
        """Add one fold's value of each measure."""
        for name, value in measures.items():
            self.measures.setdefault(name, []).append(float(value))


class Pace:
    """Times a pass over the folds, if it has a deadline."""

    def __init__(self, n_folds: int, deadline: float | None) -> None:
        self.n_folds, self._deadline, self._started = n_folds, deadline, time.time()
        self._full = 0.0

    def is_late(self, folds_done: int) -> bool:
        """Whether the folds that are left would, at this pace, end after the deadline."""
        self._full = (time.time() - self._started) * self.n_folds / folds_done
        can_stop = self._deadline is not None and folds_done < self.n_folds
        return can_stop and self._started + self._full > (self._deadline or 0)

    def measures(self) -> dict[str, list[float]]:
        """The seconds that it took, and those that all folds would take."""
        took = time.time() - self._started
        timed = {SECONDS: [took], FULL_SECONDS: [max(took, self._full)]}
        return {} if self._deadline is None else timed


def fit_from_tallies(
    job: Job,
    arriving: Iterator[Floats],
    metric: Metric,
    scoring: str,
    pooled: bool,
    pace: Pace,
) -> Fit:
    """A job's fit. With `pooled`, the score counts every unit alike; without, every fold."""
    candidate, variants, leader = job.candidate, job.variants, job.leader
    by_fold = []
    try:
        for tally in arriving:
            by_fold.append(tally)
            is_unwanted = time.time() > job.cutoff and len(by_fold) < pace.n_folds
            if pace.is_late(len(by_fold)) or is_unwanted:
                return Fit(candidate, state=FitState.DROPPED)
            if len(by_fold) < len(leader):
                so_far = metric.value(np.array(by_fold))
                if is_hopeless(so_far, leader):
                    return dropped(candidate, variants, so_far, leader)
    except (Exception, SystemExit) as error:
        return Fit.failure(candidate, f"{type(error).__name__}: {error}")
    tallies = np.array(by_fold)
    scores = metric.value(tallies.sum(axis=0)) if pooled else metric.value(tallies).mean(axis=0)
    if not np.isfinite(scores).any():
        return Fit.failure(candidate, f"Its {scoring} is {scores[0]}.")
    scores[~np.isfinite(scores)] = np.nan
    best = int(np.nanargmax(scores.round(12)))
    return Fit(
        candidate.updated(variants[best]),
        float(scores[best]),
        tuple(metric.value(tallies[:, best]).tolist()),
        tuple(scores.tolist()),
    )
