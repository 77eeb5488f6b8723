"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

from gaopt.datasets.formats import text
from gaopt.datasets.formats.options import ReadingOptions
from gaopt.datasets.formats.table import RawTable
from gaopt.errors import GaoptError
from gaopt.text import listed, shown

_MERGED = re.compile(rb"<(?:\w+:)?mergeCell ref=.([A-Z]+[0-9]+:[A-Z]+[0-9]+)")


def read_workbook(table: RawTable, content: bytes, choices: ReadingOptions, unmerges: bool) -> None:
    """Read the chosen sheet, or else one named `table.sheet`, or else the first with a table.

    If it `unmerges`, each of several merged cells gets their value.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They concern styles and extensions, not values.
            _read(table, content, choices)
            if unmerges and table.rows:
                _unmerge(table, _merged_ranges(content, table.sheet))
    except (GaoptError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise GaoptError(
            f"{table.path} is not a readable xlsx workbook ({error}). "
            "Save it as xlsx or CSV, or unpack it if it is a zip archive."
        ) from error
    # A table may start in any column, and a row's empty last cells are not stored.
    margin = min((next(i for i, c in enumerate(row) if c.strip()) for row in table.rows), default=0)
    width = max(map(len, table.rows), default=0)
    table.check_size(1, len(table.rows) * width, width)
    table.rows = [row[margin:] + ("",) * (width - len(row)) for row in table.rows]


def _read(table: RawTable, content: bytes, choices: ReadingOptions) -> None:
    from openpyxl import load_workbook

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > text.MAX_BYTES:
            raise GaoptError(f"{table.path} unpacks beyond the limit of {text.MAX_BYTES:,} bytes.")
    load = partial(load_workbook, read_only=True)
    with closing(load(io.BytesIO(content), data_only=True)) as book:
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if not (titles := _candidates(table, sheets, choices.sheet)):
            return
        title = table.sheet = max(titles, key=lambda title: _promise(sheets[title], choices))
        table.fill(_records(sheets[title], choices))
        if any("" in row for row in table.rows) or len(set(map(len, table.rows))) > 1:
            with closing(load(io.BytesIO(content))) as formulas:
                _refuse_uncalculated(table, formulas[title], sheets[title])
    if choices.sheet is None and (others := [shown(other) for other in sheets if other != title]):
        table.notes.append(f"sheet {shown(title)} (--sheet picks {listed(others)})")


def _merged_ranges(content: bytes, title: str | None) -> list[str]:
    """openpyxl gives them only after loading every cell of every sheet, which is slow."""
    from openpyxl.reader.excel import ExcelReader

    reader = ExcelReader(io.BytesIO(content), read_only=True)
    with reader.archive as archive:
        reader.read_manifest()
        reader.read_workbook()
        parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        return [found.decode() for found in _MERGED.findall(archive.read(parts[title]))]


def _unmerge(table: RawTable, ranges: list[str]) -> None:
    """Empty rows stay out, and a title across the table stays one cell."""
    from openpyxl.utils import range_boundaries

    for left, top, right, bottom in map(range_boundaries, ranges):
        first, end = bisect_left(table.lines, top), bisect_right(table.lines, bottom)
        if first == end or table.lines[first] != top or len(table.rows[first]) < left:
            continue
        value = table.rows[first][left - 1]
        if not value or (right > left and sum(map(bool, table.rows[first])) == 1):
            continue
        table.check_size(top, (end - first) * right, right)
        for place in range(first, end):
            row = table.rows[place] + ("",) * (left - len(table.rows[place]))
            table.rows[place] = row[: left - 1] + (value,) * (right - left + 1) + row[right:]


def _candidates(table: RawTable, sheets: dict[str, Any], wanted: str | int | None) -> list[str]:
    if wanted is None:
        visible = [title for title, sheet in sheets.items() if sheet.sheet_state == "visible"]
        return sorted(visible, key=lambda title: title != table.sheet)
    titles = {str(number): title for number, title in enumerate(sheets, 1)}
    titles |= {title: title for title in sheets}
    if str(wanted) not in titles:
        names = listed([shown(title) for title in sheets])
        raise GaoptError(f"{table.path} has no sheet {wanted!r}. It has {names}.")
    return [titles[str(wanted)]]


def _promise(sheet: Any, choices: ReadingOptions) -> int:
    """0 for an empty sheet, 1 for a cover or notes, 2 for a table."""
    widths = [sum(map(bool, fields)) for _, fields in islice(_records(sheet, choices), 200)]
    if sum(width > 1 for width in widths) > 1:
        return 2
    return 1 if any(widths) else 0


def _records(sheet: Any, choices: ReadingOptions) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        fields = [_text(cell, choices.decimal) for cell in cells]
        while fields and not fields[-1]:
            fields.pop()
        if number > (choices.skip or 0):
            yield number, fields


def _text(cell: Any, mark: str | None) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # A code, shown as 007.
    # A stored number must keep its value under the mark that is given for numbers typed as text.
    return str(value).removesuffix(".0").replace(".", "," if mark == "comma" else ".")


def _refuse_uncalculated(table: RawTable, sheet: Any, values: Any) -> None:
    """A formula that a script wrote has no value yet, and would pass for a missing one."""
    sheet.reset_dimensions()
    for written, stored in zip(sheet.iter_rows(), values.iter_rows(), strict=True):
        for cell, result in zip(written, stored, strict=True):
            if cell.data_type == "f" and result.value is None and result.data_type == "n":
                cause = f"the formula in {cell.coordinate} has no stored value."
                raise table.refusal(cell.row, f"{cause} Open the workbook in Excel and save it.")
