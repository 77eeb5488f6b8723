"""A candidate is one model; a fit is what one pass over the folds says about it."""

import json
import math
import pickle
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypedDict

from gaopt.errors import GaoptError

SECONDS, FULL_SECONDS = "seconds", "full_seconds"  # What a fit took, and what all folds would take.
CLASS_WEIGHT = "weight of "  # With a class, it names the measure that holds a fit's rule.
Rule = Mapping[str, float]  # By class, as text: its probability's weight. A new class gets 1.


class CandidateRecord(TypedDict):
    features: list[int]  # Counted from 1.
    params: dict[str, Any]


def token(value: Any) -> str:
    """A hashable stand-in for a parameter's value, which keeps 1, 1.0 and True apart."""
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if type(value) in (list, tuple):
        return f"{type(value).__name__}({', '.join(map(token, value))})"
    from joblib import hash as content_hash  # Not at the top, where it would slow every command.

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


def is_storable(value: object) -> bool:
    """Whether `as_stored` keeps all of it."""
    if isinstance(value, list | tuple):
        return all(map(is_storable, value))
    if isinstance(value, dict):
        return all(isinstance(key, str) and is_storable(item) for key, item in value.items())
    return as_stored(value) is value


def check_storable(parameters: Mapping[str, Any]) -> None:
    """A model is stored as JSON, so a value that JSON lacks must not get as far as a search."""
    for name, value in parameters.items():
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise GaoptError(
                f"{name}: a run cannot store infinity, NaN, a date or an object. "
                "For infinity, use 1e300."
            ) from error


@dataclass(frozen=True, slots=True)
class Candidate:
    """Features (from 0, ascending) and the active genes' values. Equal models compare equal."""

    features: tuple[int, ...]
    params: Mapping[str, Any] = field(default_factory=dict, compare=False)
    _tokens: tuple[tuple[str, str], ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        tokens = sorted((name, token(value)) for name, value in self.params.items())
        object.__setattr__(self, "_tokens", tuple(tokens))

    @property
    def tokens(self) -> tuple[tuple[str, str], ...]:
        """Each gene's name, with a hashable stand-in for its value."""
        return self._tokens

    def updated(self, params: Mapping[str, Any]) -> "Candidate":
        """A copy with these values."""
        return Candidate(self.features, {**self.params, **params})

    def without(self, names: Collection[str]) -> "Candidate":
        """A copy that lacks these genes."""
        if not names:
            return self
        return Candidate(self.features, {k: v for k, v in self.params.items() if k not in names})

    def to_json(self) -> CandidateRecord:
        """As a run folder stores it."""
        params = {name: as_stored(value) for name, value in self.params.items()}
        return {"features": [column + 1 for column in self.features], "params": params}

    @classmethod
    def from_json(cls, record: CandidateRecord) -> "Candidate":
        """The candidate of a stored record."""
        return cls(tuple(number - 1 for number in record["features"]), record["params"])


class FitState(StrEnum):
    SCORED = "scored"
    DROPPED = "dropped"  # From a race, with an `estimate` from its `fold_scores` so far.
    FAILED = "failed"
    TIMED_OUT = "timed-out"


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
    state: FitState = FitState.SCORED
    error: str | None = None  # Why it failed or timed out.
    estimate: float | None = None
    elapsed: float = field(default=0.0, compare=False)  # The search's clock at its arrival.
    timeout: float | None = None  # The seconds that it had, if it timed out.
    # What else was asked to be measured, by name and fold: times, and further scores.
    measures: Mapping[str, Sequence[float]] = field(default_factory=dict, compare=False)

    @classmethod
    def failure(cls, candidate: Candidate, error: str, state: FitState = FitState.FAILED) -> "Fit":
        """The fit of a candidate that got no score."""
        return cls(candidate, state=state, error=error)

    @property
    def seconds(self) -> float:
        """In a timed search. A fit that wrecked its worker has no time of its own."""
        return self.measures.get(SECONDS, [self.timeout or 0.0])[0]

    @property
    def rule(self) -> Rule | None:
        """The decision rule with which it got its score, if any."""
        named = (
            (name, own) for name, own in self.measures.items() if name.startswith(CLASS_WEIGHT)
        )
        return {name.removeprefix(CLASS_WEIGHT): own[0] for name, own in named} or None

    @property
    def usable(self) -> bool:
        """Whether it has a score."""
        return self.state is FitState.SCORED

    @property
    def rank(self) -> tuple[int, float, int]:
        """Higher is better: scored over dropped over failed, then score, then fewer features."""
        size = -len(self.candidate.features)
        if self.usable:  # Rounding lets scores tie that differ only in the order of their sums.
            return 1, round(self.score, 12), size
        return (
            (0, self.estimate or 0.0, size) if self.state is FitState.DROPPED else (-1, 0.0, size)
        )


@dataclass(frozen=True)
class Team:
    """The candidates that make up a final model. With `weights` they blend; without, they vote."""

    members: Sequence[Candidate]
    weights: Sequence[float] | None = None
    rule: Rule | None = None  # Without one, the likeliest class wins.

    @classmethod
    def of(cls, fit: Fit) -> "Team":
        """One candidate, as it was scored."""
        return cls([fit.candidate], rule=fit.rule)

    def weight_by(self, gene: str) -> dict[str, float]:
        """The summed weight of the members that have each value of a gene. Votes count alike."""
        weights = self.weights or [1 / len(self.members) for _ in self.members]
        found: dict[str, float] = {}
        for member, weight in zip(self.members, weights, strict=True):
            value = member.params.get(gene, "")
            found[value] = found.get(value, 0.0) + weight
        return found


def class_weights(rule: Rule | None, classes: Iterable[object]) -> tuple[float, ...]:
    """The rule's weight for each of these classes; nothing without a rule."""
    return tuple(rule.get(str(label), 1.0) for label in classes) if rule else ()


def best_fit(fits: Iterable[Fit]) -> Fit:
    """The fit of highest rank; the earliest wins a tie."""
    return max(fits, key=lambda fit: fit.rank)


def size_of(candidate: Candidate) -> float:
    """Its number of features, which is its cost unless features have costs of their own."""
    return len(candidate.features)


def pareto_front(fits: Iterable[Fit], cost: Callable[[Candidate], float] = size_of) -> list[Fit]:
    """The fits that no fit as cheap matches, the cheapest first. `cost` may be `Space.cost`."""
    front: list[Fit] = []
    for fit in sorted(ranked(fits), key=lambda fit: cost(fit.candidate)):
        if not front or fit.rank[1] > front[-1].rank[1]:
            front.append(fit)
    return front


def ranked(fits: Iterable[Fit]) -> list[Fit]:
    """The usable fits, best first; the earlier wins a tie."""
    return sorted((fit for fit in fits if fit.usable), key=lambda fit: fit.rank, reverse=True)
