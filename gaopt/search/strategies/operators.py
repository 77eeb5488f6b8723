"""Selection, crossover and survival: DEAP's operators by name, or a user's functions."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import RLock
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from gaopt.errors import GaoptError
from gaopt.search.strategies.base import Ranking
from gaopt.search.strategies.evolution import WHEELS, Evolution, Operator, operator_name
from gaopt.search.strategies.selection import Individual, best_ranked, has_score, nsga2
from gaopt.space.space import Space

WORST_SLICE = 0.05  # On a wheel, the worst member gets this share of the scores' range.
_global_random = RLock()


class Genome(list[Any]):
    """An individual as DEAP's functions know it: a list with a `fitness`."""

    fitness: Any
    place: int  # Among those that were handed over. A copy keeps it.


class Operators:
    """The operators that the options name. All their chance comes from `rng`."""

    def __init__(
        self, options: Evolution, space: Space, rng: random.Random, ranking: Ranking | None = None
    ) -> None:
        self._options, self._space, self._rng, self._ranking = options, space, rng, ranking
        self._deap = _deap_operators(rng)
        self._pool: Sequence[Individual] = ()
        self._picked: list[Individual] = []  # From `_pool`, and not yet mated.

    def parents(self, population: Sequence[Individual]) -> list[Individual]:
        """A mother and a father."""
        options = self._options
        if options.selection == "tournament":
            # Also under NSGA-II: `selTournamentDCD` holds only tournaments of two, in fours.
            return self._deap.selTournament(population, 2, options.tournament, "standing")
        if population is not self._pool:
            self._pool, self._picked = population, []
        while len(self._picked) < 2:
            self._picked += self._mating_pool(population)
        return [self._picked.pop(), self._picked.pop()]

    def cross(self, mother: Sequence[Any], father: Sequence[Any]) -> list[Any]:
        """A child's genome. Whole genes are swapped, so each keeps its type."""
        crossover, pair = self._options.crossover, (Genome(mother), Genome(father))
        if callable(crossover):
            children = self._call("crossover", crossover, *pair)
            if not _starts_with_child(children, mother, father):
                raise GaoptError(
                    f"The crossover {operator_name(crossover)} must return two children, with one "
                    "parent's value in each place, as deap.tools.cxTwoPoint does."
                )
            return list(children[0])
        if crossover == "uniform":
            self._deap.cxUniform(*pair, 0.5)
        elif len(mother) > 1:
            (self._deap.cxOnePoint if crossover == "one-point" else self._deap.cxTwoPoint)(*pair)
        return list(pair[0])

    def survivors(
        self, parents: list[Individual], children: list[Individual], places: int
    ) -> list[Individual]:
        """The next population, each member with its standing."""
        survival, rivals = self._options.survival, parents + children
        if callable(survival):
            scored = [rival for rival in rivals if has_score(rival.fit)]
            if len(scored) > places:
                rivals = self._choose("survival", survival, scored, places)
        elif survival != "best":
            # Parents also fill the places of children that failed, or that a limit cut off.
            scored = [child for child in children if has_score(child.fit)]
            n_kept = max(places - len(scored), 1 if survival == "elitist" else 0)
            kept = self._best(parents, n_kept) if n_kept else []
            rivals = kept + self._best(children, max(1, places - len(kept)))
        return self._best(rivals, places)

    def _best(self, rivals: Sequence[Individual], places: int) -> list[Individual]:
        if self._options.pareto:
            return nsga2(rivals, places, self._space.cost)
        return best_ranked(rivals, places, self._ranking)

    def _mating_pool(self, population: Sequence[Individual]) -> list[Individual]:
        """As many parents as there are members, as in DEAP's `eaSimple`, in random order."""
        selection = self._options.selection
        scored = [member for member in population if has_score(member.fit)]
        if scored and callable(selection):
            pool = self._choose("selection", selection, scored, len(scored))
        elif scored and selection in WHEELS:
            pool = self._spin(scored)
        else:
            pool = self._deap.selRandom(scored or population, len(population))
        self._rng.shuffle(pool)
        return pool

    def _spin(self, scored: Sequence[Individual]) -> list[Individual]:
        """Slices go by the lead over the worst, since scores may be negative or all near 1."""
        scores = np.array([member.fit.score for member in scored])
        slices = scores - scores.min() + (WORST_SLICE * np.ptp(scores) or 1.0)
        wheel = _genomes(scored, [(size,) for size in slices.tolist()], (1.0,))
        is_roulette = self._options.selection == "roulette"
        spin = self._deap.selRoulette if is_roulette else self._deap.selStochasticUniversalSampling
        return [scored[genome.place] for genome in spin(wheel, len(wheel))]

    def _choose(
        self, role: str, function: Operator, scored: Sequence[Individual], count: int
    ) -> list[Individual]:
        from deap.tools.emo import assignCrowdingDist

        weights = (1.0, -1.0) if self._options.pareto else (1.0,)
        rows = [(one.fit.score, self._space.cost(one.fit.candidate)) for one in scored]
        genomes = _genomes(scored, [row[: len(weights)] for row in rows], weights)
        assignCrowdingDist(genomes)  # `selTournamentDCD` expects it.
        chosen = self._call(role, function, genomes, count)
        are_members = isinstance(chosen, Sequence) and all(hasattr(one, "place") for one in chosen)
        if not are_members or not chosen:
            raise GaoptError(
                f"The {role} {operator_name(function)} must return a list of some of the "
                "individuals that it is given, as deap.tools.selBest does."
            )
        return [scored[genome.place] for genome in chosen]

    def _call(self, role: str, function: Operator, *arguments: object) -> Any:
        with _seeded_globals(self._rng.getrandbits(32)):
            try:
                return function(*arguments)
            except Exception as error:
                raise GaoptError(
                    f"The {role} {operator_name(function)} failed: {type(error).__name__}: {error}"
                ) from error


