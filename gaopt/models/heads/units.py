"""The units in which a learner gets a quantity, and the way back to the user's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gaopt.columns.frames import AnyTable
from gaopt.columns.typed import Floats
from gaopt.models.heads.head import Head

_AS_NORMAL = 1.4826  # From a normal distribution's median deviation to its standard deviation.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Units:
    centre: float
    spread: float

    @classmethod
    def of(cls, quantities: ArrayLike, weights: Floats | None = None) -> Self:
        """The median, and a spread that no outlier inflates unless most quantities are equal."""
        values = np.asarray(quantities, dtype=np.float64)
        centre = _median(values, weights)
        away = values - centre
        variance = np.average((away - np.average(away, weights=weights)) ** 2, weights=weights)
        deviation, robust = float(np.sqrt(variance)), _AS_NORMAL * _median(np.abs(away), weights)
        return cls(centre, (robust if robust > _ROUNDING * deviation else deviation) or 1.0)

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


def _median(values: Floats, weights: Floats | None) -> float:
    """One of the values, so unlike a mean it adds no rounding."""
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
