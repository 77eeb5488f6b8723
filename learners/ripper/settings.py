"""The learner's parameters: their allowed values and their checks."""

import secrets
from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from learners.validation import check_choice, check_count, check_flag, check_non_negative, invalid

CLASS_ORDERS = ("increasing", "decreasing", "mdl")
INCREASING, DECREASING, MDL = range(3)

_N_SEEDS = 2**64


class RipperSettings(NamedTuple):
    """The checked parameters, with names as codes."""

    class_order: int
    negation: bool
    simplification: float
    min_coverage: int
    optimization_passes: int


def check_settings(params: Mapping[str, Any]) -> RipperSettings:
    return RipperSettings(
        check_choice("class_order", params["class_order"], CLASS_ORDERS),
        check_flag("negation", params["negation"]),
        check_non_negative("simplification", params["simplification"]),
        check_count("min_coverage", params["min_coverage"], minimum=1),
        check_count("optimization_passes", params["optimization_passes"], minimum=0),
    )


def draw_seed(random_state: int | np.random.RandomState | None) -> int:
    """Return the seed of one fit, without touching any global generator."""
    if random_state is None:
        return secrets.randbelow(_N_SEEDS)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(_N_SEEDS, dtype=np.uint64))
    is_integer = isinstance(random_state, Integral) and not isinstance(random_state, bool)
    if not is_integer or random_state < 0:
        allowed = "an integer of at least 0, None or a RandomState"
        raise invalid("random_state", allowed, random_state)
    return int(random_state) % _N_SEEDS
