"""What a column holds: numbers, symbols, dates or free text."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from enum import StrEnum
from itertools import islice
from numbers import Real
from types import NoneType

import numpy as np

from gaopt.columns.dates import first_non_date, fitting_patterns, is_date
from gaopt.columns.frames import Cells, is_null
from gaopt.columns.numbers import MISSING, find_code, is_missing, parse_column
from gaopt.columns.spelling import as_text
from gaopt.columns.units import DURATION, DURATION_TYPES, plain_text, unit_of

_SAMPLE = 500
_FEWEST_TEXTS = 20
_SPACES_IN_TEXT = 2  # On average.


class Kind(StrEnum):
    NUMBERS = "numbers"
    SYMBOLS = "symbols"
    DATES = "dates"
    TEXT = "text"


def kind_of_objects(cells: Cells) -> Kind:
    """By the cells' types alone, so strings are symbols."""
    if cells.dtype.kind == "M":
        return Kind.DATES
    if cells.dtype != object:
        return Kind.NUMBERS if cells.dtype.kind in "fiub" else Kind.SYMBOLS
    types = set(map(type, cells)) - {NoneType}
    is_duration = np.timedelta64 in types  # To Python, NumPy's is a whole number.
    if all(issubclass(each, Real | Decimal | np.bool_) for each in types) and not is_duration:
        return Kind.NUMBERS
    present = (cell for cell in cells if not is_null(cell))
    are_dates = any(issubclass(each, date | np.datetime64) for each in types) and all(
        isinstance(cell, date | np.datetime64) for cell in present
    )
    return Kind.DATES if are_dates else Kind.SYMBOLS


def are_truth_values(cells: Cells) -> bool:
    if cells.dtype != object:
        return cells.dtype == bool
    are_truths = (isinstance(cell, bool | np.bool_) for cell in cells if not is_null(cell))
    return next(are_truths, False) and all(are_truths)


def kind_of_strings(cells: Sequence[object]) -> Kind:
    """Of a data frame's column that its reader left as strings, as in the file that it came from.

    Bare whole numbers stay symbols: every reader takes those for numbers, so somebody meant codes.
    """
    if not all(issubclass(each, str | Real | NoneType) for each in set(map(type, cells))):
        return Kind.SYMBOLS
    texts = list(dict.fromkeys(map(as_text, cells)))
    numbers = parse_column(texts, "point")
    if numbers is not None and not np.isnan(numbers).all() and not _has_codes(texts, numbers):
        is_bare = all(text.lstrip("-").isdigit() for text in texts if text)
        return Kind.SYMBOLS if is_bare else Kind.NUMBERS
    if holds_dates(texts):
        return Kind.DATES
    return Kind.TEXT if is_free_text(cells) else Kind.SYMBOLS


def notation_of(cells: Cells) -> tuple[Kind, str] | None:
    """The kind and the notation of numbers that have a unit, or of dates that need a pattern.

    Dates that fit several patterns have none.
    """
    present = [cell for cell in cells if not is_null(cell)]
    if present and all(isinstance(cell, DURATION_TYPES) for cell in present):
        return Kind.NUMBERS, DURATION
    if not all(isinstance(cell, str) for cell in present):
        return None
    if unit := unit_of(present):
        numbers = parse_column([plain_text(text, unit) for text in present], "point")
        return None if numbers is None else (Kind.NUMBERS, unit)
    patterns = fitting_patterns(present)
    return (Kind.DATES, patterns[0]) if len(patterns) == 1 else None


def holds_dates(texts: Sequence[str]) -> bool:
    return first_non_date(texts) is None and any(map(is_date, texts))


def is_free_text(cells: Iterable[object]) -> bool:
    """Whether the cells are phrases of several words, which mostly differ."""
    filled = (cell for cell in cells if isinstance(cell, str) and not is_missing(cell))
    sample = list(islice(filled, _SAMPLE))
    distinct = {cell.strip() for cell in sample}
    if len(distinct) < max(_FEWEST_TEXTS, len(sample) / 2):
        return False
    return sum(len(text.split()) - 1 for text in distinct) >= _SPACES_IN_TEXT * len(distinct)


def _has_codes(texts: Sequence[str], numbers: Cells) -> bool:
    whole = (text for text, n in zip(texts, numbers, strict=True) if n % 1 == 0)
    return find_code(text for text in whole if text not in MISSING) is not None
