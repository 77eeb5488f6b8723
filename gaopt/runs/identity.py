"""Telling a user's estimators and functions apart, from one process to the next."""

import re
from types import CodeType, FunctionType
from typing import Any

from gaopt.datasets.units import digest


def fingerprint(value: Any) -> str:
    """A hash of an estimator's parameters or a function's code, without addresses in memory."""
    return digest(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(_contents(value))))


def _contents(value: Any) -> Any:
    if isinstance(value, FunctionType):
        # Only plain values of a closure count: a list may be a log, which changes as it runs.
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        plain = [item for item in held if isinstance(item, str | int | float)]
        return _contents(value.__code__), value.__defaults__, plain
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _contents(value.co_consts)
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, list | tuple):
        return [_contents(item) for item in value]
    if hasattr(value, "get_params") and not isinstance(value, type):
        return type(value).__name__, _contents(sorted(value.get_params(deep=False).items()))
    return value
