"""Keeping text within a terminal's width, in any script."""

import re
from dataclasses import replace

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from gaopt.report.text import TextTable
from gaopt.text import printable

WIDTH, WIDEST_NAME = 100, 40
MORE = "..."  # Every encoding of a terminal has these.
GLUE = "\ue000"  # No printable text has it.


def clipped(text: str, width: int = WIDTH) -> str:
    """The text as one line, without the end that does not fit."""
    text = printable(text)
    return text if cell_len(text) <= width else set_cell_size(text, width - len(MORE)) + MORE


def wrapped(text: str, width: int = WIDTH, most: int | None = None) -> list[str]:
    """The text in lines, of which there are at `most` so many."""
    glued = re.sub(r" (?=\(\d+\))", GLUE, printable(text))  # A feature keeps its number.
    lines = [line.plain.replace(GLUE, " ").rstrip() for line in Text(glued).wrap(Console(), width)]
    if most is None or len(lines) <= most:
        return lines
    last = wrapped(lines[most - 1], width - len(MORE) - 1)[0]
    return [*lines[: most - 1], f"{last} {MORE}"]


def fitted(table: TextTable) -> str:
    """The table in aligned columns, with long names cut short."""
    rows = [[clipped(cell, WIDEST_NAME) for cell in row] for row in table.rows]
    return replace(table, rows=rows).text()
