"""From a candidate's tallies, as they arrive fold by fold, to its fit."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from gaopt.search.racing import dropped, is_hopeless
from gaopt.space.candidate import FULL_SECONDS, SECONDS, Candidate, Fit, FitState
from gaopt.space.space import Params
from gaopt.stats.metrics import Floats, Metric


class Costs(Protocol):
    def effort(self, candidate: Candidate) -> float:
        """A guess at a fit's seconds, up to a factor that depends on the data and the machine."""

    def training_share(self, candidate: Candidate) -> float:
        """The time to train it on all units, as a share of its fit's."""


@dataclass(frozen=True)
class OutOfFold:
    """What a pass over the folds is to keep besides its tallies."""

    predictions: Any = None  # An array, with a place for each unit.
    shares: list[Floats] | None = None  # Each fold adds `[variant, unit, class]` probabilities.
    measures: dict[str, list[float]] = field(default_factory=dict)

    def note(self, measures: Mapping[str, float]) -> None:
        for name, value in measures.items():
            self.measures.setdefault(name, []).append(float(value))


class Pace:
    """Times a pass over the folds, if it has a deadline."""

    def __init__(self, n_folds: int, deadline: float | None) -> None:
        self._n_folds, self._deadline, self._started = n_folds, deadline, time.time()
        self._full = 0.0

    def is_late(self, folds_done: int) -> bool:
        self._full = (time.time() - self._started) * self._n_folds / folds_done
        can_stop = self._deadline is not None and folds_done < self._n_folds
        return can_stop and self._started + self._full > (self._deadline or 0)

    def measures(self) -> dict[str, list[float]]:
        took = time.time() - self._started
        timed = {SECONDS: [took], FULL_SECONDS: [max(took, self._full)]}
        return {} if self._deadline is None else timed


def fit_from_tallies(
    candidate: Candidate,
    variants: Sequence[Params],
    arriving: Iterator[Floats],
    metric: Metric,
    scoring: str,
    pooled: bool,
    leader: Sequence[float],
    pace: Pace,
) -> Fit:
    """With `pooled`, the score counts every unit alike; without, every fold."""
    by_fold = []
    try:
        for tally in arriving:
            by_fold.append(tally)
            if pace.is_late(len(by_fold)):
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
