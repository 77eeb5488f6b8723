"""Telling a user's estimators and functions apart, from one process to the next."""

import inspect
import re
import sys
import sysconfig
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import Enum, auto
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from gaopt.text import digest

_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_ADDED = re.compile(r"__annotate\w*|set_\w+_request")  # To a class, by Python and scikit-learn.
_OPEN_BOOKS = ("sklearn", "scipy", "types")  # Libraries whose objects are their attributes.


class Detail(Enum):
    """How closely a fingerprint looks. What an upgrade would change has to be left out."""

    ALL = auto()
    ANY_LIBRARIES = auto()  # Without the parameters and attributes that nobody has set.
    ANY_PYTHON = auto()  # Also, of a function's code only its names and fractional numbers.


_before_use: dict[tuple[str, Detail], str] = {}  # What a fingerprint was before a run changed it.


def fingerprint(value: Any, detail: Detail = Detail.ALL) -> str:
    """A hash of an estimator or a function, with the code and the values that it depends on."""
    now = digest_of_repr(_contents(value, frozenset(), detail))
    return _before_use.get((now, detail), now)


@contextmanager
def forgiving_side_effects(values: Iterable[Any]) -> Iterator[None]:
    """A scorer that keeps a log, or a count of its calls, is still the same scorer afterwards."""
    before = [(value, each, fingerprint(value, each)) for value in values for each in Detail]
    try:
        yield
    finally:
        _before_use.update({(fingerprint(value, each), each): was for value, each, was in before})


def digest_of_repr(contents: object) -> str:
    """A hash of how something prints, without the memory addresses."""
    return digest(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(contents)))


def _contents(value: Any, within: frozenset[int], detail: Detail) -> Any:
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if id(value) in within:
        return "itself"
    within |= {id(value)}
    if isinstance(value, list | tuple | deque):
        return [_contents(item, within, detail) for item in value]
    if isinstance(value, Mapping):
        return sorted(repr(_contents(item, within, detail)) for item in value.items())
    if isinstance(value, set | frozenset):
        return sorted(repr(_contents(item, within, detail)) for item in value)
    parts = _parts(value, detail)
    return value if parts is None else _contents(parts, within, detail)


def _parts(value: Any, detail: Detail) -> Any:
    """What an object is made of; None if its `repr` has to do."""
    if isinstance(value, np.ndarray):
        return value.tolist() if value.dtype == object else (value.shape, value.tobytes())
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, CodeType):
        if detail is Detail.ANY_PYTHON:
            return _names_in(value), _floats_in(value)
        return value.co_code, value.co_names, value.co_consts
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, type):
        own = [dict(vars(base)) for base in value.__mro__ if not _is_from_library(base)]
        if detail is not Detail.ALL:
            own = [{n: held for n, held in each.items() if not _ADDED.fullmatch(n)} for each in own]
        return value.__qualname__, [
            {n: held for n, held in each.items() if callable(held) or not n.startswith("_")}
            for each in own
        ]
    kind = type(value)
    if hasattr(value, "to_numpy"):
        return value.to_numpy(), [list(getattr(value, axis, ())) for axis in ("columns", "index")]
    if hasattr(value, "get_params"):
        fitted = {n: held for n, held in vars(value).items() if n.endswith("_")}
        params = value.get_params(deep=False)
        return kind, params if detail is Detail.ALL else _without_defaults(params, kind), fitted
    if kind.__module__.startswith(_OPEN_BOOKS) or not _is_from_library(kind):
        with suppress(TypeError):
            state = value.__getstate__()
            if detail is not Detail.ALL and isinstance(state, dict):
                state = {name: held for name, held in state.items() if held is not None}
            return kind, state
    return None


def _without_defaults(params: Mapping[str, object], kind: type) -> dict[str, object]:
    defaults: dict[str, object] = {}
    for base in reversed(kind.__mro__):  # XGBoost's classes pass most parameters on to a base.
        if isinstance(init := vars(base).get("__init__"), FunctionType):
            defaults |= {n: each.default for n, each in inspect.signature(init).parameters.items()}
    return {
        name: value for name, value in params.items() if repr(value) != repr(defaults.get(name))
    }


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


def _floats_in(code: CodeType) -> set[float]:
    inner = (_floats_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return {each for each in code.co_consts if isinstance(each, float)}.union(*inner)


def _is_from_library(value: type | FunctionType) -> bool:
    package = str(value.__module__).partition(".")[0]
    path = getattr(sys.modules.get(value.__module__), "__file__", None) or ""
    is_known = package in sys.stdlib_module_names or package in ("gaopt", "learners")
    return is_known or path.startswith(_LIBRARY_FOLDERS)
