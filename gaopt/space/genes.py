"""Typed genes. Each knows how to sample, mutate and enumerate its own values."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from numbers import Integral
from numbers import Real as RealNumber
from random import Random
from typing import Any

import numpy as np

from gaopt.errors import GaoptError
from gaopt.space.candidate import as_stored, token

Conditions = Mapping[str, Any]
GRID_POINTS = 5
STEP = 0.2  # A mutation's standard deviation, as a share of the gene's range.


class Gene(ABC):
    """One parameter's values.

    With `when={"kernel": ["rbf", "poly"]}` the gene counts only while the gene `kernel` has one of
    those values. Otherwise it is left out of the candidate.
    """

    is_optional = False  # Whether its value None leaves it out of the candidate.

    def __init__(self, when: Conditions | None = None) -> None:
        self.when = _conditions(when)

    def given(self, when: Conditions) -> "Gene":
        """The same gene under other conditions."""
        gene = copy(self)
        gene.when = _conditions(when)
        return gene

    @abstractmethod
    def sample(self, rng: Random) -> Any:
        """Draw any value."""

    @abstractmethod
    def mutate(self, value: Any, rng: Random) -> Any:
        """Draw another value, near `value` if the gene has an order."""

    @abstractmethod
    def grid(self) -> tuple[Any, ...]:
        """The values that a grid search tries."""

    @abstractmethod
    def nearest(self, value: Any) -> Any:
        """Return `value` if the gene holds it, else a stand-in that it does hold."""

    def unprintable(self) -> list[Any]:
        """What it holds that its text form may not show in full, such as an estimator."""
        return [value for value in self.grid() if as_stored(value) is not value]

    @abstractmethod
    def _arguments(self) -> str: ...

    def __repr__(self) -> str:
        when = f", when={self.when}" if self.when else ""
        return f"{type(self).__name__}({self._arguments()}{when})"


class Choice(Gene):
    """One of several values that have no order."""

    def __init__(self, values: Iterable[Any], *, when: Conditions | None = None) -> None:
        super().__init__(when)
        plain = (value.item() if isinstance(value, np.generic) else value for value in values)
        self.values = tuple({token(value): value for value in plain}.values())
        if not self.values or isinstance(values, str):
            raise GaoptError(f"{type(self).__name__} needs a list of values, got {values!r}.")

    def sample(self, rng: Random) -> Any:
        return rng.choice(self.values)

    def mutate(self, value: Any, rng: Random) -> Any:
        if len(self.values) == 1:
            return value
        shift = rng.randrange(1, len(self.values))
        return self.values[(self._position(value) + shift) % len(self.values)]

    def grid(self) -> tuple[Any, ...]:
        return self.values

    def nearest(self, value: Any) -> Any:
        return self.values[self._position(value)]

    def _position(self, value: Any) -> int:
        wanted = token(value)
        for position, held in enumerate(self.values):
            if token(held) == wanted or (type(held) is int and wanted == repr(float(held))):
                return position
        return 0

    def _arguments(self) -> str:
        return repr(list(self.values))


class Bit(Choice):
    """True or false."""

    def __init__(self, *, when: Conditions | None = None) -> None:
        super().__init__((True, False), when=when)


class Ordered(Choice):
    """One of several values whose neighbours in the list behave alike."""

    def mutate(self, value: Any, rng: Random) -> Any:
        return self.values[_step(self._position(value), 0, len(self.values) - 1, rng)]


class _Range(Gene):
    number_type: type = RealNumber

    def __init__(self, low: float, high: float, *, when: Conditions | None = None) -> None:
        super().__init__(when)
        valid = all(isinstance(end, self.number_type) and math.isfinite(end) for end in (low, high))
        if not valid or low > high:
            kind = "whole numbers" if self.number_type is Integral else "numbers"
            raise GaoptError(
                f"{type(self).__name__} needs {kind} with low <= high, got {low!r} and {high!r}."
            )
        self.low, self.high = low, high

    def _clip(self, value: Any) -> float:
        if not isinstance(value, RealNumber):
            return self.grid()[len(self.grid()) // 2]
        return min(max(float(value), self.low), self.high)

    def _arguments(self) -> str:
        return f"{self.low!r}, {self.high!r}"


class Integer(_Range):
    """A whole number from `low` to `high`, both included; with `log`, on a logarithmic scale."""

    number_type = Integral
    log = False  # Older pickles lack it.

    def __init__(
        self, low: float, high: float, *, log: bool = False, when: Conditions | None = None
    ) -> None:
        super().__init__(low, high, when=when)
        self.log = log
        if log and low < 1:
            raise GaoptError(f"Integer with log=True needs a low end of 1 or more, got {low!r}.")

    def sample(self, rng: Random) -> int:
        if self.log:
            return self.nearest(self._unrounded.sample(rng))
        return rng.randint(int(self.low), int(self.high))

    def mutate(self, value: int, rng: Random) -> int:
        if not self.log:
            return _step(value, int(self.low), int(self.high), rng)
        moved = self.nearest(self._unrounded.mutate(value, rng))
        near = self.nearest(value - 1), self.nearest(value + 1)
        return moved if moved != value else _step(value, *near, rng)

    @property
    def _unrounded(self) -> "LogReal":
        return LogReal(self.low - 0.5, self.high + 0.5)

    def _arguments(self) -> str:
        return super()._arguments() + (", log=True" if self.log else "")

    def grid(self) -> tuple[int, ...]:
        points = (np.geomspace if self.log else np.linspace)(self.low, self.high, GRID_POINTS)
        return tuple(sorted({round(point) for point in points.tolist()}))

    def nearest(self, value: Any) -> int:
        return round(self._clip(value))


class Real(_Range):
    """A number from `low` to `high`."""

    def sample(self, rng: Random) -> float:
        return self._at(rng.random())

    def mutate(self, value: float, rng: Random) -> float:
        low, high = self._scale(self.low), self._scale(self.high)
        share = (self._scale(value) - low) / (high - low) if high > low else 0.0
        # Reflect at the ends: clipping would pile the population up on them.
        return self._at(1 - abs(1 - abs(rng.gauss(share, STEP)) % 2))

    def grid(self) -> tuple[float, ...]:
        return tuple(sorted({self._at(point / (GRID_POINTS - 1)) for point in range(GRID_POINTS)}))

    def nearest(self, value: Any) -> float:
        return float(self._clip(value))

    def _at(self, share: float) -> float:
        low, high = self._scale(self.low), self._scale(self.high)
        # Six digits print exactly, so a reported value rebuilds the very same model.
        return self.nearest(float(f"{self._unscale(low + share * (high - low)):.6g}"))

    def _scale(self, value: float) -> float:
        return value

    def _unscale(self, value: float) -> float:
        return value


class LogReal(Real):
    """A positive number from `low` to `high`, searched on a logarithmic scale."""

    def __init__(self, low: float, high: float, *, when: Conditions | None = None) -> None:
        super().__init__(low, high, when=when)
        if low <= 0:
            raise GaoptError(f"LogReal needs a low end above 0, got {low!r}.")

    def _scale(self, value: float) -> float:
        return math.log(value)

    def _unscale(self, value: float) -> float:
        return math.exp(value)


def split_feature_gene(name: str) -> tuple[str, int | None]:
    """`metric[3]` is the gene `metric` of feature 2, counted from 0; other names have none."""
    match = re.fullmatch(r"(\w+)\[([0-9]+)\]", name)
    return (match[1], int(match[2]) - 1) if match else (name, None)


def _conditions(when: Conditions | None) -> dict[str, tuple[Any, ...]]:
    return {
        name: tuple(values) if isinstance(values, list | tuple) else (values,)
        for name, values in (when or {}).items()
    }


class Distribution(Gene):
    """A frozen `scipy.stats` distribution. Mutation takes small steps through its quantiles."""

    def __init__(self, frozen: Any) -> None:
        super().__init__()
        self._frozen, self._quantile = frozen, Real(0.0005, 0.9995)

    def sample(self, rng: Random) -> Any:
        return self._at(self._quantile.sample(rng))

    def mutate(self, value: Any, rng: Random) -> Any:
        return self._at(self._quantile.mutate(self._quantile.nearest(self._frozen.cdf(value)), rng))

    def grid(self) -> tuple[Any, ...]:
        return tuple(sorted({self._at((i + 0.5) / GRID_POINTS) for i in range(GRID_POINTS)}))

    def nearest(self, value: Any) -> Any:
        low, high = self._frozen.support()
        holds = isinstance(value, RealNumber) and low <= value <= high
        if holds and hasattr(self._frozen, "pmf"):
            holds = self._frozen.pmf(value) > 0
        return value if holds else self._at(0.5)

    def _at(self, quantile: float) -> Any:
        value = float(self._frozen.ppf(quantile))
        if not hasattr(self._frozen, "pmf"):
            return float(f"{value:.6g}")
        return int(value) if self._is_whole else value

    @cached_property
    def _is_whole(self) -> bool:
        """A discrete distribution may list fractions, or be shifted by one."""
        listed = getattr(self._kind, "xk", ())
        return all(float(value).is_integer() for value in (*listed, self._frozen.ppf(0.5)))

    @property
    def _kind(self) -> Any:
        return getattr(
            self._frozen, "dist", self._frozen
        )  # One that lists values needs no freezing.

    def _arguments(self) -> str:
        frozen, kind = self._frozen, self._kind
        return f"{kind.name}, {getattr(frozen, 'args', ())}, {getattr(frozen, 'kwds', {})}"

    def unprintable(self) -> list[Any]:
        return [(self._kind.xk, self._kind.pk)] if hasattr(self._kind, "xk") else []


def _step(position: int, low: int, high: int, rng: Random) -> int:
    """Move a whole number by at least 1, and stay within its range."""
    distance = max(1, round(abs(rng.gauss(0, STEP * (high - low)))))
    upward = position == low or (position != high and rng.random() < 0.5)
    return min(position + distance, high) if upward else max(position - distance, low)
