"""From a choice of columns and an encoding to a plan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from gaopt.columns.encodings import Encoding
from gaopt.columns.formulas import Formula, formula_plan
from gaopt.columns.kinds import Kind
from gaopt.columns.operation import Plan
from gaopt.columns.operations.calendar import CalendarPart
from gaopt.columns.operations.given import Replace
from gaopt.columns.operations.joining import JoinCells, JoinMatrix
from gaopt.columns.operations.numeric import BinNumbers, BinSymbols, Multiply, WriteZeros
from gaopt.columns.operations.reading import (
    ReadAsGiven,
    ReadMoments,
    ReadNumbers,
    ReadSparseNumbers,
    ReadSymbols,
    ReadTexts,
)
from gaopt.columns.operations.symbolic import NumbersAsSymbols, Pool
from gaopt.columns.schema import Schema


@dataclass(frozen=True)
class Choices:
    """What is to become of a table's columns. Each mapping has only the columns that it changes."""

    plain: tuple[int, ...]  # Those that are taken as numbers or symbols,
    dates: tuple[int, ...] = ()  # those that give the parts of the calendar,
    text: tuple[int, ...] = ()  # and those that give n-grams.
    bins: Mapping[int, int] = field(default_factory=dict)
    pools: Mapping[int, int] = field(default_factory=dict)
    weights: Mapping[int, float] = field(default_factory=dict)
    formulas: tuple[Formula, ...] = ()  # They may read any columns, chosen or not.

    def gives_numbers(self, column: int, schema: Schema) -> bool:
        return schema.kind(column) is Kind.NUMBERS and column not in self.bins


def encoded(schema: Schema, choices: Choices, encoding: Encoding, stays_sparse: bool) -> Plan:
    """The plain columns, then the calendar, the formulas and the n-grams, as one table."""

    def joined(parts: Sequence[Plan]) -> Plan:
        if encoding.gives_cells:
            return JoinCells.of(*parts)
        return JoinMatrix.of(*parts, dense=encoding.is_dense)

    if stays_sparse and encoding.sparse_numbers:
        blocks = [_weighted(encoding.sparse_numbers(ReadSparseNumbers(choices.plain)), choices)]
    else:
        groups = list(_plain_parts(schema, choices, encoding)), _calendar(choices.dates, encoding)
        made = [encoding.numbers(formula_plan(each, schema)) for each in choices.formulas]
        blocks = [joined(parts) for parts in (*groups, made) if parts]
    if encoding.writes_zeros and (stays_sparse or choices.text):
        blocks = [WriteZeros.of(block) for block in blocks]
    blocks += [encoding.text(ReadTexts((column,))) for column in choices.text]
    return blocks[0] if len(blocks) == 1 else joined(blocks)


def unencoded(schema: Schema, choices: Choices) -> Plan:
    """Cells as a reader leaves them, where dates and text are strings."""
    return JoinCells.of(
        *(
            ReadTexts((column,)) if column in schema.text else _read(column, schema, choices)
            for column in choices.plain
        )
    )


def as_given(schema: Schema, choices: Choices, dense: bool) -> Plan:
    """The columns in the form in which they came, but for those that the choices change."""
    plan: Plan = ReadAsGiven(choices.plain, dense)
    if schema.is_sparse and not dense:
        return _weighted(plan, choices)
    changed: dict[int, Plan] = {}
    for place, column in enumerate(choices.plain):
        if column in choices.bins:
            changed[place] = BinNumbers.of(ReadNumbers((column,)), count=choices.bins[column])
        elif column in choices.pools:
            changed[place] = _read(column, schema, choices)
        if column in choices.weights:
            numbers = changed.get(place, ReadNumbers((column,)))
            changed[place] = Multiply.of(numbers, factors=(choices.weights[column],))
    return Replace.of(plan, *changed.values(), places=tuple(changed)) if changed else plan


def _plain_parts(schema: Schema, choices: Choices, encoding: Encoding) -> Iterator[Plan]:
    def is_numeric(column: int) -> bool:
        return choices.gives_numbers(column, schema)

    def joins_a_block(column: int) -> bool:
        return is_numeric(column) and not (encoding.numbers_singly or column in choices.weights)

    columns = list(choices.plain)
    exceptions = (schema.symbols, schema.dates, schema.text, choices.bins, choices.weights)
    if columns and not (any(exceptions) or encoding.numbers_singly):  # There may be millions.
        yield encoding.numbers(ReadNumbers(choices.plain))
        return
    if encoding.numbers_first:
        columns.sort(key=is_numeric, reverse=True)
    for is_block, run in groupby(columns, joins_a_block):
        if is_block:
            yield encoding.numbers(ReadNumbers(tuple(run)))
            continue
        for column in run:
            step = encoding.numbers if is_numeric(column) else encoding.symbols
            part = step(_read(column, schema, choices))
            if column in choices.weights and not encoding.is_ordinal:
                part = Multiply.of(part, factors=(choices.weights[column],))
            yield part


def _read(column: int, schema: Schema, choices: Choices) -> Plan:
    if column in choices.bins:
        return BinSymbols.of(ReadNumbers((column,)), count=choices.bins[column])
    if column in choices.pools:
        return Pool.of(ReadSymbols((column,)), least=choices.pools[column])
    is_numeric = schema.kind(column) is Kind.NUMBERS
    return ReadNumbers((column,)) if is_numeric else ReadSymbols((column,))


def _calendar(dates: Sequence[int], encoding: Encoding) -> list[Plan]:
    """A linear model needs an indicator for each month, day, weekday and hour."""
    parts = [
        CalendarPart((ReadMoments((column,)),), part)
        for column in dates
        for part in encoding.calendar
    ]
    if encoding.numbers_first:
        parts.sort(key=lambda each: each.part != "year")
    return [
        encoding.numbers(each)
        if each.part == "year" or encoding.is_ordinal or encoding.gives_cells
        else encoding.symbols(NumbersAsSymbols.of(each))
        for each in parts
    ]


def _weighted(plan: Plan, choices: Choices) -> Plan:
    if not choices.weights:
        return plan
    return Multiply.of(plan, factors=tuple(choices.weights.get(c, 1.0) for c in choices.plain))
