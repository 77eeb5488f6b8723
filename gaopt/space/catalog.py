"""The learners that have a name, each with its default genes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from gaopt.errors import unknown
from gaopt.space.genes import Choice, Gene, Ordered


@dataclass(frozen=True)
class Learner:
    """An unfitted estimator, and what a search needs to know about it."""

    name: str
    estimator: Any
    genes: Mapping[str, Gene] = field(default_factory=dict)
    fold_class: str | None = None  # Its fast path, as `module:Class`.
    free: tuple[str, ...] = ()  # Parameters that the fast path varies at no cost.


def import_class(path: str) -> Any:
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)


def _timbl() -> Learner:
    genes = {
        "algorithm": Choice(["ib1"]),
        "metric": Choice(["overlap", "mvdm"]),
        "weighting": Choice(["gain_ratio", "none", "info_gain", "chi_squared", "shared_variance"]),
        "k": Ordered([1, 3, 5, 7, 9, 11, 15, 25, 35, 45]),
        "voting": Choice(["majority", "inverse_distance", "inverse_linear", "exponential_decay"]),
    }
    estimator = import_class("learners:MemoryBasedClassifier")()
    return Learner("timbl", estimator, genes, "learners.memory.fold:MemoryFold", ("k", "voting"))


def find_learner(name: str) -> Learner:
    if name != "timbl":
        raise unknown("learner", name, ["timbl"])
    return _timbl()
