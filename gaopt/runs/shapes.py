"""Holding what a file contains against its record in records.py."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints, is_typeddict

from gaopt.errors import GaoptError

MOST_LEVELS = 50  # Far below what printing or comparing a value can recurse through.
_JSON_TYPES: dict[Any, set[type]] = {
    Any: {NoneType, bool, int, float, str, list, dict},
    float: {int, float},
    tuple: {list},
}
_hints = cache(get_type_hints)


@contextmanager
def blaming(source: object, advice: str = "") -> Iterator[None]:
    """What goes wrong while stored values are read or used is the fault of their file.

    Values of the right shape can still contradict each other, like a feature without a name.
    """
    try:
        yield
    except GaoptError:
        raise
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        UnboundLocalError,
        ValueError,
    ) as error:
        cause = str(error) if isinstance(error, ValueError) else repr(error)
        raise GaoptError(f"{source} is damaged: {cause[:200].rstrip('.')}.{advice}") from error


def check_shape(value: Any, shape: Any, where: str = "the record", level: int = 0) -> None:
    """Raise a ValueError that says where they differ. Keys that `shape` lacks may hold anything."""
    if type(value) not in _types_of(shape):
        raise ValueError(f"{where} has the wrong type")
    if not isinstance(value, list | dict):
        return
    if level > MOST_LEVELS:
        raise ValueError("it is nested too deeply")
    shape = next(one for one in _choices(shape) if type(value) in _types_of(one))
    for key, inner in _parts(value, shape, where).items():
        check_shape(value[key], inner, f"{where}[{key!r}]" if level else str(key), level + 1)


def _parts(value: Any, shape: Any, where: str) -> Mapping[Any, Any]:
    """The shape of each item that needs a closer look."""
    inner = get_args(shape) or (Any,)
    if is_typeddict(shape):
        if missing := shape.__required_keys__ - value.keys():
            raise ValueError(f"{where} lacks {min(missing)!r}")
        return {key: hint for key, hint in _hints(shape).items() if key in value}
    if isinstance(value, dict):
        return dict.fromkeys(value, inner[-1])
    if get_origin(shape) is tuple and inner[-1] is not ...:
        if len(value) != len(inner):
            raise ValueError(f"{where} has the wrong length")
        return dict(enumerate(inner))
    if set(map(type, value)) <= _types_of(inner[0]) - {list, dict}:  # Journals are mostly these.
        return {}
    return dict.fromkeys(range(len(value)), inner[0])


def _choices(shape: Any) -> tuple[Any, ...]:
    return get_args(shape) if get_origin(shape) in (Union, UnionType) else (shape,)


@cache
def _types_of(shape: Any) -> set[type]:
    kinds = (dict if is_typeddict(one) else get_origin(one) or one for one in _choices(shape))
    return {each for kind in kinds for each in _JSON_TYPES.get(kind, {kind})}
