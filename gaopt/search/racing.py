"""Dropping a candidate as soon as its first folds show that it will not catch the leader."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from gaopt.space.candidate import Candidate, Fit, FitState
from gaopt.space.space import Params
from gaopt.stats.metrics import Floats

MAX_HEAT = 16


def heat_size(fits_so_far: int) -> int:
    """How many candidates race against one leader. It ignores the jobs, so that results do too."""
    return min(max(2, fits_so_far), MAX_HEAT)


def is_hopeless(scores: Floats, leader: Sequence[float]) -> bool:
    """Whether every variant in `scores[fold, variant]` clearly trails the leader on those folds."""
    done = len(scores)
    gaps = np.array(leader[:done])[:, np.newaxis] - scores
    # The leader's spread over folds bounds the noise until the gaps can speak for themselves.
    margin = 2 * np.std(leader, ddof=1)
    if done >= 3:
        margin = np.minimum(margin, stats.t.ppf(0.975, done - 1) * gaps.std(axis=0, ddof=1))
    return bool(np.all(gaps.mean(axis=0) > margin / np.sqrt(done)))


def dropped(
    candidate: Candidate, variants: Sequence[Params], scores: Floats, leader: Sequence[float]
) -> Fit:
    """The fit of a hopeless candidate, whose estimate keeps its gap to the leader."""
    best = int(scores.mean(axis=0).argmax())
    gap = np.mean(leader[: len(scores)]) - scores[:, best].mean()
    return Fit(
        candidate.updated(variants[best]),
        fold_scores=tuple(scores[:, best].tolist()),
        state=FitState.DROPPED,
        estimate=float(np.mean(leader) - gap),
    )
