"""Dates and times, which a table holds as ISO text, as objects, or as NumPy's own."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.frames import Cells, is_null
from gaopt.columns.numbers import is_missing

EPOCH, DAY = np.datetime64(0, "s"), np.timedelta64(1, "D")
DATE_FORM = "a date written as 2024-03-31 or 2024-03-31 14:30"
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9].*)?")
_START, _START_IN_UTC = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC)


def as_seconds(cells: Cells) -> NDArray[np.float64]:
    """Since 1970, in UTC where a zone is given, and with NaN for what is missing."""
    if cells.dtype.kind == "M":
        return (cells.astype("datetime64[us]") - EPOCH) / np.timedelta64(1, "s")
    return np.fromiter(map(_seconds, cells.tolist()), float, len(cells))


def as_moments(cells: Cells) -> NDArray[np.datetime64]:
    """To the second. What is missing becomes NaT."""
    return np.floor(as_seconds(cells)).astype("datetime64[s]")


def utc_offsets(cells: Cells) -> NDArray[np.float64]:
    """The seconds by which each time is ahead of UTC, or NaN if it has no zone."""
    moments = map(_moment, cells.tolist())
    offsets = (None if moment is None else moment.utcoffset() for moment in moments)
    return np.array([np.nan if each is None else each.total_seconds() for each in offsets], float)


def as_days(cells: Cells) -> NDArray[np.float64]:
    """Since 1970, with NaN for what is missing."""
    return (as_moments(cells) - EPOCH) / DAY


def iso_text(cell: object) -> str:
    """A date in any form, or "" for a missing one. Anything else is a ValueError."""
    moment = _moment(cell)
    return "" if moment is None else moment.isoformat(" ").removesuffix(" 00:00:00")


def is_date(text: str) -> bool:
    try:
        return _moment(text) is not None
    except ValueError:
        return False


def first_non_date(texts: Iterable[str]) -> str | None:
    return next((text for text in texts if not (is_date(text) or _is_blank(text))), None)


def _is_blank(text: str) -> bool:
    return is_missing(text) or text == "NaT"


def _seconds(cell: object) -> float:
    if (moment := _moment(cell)) is None:
        return np.nan
    return (moment - (_START_IN_UTC if moment.tzinfo else _START)).total_seconds()


def _moment(cell: object) -> datetime | None:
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
    raise ValueError(f"{cell!r} is not {DATE_FORM}")
