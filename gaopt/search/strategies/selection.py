"""Ranking individuals, by their fits or by NSGA-II. DEAP is imported on first use."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from gaopt.search.strategies.base import Ranking
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Params, Space


@dataclass(eq=False)
class Individual:
    """A chromosome, and once it is scored, its fit."""

    bits: list[bool]
    values: Params
    is_bred: bool = False  # If not, it is a start, a random sample or a step of a climb.
    fit: Fit = field(init=False)
    fitness: Any = field(init=False)  # The objectives, as DEAP's sorting into fronts reads them.
    standing: tuple[float, ...] = field(init=False)  # The highest wins a tournament.

    @classmethod
    def of(cls, fit: Fit, space: Space) -> "Individual":
        """The individual whose candidate has this fit."""
        individual = cls(*space.encode(fit.candidate))
        individual.fit = fit
        return individual


def best_ranked(
    rivals: Sequence[Individual], places: int, ranking: Ranking | None = None
) -> list[Individual]:
    """The rivals with the best fits, each with its standing."""
    fits = [rival.fit for rival in rivals]
    ranks = ranking(fits) if ranking else [fit.rank for fit in fits]
    for rival, rank in zip(rivals, ranks, strict=True):
        rival.standing = rank
    return _highest_standing(rivals, places)


def nsga2(
    rivals: Sequence[Individual], places: int, cost: Callable[[Candidate], float]
) -> list[Individual]:
    """NSGA-II on score and cost: an earlier front, then a less crowded place in it.

    Only the last rival at each point takes part, since its equals would crowd out other points.
    They fill the places that are left, and after them the dropped and the failed fits.
    """
    from deap import tools

    scored = (rival for rival in rivals if has_score(rival.fit))
    points = {(rival.fit.rank[1], -cost(rival.fit.candidate)): rival for rival in scored}
    # Both ends of a front are equally uncrowded, so a single place goes to the first: the best.
    contenders = [points[point] for point in sorted(points, reverse=True)]
    _set_objectives(contenders, sorted(points, reverse=True))
    chosen = tools.selNSGA2(contenders, places) if contenders else []
    for depth, front in enumerate(tools.sortNondominated(chosen, len(chosen))):
        for rival in front:
            rival.standing = (2, -depth, rival.fitness.crowding_dist)
    taken = set(chosen)
    others = [rival for rival in rivals if rival not in taken]
    for rival in others:
        broken = rival.fit.usable and not has_score(rival.fit)
        rival.standing = (-1,) if broken else rival.fit.rank
    return chosen + _highest_standing(others, places - len(chosen))


def has_score(fit: Fit) -> bool:
    """Whether it has a score that can be compared."""
    return fit.usable and math.isfinite(fit.score)


def _highest_standing(rivals: Sequence[Individual], places: int) -> list[Individual]:
    return sorted(rivals, key=lambda rival: rival.standing, reverse=True)[:places]


def _set_objectives(rivals: Sequence[Individual], rows: Sequence[tuple[float, ...]]) -> None:
    from deap import base

    class Maximised(base.Fitness):
        weights = (1.0,) * len(rows[0]) if rows else ()

    for rival, row in zip(rivals, rows, strict=True):
        rival.fitness = Maximised(row)
