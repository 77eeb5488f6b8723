"""Checks of parameter values. Each error says what is allowed and what arrived."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

_LARGEST_COUNT = 2**31 - 1  # More than any table has rows, and safe to add to in a kernel.


def invalid(name: str, allowed: str, value: Any) -> ValueError:
    return ValueError(f"{name} must be {allowed}; got {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> int:
    """Return the position of `value` among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise invalid(name, f"one of {', '.join(choices)}", value)
    return list(choices).index(value)


def check_count(name: str, value: Any, minimum: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise invalid(name, f"an integer of at least {minimum}", value)
    return min(int(value), _LARGEST_COUNT)


def check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise invalid(name, "True or False", value)
    return bool(value)


def check_non_negative(name: str, value: Any) -> float:
    if not isinstance(value, float | Real) or not 0 <= float(value) < math.inf:
        raise invalid(name, "a finite number of at least 0", value)
    return float(value)
