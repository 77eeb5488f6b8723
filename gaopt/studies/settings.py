"""The options of a search, checked once for the command line and Python alike."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Self

from gaopt.errors import GaoptError, unknown

SPLITS = ("stratified", "interleaved", "blocks")
SEARCHES = ("both", "features", "params")
WIDER_GENES = (
    "algorithm",
    "feature-metrics",
    "feature-weights",
    "representation",
    "sampling",
    "bagging",
)
DEFAULT_GENERATIONS = 30
DEFAULT_BUDGET = 900  # For random search: what the GA's defaults come to.
DEFAULT_HOLDOUT = 0.2
DEFAULT_OUTER_FOLDS = 5


@dataclass(frozen=True)
class Method:
    title: str
    selects: bool = True
    tunes: bool = True
    is_open_ended: bool = False  # Only a limit ends it.


METHODS = {
    "majority": Method("the majority class", selects=False, tunes=False),
    "default": Method("the default learner", selects=False, tunes=False),
    "grid": Method("grid search", selects=False),
    "forward": Method("forward selection"),
    "backward": Method("backward elimination"),
    "forward-untuned": Method("untuned forward selection", tunes=False),
    "backward-untuned": Method("untuned backward elimination", tunes=False),
    "exhaustive": Method("exhaustive search"),
    "random": Method("random search", is_open_ended=True),
    "ga": Method("the GA", is_open_ended=True),
}
DEFAULT_METHODS = ("majority", "default", "grid", "forward", "random", "ga")
SIGNIFICANCE_TESTS = ("mcnemar", "randomisation", "t", "corrected-t", "5x2cv-t", "5x2cv-f")


def method_name(given: str) -> str:
    name = "default" if given == "defaults" else given
    if name not in METHODS:
        raise unknown("method", given, METHODS)
    return name


def check_number(
    name: str, value: Any, low: float, high: float = math.inf, whole: bool = False
) -> None:
    """Refuse anything but None or a number in range."""
    if value is None:
        return
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and value != math.inf):
        kind = "a whole number" if whole else "a finite number"
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise GaoptError(f"{name} must be {kind} {span}, got {value!r}.")


@dataclass(frozen=True)
class Limits:
    """A search ends at the first limit that it reaches."""

    budget: int | None = None
    time: float | None = None
    generations: int | None = None
    stagnation: int | None = None

    def __post_init__(self) -> None:
        for name in ("budget", "generations", "stagnation"):
            check_number(name, getattr(self, name), 1, whole=True)
        check_number("time", self.time, 0)


@dataclass(frozen=True)
class Evolution:
    """The genetic algorithm's own options."""

    population: int = 30
    tournament: int = 2
    crossover_rate: float = 0.8
    mutation_rate: float | None = None  # For each gene; one gene a child on average.
    pareto: bool = False  # NSGA-II, on score against number of features.

    def __post_init__(self) -> None:
        check_number("population", self.population, 1, 100_000, whole=True)
        check_number("tournament", self.tournament, 1, 100_000, whole=True)
        check_number("crossover_rate", self.crossover_rate, 0, 1)
        check_number("mutation_rate", self.mutation_rate, 0, 1)


@dataclass(frozen=True)
class Settings:
    learner: Any = "timbl"
    search: str = "both"
    space: Mapping[str, Any] | None = None  # Replaces the learner's own genes.
    fixed: Mapping[str, Any] = field(default_factory=dict)
    genes: Sequence[str] = ()
    force: Any = ()  # Features as `parse_features` takes them.
    link: Sequence[Any] = ()
    max_features: int | None = None
    vote: int = 1  # How many good candidates make up the final model.
    scoring: Any = "accuracy"
    folds: int = 10
    split: str | None = None  # The data set's own.
    seed: int = 0
    jobs: int | None = None
    fit_timeout: float | None = None
    race: bool = False
    limits: Limits = Limits()
    evolution: Evolution = Evolution()

    def __post_init__(self) -> None:
        check_number("folds", self.folds, 2, whole=True)
        check_number("seed", self.seed, 0, 2**32 - 1, whole=True)
        check_number("fit_timeout", self.fit_timeout, 0.001, 10**9)
        check_number("jobs", self.jobs, -1024, 1024, whole=True)
        check_number("vote", self.vote, 1, 300, whole=True)
        check_number("max_features", self.max_features, 1, whole=True)
        if isinstance(self.genes, str):
            object.__setattr__(self, "genes", [kind.strip() for kind in self.genes.split(",")])
        for kind in self.genes:
            if kind not in WIDER_GENES:
                raise unknown("kind of genes", kind, WIDER_GENES)
        if not isinstance(self.space, Mapping | None):
            raise GaoptError(f"space must be one dict from names to values, got {self.space!r}.")
        if self.search == "features" and self.genes:
            raise GaoptError("A search of features alone takes no further genes.")
        if self.search == "params" and self.max_features:
            raise GaoptError("A search of params alone keeps every feature: drop max_features.")
        if self.race and self.evolution.pareto:
            raise GaoptError(
                "A race drops the small, weak models that a Pareto front needs: use one of the two."
            )
        if self.jobs == 0:
            raise GaoptError("jobs must be at least 1, or -1 for all cores; got 0.")
        if self.split not in (None, *SPLITS):
            raise unknown("split", self.split, SPLITS)
        if self.search not in SEARCHES:
            raise unknown("kind of search", self.search, SEARCHES)

    def for_majority(self) -> Self:
        """The majority class is a learner with nothing to choose."""
        shared = ("scoring", "folds", "split", "seed")
        return type(self)("majority", **{name: getattr(self, name) for name in shared})

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """Pick our options out of a flat mapping. None stands for the default."""

        def given(kind: type) -> dict[str, Any]:
            names = (option.name for option in fields(kind))
            return {name: _native(options[name]) for name in names if options.get(name) is not None}

        limits, evolution = Limits(**given(Limits)), Evolution(**given(Evolution))
        return cls(**given(cls), limits=limits, evolution=evolution)


def _native(value: Any) -> Any:
    """NumPy's numbers as Python's, which JSON and `random` take."""
    return value.item() if isinstance(value, Real) and hasattr(value, "item") else value
