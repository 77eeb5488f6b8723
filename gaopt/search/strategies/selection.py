"""Who survives and who mates, on DEAP's operators. DEAP is imported on first use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from types import FunctionType, SimpleNamespace
from typing import Any

from gaopt.space.candidate import Fit
from gaopt.space.space import Params, Space


@dataclass(eq=False)
class Individual:
    """A chromosome, and once it is scored, its fit."""

    bits: list[bool]
    values: Params
    fit: Fit = field(init=False)
    fitness: Any = field(init=False)  # The objectives, as DEAP's sorting into fronts reads them.
    standing: tuple[float, ...] = field(init=False)  # The highest wins a tournament.

    @classmethod
    def of(cls, fit: Fit, space: Space) -> "Individual":
        """The individual whose candidate has this fit."""
        individual = cls(*space.encode(fit.candidate))
        individual.fit = fit
        return individual


def deap_operators(rng: Random) -> SimpleNamespace:
    """Copies of DEAP's random operators that draw on `rng`.

    The originals draw on the global `random`, which other threads may use or reseed at any time.
    """
    from deap import tools

    copies: dict[str, Any] = {}
    for function in (tools.selRandom, tools.selTournament, tools.cxUniform):  # Callees first.
        scope = {**function.__globals__, **copies, "random": rng}
        copies[function.__name__] = FunctionType(
            function.__code__, scope, argdefs=function.__defaults__
        )
    return SimpleNamespace(**copies)


def best_ranked(rivals: Sequence[Individual], places: int) -> list[Individual]:
    """The rivals with the best fits, each with its standing."""
    for rival in rivals:
        rival.standing = rival.fit.rank
    return _highest_standing(rivals, places)


def nsga2(rivals: Sequence[Individual], places: int) -> list[Individual]:
    """NSGA-II on score and number of features: an earlier front, then a less crowded place in it.

    Only the last rival at each point takes part, since its equals would crowd out other points.
    They fill the places that are left, and after them the dropped and the failed fits.
    """
    from deap import tools

    points = {rival.fit.rank[1:]: rival for rival in rivals if _has_score(rival.fit)}
    # Both ends of a front are equally uncrowded, so a single place goes to the first: the best.
    contenders = [points[point] for point in sorted(points, reverse=True)]
    _set_objectives(contenders, [rival.fit.rank[1:] for rival in contenders])
    chosen = tools.selNSGA2(contenders, places) if contenders else []
    for depth, front in enumerate(tools.sortNondominated(chosen, len(chosen))):
        for rival in front:
            rival.standing = (2, -depth, rival.fitness.crowding_dist)
    taken = set(chosen)
    others = [rival for rival in rivals if rival not in taken]
    for rival in others:
        broken = rival.fit.usable and not _has_score(rival.fit)
        rival.standing = (-1,) if broken else rival.fit.rank
    return chosen + _highest_standing(others, places - len(chosen))


def _has_score(fit: Fit) -> bool:
    return fit.usable and math.isfinite(fit.score)


def _highest_standing(rivals: Sequence[Individual], places: int) -> list[Individual]:
    return sorted(rivals, key=lambda rival: rival.standing, reverse=True)[:places]


def _set_objectives(rivals: Sequence[Individual], rows: Sequence[tuple[float, ...]]) -> None:
    from deap import base

    class Maximised(base.Fitness):
        weights = (1.0,) * len(rows[0]) if rows else ()

    for rival, row in zip(rivals, rows, strict=True):
        rival.fitness = Maximised(row)
