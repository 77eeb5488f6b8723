"""What a run delivers."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

Inputs = TypeVar("Inputs")
Predictions = TypeVar("Predictions")


class Model(ABC, Generic[Inputs, Predictions]):
    """It never changes once it is made, so it can be pickled, and shared among threads."""

    @abstractmethod
    def predict(self, inputs: Inputs) -> Predictions:
        """One prediction for each unit."""
