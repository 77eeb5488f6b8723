"""The genetic algorithm, on DEAP's selection and crossover operators."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from random import Random

from gaopt.search.endings import Ending
from gaopt.search.options import Limits
from gaopt.search.strategies.base import Briefing, Strategy
from gaopt.search.strategies.climb import SUMMIT, Climb
from gaopt.search.strategies.evolution import FEWEST, POPULATION, Evolution
from gaopt.search.strategies.operators import Operators
from gaopt.search.strategies.selection import Individual
from gaopt.space.candidate import Candidate, Fit, pareto_front
from gaopt.space.space import Params, Space

# A child that was scored before mutates again; after that, random chromosomes are tried.
MUTATION_TRIES = 30
SAMPLING_TRIES = 300
SMALL_BUDGET, TINY_BUDGET = 10 * POPULATION, 2 * POPULATION  # For slow fits, and for fast ones.
PARAMETERS_ONLY = 16  # The fits of a thrifty search before it touches a feature.
CAPPED_MOVES = 0.5  # Under a cap on features, this share of its steps change them from the start.
NEAR_FRONT = 0.5  # Of the children, in a search that refines its front.
UNITS_FOR_A_SAMPLE = 5  # A climb's first generation has a random subset for so many units.


class Genetic(Strategy):
    """By default a (mu + lambda) loop: parents and children compete for the next generation.

    Every child is a candidate that has not been scored before. A thrifty search starts with a
    few candidates on all features, and its generations grow with the fits that it has had. So it
    suits any budget, and a higher one continues the same path.

    With a lag it is a steady-state GA: each child is asked for, and competes, on its own.

    A search for a front may first `Climb`, and then has children next to the front's points.
    """

    options: Evolution

    def start(self) -> None:
        self.wants_front = self.options.pareto
        self._operators = Operators(self.options, self.space, self.rng, self.briefing.ranking)
        self._mutates = self.options.mutation_rate != 0
        self.ending = Ending.FINISHED if self._mutates else Ending.CONVERGED
        inherited = self.briefing.inherited
        self._seen = {self.space.fit_key(fit.candidate) for fit in inherited}
        parents = [Individual.of(fit, self.space) for fit in inherited]
        self._population = self._operators.survivors([], parents, self._size)
        self._refines = _refines_front(self.options, self.space, self.briefing)
        self._climb = None
        if self._refines and self.options.start is None and not inherited:
            self._climb = Climb(self.space)
        self._has_begun, self.has_bred = False, bool(inherited)
        self._broods: deque[list[Individual]] = deque()  # Asked for, and not yet told.
        self._has_roamed = False
        self._unborn: Iterator[Individual] | None = None
        if self.options.lag:
            self.lag, self.asks_per_step = self.options.lag, self._size
            self._unborn = self._one_by_one()

    @classmethod
    def needs_thrift(cls, options: Evolution, limits: Limits, has_slow_fits: bool) -> bool:
        if options.population or options.pareto or options.lag or limits.generations:
            return False
        enough = SMALL_BUDGET if has_slow_fits else TINY_BUDGET
        is_small = limits.budget is not None and limits.budget < enough
        return is_small or (has_slow_fits and limits.time is not None)

    @classmethod
    def settings(cls, options: Evolution, space: Space, briefing: Briefing) -> dict[str, object]:
        refines = _refines_front(options, space, briefing)
        return {
            "algorithm": "nsga2" if options.pareto else "ga",
            "population": options.population or POPULATION,
            "first_population": FEWEST if briefing.is_thrifty else options.population or POPULATION,
            **options.breeding(),
            "lag": options.lag,
            "climbs_to": SUMMIT if refines and options.start is None else None,
            "near_front": NEAR_FRONT if refines else 0,
            "tries_small": briefing.is_thrifty and briefing.may_reward_small,
            "given_starts": options.start is not None,
        }

    def ask(self) -> list[Candidate]:
        children: list[Individual] = []
        if self._unborn:
            children = self._unseen(islice(self._unborn, 1))
        else:
            if not self._has_begun:
                self._has_begun, children = True, self._unseen(self._first_generation())
            if not children:
                children = self._unseen(islice(self._climbers(), self._size))
            if not children and self._population:
                children = self._unseen(self._breed())
        self._broods.append(children)
        return [self.space.decode(child.bits, child.values) for child in children]

    def tell(self, fits: Sequence[Fit]) -> Sequence[Fit]:
        children = self._broods.popleft()
        if self._climb:
            self._climb.tell(fits)
        for child, fit in zip(children, fits, strict=False):
            child.fit, self.has_bred = fit, self.has_bred or child.is_bred
            child.values.update(fit.candidate.params)  # It inherits the best free setting.
        self._population = self._operators.survivors(
            self._population, children[: len(fits)], self._size
        )
        return [individual.fit for individual in self._population]

    @property
    def _size(self) -> int:
        if self.briefing.is_thrifty:
            return min(POPULATION, max(FEWEST, len(self._seen) // 4))
        return self.options.population or POPULATION

    def _one_by_one(self) -> Iterator[Individual]:
        yield from self._first_generation()
        while True:  # It picks each child's parents only when that is wanted.
            yield from self._climbers()
            yield self._child() if self._population else Individual(*self.space.sample(self.rng))

    def _climbers(self) -> Iterator[Individual]:
        while self._climb and (climber := self._climb.next(self._seen)):
            yield climber

    def _first_generation(self) -> Iterator[Individual]:
        space, size = self.space, self._size
        everything = space.features.repair([True] * len(space.features.units), self.rng)
        default = everything, dict(space.start)
        # The user's candidates come before the default, where the budget may end at once.
        for bits, values in [*map(space.encode, self.briefing.starts), default]:
            if space.fit_key(space.decode(bits, values)) not in self._seen:
                yield Individual(bits, values)
        places = max(0, size - len(self._seen))
        if self._climb:
            n_samples = min(len(space.features.units) // UNITS_FOR_A_SAMPLE, places // 4)
            yield from (Individual(*space.sample(self.rng, None)) for _ in range(n_samples))
            yield from islice(self._climbers(), places - n_samples)
            return
        for _ in range(places):
            bits, values = space.sample(self.rng, None if self._refines else 0.5)
            takes_all = self.briefing.is_thrifty and not space.features.is_capped
            yield Individual(everything if takes_all else bits, values)

    def _breed(self) -> Iterator[Individual]:
        may_roam = self.briefing.is_thrifty and self._mutates and not self._has_roamed
        if may_roam and self._size == POPULATION:
            self._has_roamed = True  # The budget lasts, so look at far-off subsets after all.
            yield from (Individual(*self.space.sample(self.rng)) for _ in range(POPULATION))
            return
        for _ in range(self._size):
            yield self._child()

    def _child(self) -> Individual:
        if self._refines and self.rng.random() < NEAR_FRONT:
            front = pareto_front((member.fit for member in self._population), self.space.cost)
            if front:
                bits, values = self.space.encode(self.rng.choice(front).candidate)
                bits = self.space.features.neighbour(bits, self.rng)
                return Individual(bits, values, is_bred=True)
        mother, father = self._operators.parents(self._population)
        genome = [*mother.bits, *mother.values.values()]
        if self.rng.random() < self.options.crossover_rate:
            genome = self._operators.cross(genome, [*father.bits, *father.values.values()])
        cut = len(mother.bits)
        values = dict(zip(mother.values, genome[cut:], strict=True))
        child = Individual(genome[:cut], values, is_bred=True)
        self._mutate(child)
        return child

    def _mutate(self, child: Individual) -> None:
        rate = self.options.mutation_rate
        mutate = self._small_step if self.briefing.is_thrifty else self.space.mutate
        child.bits, child.values = mutate(child.bits, child.values, self.rng, rate)

    def _small_step(
        self, bits: Sequence[bool], values: Params, rng: Random, rate: float | None
    ) -> tuple[list[bool], Params]:
        """To an unseen neighbour: in the parameters first, as they matter most."""
        space = self.space
        bits = space.features.repair(bits, rng)  # Crossover may have left none, or too many.
        names = space.active_genes(bits, values)
        moves_features = rng.random() < min((len(self._seen) - PARAMETERS_ONLY) / 64, 0.7)
        is_small = self.briefing.may_reward_small and 0 < 2 * sum(bits) <= len(bits)
        if space.features.is_capped or is_small:  # No parameter makes up for the wrong columns.
            moves_features = moves_features or rng.random() < CAPPED_MOVES
        for attempt in range(MUTATION_TRIES):
            changes_bits = bool(bits) and (moves_features or attempt >= MUTATION_TRIES // 2)
            if changes_bits and is_small and rate is None:
                step = space.features.neighbour(bits, rng), values
            elif changes_bits:
                step = space.mutate_bits(bits, rng, 1 / len(bits) if rate is None else rate), values
            else:
                own_rate = 1 / max(2, len(names)) if rate is None else rate
                step = list(bits), space.mutate_genes(values, names, rng, own_rate)
            if space.fit_key(space.decode(*step)) not in self._seen:
                break
        return step

    def _unseen(self, brood: Iterator[Individual]) -> list[Individual]:
        return list(takewhile(self._make_unseen, brood))

    def _make_unseen(self, child: Individual) -> bool:
        """Change `child` until it needs a fit of its own; false if none seems to be left."""
        for attempt in range(MUTATION_TRIES + SAMPLING_TRIES):
            key = self.space.fit_key(self.space.decode(child.bits, child.values))
            if key not in self._seen:
                self._seen.add(key)
                return True
            if self._population and not self._mutates:
                other = self._child()
                child.bits, child.values = other.bits, other.values
            elif attempt < MUTATION_TRIES:
                self._mutate(child)
            else:
                child.bits, child.values = self.space.sample(self.rng, self.rng.random())
        return False


def _refines_front(options: Evolution, space: Space, briefing: Briefing) -> bool:
    """A given mutation rate says how features change, so it leaves NSGA-II as in the textbook."""
    has_few_bits = len(space.features.units) > 1 and not space.keeps_size
    return options.pareto and options.mutation_rate is None and briefing.may_climb and has_few_bits
