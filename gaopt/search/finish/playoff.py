"""Scoring a search's best candidates again, so that luck in training does not pick the winner."""

from collections.abc import Callable, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from gaopt.search.jobs import Job
from gaopt.search.workers.pool import Workers
from gaopt.space.candidate import Candidate, Fit, ranked

FINALISTS = 5


class Finalist(NamedTuple):
    """A fit of the search, and its candidate's scores with other seeds."""

    fit: Fit
    fresh_scores: list[float]


def play_off(
    fits: Sequence[Fit],
    default: Candidate,
    reseeded: Callable[[Candidate], list[Candidate]],
    workers: Workers,
) -> list[Finalist]:
    """The best few and the default, by their mean with fresh seeds, if seeds matter at all."""
    best = ranked(fits)
    chosen = best[:FINALISTS] + [fit for fit in best[FINALISTS:] if fit.candidate == default]
    rounds = [reseeded(fit.candidate) for fit in chosen]
    if len(chosen) < 2 or not any(rounds):
        return []
    jobs = [Job(candidate) for each in rounds for candidate in each]
    again = iter([outcome.fit for outcome in workers.run(jobs)])
    finalists = []
    for fit, own in zip(chosen, rounds, strict=True):
        # A learner that takes no seed would only repeat its score.
        fresh = list(islice(again, len(own))) or [fit]
        if all(one.usable for one in fresh):
            finalists.append(Finalist(fit, [one.score for one in fresh]))
    return sorted(finalists, key=lambda finalist: -round(fmean(finalist.fresh_scores), 12))
