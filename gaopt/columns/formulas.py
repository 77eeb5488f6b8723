"""Formulas over a table's columns: their stored form, their wording and their plans.

A formula is a column's position, or a tuple of an operator and its arguments:

    ("/", 0, ("+", 1, 2))    arithmetic on two formulas
    ("days", 3, 4)           one date less another
    ("mean", 0, 5, 6)        column 0's mean within the groups of 5 and 6; "dev" is its deviation
    ("target", "bad", 5)     the share of a class within the groups of 5; None for a quantity

It is stored as JSON, and never evaluated as Python.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial, reduce
from itertools import combinations, product
from typing import Any, TypeAlias

from gaopt.columns.kinds import Kind
from gaopt.columns.operation import Plan
from gaopt.columns.operations.constructed import (
    Arithmetic,
    Bounded,
    DaysBetween,
    GroupMean,
    TargetMean,
)
from gaopt.columns.operations.reading import ReadMoments, ReadNumbers, ReadSymbols
from gaopt.columns.operations.symbolic import Categories
from gaopt.columns.schema import Schema
from gaopt.errors import GaoptError

Formula: TypeAlias = int | tuple[Any, ...]
ARITHMETIC = ("+", "-", "*", "/", "z+", "z-", "z*")
DAYS, MEAN, DEVIATION, TARGET = "days", "mean", "dev", "target"
MOST_KEYS = 3
_LONGEST_TEXT = 2000
_FAMILIES = {"+": ("+", "-"), "-": ("+", "-"), "*": ("*", "/"), "/": ("*", "/")}


def as_code(formula: Formula) -> str:
    """Its stored form."""
    return json.dumps(formula, separators=(",", ":"))


def parse_formula(code: object, schema: Schema) -> Formula:
    """The formula that `as_code` wrote. Anything else is refused."""

    def column(part: object, *kinds: Kind) -> int:
        if type(part) is int and 0 <= part < len(schema.names) and schema.kind(part) in kinds:
            return part
        raise ValueError

    def keys(parts: Sequence[object]) -> list[int]:
        if not 1 <= len(parts) <= MOST_KEYS:
            raise ValueError
        return [column(part, Kind.NUMBERS, Kind.SYMBOLS) for part in parts]

    def checked(part: object) -> Formula:
        match part:
            case [operator, left, right] if operator in ARITHMETIC:
                return operator, checked(left), checked(right)
            case [operator, left, right] if operator == DAYS:
                return operator, column(left, Kind.DATES), column(right, Kind.DATES)
            case [operator, number, *rest] if operator in (MEAN, DEVIATION):
                return operator, column(number, Kind.NUMBERS), *keys(rest)
            case [operator, str() | None as label, *rest] if operator == TARGET:
                return operator, label, *keys(rest)
        return column(part, Kind.NUMBERS)

    try:
        return checked(json.loads(str(code)[:_LONGEST_TEXT]))
    except (RecursionError, ValueError) as error:
        raise GaoptError(f"{str(code)[:80]!r} is no formula over this table's columns.") from error


def columns_in(formula: Formula) -> Iterator[int]:
    """The columns that it reads, each as often as it is named."""
    if isinstance(formula, int):
        yield formula
    else:
        for part in formula[2:] if formula[0] == TARGET else formula[1:]:
            yield from columns_in(part)


def formula_plan(formula: Formula, schema: Schema) -> Plan:
    """The operations that give its one column."""

    def key(column: int) -> Plan:
        if schema.kind(column) is Kind.NUMBERS:
            return ReadNumbers((column,))
        return Categories.of(ReadSymbols((column,)))

    def plan(part: Formula) -> Plan:
        if isinstance(part, int):
            return ReadNumbers((part,))
        operator, first, *rest = part
        if operator == DAYS:
            return DaysBetween.of(ReadMoments((first,)), ReadMoments((rest[0],)))
        if operator == TARGET:
            return TargetMean.of(*map(key, rest), label=first)
        if operator in ARITHMETIC:
            return Arithmetic.of(plan(first), plan(rest[0]), operator=operator)
        mean = GroupMean.of(plan(first), *map(key, rest))
        return mean if operator == MEAN else Arithmetic.of(plan(first), mean, operator="-")

    name = in_words(formula, schema.names)
    return Bounded.of(plan(formula), name=name, divides=_divides(formula))


def _divides(formula: Formula) -> bool:
    if isinstance(formula, int) or formula[0] not in ARITHMETIC:
        return False
    return formula[0] == "/" or any(map(_divides, formula[1:]))


def in_words(formula: Formula, names: Sequence[str]) -> str:
    """Such as `debt / (income + rent)`."""
    words = partial(in_words, names=names)
    if isinstance(formula, int):
        name = names[formula]
        return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name}`"
    operator, first, *rest = formula
    if operator == DAYS:
        return f"days({words(first)} - {words(rest[0])})"
    if operator not in ARITHMETIC:
        by = ", ".join(map(words, rest))
        if operator == TARGET:
            return f"mean(target by {by})" if first is None else f"share({first} by {by})"
        mean = f"mean({words(first)} by {by})"
        return mean if operator == MEAN else f"{words(first)} - {mean}"
    if operator.startswith("z"):
        return f"z({words(first)}) {operator[1]} z({words(rest[0])})"
    left = f"({words(first)})" if _binding(first) < _binding(formula) else words(first)
    right = f"({words(rest[0])})" if _binding(rest[0]) <= _binding(formula) else words(rest[0])
    return f"{left} {operator} {right}"


def _binding(formula: Formula) -> int:
    if isinstance(formula, int) or formula[0] in (DAYS, MEAN, TARGET):
        return 3
    return 2 if formula[0][-1] in "*/" else 1


@lru_cache(2**14)
def simplified(formula: Formula) -> Formula | None:
    """With its terms in one order, and without those that cancel.

    It is None if nothing is left of a part, as of `x / x`, or only something to subtract from 0 or
    to divide 1 by.
    """
    if isinstance(formula, int) or formula[0] not in ARITHMETIC:
        return formula
    operator, left, right = formula[0], simplified(formula[1]), simplified(formula[2])
    if left is None or right is None:
        return None
    if operator not in _FAMILIES:
        if left == right and operator != "z*":
            return None
        return (operator, left, right) if operator == "z-" else (operator, *_sorted([left, right]))
    join, undo = _FAMILIES[operator]
    terms = Counter[Formula]()

    def gather(part: Formula, sign: int) -> None:
        if isinstance(part, tuple) and part[0] in (join, undo):
            gather(part[1], sign)
            gather(part[2], sign if part[0] == join else -sign)
        else:
            terms[part] += sign

    def joined(some: Counter[Formula]) -> Formula:
        return reduce(lambda a, b: (join, a, b), _sorted(list(some.elements())))

    gather((operator, left, right), 1)
    if not +terms:
        return None
    return (undo, joined(+terms), joined(-terms)) if -terms else joined(+terms)


def _sorted(parts: Sequence[Formula]) -> list[Formula]:
    return sorted(parts, key=lambda part: (list(columns_in(part)), repr(part)))


@lru_cache(256)
def arrangements(parts: tuple[Formula, ...]) -> tuple[Formula, ...]:
    """Every way to join all of them by `+ - * /`, each once. Four have about a thousand."""
    if len(parts) == 1:
        return parts
    found: list[Formula | None] = []
    for count in range(1, len(parts)):
        for some in combinations(parts, count):
            others = arrangements(tuple(part for part in parts if part not in some))
            found += map(simplified, product("+-*/", arrangements(some), others))
    return tuple(each for each in dict.fromkeys(found) if each is not None)


def shortenings(formula: Formula) -> Iterator[Formula]:
    """What it becomes without one of its parts, or without one standardisation."""
    if isinstance(formula, int) or formula[0] == DAYS:
        return
    operator, first, *rest = formula
    if operator not in ARITHMETIC:
        if len(rest) > 1:
            yield from ((operator, first, *(key for key in rest if key != out)) for out in rest)
        return
    yield from (first, rest[0])
    if operator.startswith("z"):
        yield operator[1], first, rest[0]
    yield from ((operator, shorter, rest[0]) for shorter in shortenings(first))
    yield from ((operator, first, shorter) for shorter in shortenings(rest[0]))
