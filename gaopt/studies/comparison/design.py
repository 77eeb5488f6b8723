"""What a comparison runs: which systems, on which outer folds, judged by which test."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from gaopt.columns.frames import Positions
from gaopt.datasets.folds import SHUFFLED, make_folds
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.options import Options, as_list, check_number, option
from gaopt.search.methods import DEFAULT_METHODS, METHODS, find_method, offered_methods
from gaopt.tasks.options import Setup

if TYPE_CHECKING:
    from gaopt.stats.metrics import Metric

DEFAULT_OUTER_FOLDS = 5
SIGNIFICANCE_TESTS = (
    "mcnemar",
    "randomisation",
    "bootstrap",
    "t",
    "corrected-t",
    "5x2cv-t",
    "5x2cv-f",
)


@dataclass(frozen=True)
class Split:
    """One outer fold, or the one split into training and test file."""

    seed: int
    fold: int
    train: Data
    test: Data
    positions: Positions  # Where the test units stand in the data, or in its test file.


@dataclass(frozen=True)
class Design(Options):
    methods: tuple[str, ...] = option(
        None,
        lambda: (
            f"Any of {', '.join(offered_methods())}.  "
            f"[default: the task's own; {','.join(DEFAULT_METHODS)} for classify]"
        ),
        metavar="LIST",
    )
    outer_folds: int | None = option(
        None,
        "Folds that give the test scores; each has its own searches.  "
        f"[default: the test rows if there are any, else {DEFAULT_OUTER_FOLDS}]",
        low=2,
    )
    seeds: Any = option(
        1, "Repeat for N seeds from --seed on, or for a list such as 0,5.", metavar="N|LIST"
    )
    significance: str | None = option(
        None,
        "The test for differences.  [default: the first that suits the score and the seeds]",
        choices=SIGNIFICANCE_TESTS,
        noun="significance test",
    )

    def settled(self, setup: Setup) -> "Design":
        """With its methods in running order, its seeds listed, and a 5x2cv test's own folds."""
        names = setup.task_type.methods if self.methods is None else self.methods
        aliases = {"defaults": "default", setup.task_type.floor_name: "majority"}
        wanted = {find_method(aliases.get(name, name)).name for name in names}
        if self.methods is None and setup.task_type.floor is None:
            wanted = {name for name in wanted if not METHODS[name].is_floor}
        seeds = _list_seeds(self.seeds, setup.seed)
        if not wanted or not seeds or len(set(seeds)) < len(seeds):
            raise GaoptError("A comparison needs at least one method, and distinct seeds.")
        design = replace(self, methods=tuple(m for m in METHODS if m in wanted), seeds=seeds)
        if (self.significance or "").startswith("5x2cv"):
            if self.outer_folds not in (None, 2) or len(seeds) not in (1, 5):
                raise GaoptError("A 5x2cv test needs five seeds and two outer folds.")
            five = seeds if len(seeds) == 5 else _list_seeds(5, seeds[0])
            return replace(design, seeds=five, outer_folds=2)
        return design

    def folds_of(self, data: Data) -> int | None:
        """The number of outer folds; None where the data set's test units stand in for them."""
        return self.outer_folds or (None if data.test else DEFAULT_OUTER_FOLDS)

    def tested(self, data: Data) -> Data:
        """The data whose units get the test scores."""
        return data.test if data.test and not self.outer_folds else data

    def splits(self, data: Data, setup: Setup) -> Iterator[Callable[[], Split]]:
        """Each copies the data, so it is made only when its turn comes."""
        count = self.folds_of(data)
        for seed in self.seeds:
            if count is None:
                test = self.tested(data)
                yield partial(Split, seed, 1, data, test, np.arange(len(test)))
                continue
            kind = setup.task_type
            folds = make_folds(data, count, kind.split_for(data, setup.split), seed, kind.unit)
            for fold, (train, tested) in enumerate(folds, 1):
                yield partial(_outer_fold, seed, fold, data, train, tested)

    def test_for(self, data: Data, metric: "Metric", split: str) -> str:
        """The significance test for this data set. One that cannot apply is refused."""
        is_nested = self.folds_of(data) is not None
        tested = self.tested(data)
        are_independent = len(self.seeds) == 1 and tested.groups is None
        count_once = metric.right_or_wrong and getattr(tested, "weights", None) is None
        applies = {
            "mcnemar": count_once and are_independent,
            "randomisation": metric.by_unit,
            "bootstrap": not is_nested and not metric.by_unit,
            "corrected-t": is_nested,
            "t": is_nested or not metric.by_unit,
            "5x2cv-t": split in SHUFFLED,
            "5x2cv-f": split in SHUFFLED,
        }
        suitable = [test for test, fits in applies.items() if fits]
        if self.significance and self.significance not in suitable:
            raise GaoptError(
                f"The {self.significance} test does not suit this score, these seeds and these "
                f"folds of {data.name}. Choose from: {', '.join(suitable)}."
            )
        return self.significance or suitable[0]


def _outer_fold(seed: int, fold: int, data: Data, train: Positions, tested: Positions) -> Split:
    return Split(seed, fold, data.take(train), data.take(tested), tested)


def _list_seeds(given: Any, first: int) -> Sequence[int]:
    """From a count or a list, either of them perhaps as text. `3,` is a list."""
    if isinstance(given, str):
        items, is_count = as_list(given.removesuffix(",")), "," not in given
        if not all(item.isdecimal() for item in items) or (is_count and int(given) > 1000):
            raise GaoptError(f"--seeds takes a count up to 1000 or a list like 0,1,2: {given!r}.")
        given = int(given) if is_count else map(int, items)
    seeds = list(range(first, first + int(given)) if isinstance(given, Integral) else given)
    for seed in seeds:
        check_number("seed", seed, 0, 2**32 - 1, whole=True)
    return tuple(map(int, seeds))
