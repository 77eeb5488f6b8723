"""Warnings about tables that read well but would mislead."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.formats.grid import Grid
from gaopt.datasets.formats.header import name_key
from gaopt.datasets.formats.numbers import parse_number
from gaopt.text import listed, shown

_ENOUGH_ROWS = 10
_SAMPLE_ROWS = 2000


def training_warnings(grid: Grid, data: Dataset, features: Sequence[int]) -> Iterator[str]:
    labels = data.y.tolist()
    yield from _similar_labels(grid, labels)
    classes = len(set(labels))
    if len(data) >= _ENOUGH_ROWS and classes > len(data) / 2:
        yield (
            f"the class column has {classes:,} values in {len(data):,} rows. "
            "If it is not the class, give --target."
        )
    if "?" in labels and (grid.names or classes <= 3):
        line = grid.table.lines[labels.index("?")]
        yield f"'?' on line {line} is read as a class of its own, not as a missing one."
    if len(data) < _ENOUGH_ROWS:
        return
    for column, index in zip(data.X.T, features, strict=True):
        title, advice = grid.title(index), f"Leave it out with --ignore {index + 1}."
        if _is_identifier(column, grid.names[index] if grid.names else ""):
            yield f"{title} differs in every row, like an identifier. {advice}"
        elif _copies(column[:_SAMPLE_ROWS], labels[:_SAMPLE_ROWS]) and _copies(column, labels):
            yield f"{title} copies the class, so scores will be too good. {advice}"
        elif column[0] == "" and grid.is_empty(index):
            yield f"{title} is empty. {advice}"


def _similar_labels(grid: Grid, labels: list[str]) -> Iterator[str]:
    first_seen: dict[object, str] = {}
    pairs = []
    for label in dict.fromkeys(labels):
        number = parse_number(label, "point")
        key = (name_key(label).replace(" ", "").rstrip(".") or label) if number is None else number
        if first_seen.setdefault(key, label) != label:
            pairs.append((first_seen[key], label))
    if pairs:
        examples = [
            f"{shown(first)} and {shown(other)} (line {grid.table.lines[labels.index(other)]})"
            for first, other in pairs[:3]
        ]
        yield (
            "labels that differ only in case, spacing, a final dot or the spelling of a number "
            f"stay separate classes: {'; '.join(examples)}{'; ...' if pairs[3:] else '.'}"
        )


def _is_identifier(column: NDArray[Any], name: str) -> bool:
    start = column[:_SAMPLE_ROWS]
    if len(set(start)) < len(start):
        return False
    if isinstance(column[0], str):
        return len(set(column)) == len(column)
    numbers = column.astype(float)
    if not (numbers == np.round(numbers)).all() or len(np.unique(numbers)) < len(numbers):
        return False
    # Measurements can be distinct whole numbers too, but are neither dense nor in order.
    dense, rising = np.ptp(numbers) < 2 * len(numbers), (np.diff(numbers) > 0).all()
    return bool(dense or rising or name_key(name).endswith("id"))


def _copies(column: NDArray[Any], labels: list[str]) -> bool:
    """Whether values and labels pair off one to one, under whatever names."""
    return len(set(zip(column, labels, strict=True))) == len(set(column)) == len(set(labels))


def mismatch_warnings(rows: Dataset, known: Dataset, labelled: bool) -> Iterator[str]:
    """Signs that the columns of `rows` do not mean what those of `known` do."""
    strange = []
    for index, name in enumerate(known.feature_names):
        if known.numeric[index] or len(set(known.X[:_SAMPLE_ROWS, index])) > min(
            len(known) / 5, 50
        ):
            continue
        if set(rows.X[:_SAMPLE_ROWS, index]).isdisjoint(known.X[:, index]):
            strange.append(shown(name))
    if strange:
        yield f"no value of {listed(strange)} occurs in the training rows. Check the columns."
    if labelled and (unseen := sorted(set(rows.y) - set(known.y))):
        names = listed([shown(label) for label in unseen])
        yield f"no training row has the class {names}, so those rows cannot be right."
