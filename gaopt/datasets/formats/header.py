"""Finding where the table starts, and whether its first row names the columns."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from gaopt.columns.numbers import is_missing
from gaopt.columns.units import is_quantity
from gaopt.datasets.formats.detection import SPREADSHEET_SUFFIXES, suffix
from gaopt.datasets.formats.options import ReadingOptions
from gaopt.datasets.formats.table import RawTable, Row
from gaopt.text import counted, listed, shown

_NEVER_HEADED = ("parquet", "arff", "compact", "sparse", "binary", "libsvm", "libsvm0")
_TIMBL_SUFFIXES = (".train", ".test", ".data", ".inst")
_CLASS_NAMES = frozenset(("class", "label", "target", "category", "outcome", "tag", "sense"))
_TOTAL = re.compile(r"(Grand |GRAND |Sub)?([Tt]otal|TOTAL|Totaal|Sum|SUM|Summe|Mean|Average)s?:?")
_MAX_TITLE_ROWS = 30
_SAMPLE_CELLS = 40_000
# Evidence is a log likelihood ratio: 3 means twenty times likelier for a header than for data.
_CLEAR = 3.0


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def settle_header(
    table: RawTable,
    choices: ReadingOptions,
    names: Collection[str],
    known_values: Collection[str] = (),
) -> None:
    """Move the header, if there is one, from `table.rows` to `table.names`.

    `names` are those that the caller expects a header to have, and `known_values` the symbols of
    the training rows.
    """
    if table.format in _NEVER_HEADED or choices.header is False:
        return
    keys = {name_key(name) for name in names}
    rows, start = table.rows, _title_rows(table, keys) if choices.skip is None else 0
    headed = start > 0
    if not headed:  # Lines without any separator, right above the rows, are comments.
        start = next((index for index, row in enumerate(rows[:10]) if len(row) > 1), 0)
        start *= len(rows[-1]) > 1 and table.lines[start] == table.lines[start - 1] + 1
    if start:
        table.notes.append(f"{counted(start, 'line')} above the table skipped (see --skip)")
        table.drop_top(start)
    if _has_row_names(rows):
        table.notes.append("row names left out")
        rows[1:] = [row[1:] for row in rows[1:]]
    elif not (headed or choices.header or _first_row_is_header(table, keys, known_values)):
        return
    if not (headed or choices.header) and len(rows[0]) > 2 and not any(rows[0][1:]):
        table.notes.append(f"line {table.lines[0]} skipped as a title (see --no-header)")
    else:
        table.names = [unicodedata.normalize("NFC", name.strip()) for name in rows[0]]
    table.drop_top(1)
    for index, kind, is_one in ((0, "units or more names", _is_units), (-1, "totals", _is_totals)):
        if len(rows) > 2 and is_one(rows) and not any(c in known_values for c in rows[index] if c):
            del rows[index]
            table.warnings.append(f"line {table.lines.pop(index)} holds {kind}, and is left out.")


def _has_row_names(rows: Sequence[Row]) -> bool:
    """R starts each row with a name of its own, and gives that column no heading."""
    if len(rows) < 2 or any(len(row) != len(rows[0]) + 1 or not row[-1] for row in rows[1:]):
        return False
    distinct = len({row[0] for row in rows[1:]}) == len(rows) - 1
    return distinct and _evidence([("", *rows[0]), *rows[1:]], 0) > _CLEAR


def _is_units(rows: Sequence[Row]) -> bool:
    cells = [(c, column) for c, column in zip(rows[0], _sample(rows, 0), strict=True) if c.strip()]
    return not any(is_quantity(cell) or cell.strip() in column for cell, column in cells) and (
        all(re.fullmatch(r"[(\[].+[)\]]|-", cell.strip()) for cell, _ in cells)
        or any(_names_numbers(*each) for each in cells)
    )


def _is_totals(rows: Sequence[Row]) -> bool:
    words = [cell for cell in rows[-1] if not is_quantity(cell) and not is_missing(cell)]
    named = len(words) == 1 and _TOTAL.fullmatch(words[0].strip()) is not None
    return named and words[0] != rows[-1][-1] and sum(words[0] in row for row in rows) == 1


def _first_row_is_header(table: RawTable, keys: set[str], known_values: Collection[str]) -> bool:
    rows = table.rows
    if _has_names(rows, 0, keys):
        return True
    if sum(cell.strip() in known_values for cell in rows[0]) >= len(rows[0]) / 2:
        return False
    evidence = _evidence(rows, 0)
    # A file to predict may be a few rows of new words, and each of them is owed a label.
    found = evidence > (_CLEAR if known_values else 0) and _may_be_header(table, 0, evidence)
    where = f"line {table.lines[0]} ({listed([shown(cell) for cell in rows[0]], 3)})"
    if found and evidence < 2 * _CLEAR:
        table.warnings.append(f"{where} is read as a header. If it is data, give --no-header.")
    elif not found and len(rows) > 1:
        own_class = all(row[-1] != rows[0][-1] for row in rows[1:])
        if evidence > 0 or (own_class and len(rows) > 10 and not is_quantity(rows[0][-1])):
            table.warnings.append(f"{where} is read as data. If it names columns, give --header.")
    return found


def _may_be_header(table: RawTable, index: int, evidence: float) -> bool:
    """TiMBL's files have no header, and a row of rare words must not pass for one."""
    if table.format == "xlsx" or suffix(table.path) in SPREADSHEET_SUFFIXES:
        return True
    if table.format in ("columns", "c4.5", "tabbed") or suffix(table.path) in _TIMBL_SUFFIXES:
        row, columns = table.rows[index], _sample(table.rows, index)
        named = any(map(_names_numbers, row, columns)) or _is_conventional(row)
        return named and evidence > _CLEAR and table.rows[index][-1] not in columns[-1]
    return evidence > _CLEAR


