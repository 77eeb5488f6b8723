"""The options of the search loop and of its workers."""

from dataclasses import dataclass
from typing import Any

from gaopt.errors import GaoptError
from gaopt.options import Options, option

DEFAULT_GENERATIONS = 30


def search_seed_option() -> Any:
    """The field `search_seed`, for the options of a strategy that draws lots."""
    return option(
        None,
        "Seeds the search alone, and not the hold-out, folds or learner.  [default: the seed]",
        low=0,
        high=2**32 - 1,
    )


def ensemble_option() -> Any:
    """The field `ensemble`, for the options of a task whose objective has a shelf."""
    return option(
        None,
        "Make the model a weighted blend of at most N candidates (try 25), or a vote of N parsers "
        "(try 12).  [default: 1; 25 with --learner auto]",
        low=1,
        high=300,
        metavar="N",
    )


@dataclass(frozen=True)
class Limits(Options):
    """A search ends at the first limit that it reaches."""

    budget: int | None = option(None, "Stop after this many fits.", low=1, metavar="FITS")
    time: float | None = option(
        None,
        "Stop after this much searching. With --learner auto it covers the final model too, "
        "and is 60 by default.",
        low=0,
        metavar="SECONDS",
    )
    generations: int | None = option(
        None,
        "Stop after this many generations.  "
        f"[default: {DEFAULT_GENERATIONS}, if no other limit is set]",
        low=1,
    )
    stagnation: int | None = option(None, "Stop after this many generations without gain.", low=1)


@dataclass(frozen=True)
class FitOptions(Options):
    jobs: int | None = option(None, "Cores to use.  [default: all]", low=-1024, high=1024)
    fit_timeout: float | None = option(
        None, "Give up on a slower fit.", low=0.001, high=10**9, metavar="SECONDS"
    )
    race: bool = option(False, "Drop hopeless candidates after their first folds.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.jobs == 0:
            raise GaoptError("jobs must be at least 1, or -1 for all cores; got 0.")
