"""What a comparison runs: which systems, on which outer folds, judged by which test."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gaopt.datasets.dataset import Dataset, Rows
from gaopt.datasets.folds import make_folds
from gaopt.errors import GaoptError, unknown
from gaopt.studies.settings import (
    DEFAULT_METHODS,
    DEFAULT_OUTER_FOLDS,
    METHODS,
    SIGNIFICANCE_TESTS,
    check_number,
    method_name,
)


@dataclass(frozen=True)
class Split:
    """One outer fold, or the one split into training and test file."""

    seed: int
    fold: int
    train: Dataset
    test: Dataset
    rows: Rows  # Where the test rows stand among all rows that get tested.


@dataclass(frozen=True)
class Design:
    methods: tuple[str, ...] = DEFAULT_METHODS
    seeds: tuple[int, ...] = (0,)
    outer_folds: int | None = None  # None: a data set's test rows if it has any.
    significance: str | None = None  # None: whichever suits the score and the seeds.

    def checked(self) -> "Design":
        """This design with its methods in running order, and a 5x2cv test's own folds."""
        wanted = {method_name(method) for method in self.methods}
        design = replace(self, methods=tuple(name for name in METHODS if name in wanted))
        check_number("outer_folds", self.outer_folds, 2, whole=True)
        if not wanted or not self.seeds or len(set(self.seeds)) < len(self.seeds):
            raise GaoptError("A comparison needs at least one method, and distinct seeds.")
        if self.significance not in (None, *SIGNIFICANCE_TESTS):
            raise unknown("significance test", self.significance, SIGNIFICANCE_TESTS)
        if (self.significance or "").startswith("5x2cv"):
            if self.outer_folds not in (None, 2) or len(self.seeds) not in (1, 5):
                raise GaoptError("A 5x2cv test needs five seeds and two outer folds.")
            five = self.seeds if len(self.seeds) == 5 else range(self.seeds[0], self.seeds[0] + 5)
            return replace(design, seeds=tuple(five), outer_folds=2)
        return design

    def folds_of(self, data: Dataset) -> int | None:
        """The number of outer folds; None where the data set's test rows stand in for them."""
        return self.outer_folds or (None if data.test else DEFAULT_OUTER_FOLDS)

    def tested_rows(self, data: Dataset) -> Dataset:
        return data.test if data.test and not self.outer_folds else data

    def splits(self, data: Dataset, split: str) -> Iterator[Split]:
        count = self.folds_of(data)
        for seed in self.seeds:
            if count is None:
                test = self.tested_rows(data)
                yield Split(seed, 1, data, test, np.arange(len(test)))
                continue
            for fold, (train, rows) in enumerate(make_folds(data, count, split, seed), 1):
                yield Split(seed, fold, data.take(train), data.take(rows), rows)

    def test_for(self, data: Dataset, scoring: str, has_metric: bool, split: str) -> str:
        """The significance test for this data set. One that cannot apply is refused."""
        is_nested = self.folds_of(data) is not None
        plain_rows = len(self.seeds) == 1 and self.tested_rows(data).groups is None
        applies = {
            "mcnemar": scoring == "accuracy" and plain_rows,
            "randomisation": has_metric,
            "corrected-t": is_nested,
            "t": is_nested or not has_metric,
            "5x2cv-t": split == "stratified",
            "5x2cv-f": split == "stratified",
        }
        suitable = [test for test, fits in applies.items() if fits]
        if self.significance and self.significance not in suitable:
            raise GaoptError(
                f"The {self.significance} test does not suit this score, these seeds and these "
                f"folds of {data.name}. Choose from: {', '.join(suitable)}."
            )
        return self.significance or suitable[0]
