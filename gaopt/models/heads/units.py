"""The units in which a learner gets a quantity, and the way back to the user's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gaopt.columns.frames import AnyTable
from gaopt.columns.typed import Floats
from gaopt.models.heads.head import Head


@dataclass(frozen=True)
class Units:
    centre: float
    spread: float

    @classmethod
    def of(cls, quantities: ArrayLike, weights: Floats | None = None) -> Self:
        """The median and the standard deviation. Unlike a mean, a median adds no rounding."""
        values = np.asarray(quantities, dtype=np.float64)
        centre = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
        away = values - centre
        variance = np.average((away - np.average(away, weights=weights)) ** 2, weights=weights)
        return cls(float(centre), float(np.sqrt(variance)) or 1.0)

    def standard(self, quantities: ArrayLike) -> Floats:
        return (np.asarray(quantities, dtype=np.float64) - self.centre) / self.spread

    def restored(self, standard: ArrayLike) -> Floats:
        return np.asarray(standard, dtype=np.float64) * self.spread + self.centre


@dataclass(frozen=True, eq=False)
class Restored(Head):
    """A head that learned in standard units, with its answers in the user's."""

    head: Head
    centre: float
    spread: float

    def scores(self, X: AnyTable) -> Floats:
        return Units(self.centre, self.spread).restored(self.head.scores(X))

    @property
    def holds_rows(self) -> bool:
        return self.head.holds_rows
