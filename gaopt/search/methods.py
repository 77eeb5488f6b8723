"""The search methods: each a strategy, with what commands and reports need to know about it."""

from dataclasses import dataclass, replace

from gaopt.errors import unknown
from gaopt.options import Options
from gaopt.registry import Registry
from gaopt.search.options import DEFAULT_GENERATIONS, Limits
from gaopt.search.strategies.base import Strategy
from gaopt.search.strategies.evolution import Evolution
from gaopt.search.strategies.genetic import Genetic
from gaopt.search.strategies.greedy import BackwardElimination, ForwardSelection
from gaopt.search.strategies.grid import GridSearch
from gaopt.search.strategies.islands import Islands
from gaopt.search.strategies.random import RandomSearch, Sampling

Dashes = str | tuple[int, tuple[int, ...]]  # As matplotlib takes them.


@dataclass(frozen=True)
class Method:
    """A strategy under a name."""

    name: str
    title: str  # As it reads within a sentence.
    strategy: type[Strategy]
    style: tuple[str, Dashes, str] = ("#332288", (0, (3, 1)), "h")  # Colour, dashes and marker.
    options: type[Options] = Options
    default_limits: Limits | None = None  # For a strategy that has no end of its own.
    selects: bool = True  # Whether its space holds features,
    tunes: bool = True  # and parameters.
    step_name: str = "step"
    rivals: tuple[str, ...] = ()  # A verdict sets it against the first of these that ran.
    is_floor: bool = False  # It runs the task's trivial learner instead of the user's.
    sets_budget: bool = False  # In a comparison, open-ended methods get as many fits as it used.
    plans_time: bool = False  # Its strategy gets a clock, and a time limit covers the final model.
    # A preset runs it when that method is asked for, and its runs bear that method's name.
    variant_of: str | None = None

    @property
    def stored_name(self) -> str:
        """Its name in a run folder."""
        return self.variant_of or self.name

    @property
    def is_open_ended(self) -> bool:
        """Whether only a limit ends it."""
        return self.default_limits is not None

    @property
    def searches(self) -> bool:
        """Whether it has anything to choose."""
        return self.selects or self.tunes

    def limits(self, given: Limits, of_task: Limits | None = None) -> Limits:
        """The given limits. Without any, an open-ended method gets the task's, or its own."""
        is_unbounded = self.default_limits and given == Limits()
        return (of_task or self.default_limits or given) if is_unbounded else given


GA = Method(
    "ga",
    "the GA",
    Genetic,
    ("#0072B2", "-", "o"),
    Evolution,
    Limits(generations=DEFAULT_GENERATIONS),
    step_name="generation",
    rivals=("forward", "backward", "forward-untuned", "backward-untuned", "random", "grid"),
)
ISLANDS = replace(
    GA,
    name="islands",
    strategy=Islands,
    default_limits=Limits(time=60),
    plans_time=True,
    variant_of=GA.name,
)
UNTUNED = Method(
    "default", "the default learner", GridSearch, ("#555555", "--", "s"), selects=False, tunes=False
)
GRID = Method(
    "grid", "grid search", GridSearch, ("#E69F00", (0, (5, 1, 1, 1, 1, 1)), "D"), selects=False
)
RANDOM = Method(
    "random",
    "random search",
    RandomSearch,
    ("#009E73", ":", "P"),
    Sampling,
    default_limits=Limits(budget=900),  # What the GA's defaults come to.
)
# In the order in which a comparison runs them. The colours are mostly Okabe and Ito's.
METHODS = Registry(
    "method",
    Method,
    [
        Method(
            "majority",
            "the majority class",
            GridSearch,
            ("#888888", (0, (1, 3)), "X"),
            selects=False,
            tunes=False,
            is_floor=True,
        ),
        UNTUNED,
        GRID,
        Method(
            "forward",
            "forward selection",
            ForwardSelection,
            ("#D55E00", "-.", "^"),
            sets_budget=True,
        ),
        Method(
            "backward",
            "backward elimination",
            BackwardElimination,
            ("#CC79A7", (0, (8, 2)), "v"),
            sets_budget=True,
        ),
        Method(
            "forward-untuned",
            "untuned forward selection",
            ForwardSelection,
            ("#56B4E9", (0, (2, 2)), ">"),
            tunes=False,
            sets_budget=True,
        ),
        Method(
            "backward-untuned",
            "untuned backward elimination",
            BackwardElimination,
            ("#000000", (0, (8, 2, 2, 2)), "<"),
            tunes=False,
            sets_budget=True,
        ),
        Method("exhaustive", "exhaustive search", GridSearch, ("#7A4F01", (0, (12, 1)), "*")),
        RANDOM,
        GA,
        ISLANDS,
    ],
)
DEFAULT_METHODS = ("majority", "default", "grid", "forward", "random", "ga")


def offered_methods() -> dict[str, Method]:
    """Those that a user can ask for by name."""
    return {name: method for name, method in METHODS.items() if not method.variant_of}


def find_method(name: str) -> Method:
    """The method that a user has asked for."""
    if name not in offered_methods():
        raise unknown("method", name, offered_methods())
    return METHODS[name]


def recorded_method(name: str) -> Method:
    """The method that a run folder names. Its report does not need the package that added it."""
    return METHODS.get(name) or Method(name, name, GridSearch)