def _starts_with_child(children: object, mother: Sequence[Any], father: Sequence[Any]) -> bool:
    if not isinstance(children, Sequence) or not children or not isinstance(children[0], Sequence):
        return False
    places = zip(children[0], mother, father, strict=False)
    return len(children[0]) == len(mother) and all(
        any(own is theirs or repr(own) == repr(theirs) for theirs in both) for own, *both in places
    )


def _genomes(
    members: Sequence[Individual], rows: Sequence[tuple[float, ...]], weights: tuple[float, ...]
) -> list[Genome]:
    from deap import base

    fitness: Callable[[tuple[float, ...]], Any] = type(
        "Fitness", (base.Fitness,), {"weights": weights}
    )
    genomes = [Genome([*member.bits, *member.values.values()]) for member in members]
    for place, (genome, row) in enumerate(zip(genomes, rows, strict=True)):
        genome.place, genome.fitness = place, fitness(row)
    return genomes


@contextmanager
def _seeded_globals(seed: int) -> Iterator[None]:
    """A user's function, like DEAP's own, draws on the global generators of Python or NumPy."""
    with _global_random:
        before, numpy_before = random.getstate(), np.random.get_state()
        random.seed(seed)
        np.random.seed(seed)
        try:
            yield
        finally:
            random.setstate(before)
            np.random.set_state(numpy_before)


def _deap_operators(rng: random.Random) -> SimpleNamespace:
    from deap import tools

    return drawing_on(
        rng,
        tools.selRandom,
        tools.selTournament,
        tools.selRoulette,
        tools.selStochasticUniversalSampling,
        tools.cxUniform,
        tools.cxOnePoint,
        tools.cxTwoPoint,
    )


def drawing_on(rng: random.Random, *functions: Any) -> SimpleNamespace:
    """Copies of DEAP's random functions that draw on `rng`. List each before its callers.

    The originals draw on the global `random`, which other threads may use or reseed at any time.
    """
    copies: dict[str, Any] = {}
    for function in functions:
        scope = {**function.__globals__, **copies, "random": rng}
        copies[function.__name__] = FunctionType(
            function.__code__, scope, argdefs=function.__defaults__
        )
    return SimpleNamespace(**copies)
