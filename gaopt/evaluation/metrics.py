"""Scores made of counts. Counts add up, so folds pool and resampling is cheap."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.integer]
Floats = NDArray[np.float64]


class Metric(ABC):
    @abstractmethod
    def tally(self, gold: Codes, predicted: Codes) -> Floats:
        """Count for several systems at once: `(n,)` and `(systems, n)` give `(systems, m)`."""

    @abstractmethod
    def value(self, tallies: Floats) -> Floats:
        """Turn tallies, or sums of them, into scores: `(..., m)` gives `(...)`."""


class Accuracy(Metric):
    def tally(self, gold: Codes, predicted: Codes) -> Floats:
        tallies = np.full((len(predicted), 2), float(len(gold)))
        tallies[:, 0] = np.count_nonzero(predicted == gold, axis=1)
        return tallies

    def value(self, tallies: Floats) -> Floats:
        return ratio(tallies[..., 0], tallies[..., 1])


def ratio(part: Floats, whole: Floats) -> Floats:
    """`part / whole`, and 0 where `whole` is 0."""
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole != 0)
