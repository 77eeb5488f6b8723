"""Scoring a model on rows that no search has seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier

from gaopt.datasets.dataset import Dataset
from gaopt.evaluation.intervals import wilson_interval
from gaopt.space.decoder import fit_quietly


@dataclass(frozen=True)
class Tested:
    score: float
    interval: tuple[float, float]
    predictions: NDArray[Any]


def majority_model() -> Any:
    return DummyClassifier(strategy="prior")


def score_on(model: Any, train: Dataset, test: Dataset) -> Tested:
    predictions = fit_quietly(model, train).predict(test.X)
    correct = int(np.count_nonzero(predictions == test.y))
    return Tested(correct / len(test), wilson_interval(correct, len(test)), predictions)
