"""Scoring a search's best candidates again, so that luck in training does not pick the winner."""

from collections.abc import Callable, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from gaopt.search.workers import Workers
from gaopt.space.candidate import Candidate, Fit

FINALISTS = 5


class Finalist(NamedTuple):
    fit: Fit
    fresh_scores: list[float]


def play_off(
    fits: Sequence[Fit],
    default: Candidate,
    reseeded: Callable[[Candidate], list[Candidate]],
    workers: Workers,
) -> list[Finalist]:
    """The best few and the default, by their mean with fresh seeds. None if seeds do not matter."""
    ranked = sorted((fit for fit in fits if fit.usable), key=lambda fit: fit.rank, reverse=True)
    chosen = ranked[:FINALISTS] + [fit for fit in ranked[FINALISTS:] if fit.candidate == default]
    rounds = [reseeded(fit.candidate) for fit in chosen]
    if len(chosen) < 2 or not any(rounds):
        return []
    again = iter(
        list(workers.fits([(one, [{}], (), False, None) for each in rounds for one in each]))
    )
    finalists = []
    for fit, own in zip(chosen, rounds, strict=True):
        # A learner that takes no seed would only repeat its score.
        fresh = list(islice(again, len(own))) or [fit]
        if all(one.usable for one in fresh):
            finalists.append(Finalist(fit, [one.score for one in fresh]))
    return sorted(finalists, key=lambda finalist: -round(fmean(finalist.fresh_scores), 12))
