"""Columns that give each row a number of its own: a target quantity, a weight, a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gaopt.columns.dates import DATE_FORM, as_seconds, date_form, is_date
from gaopt.columns.numbers import is_missing, is_number
from gaopt.columns.units import UNITS, plain_text
from gaopt.datasets.formats.columns import Numbers, read_numbers
from gaopt.datasets.formats.grid import Grid
from gaopt.errors import GaoptError
from gaopt.text import shown

Places = Mapping[str, int]  # From a field of `Dataset` to its column.
_NOUNS = {"y": "target", "weights": "weight", "order": "time"}


def read_with_numbers(
    grid: Grid,
    places: Places,
    wanted: Mapping[int, bool],
    notations: Mapping[int, str],
    mark: str | None,
    usual: str | None,
) -> tuple[dict[str, Any], dict[int, Numbers], str | None]:
    """The values at `places`, then what `read_numbers` gives. All share one decimal mark."""
    values = {}
    for role, index in places.items():
        notation = notations.get(index)
        pattern = None if notation in UNITS else notation
        dated = role == "order" and bool(pattern or is_date(grid.column(index, 1)[0]))
        _check_cells(grid, role, index, dated, notation)
        if dated:
            values[role] = as_seconds(np.array(grid.column(index), dtype=object), pattern)
    own = {index: True for role, index in places.items() if role not in values}
    numbers, found = read_numbers(grid, {**wanted, **own}, notations, mark, usual, unremarked=own)
    values = {role: numbers[index] for role, index in places.items() if index in own} | values
    if "weights" in values:
        _check_weights(grid, places["weights"], values["weights"])
    return values, {index: numbers[index] for index in wanted if index in numbers}, found


def _check_cells(grid: Grid, role: str, index: int, dated: bool, notation: str | None) -> None:
    def fits(text: str) -> bool:
        return is_date(text, notation) if dated else is_number(plain_text(text, notation))

    text = next((text for text in dict.fromkeys(grid.column(index)) if not fits(text)), None)
    if text is None:
        return
    if is_missing(text):
        cause = "is missing. Fill it in" + (", give --skip-unlabelled" if role == "y" else "")
    elif role == "order":
        form = date_form(notation) if dated else f"a number or {DATE_FORM}"
        cause = f"is {shown(text)}, not {form}. Fix it, give --date-format"
    else:
        cause = f"is {shown(text)}, not a number. Fix it"
    raise grid.table.refusal(
        grid.line_of(index, text),
        f"the {_NOUNS[role]} in {grid.title(index)} {cause}, delete the row, or choose another "
        f"column with --{'target' if role == 'y' else role}.",
    )


def _check_weights(grid: Grid, index: int, weights: Numbers) -> None:
    negative = np.flatnonzero(weights < 0)
    if len(negative):
        row = negative[0]
        cause = f"the weight in {grid.title(index)} is {weights[row]:g}, but none may be negative."
        raise grid.table.refusal(grid.table.lines[row], cause)
    if not weights.any():
        raise GaoptError(f"{grid.table.path}: every weight in {grid.title(index)} is 0.")
