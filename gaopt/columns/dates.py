"""Dates and times, which a table holds as text, as objects, or as NumPy's own.

ISO text is always a date. Other text is one if it fits the column's `pattern`.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.date_patterns import USUAL_PATTERNS, parse_date
from gaopt.columns.frames import Cells, is_null
from gaopt.columns.numbers import is_missing

EPOCH, DAY = np.datetime64(0, "s"), np.timedelta64(1, "D")
DATE_FORM = "a date written as 2024-03-31 or 2024-03-31 14:30"
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9].*)?")
_MAYBE_DATE = re.compile(
    r"\s*(\w+[-/. ]\w+[-/., ]+[0-9]{1,4}|[0-9]+[A-Za-z]{3}[0-9])"
)  # For speed.
_START, _START_IN_UTC = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC)


def as_seconds(cells: Cells, pattern: str | None = None) -> NDArray[np.float64]:
    """Since 1970, in UTC where a zone is given, and with NaN for what is missing."""
    if cells.dtype.kind == "M":
        return (cells.astype("datetime64[us]") - EPOCH) / np.timedelta64(1, "s")
    return np.fromiter((_seconds(cell, pattern) for cell in cells.tolist()), float, len(cells))


def as_moments(cells: Cells, pattern: str | None = None) -> NDArray[np.datetime64]:
    """To the second. What is missing becomes NaT."""
    return np.floor(as_seconds(cells, pattern)).astype("datetime64[s]")


def utc_offsets(cells: Cells, pattern: str | None = None) -> NDArray[np.float64]:
    """The seconds by which each time is ahead of UTC, or NaN if it has no zone."""
    moments = (_moment(cell, pattern) for cell in cells.tolist())
    offsets = (None if moment is None else moment.utcoffset() for moment in moments)
    return np.array([np.nan if each is None else each.total_seconds() for each in offsets], float)


def as_days(cells: Cells) -> NDArray[np.float64]:
    """Since 1970, with NaN for what is missing."""
    return (as_moments(cells) - EPOCH) / DAY


def iso_text(cell: object, pattern: str | None = None) -> str:
    """A date in any form, or "" for a missing one. Anything else is a ValueError."""
    moment = _moment(cell, pattern)
    return "" if moment is None else moment.isoformat(" ").removesuffix(" 00:00:00")


def is_date(text: str, pattern: str | None = None) -> bool:
    try:
        return _moment(text, pattern) is not None
    except ValueError:
        return False


def first_non_date(texts: Iterable[str], pattern: str | None = None) -> str | None:
    seen = set()
    for text in texts:
        if text not in seen and not (is_date(text, pattern) or _is_blank(text)):
            return text
        seen.add(text)
    return None


def fitting_patterns(texts: Sequence[str]) -> list[str]:
    """The usual patterns under which all `texts` are dates. ISO dates need none."""
    first = first_non_date(texts)
    if first is None or not _MAYBE_DATE.match(first):
        return []
    return [pattern for pattern in USUAL_PATTERNS if first_non_date(texts, pattern) is None]


def date_form(pattern: str | None) -> str:
    """What a message calls a date of this pattern."""
    return f"a date written as {pattern} or as 2024-03-31" if pattern else DATE_FORM


def _is_blank(text: str) -> bool:
    return is_missing(text) or text == "NaT"


def _seconds(cell: object, pattern: str | None) -> float:
    if (moment := _moment(cell, pattern)) is None:
        return np.nan
    return (moment - (_START_IN_UTC if moment.tzinfo else _START)).total_seconds()


def _moment(cell: object, pattern: str | None = None) -> datetime | None:
    # A frame's reader takes 20240331 for a number.
    is_written = isinstance(cell, str | Real)
    if pattern and is_written and (moment := parse_date(str(cell).strip(), pattern)):
        return moment
    if isinstance(cell, str):
        if _ISO.fullmatch(text := cell.strip()):
            return datetime.fromisoformat(text)
        if _is_blank(text):
            return None
    elif is_null(cell):
        return None
    elif isinstance(cell, np.datetime64):
        return _moment(cell.astype("datetime64[us]").item())
    elif isinstance(cell, datetime):  # That of pandas is slow, and spans fewer years.
        return datetime.combine(cell.date(), cell.timetz())
    elif isinstance(cell, date):
        return datetime(cell.year, cell.month, cell.day)
    raise ValueError(f"{cell!r} is not {date_form(pattern)}")
