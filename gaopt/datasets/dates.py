"""Dates and times, which a table holds as ISO text, as objects, or as NumPy's own."""

from datetime import UTC, date, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

EPOCH, DAY = np.datetime64(0, "s"), np.timedelta64(1, "D")


def as_moments(cells: NDArray[Any]) -> NDArray[np.datetime64]:
    """To the second, and in UTC where a zone is given. What is missing becomes NaT."""
    if cells.dtype.kind != "M":
        cells = np.array([_moment(cell) for cell in cells.tolist()], dtype=object)
    return cells.astype("datetime64[s]")


def as_days(cells: NDArray[Any]) -> NDArray[np.float64]:
    """Since 1970, with NaN for what is missing."""
    return (as_moments(cells) - EPOCH) / DAY


def _moment(cell: Any) -> date | np.datetime64 | None:
    if cell is None or cell != cell or cell == "":
        return None
    if isinstance(cell, str):
        cell = datetime.fromisoformat(cell)
    return cell.astimezone(UTC).replace(tzinfo=None) if getattr(cell, "tzinfo", None) else cell
