"""A head is one fitted learner: a plan's result goes in, and scores come out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from gaopt.columns.frames import AnyTable, Positions
from gaopt.columns.typed import Floats
from gaopt.errors import GaoptError

# An object with scikit-learn's methods. It need not have any base class, and what it has learned
# lies in attributes that only its own class knows.
Estimator: TypeAlias = Any


class Head(ABC):
    """Subclass it as a frozen dataclass, whose fields are what a `State` may hold, or heads."""

    @abstractmethod
    def scores(self, X: AnyTable) -> Floats:
        """`[row, class]` probabilities, or the nearest thing; or one column of quantities."""

    def choose(self, X: AnyTable) -> Positions:
        """The position of each row's class."""
        return self.scores(X).argmax(axis=1)

    @property
    def gives_probabilities(self) -> bool:
        """If not, its scores only serve a blend."""
        return True

    @property
    def holds_rows(self) -> bool:
        """Whether training rows could be read back from it."""
        return False

    def masked(self, masks: Mapping[str, str]) -> "Head":
        """For a shipped model. A head that reads symbols itself replaces these rare ones."""
        return self


def without_holes(values: Floats) -> Floats:
    """Only a user's own estimator gets its numbers unfilled, and it would have refused NaN."""
    if np.isnan(values).any():
        raise GaoptError("X has a missing number, and this model's estimator takes none.")
    return values


def linked(raw: Floats, link: str) -> Floats:
    """Scores from a learner's raw outputs. With two classes, `logistic` takes a single column."""
    if link == "identity":
        return raw
    if link == "exp":
        return np.exp(raw)
    if link == "logistic":
        raw = np.column_stack([np.zeros(len(raw)), raw])
    powers = np.exp(raw - raw.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
