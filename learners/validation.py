"""Checks of parameter values. Each error says what is allowed and what arrived."""

import math
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np

_LARGEST_COUNT = 2**31 - 1  # More than any table has rows, and safe to add to in a kernel.


def invalid(name: str, allowed: str, value: object) -> ValueError:
    return ValueError(f"{name} must be {allowed}; got {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> int:
    """Return the position of `value` among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise invalid(name, f"one of {', '.join(choices)}", value)
    return list(choices).index(value)


def check_count(name: str, value: object, minimum: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise invalid(name, f"an integer of at least {minimum}", value)
    return min(int(value), _LARGEST_COUNT)


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise invalid(name, "True or False", value)
    return bool(value)


def check_non_negative(name: str, value: object) -> float:
    if not isinstance(value, float | Real) or not 0 <= float(value) < math.inf:
        raise invalid(name, "a finite number of at least 0", value)
    return float(value)
