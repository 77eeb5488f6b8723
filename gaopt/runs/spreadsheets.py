"""Cells of CSV files. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

import csv
import io
import re
from collections.abc import Iterable

from gaopt.text import printable

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]\d+)?|-")  # A lone dash stands for a missing number.


def inert(cell: str) -> str:
    """The cell as text that no spreadsheet runs."""
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def number_or_inert(cell: str) -> str:
    """As `inert`, but a number keeps its sign."""
    return cell if _NUMBER.fullmatch(cell) else inert(cell)


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    """The rows as the contents of a CSV file."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()
