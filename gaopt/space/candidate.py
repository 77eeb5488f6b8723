"""A candidate is one model; a fit is what one pass over the folds says about it."""

import math
import pickle
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from joblib import hash as content_hash


def token(value: Any) -> str:
    """A hashable stand-in for a parameter's value, which keeps 1, 1.0 and True apart."""
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    try:
        return str(content_hash(value))
    except (pickle.PicklingError, TypeError, AttributeError):  # A lambda, or a holder of one.
        return f"object {id(value)}"


def as_stored(value: Any) -> Any:
    """A parameter's value as JSON data. What JSON cannot hold, like an estimator, is its repr."""
    if isinstance(value, list | tuple):
        return [as_stored(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: as_stored(item) for key, item in value.items()}
    is_number = isinstance(value, float) and math.isfinite(value)
    return value if is_number or isinstance(value, str | int | None) else repr(value)


@dataclass(frozen=True, slots=True)
class Candidate:
    """Columns (from 0, ascending) and the active genes' values. Equal models compare equal."""

    features: tuple[int, ...]
    params: Mapping[str, Any] = field(default_factory=dict, compare=False)
    _tokens: tuple[tuple[str, str], ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        tokens = sorted((name, token(value)) for name, value in self.params.items())
        object.__setattr__(self, "_tokens", tuple(tokens))

    def updated(self, params: Mapping[str, Any]) -> "Candidate":
        return Candidate(self.features, {**self.params, **params})

    def without(self, names: Collection[str]) -> "Candidate":
        if not names:
            return self
        return Candidate(self.features, {k: v for k, v in self.params.items() if k not in names})

    def to_json(self) -> dict[str, Any]:
        params = {name: as_stored(value) for name, value in self.params.items()}
        return {"features": [column + 1 for column in self.features], "params": params}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Candidate":
        return cls(tuple(number - 1 for number in record["features"]), record["params"])


@dataclass(frozen=True, slots=True)
class Fit:
    """One pass over the folds.

    A pass may score several settings for free (every k and voting of one neighbour search).
    `scores` holds them all; `candidate`, `score` and `fold_scores` are those of the best.
    """

    candidate: Candidate
    score: float = math.nan
    fold_scores: tuple[float, ...] = ()
    scores: tuple[float, ...] = ()
    error: str | None = None
    estimate: float | None = None  # Only if it was dropped from a race, after `fold_scores`.
    elapsed: float = field(default=0.0, compare=False)  # The search's clock at its arrival.

    @property
    def usable(self) -> bool:
        return self.error is None and self.estimate is None

    @property
    def rank(self) -> tuple[int, float, int]:
        """Higher is better: scored over dropped over failed, then score, then fewer features."""
        size = -len(self.candidate.features)
        if self.error is not None:
            return -1, 0.0, size
        # Rounding lets scores tie that differ only in the order of their sums.
        return (1, round(self.score, 12), size) if self.usable else (0, self.estimate or 0.0, size)


def best_fit(fits: Iterable[Fit]) -> Fit:
    """The fit of highest rank; the earliest wins a tie."""
    return max(fits, key=lambda fit: fit.rank)


def pareto_front(fits: Iterable[Fit]) -> list[Fit]:
    """The fits that no fit with as few features matches, fewest features first."""
    front: list[Fit] = []
    usable = (fit for fit in fits if fit.usable)
    for fit in sorted(usable, key=lambda fit: (len(fit.candidate.features), -fit.rank[1])):
        if not front or fit.rank > front[-1].rank:
            front.append(fit)
    return front
