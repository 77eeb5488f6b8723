"""What each feature holds: numbers, symbols, dates or free text."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from gaopt.columns.dates import iso_text
from gaopt.columns.frames import Cells
from gaopt.columns.kinds import holds_dates, is_free_text
from gaopt.columns.numbers import is_missing
from gaopt.columns.spelling import Spelling
from gaopt.datasets.formats.columns import Numbers, read_symbols
from gaopt.datasets.formats.grid import Grid, find_columns
from gaopt.datasets.formats.options import ReadingOptions
from gaopt.errors import GaoptError
from gaopt.text import shown


def asked_types(
    grid: Grid, choices: ReadingOptions, names: list[str], features: list[int]
) -> tuple[set[int], set[int], set[int]]:
    """The columns that the user wants as numbers, as symbols and as text."""
    path = grid.table.path
    numeric, symbolic = (
        set() if wanted == "all" else set(find_columns(wanted, names, f"{path}: --{option}"))
        for option, wanted in (("numeric", choices.numeric), ("symbolic", choices.symbolic))
    )
    if numeric & symbolic or choices.numeric == choices.symbolic == "all":
        raise GaoptError(f"{path}: a column cannot be both --numeric and --symbolic.")
    text = set(find_columns(choices.text, names, f"{path}: --text"))
    may_be_text = set(features) - numeric - symbolic
    if refused := text - may_be_text:
        index = min(refused)
        cause = "it is also --numeric or --symbolic" if index in features else "it is no feature"
        raise GaoptError(f"{path}: {shown(names[index])} cannot go to --text, as {cause}.")
    if choices.numeric == "all":
        numeric = set(features) - symbolic - text
    if choices.symbolic == "all" or grid.table.format in ("compact", "binary"):
        symbolic = set(features) - numeric - text
    return numeric, symbolic, text


def maybe_numeric(grid: Grid, columns: Iterable[int], asked: Collection[int]) -> dict[int, bool]:
    """Those of `columns` that may be numeric, each with whether it has to be."""
    if (declared := grid.table.declared_numeric) is None:
        return {index: index in asked for index in columns}
    return {index: True for index in columns if declared[index] or index in asked}


def guessed_types(grid: Grid, columns: Iterable[int]) -> tuple[set[int], set[int]]:
    """Those of `columns` that hold dates, and those that hold free text."""
    free = [index for index in columns if index not in grid.table.categories]
    dates = {index for index in free if holds_dates(grid.column(index))}
    # TiMBL's files have no header, and no text.
    text = {index for index in free if grid.names and is_free_text(grid.column(index))} - dates
    for index in sorted(text):
        grid.table.notes.append(f"{grid.title(index)} read as free text (see --symbolic)")
    return dates, text


def read_features(
    grid: Grid,
    features: list[int],
    numbers: Mapping[int, Numbers],
    text: Collection[int],
    patterns: Mapping[int, str],
    known: Mapping[int, Spelling],
) -> Cells:
    """`known` has the training rows' symbols, by their feature's place. Dates become ISO text."""
    X = np.empty((len(grid), len(features)), dtype=object)
    for place, index in enumerate(features):
        if index in numbers:
            X[:, place] = numbers[index]
        elif index in patterns:
            in_iso = {cell: iso_text(cell, patterns[index]) for cell in set(grid.column(index))}
            X[:, place] = [in_iso[cell] for cell in grid.column(index)]
        elif index in text:
            X[:, place] = ["" if is_missing(cell) else cell.strip() for cell in grid.column(index)]
        else:
            X[:, place] = read_symbols(grid, index, known.get(place))
    return X
