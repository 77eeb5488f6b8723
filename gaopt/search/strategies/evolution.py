"""The options of the genetic algorithm."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.options import Options, option
from gaopt.search.options import search_seed_option

POPULATION, FEWEST = 30, 4
TOURNAMENT = 2
WHEELS = ("roulette", "universal")
OPERATORS = ("selection", "crossover", "survival")
Operator = Callable[..., Any]  # With the signature of one of DEAP's.


@dataclass(frozen=True)
class Evolution(Options):
    population: int | None = option(
        None,
        f"Candidates in each generation.  [default: {POPULATION}; on a small budget it grows to "
        f"that from {FEWEST}]",
        low=1,
        high=100_000,
        pinned=True,
    )
    tournament: int = option(
        TOURNAMENT, "Rivals for each parent's place.", low=1, high=100_000, pinned=True
    )
    crossover_rate: float = option(
        0.8, "The chance that a child mixes two parents.", low=0, high=1, pinned=True
    )
    mutation_rate: float | None = option(
        None, "The chance that a gene changes.  [default: 1 / genes]", low=0, high=1, pinned=True
    )
    pareto: bool = option(False, "Trade score against size or cost, with NSGA-II.", pinned=True)
    start: Path | Any = option(
        None, "Candidates for the first generation: a run, or a JSON file.", metavar="FILE|RUN"
    )
    lag: int | None = option(
        None,
        "Breed one child at a time, from all fits but the last N, so that N can run at once.  "
        "[default: whole generations]",
        low=1,
        high=100_000,
        metavar="N",
    )
    selection: str | Operator = option(
        "tournament",
        "How parents are picked; universal is stochastic universal sampling.",
        choices=("tournament", *WHEELS, "random"),
        takes_function=True,
    )
    crossover: str | Operator = option(
        "uniform",
        "How two parents are mixed.",
        choices=("uniform", "one-point", "two-point"),
        takes_function=True,
    )
    survival: str | Operator = option(
        "best",
        "Who stays: the best of parents and children; the children; or those and the best parent.",
        choices=("best", "generational", "elitist"),
        takes_function=True,
    )
    search_seed: int | None = search_seed_option()

    def identity(self) -> dict[str, Any]:
        known = super().identity() | {"population": self.population or POPULATION}
        known |= {name: operator_name(known[name]) for name in OPERATORS if name in known}
        return {name: value for name, value in known.items() if name != "start"}

    def breeding(self) -> dict[str, object]:
        """The operators and their rates, as a run folder stores them."""
        return {
            **{name: operator_name(getattr(self, name)) for name in OPERATORS},
            "tournament": self.tournament if self.selection == "tournament" else None,
            "crossover_rate": self.crossover_rate,
            "mutation_rate": self.mutation_rate,
        }

    def check_beside(self, others: Mapping[str, Any]) -> None:
        if self.pareto and others["race"]:
            raise GaoptError(
                "A race drops the small, weak models that a Pareto front needs: use one of the two."
            )
        if self.tournament != TOURNAMENT and self.selection != "tournament":
            raise GaoptError("The option tournament is for the selection of that name.")
        if self.crossover != "uniform" and not self.crossover_rate:
            raise GaoptError("A crossover has no effect at a crossover_rate of 0.")
        if self.pareto and self.selection in WHEELS:
            raise GaoptError(f"The selection {self.selection} needs one objective; pareto has two.")
        if self.lag and self.survival in ("generational", "elitist"):
            raise GaoptError(f"The survival {self.survival} needs whole generations: drop lag.")


def operator_name(operator: object) -> str:
    """What a run folder calls a named operator, or a user's function."""
    if isinstance(operator, partial):
        given = (f"{name}={value!r}" for name, value in operator.keywords.items())
        return f"{operator_name(operator.func)}({', '.join(given)})"
    if isinstance(operator, str):
        return operator
    return getattr(operator, "__name__", type(operator).__name__)
