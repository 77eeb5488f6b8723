"""The genetic algorithm, on DEAP's selection and crossover operators."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gaopt.errors import GaoptError
from gaopt.options import Options, option
from gaopt.search.strategies import selection
from gaopt.search.strategies.base import Strategy
from gaopt.search.strategies.selection import Individual
from gaopt.space.candidate import Candidate, Fit

# A child that was scored before mutates again; after that, random chromosomes are tried.
MUTATION_TRIES = 30
SAMPLING_TRIES = 300


@dataclass(frozen=True)
class Evolution(Options):
    population: int = option(30, "Candidates in each generation.", low=1, high=100_000, pinned=True)
    tournament: int = option(2, "Rivals for each parent's place.", low=1, high=100_000, pinned=True)
    crossover_rate: float = option(
        0.8, "The chance that a child mixes two parents.", low=0, high=1, pinned=True
    )
    mutation_rate: float | None = option(
        None, "The chance that a gene changes.  [default: 1 / genes]", low=0, high=1, pinned=True
    )
    pareto: bool = option(False, "Trade score against features, with NSGA-II.", pinned=True)

    def check_beside(self, others: Mapping[str, Any]) -> None:
        if self.pareto and others["race"]:
            raise GaoptError(
                "A race drops the small, weak models that a Pareto front needs: use one of the two."
            )


class Genetic(Strategy):
    """An elitist (mu + lambda) loop: parents and children compete for the next generation's places.

    Every child is a candidate that has not been scored before. `revision` 1 follows the path of
    release 1.0, which differs only with `pareto`.
    """

    options: Evolution

    def start(self) -> None:
        self.wants_front = self.options.pareto
        self._deap = selection.deap_operators(self.rng)
        self._survivors: selection.Survival = selection.best_ranked
        if self.options.pareto:
            self._survivors = selection.nsga2_revision_1 if self.revision == 1 else selection.nsga2
        self._seen: set[Candidate] = set()
        self._population: list[Individual] = []
        self._children: list[Individual] = []

    def ask(self) -> list[Candidate]:
        self._children = []
        for child in self._breed() if self._population else self._first_generation():
            if not self._make_unseen(child):
                break
            self._children.append(child)
        return [self.space.decode(child.bits, child.values) for child in self._children]

    def tell(self, fits: Sequence[Fit]) -> Sequence[Fit]:
        for child, fit in zip(self._children, fits, strict=False):
            child.fit = fit
            child.values.update(fit.candidate.params)  # It inherits the best free setting.
        rivals = self._population + self._children[: len(fits)]
        self._population = self._survivors(rivals, self.options.population)
        return [individual.fit for individual in self._population]

    def _first_generation(self) -> Iterator[Individual]:
        space = self.space
        everything = space.features.repair([True] * len(space.features.units), self.rng)
        yield Individual(everything, dict(space.start))
        for _ in range(self.options.population - 1):
            yield Individual(*space.sample(self.rng))

    def _breed(self) -> Iterator[Individual]:
        for _ in range(self.options.population):
            # Also under NSGA-II: `selTournamentDCD` holds only tournaments of two, in fours.
            mother, father = self._deap.selTournament(
                self._population, 2, self.options.tournament, fit_attr="standing"
            )
            genome = [*mother.bits, *mother.values.values()]
            if self.rng.random() < self.options.crossover_rate:
                # Whole genes are swapped, so each keeps its type.
                self._deap.cxUniform(genome, [*father.bits, *father.values.values()], 0.5)
            cut = len(mother.bits)
            child = Individual(genome[:cut], dict(zip(mother.values, genome[cut:], strict=True)))
            self._mutate(child)
            yield child

    def _mutate(self, child: Individual) -> None:
        rate = self.options.mutation_rate
        child.bits, child.values = self.space.mutate(child.bits, child.values, self.rng, rate)

    def _make_unseen(self, child: Individual) -> bool:
        """Change `child` until it needs a fit of its own; false if the space seems used up."""
        for attempt in range(MUTATION_TRIES + SAMPLING_TRIES):
            key = self.space.fit_key(self.space.decode(child.bits, child.values))
            if key not in self._seen:
                self._seen.add(key)
                return True
            if attempt < MUTATION_TRIES:
                self._mutate(child)
            else:
                child.bits, child.values = self.space.sample(self.rng, self.rng.random())
        return False
