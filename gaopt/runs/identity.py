"""Telling a user's estimators and functions apart, from one process to the next."""

import re
import sys
import sysconfig
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from gaopt.text import digest

_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_OPEN_BOOKS = ("sklearn", "scipy", "types")  # Libraries whose objects are their attributes.
_before_use: dict[str, str] = {}  # What a fingerprint was before a run changed it.


def fingerprint(value: Any) -> str:
    """A hash of an estimator or a function, with the code and the values that it depends on."""
    now = digest_of_repr(_contents(value, frozenset()))
    return _before_use.get(now, now)


@contextmanager
def forgiving_side_effects(values: Iterable[Any]) -> Iterator[None]:
    """A scorer that keeps a log, or a count of its calls, is still the same scorer afterwards."""
    before = [(value, fingerprint(value)) for value in values]
    try:
        yield
    finally:
        _before_use.update({fingerprint(value): was for value, was in before})


def digest_of_repr(contents: object) -> str:
    """A hash of how something prints, without the memory addresses."""
    return digest(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(contents)))


def _contents(value: Any, within: frozenset[int]) -> Any:
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if id(value) in within:
        return "itself"
    within |= {id(value)}
    if isinstance(value, list | tuple | deque):
        return [_contents(item, within) for item in value]
    if isinstance(value, Mapping):
        return sorted(repr(_contents(item, within)) for item in value.items())
    if isinstance(value, set | frozenset):
        return sorted(repr(_contents(item, within)) for item in value)
    parts = _parts(value)
    return value if parts is None else _contents(parts, within)


def _parts(value: Any) -> Any:
    """What an object is made of; None if its `repr` has to do."""
    if isinstance(value, np.ndarray):
        return value.tolist() if value.dtype == object else (value.shape, value.tobytes())
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_consts
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, type):
        own = [vars(base) for base in value.__mro__ if not _is_from_library(base)]
        return value.__qualname__, [
            {n: held for n, held in each.items() if callable(held) or not n.startswith("_")}
            for each in own
        ]
    kind = type(value)
    if hasattr(value, "to_numpy"):
        return value.to_numpy(), [list(getattr(value, axis, ())) for axis in ("columns", "index")]
    if hasattr(value, "get_params"):
        fitted = {n: held for n, held in vars(value).items() if n.endswith("_")}
        return kind, value.get_params(deep=False), fitted
    if kind.__module__.startswith(_OPEN_BOOKS) or not _is_from_library(kind):
        with suppress(TypeError):
            return kind, value.__getstate__()
    return None


def _function_parts(function: FunctionType) -> Any:
    held = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # A cell that nothing has been assigned to yet.
            held.append(cell.cell_contents)
    if _is_from_library(function):  # Its code would change with every upgrade.
        return function.__qualname__, held if "<locals>" in function.__qualname__ else None
    scope = function.__globals__
    used = {name: scope[name] for name in _names_in(function.__code__) if name in scope}
    return function.__code__, function.__defaults__, function.__kwdefaults__, held, used


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _is_from_library(value: type | FunctionType) -> bool:
    package = str(value.__module__).partition(".")[0]
    path = getattr(sys.modules.get(value.__module__), "__file__", None) or ""
    is_known = package in sys.stdlib_module_names or package in ("gaopt", "learners")
    return is_known or path.startswith(_LIBRARY_FOLDERS)
