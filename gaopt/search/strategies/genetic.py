"""The genetic algorithm, on DEAP's selection and crossover operators."""

import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from deap import base, tools

from gaopt.search.strategies.base import Strategy
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Params, Space
from gaopt.studies.settings import Evolution

# A child that was scored before mutates again; after that, random chromosomes are tried.
MUTATION_TRIES = 30
SAMPLING_TRIES = 300
_global_random_lock = threading.Lock()


class Rank(base.Fitness):
    """`Fit.rank`, which is never NaN: DEAP would let NaN win."""

    weights = (1.0, 1.0, 1.0)


@dataclass(eq=False)
class Individual:
    bits: list[bool]
    values: Params
    fit: Fit = field(init=False)
    fitness: base.Fitness = field(default_factory=Rank)


def rank_by_fronts(individuals: Sequence[Individual]) -> None:
    """NSGA-II's order as a fitness: an earlier front first, then a less crowded place in it.

    Selection then needs no second code path, and takes any population size.
    """
    for individual in individuals:
        individual.fitness = Rank(individual.fit.rank)
    for depth, front in enumerate(tools.sortNondominated(individuals, len(individuals))):
        tools.emo.assignCrowdingDist(front)
        for individual in front:
            individual.fitness = Rank((1, -depth, individual.fitness.crowding_dist))


class Genetic(Strategy):
    """An elitist (mu + lambda) loop: parents and children compete for the next generation's places.

    Every child is a candidate that has not been scored before.
    """

    def __init__(self, space: Space, options: Evolution, seed: int) -> None:
        self._space, self._options = space, options
        self._rng = random.Random(seed)
        self._seen: set[Candidate] = set()
        self._population: list[Individual] = []
        self._children: list[Individual] = []

    def ask(self) -> list[Candidate]:
        self._children = []
        for child in self._breed() if self._population else self._found():
            if not self._make_new(child):
                break
            self._children.append(child)
        return [self._space.decode(child.bits, child.values) for child in self._children]

    def tell(self, fits: Sequence[Fit]) -> Sequence[Fit]:
        for child, fit in zip(self._children, fits, strict=False):
            child.fit, child.fitness.values = fit, fit.rank
            child.values.update(fit.candidate.params)  # It inherits the best free setting.
        rivals = self._population + self._children[: len(fits)]
        if self._options.pareto:
            rank_by_fronts([rival for rival in rivals if rival.fit.usable])
        self._population = tools.selBest(rivals, self._options.population)
        return [individual.fit for individual in self._population]

    def _found(self) -> Iterator[Individual]:
        space = self._space
        everything = space.features.repair([True] * len(space.features.units), self._rng)
        yield Individual(everything, dict(space.start))
        for _ in range(self._options.population - 1):
            yield Individual(*space.sample(self._rng))

    def _breed(self) -> Iterator[Individual]:
        for _ in range(self._options.population):
            with self._lend_random_to_deap():
                mother, father = tools.selTournament(self._population, 2, self._options.tournament)
                genome = [*mother.bits, *mother.values.values()]
                if random.random() < self._options.crossover_rate:
                    # Whole genes are swapped, so each keeps its type.
                    tools.cxUniform(genome, [*father.bits, *father.values.values()], 0.5)
            cut = len(mother.bits)
            child = Individual(genome[:cut], dict(zip(mother.values, genome[cut:], strict=True)))
            self._mutate(child)
            yield child

    def _mutate(self, child: Individual) -> None:
        space, rng = self._space, self._rng
        active = space.decode(child.bits, child.values).params
        names = [name for name in active if name not in space.free]
        rate = self._options.mutation_rate
        if rate is None:
            rate = 1 / max(2, len(child.bits) + len(names))
        flipped = [on != (rng.random() < rate) for on in child.bits]
        child.bits = space.features.repair(flipped, rng)
        for name in names:
            if rng.random() < rate:
                child.values[name] = space.genes[name].mutate(child.values[name], rng)

    def _make_new(self, child: Individual) -> bool:
        """Change `child` until it needs a fit of its own; false if the space seems used up."""
        for attempt in range(MUTATION_TRIES + SAMPLING_TRIES):
            key = self._space.fit_key(self._space.decode(child.bits, child.values))
            if key not in self._seen:
                self._seen.add(key)
                return True
            if attempt < MUTATION_TRIES:
                self._mutate(child)
            else:
                child.bits, child.values = self._space.sample(self._rng, self._rng.random())
        return False

    @contextmanager
    def _lend_random_to_deap(self) -> Iterator[None]:
        """DEAP draws on the global `random`, which learners and callers also use and reseed."""
        with _global_random_lock:
            outer = random.getstate()
            random.setstate(self._rng.getstate())
            try:
                yield
            finally:
                self._rng.setstate(random.getstate())
                random.setstate(outer)
