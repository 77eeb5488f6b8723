"""Declaring an option once. Its flag, config key, Python argument and check all derive from it."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import Field, dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from types import UnionType
from typing import Any, ClassVar, Union, get_args, get_origin, get_type_hints

from gaopt.errors import GaoptError, unknown

_type_hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)


@dataclass(frozen=True)
class Declaration:
    default: Any
    help: str | Callable[[], str]  # A function, if it lists what is registered.
    low: float = -math.inf
    high: float = math.inf
    choices: Collection[str] | None = None
    noun: str | None = None  # What an error calls a choice; by default the option's name.
    metavar: str | None = None
    repeats: bool = False  # The flag can be given several times.
    pinned: bool = False  # It is in a run's identity even at its default.
    words: Collection[str] = ()  # What a number may be instead.
    takes_function: bool = False  # From Python, in place of one of the choices.

    @property
    def description(self) -> str:
        return self.help() if callable(self.help) else self.help


def option(default: Any, help: str | Callable[[], str], **details: Any) -> Any:
    """A field of an `Options` class. The `details` are those of `Declaration`."""
    return field(default=default, metadata={Declaration: Declaration(default, help, **details)})


@dataclass(frozen=True)
class Options:
    """A group of options, as a frozen dataclass of `option` fields. None stands for a default."""

    for_open_ended: ClassVar[tuple[str, ...]] = ()  # Options that grids and greedy searches lack.

    def __post_init__(self) -> None:
        for name, (kind, declared) in declarations(type(self)).items():
            value = getattr(self, name)
            if value is None:
                value = declared.default
            elif isinstance(value, Real) and hasattr(value, "item"):
                value = value.item()  # JSON and `random` take no NumPy numbers.
            if declared.words and isinstance(value, str):
                if value not in declared.words:
                    words = " or ".join(declared.words)
                    raise GaoptError(f"{name} must be a number or {words}, got {value!r}.")
            elif kind in (int, float):
                check_number(name, value, declared.low, declared.high, whole=kind is int)
            if kind is tuple and value is not None:
                value = tuple(_items(name, value, _type_hints(type(self))[name]))
            if kind is bool and value not in (None, True, False):
                raise GaoptError(f"{name} must be true or false, got {value!r}.")
            is_function = declared.takes_function and callable(value)
            if declared.choices is not None and value is not None and not is_function:
                for choice in value if kind is tuple else [value]:
                    if choice not in list(declared.choices):
                        raise unknown(declared.noun or name, choice, declared.choices)
            self._settle(name, value)

    def check_beside(self, others: Mapping[str, object]) -> None:
        """Refuse what cannot take effect together with the run's other options."""

    def identity(self) -> dict[str, Any]:
        """The values that tell runs apart. Leaving defaults out lets old runs meet new options."""
        return {
            name: getattr(self, name)
            for name, (_, declared) in declarations(type(self)).items()
            if declared.pinned or getattr(self, name) != declared.default
        }

    def _settle(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)


def declarations(group: type[Options]) -> dict[str, tuple[Any, Declaration]]:
    """Each option's name, with its type (of a union, the first) and its declaration."""
    found, hints = {}, _type_hints(group)
    if any(isinstance(getattr(group, name, None), Field) for name in hints):
        raise GaoptError(f"Decorate {group.__name__} with @dataclass(frozen=True).")
    for each in fields(group):
        hint = hints[each.name]
        kind = get_args(hint)[0] if get_origin(hint) in (Union, UnionType) else hint
        if Declaration not in each.metadata:
            raise GaoptError(f"Declare {group.__name__}.{each.name} with option(default, help).")
        found[each.name] = get_origin(kind) or kind, each.metadata[Declaration]
    return found


def _items(name: str, given: object, hint: object) -> list[object]:
    """A list option's items. Numbers in a text become numbers."""
    kind = next((kind for kind in get_args(hint) if kind in (int, float)), None)
    try:
        return [kind(i) if kind and isinstance(i, str) else i for i in as_list(given)]
    except ValueError as error:
        raise GaoptError(f"{name} takes a list of numbers, like 1,2; got {given!r}.") from error


def as_list(given: Any) -> list[Any]:
    """The items of a list, a range or a text like `a,b`; anything else is one item."""
    if isinstance(given, str):
        return [item.strip() for item in given.split(",")]
    is_array = hasattr(given, "tolist") and hasattr(given, "__len__")
    return list(given) if is_array or isinstance(given, list | tuple | range | set) else [given]


def check_number(
    name: str, value: Any, low: float, high: float = math.inf, whole: bool = False
) -> None:
    """Refuse anything but None or a number in range."""
    if value is None:
        return
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and abs(value) != math.inf):
        kind = "a whole number" if whole else "a finite number"
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise GaoptError(f"{name} must be {kind} {span}, got {value!r}.")
