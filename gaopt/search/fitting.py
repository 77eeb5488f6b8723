"""From a candidate's tallies, as they arrive fold by fold, to its fit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gaopt.search.racing import dropped, is_hopeless
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Params
from gaopt.stats.metrics import Floats, Metric


@dataclass(frozen=True)
class OutOfFold:
    """What a pass over the folds is to keep besides its tallies."""

    predictions: Any = None  # An array, with a place for each unit.
    shares: list[Floats] | None = None  # Each fold adds its `[unit, class]` probabilities.
    measures: dict[str, list[float]] = field(default_factory=dict)

    def note(self, measures: Mapping[str, float]) -> None:
        for name, value in measures.items():
            self.measures.setdefault(name, []).append(float(value))


def fit_from_tallies(
    candidate: Candidate,
    variants: Sequence[Params],
    arriving: Iterator[Floats],
    metric: Metric,
    scoring: str,
    pooled: bool,
    leader: Sequence[float],
) -> Fit:
    """With `pooled`, the score counts every unit alike; without, every fold."""
    by_fold = []
    try:
        for tally in arriving:
            by_fold.append(tally)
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
