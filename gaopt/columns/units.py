"""Numbers that are written with a unit: percentages, amounts of money, and durations.

A column has one unit. Taking it off a cell leaves the text of a plain number, which is then read
under the column's decimal mark like any other.
"""

import re
from collections.abc import Iterable
from datetime import time, timedelta

import numpy as np

from gaopt.columns.frames import Cells
from gaopt.columns.numbers import is_missing, is_number

DURATION = "duration"
DURATION_TYPES = (timedelta, np.timedelta64, time)  # A time of day counts from midnight.
_SIGNS = "%$€£¥₹"
UNITS = (DURATION, *_SIGNS)
_DIGITS = r"[0-9.,]+(?:[\s'][0-9][0-9.,]*)*"
_MINUS = "[-+\u2212]?"
_AMOUNT = re.compile(rf"({_MINUS})([{_SIGNS}]?)\s?({_MINUS}{_DIGITS})\s?([{_SIGNS}]?)")
_SECONDS = "[0-9]{1,12}(?:[.,][0-9]+)?"
# As Python, pandas and spreadsheets write them: 1 day, 2:30:00 or -1 days +02:30:00 or 26:30:00.
_CLOCK = re.compile(
    r"(?:(?P<days>-?[0-9]{1,9}) days?,? ?\+?)?"
    rf"(?:(?P<minus>-)?(?P<hours>[0-9]{{1,9}}):(?P<minutes>[0-5][0-9]):(?P<seconds>{_SECONDS}))?"
)
_ISO = re.compile(
    r"(?P<minus>-)?P(?:(?P<days>-?[0-9]{1,9})D)?T(?=[0-9])(?:(?P<hours>[0-9]{1,9})H)?"
    rf"(?:(?P<minutes>[0-9]{{1,9}})M)?(?:(?P<seconds>{_SECONDS})S)?"
)
_LENGTHS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}


def unit_of(texts: Iterable[str]) -> str | None:
    """The unit that all filled cells have, if there is one. A zero needs none."""
    unit = None
    for text in texts:
        if _is_blank(text) or text.strip() == "0":
            continue
        found = _split(text)
        if found is None or unit not in (None, found[0]):
            return None
        unit = found[0]
    return unit


def is_quantity(text: str) -> bool:
    """Whether it is a number, with or without a unit."""
    return is_number(text) or _split(text) is not None


def plain_text(text: str, unit: str | None) -> str:
    """Without `unit`: 12.5% is 0.125, and a duration is seconds. Other text stays as it is."""
    if unit is None:
        return text
    if _is_blank(text):
        return ""
    found = _split(text)
    return found[1] if found and found[0] == unit else text


def plain_cells(cells: Cells, unit: str | None) -> Cells:
    """As `plain_text`, for cells of any type. A number is taken to be plain already."""
    if unit is None or cells.dtype.kind in "fiub":
        return cells
    written = (duration_text(c) if isinstance(c, DURATION_TYPES) else c for c in cells)
    plain = (plain_text(cell, unit) if isinstance(cell, str) else cell for cell in written)
    return np.fromiter(plain, object, len(cells))


def duration_text(cell: timedelta | np.timedelta64 | time) -> str:
    """As a file would hold it. A missing one is empty."""
    if isinstance(cell, np.timedelta64):
        return "" if np.isnat(cell) else str(cell.astype("timedelta64[us]").item())
    return cell.strftime("%H:%M:%S.%f") if isinstance(cell, time) else str(cell)


def _is_blank(text: str) -> bool:
    return is_missing(text) or text == "NaT"


def _split(text: str) -> tuple[str, str] | None:
    """Its unit and its plain number."""
    text = text.strip()
    if text and (span := _CLOCK.fullmatch(text) or _ISO.fullmatch(text)):
        parts = (float((span[name] or "0").replace(",", ".")) * n for name, n in _LENGTHS.items())
        # An exponent needs no decimal mark.
        return DURATION, f"{span['minus'] or ''}{round(sum(parts) * 1e6)}e-6"
    if text.startswith("(") and text.endswith(")"):  # As accountants write a loss.
        text = f"-{text[1:-1]}"
    if not (amount := _AMOUNT.fullmatch(text)):
        return None
    unit, number = amount[2] + amount[4], amount[1] + amount[3]
    if len(unit) != 1 or not is_number(number):
        return None
    return unit, f"{number}e-2" if unit == "%" else number
