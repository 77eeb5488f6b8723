"""Rows of text as a format yields them, before any column has a meaning."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.text import counted

MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000
_TRIAL_ROWS = 2000

Row = tuple[str, ...]
Records = Iterable[tuple[int, Sequence[str]]]


@dataclass
class RawTable:
    path: Path
    format: str
    rows: list[Row] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # Where each row starts in the file.
    names: list[str] | None = None
    header_line: int = 0  # The last line above the rows.
    declared_numeric: list[bool] | None = None
    categories: set[int] = field(default_factory=set)  # Columns that are declared as such.
    date_patterns: dict[int, str] = field(default_factory=dict)  # Those that are declared.
    unreadable: dict[int, str] = field(default_factory=dict)  # Columns of a type without a use.
    is_frame: bool = False  # A data frame is read as a Parquet file is.
    width: int | None = None  # What --width means for this format.
    sheet: str | None = None
    encoding: str | None = None  # Unless it is Unicode, or the text is ASCII.
    index_levels: int = 0  # The last columns, if they come from pandas' index.
    plain_lines: int = 0  # The filled lines of a file that is bare UTF-8.
    matrix: Any = None  # Features that stay sparse; `rows` then holds only the classes.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def refusal(self, line: int, cause: str) -> GaoptError:
        unit = "row" if self.format in ("xlsx", "parquet") else "line"
        return GaoptError(f"{self.path}{f', {unit} {line}' if line else ''}: {cause}")

    def check_size(self, line: int, cells: int, columns: int) -> None:
        for size, limit, unit in ((columns, MAX_COLUMNS, "columns"), (cells, MAX_CELLS, "cells")):
            if size > limit:
                raise self.refusal(line, f"the table exceeds the limit of {limit:,} {unit}.")

    def fill(self, records: Records) -> None:
        """Keep every record that holds anything."""
        rows, lines = self.rows, self.lines
        repetitive, cells, empty = True, 0, 0
        for line, fields in records:
            if not (fields and (fields[0].strip() or "".join(fields).strip())):
                empty += len(fields) > 1
                continue
            cells += len(fields)
            if cells > MAX_CELLS or len(fields) > MAX_COLUMNS:
                self.check_size(line, cells, len(fields))
            # Sharing equal strings saves most of the memory for symbols, but only slows numbers.
            rows.append(tuple(map(sys.intern, fields) if repetitive else fields))
            lines.append(line)
            if len(rows) == _TRIAL_ROWS:
                repetitive = len(set().union(*rows)) < cells / 3
        if empty:
            self.notes.append(f"{counted(empty, 'empty row')} skipped")

    def drop_top(self, count: int) -> None:
        self.header_line = self.lines[count - 1]
        del self.rows[:count], self.lines[:count]


def filled_lines(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip(" \t"))
