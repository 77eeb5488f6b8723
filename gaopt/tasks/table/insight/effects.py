"""Partial dependence: how a column moves the model's mean prediction."""

from collections.abc import Sequence

import numpy as np

from gaopt.columns.frames import Cells, Positions
from gaopt.columns.kinds import Kind
from gaopt.columns.table import Table
from gaopt.columns.typed import Floats
from gaopt.runs.insight_records import Effect
from gaopt.tasks.table.insight.probe import Probe, Swap

MOST_EFFECTS, MOST_VALUES, MOST_CLASSES = 4, 6, 3
QUANTILES = np.linspace(0.05, 0.95, MOST_VALUES)
FEWEST_ALIKE = 3  # A rarer symbol may name a person, and a report gets passed around.


def effects(
    probe: Probe, columns: Sequence[int], n_rows: int, rng: np.random.Generator
) -> list[Effect]:
    """For the first few of `columns` that have values to show, as means over `n_rows` rows."""
    table, rows = Table(probe.data.schema, probe.cells), probe.draw(n_rows, rng)
    examples: dict[int, dict[str, int]] = {}
    for column in columns:
        if len(examples) < MOST_EFFECTS and len(found := _examples(table, column)) > 1:
            examples[column] = found
    if not examples:
        return []
    swaps = [
        Swap(rows, np.full(n_rows, donor), [column])
        for column, own in examples.items()
        for donor in own.values()
    ]
    ends = np.cumsum([len(own) for own in examples.values()])
    means = np.split(np.array([each.mean(axis=0) for each in probe.ask(swaps)]), ends[:-1])
    shown = _answers_to_show(probe, means)
    return [
        Effect(
            feature=probe.data.feature_names[column],
            values=list(examples[column]),
            is_ordered=table.schema.kind(column) is not Kind.SYMBOLS,
            means={name: own[:, place].tolist() for name, place in shown.items()},
        )
        for column, own in zip(examples, means, strict=True)
    ]


def _examples(table: Table, column: int) -> dict[str, int]:
    """Typical values of a column, as text, each with a row that has it. Free text has none."""
    kind = table.schema.kind(column)
    if kind is Kind.NUMBERS:
        numbers = table.numbers([column])[:, 0]
        return {_short(numbers[row]): row for row in _spread(numbers, ~np.isnan(numbers))}
    if kind is Kind.DATES:
        moments = table.moments(column)
        rows = _spread(moments, ~np.isnat(moments))
        texts = np.datetime_as_string(moments[rows], "auto").tolist()
        return dict(zip(texts, rows, strict=True))
    if kind is Kind.TEXT:
        return {}
    symbols = table.symbols(column)
    common = [value for value, count in symbols.counts().items() if count >= FEWEST_ALIKE]
    cells = symbols.cells()
    return {value: int(np.argmax(cells == value)) for value in common[:MOST_VALUES]}


def _spread(values: Cells, is_known: Cells) -> list[int]:
    """Rows whose values span the column, in rising order."""
    known = np.flatnonzero(is_known)
    distinct, firsts, counts = np.unique(values[known], return_index=True, return_counts=True)
    if len(distinct) <= MOST_VALUES:
        return known[firsts].tolist()
    places: Positions = np.unique(np.searchsorted(counts.cumsum(), QUANTILES * len(known)))
    if len(places) < 3:  # One value, such as 0, fills most of the column.
        places = np.union1d(places, (QUANTILES[1::2] * len(distinct)).astype(np.intp))
    return known[firsts[places]].tolist()


def _short(number: float) -> str:
    return f"{number:.0f}" if 1e3 <= abs(number) < 1e12 else f"{number:.4g}"


def _answers_to_show(probe: Probe, means: Sequence[Floats]) -> dict[str, int]:
    """The quantity; or the rarer of two classes; or the classes that move most."""
    if probe.classes is None:
        return {probe.data.target: 0}
    if len(probe.classes) == 2:
        places = [int(probe.truth().sum(axis=0)[1] <= len(probe.data) / 2)]
    else:
        moves = np.sum([np.ptp(own, axis=0) for own in means], axis=0)
        places = np.argsort(-moves, kind="stable")[:MOST_CLASSES].tolist()
    return {str(probe.classes[place]): place for place in places}