def _title_rows(table: RawTable, keys: set[str]) -> int:
    """The number of rows above a clear header. Rows that could be data are never a title."""
    rows, lines = table.rows[: _MAX_TITLE_ROWS + 20], table.lines
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    for index in range(1, min(_MAX_TITLE_ROWS, len(rows) - 1)):
        sparse_above = max(filled[:index]) < filled[index]
        set_apart = index < 10 and lines[index] > lines[index - 1] + 1
        other_width = all(len(row) != len(rows[index]) for row in rows[:index])
        group_names = index == 1 and len(set(rows[0])) < len(set(rows[1]))
        if not (sparse_above or set_apart or other_width or group_names):
            continue
        if len(rows[index]) != len(rows[index + 1]) or _has_names(rows, 0, keys, every=True):
            continue
        if _has_names(table.rows, index, keys):
            return index
        evidence = _evidence(table.rows, index)
        # Below a full row of distinct names, the odd row holds units or is plain data.
        header_above = len(set(rows[0]) - {""}) >= filled[index] and not other_width
        if header_above and (len(rows[0]) > 2 or index == 1):
            continue
        if evidence > (_CLEAR if sparse_above else 2 * _CLEAR) and _may_be_header(
            table, index, evidence
        ):
            return index
    return 0


def _has_names(rows: Sequence[Row], index: int, keys: set[str], every: bool = False) -> bool:
    """Whether the row has most of the expected names, and the rows below do not repeat them."""
    matches = [i for i, cell in enumerate(rows[index]) if name_key(cell) in keys] if keys else []
    distinct = {name_key(rows[index][i]) for i in matches}
    is_lone = len(rows[0]) == len(rows[-1]) == 1  # A file to predict, with a single feature.
    if not matches or len(distinct) < (len(keys) - 1 if every or is_lone else len(keys) / 2 + 0.5):
        return False
    if len(distinct) == len(keys) > 2:
        return True
    below = [row for row in rows[index + 1 : index + 200] if len(row) == len(rows[index])]
    return any(all(row[i] != rows[index][i] for row in below) for i in matches)


def _sample(rows: Sequence[Row], index: int) -> list[Counter[str]]:
    """Count each column's values, just below the row and throughout the file."""
    width = len(rows[index])
    count = max(20, min(1000, _SAMPLE_CELLS // width))
    near = rows[index + 1 : index + 1 + count]
    far = rows[index + 1 + count :: max(1, len(rows) // count)]
    body = [row for row in (*near, *far) if len(row) >= width]
    if body.count(rows[index]) < len(body) / 10:  # Joined files repeat their header.
        body = [row for row in body if row != rows[index]]
    return [Counter(row[column].strip() for row in body) for column in range(width)]


def _holds_numbers(column: Counter[str]) -> bool:
    values = [value for value, _ in column.most_common(40) if not is_missing(value)]
    return sum(column[value] for value in values if is_quantity(value)) > 0.9 * sum(
        column[value] for value in values
    )


def _names_numbers(cell: str, column: Counter[str]) -> bool:
    unlike = not is_quantity(cell) and not is_missing(cell) and cell.strip() not in column
    return unlike and _holds_numbers(column)


def _is_conventional(row: Row) -> bool:
    """Such as `f1 f2 f3 y`, or any row that ends in `class`."""
    stems = Counter(m[1] for cell in set(row) if (m := re.fullmatch(r"(\D+)[0-9]+", cell.strip())))
    numbered = max(stems.values(), default=0) >= max(2, len(row) - 1)
    return numbered or name_key(row[-1]) in _CLASS_NAMES


def _evidence(rows: Sequence[Row], index: int) -> float:
    """How much likelier the row is as a header than as one more row like those below it."""
    row, columns = tuple(cell.strip() for cell in rows[index]), _sample(rows, index)
    cells = [cell for cell in row if cell]
    digits = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,4}", cell)]
    counting = len(digits) > 2 and all(b == a + 1 for a, b in pairwise(digits))  # Or years.
    evidence = -2.0 if len(set(cells)) < len(cells) else 0.0
    if _is_conventional(row) and row[-1] not in columns[-1]:
        evidence += 2 * _CLEAR
    for cell, column in zip(row, columns, strict=True):
        if not cell or not column:
            continue
        # Good and Turing: a new value is about as likely as the share of values seen once.
        novelty = (sum(count == 1 for count in column.values()) + 0.5) / (column.total() + 1)
        if _names_numbers(cell, column):
            evidence += 2 * _CLEAR
        elif is_quantity(cell):
            unlike = cell not in column and not _holds_numbers(column)
            evidence += -2.0 if not counting else _CLEAR if unlike else 0.0
        elif cell in column or not any(map(str.isalnum, cell)):
            evidence -= _CLEAR
        else:
            evidence += math.log(1 / novelty)
    return evidence
