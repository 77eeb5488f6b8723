"""A table whose rows all have the same columns, and how users refer to those."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress

import numpy as np

from gaopt.columns.frames import distinct_names
from gaopt.columns.numbers import MISSING
from gaopt.datasets.formats.header import name_key
from gaopt.datasets.formats.options import FORMATS, Wanted
from gaopt.datasets.formats.table import RawTable
from gaopt.errors import GaoptError, unknown
from gaopt.text import counted, listed, shown

NO_CLASS = ("?", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null")


class Grid:
    def __init__(self, table: RawTable, least_width: int = 1) -> None:
        """Take over the table's rows. Empty last columns go, down to `least_width`."""
        if not table.rows:
            raise table.refusal(table.header_line, "there is a header but no rows of data.")
        self.table, self._places = table, np.arange(len(table.rows))
        width = _common_width(table)
        cells = np.fromiter(chain.from_iterable(table.rows), object, len(table.rows) * width)
        self._cells = cells.reshape(-1, width)
        table.rows = []
        names = (table.names or []) + [""] * width
        while width > least_width and not names[width - 1] and self.is_empty(width - 1):
            width -= 1
        self.width = width
        self.unnamed = [index for index in range(width) if table.names and not names[index]]
        self.names = _distinct_names(table, names[:width]) if table.names else None
        if table.names and table.declared_numeric is None and width > 1:
            for row in np.flatnonzero(self._cells[:, 0] == names[0]):
                if [cell.strip() for cell in self._cells[row, :width]] == names[:width]:
                    cause = "this row repeats the header. Delete it, or give --no-header."
                    raise table.refusal(table.lines[row], cause)

    def __len__(self) -> int:
        return len(self._cells)

    def column(self, index: int, rows: int | None = None) -> list[str]:
        if kind := self.table.unreadable.get(index):
            raise GaoptError(
                f"{self.table.path}: {self.title(index)} holds {kind}, where numbers, symbols, "
                f"dates or text are needed. Convert it, or give --ignore {index + 1}."
            )
        return self._cells[:rows, index].tolist()

    def is_empty(self, index: int) -> bool:
        return not any(map(str.strip, self._cells[:, index]))

    def title(self, index: int) -> str:
        return f"column {index + 1}" + (f" ({shown(self.names[index])})" if self.names else "")

    def line_of(self, index: int, text: str) -> int:
        return self.table.lines[self.column(index).index(text)]

    def gaps(self) -> list[int]:
        """For each row, how many lines just above it hold none. A quoted value may span lines."""
        if (table := self.table).format == "arff":  # Its comments and blank lines are no rows.
            return (np.diff([-1, *self._places]) - 1).tolist()
        gaps = np.diff([table.header_line, *table.lines]) - 1
        if table.format != "xlsx":
            for row in np.flatnonzero(gaps[1:]):
                gaps[row + 1] -= "".join(self._cells[row]).count("\n")
        return gaps.tolist()

    def drop_unlabelled(self, index: int, is_asked: bool, is_quantity: bool) -> None:
        """Leave out the rows without a target. Only ARFF's unknown classes go unasked."""
        table, texts = self.table, self.column(index)
        if is_asked:
            holes = MISSING if is_quantity else frozenset(("", *NO_CLASS))
        else:
            holes = frozenset("?" if table.format == "arff" and not is_quantity else "")
        kept = np.array([text.strip() not in holes for text in texts])
        if kept.all() or not (kept.any() or is_asked):
            return
        if not kept.any():
            raise GaoptError(f"{table.path}: no row has a value in {self.title(index)}.")
        note = f"{counted(int((~kept).sum()), 'row')} without a "
        note += "target left out" if is_quantity else "class left out"
        if words := sorted({text.strip() for text in compress(texts, ~kept)} - {""}):
            note += f" (written {listed([shown(word) for word in words])})"
        table.notes.append(note)
        self._cells, self._places = self._cells[kept], self._places[kept]
        table.lines = list(compress(table.lines, kept))
        if table.matrix is not None:
            table.matrix = table.matrix[kept]

    def warn_alike(
        self, index: int, texts: Iterable[str], key: Callable[[str], object], outcome: str
    ) -> None:
        """Warn of the first two of a column's `texts` that share a key."""
        seen: dict[object, str] = {}
        for text in dict.fromkeys(texts):
            if (first := seen.setdefault(key(text), text)) != text:
                pair = f"{shown(first)} and {shown(text)} (line {self.line_of(index, text)})"
                self.table.warnings.append(f"{pair} in {self.title(index)} {outcome}")
                return


def _common_width(table: RawTable) -> int:
    widths = Counter(map(len, table.rows))
    width = widths.most_common(1)[0][0]
    if table.names is not None:
        named = max((i for i, name in enumerate(table.names, 1) if name), default=1)
        beyond = (cell.strip() for row in table.rows for cell in row[len(table.names or ()) :])
        if len(widths) == 1 and width >= named and not any(beyond):
            return width
        width = named if named in widths else len(table.names)
    for index, row in enumerate(table.rows if set(widths) != {width} else ()):
        if len(row) > width and table.names and not "".join(row[width:]).strip():
            table.rows[index] = row[:width]  # Some lines end in a separator.
        elif len(row) != width:
            others = "the header has" if table.names else "other lines have"
            hint = "If the file is not " + FORMATS[table.format] + ", give --format."
            if width == 10 and table.format in ("tsv", "tabbed", "columns"):
                hint += " If it is CoNLL-U, give --task parse or --task tag."
            if len(row) > width and _has_cut_quote(row):
                hint = 'Single quotes do not hold a value together: write " in their place.'
            elif len(row) - row.count("") == width and row[-1]:
                hint = "A doubled tab or other separator makes an empty field: delete one."
            elif index == 0 and not table.names:
                hint = "If this is a title, give --skip."
            elif table.names and width != widths.most_common(1)[0][0]:
                hint = f"If line {table.header_line} is a title, give --skip."
            cause = f"{counted(len(row), 'field')}, where {others} {width}. {hint}"
            raise table.refusal(table.lines[index], cause)
    return width


def _has_cut_quote(row: Sequence[str]) -> bool:
    """Whether a separator has cut a value in single quotes in two."""
    ends = [(cell.lstrip().startswith("'"), cell.rstrip().endswith("'")) for cell in row]
    return (True, False) in ends and (False, True) in ends


def _distinct_names(table: RawTable, written: list[str]) -> list[str]:
    names = distinct_names(written)
    renamed = [shown(new) for old, new in zip(written, names, strict=True) if old and old != new]
    if renamed:
        table.warnings.append(f"column names repeat, so the later ones are {listed(renamed)}.")
    return names


def find_name(name: str, names: Sequence[str]) -> int | None:
    """The column with this name, or else the only one that differs just in case or spacing."""
    if name in names:
        return names.index(name)
    key = name_key(name)
    near = [index for index, other in enumerate(names) if name_key(other) == key]
    return near[0] if len(near) == 1 else None


def items_of(wanted: Wanted, names: Sequence[str] = ()) -> list[str]:
    if wanted is None:
        return []
    if isinstance(wanted, str):
        return [wanted] if wanted in names else [item.strip() for item in wanted.split(",")]
    return [str(item) for item in (wanted if isinstance(wanted, Sequence) else [wanted])]


def find_columns(wanted: Wanted, names: Sequence[str], where: str) -> list[int]:
    """Turn names, numbers from 1 and ranges into positions. `where` starts any error message."""
    found: set[int] = set()
    for item in items_of(wanted, names):
        span = re.fullmatch("([0-9]{1,9})(?:-([0-9]{1,9}))?", item)
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if 1 <= first <= last <= len(names):
            found.update(range(first - 1, last))
        elif (index := find_name(item, names)) is not None:
            found.add(index)
        elif span:
            raise GaoptError(f"{where}: no column {item}; they are numbered 1 to {len(names)}.")
        else:
            raise GaoptError(f"{where}: {unknown('column', item, names)}")
    return sorted(found)


def find_column(wanted: Wanted, names: Sequence[str], where: str) -> int | None:
    found = find_columns(wanted, names, where)
    if len(found) > 1:
        raise GaoptError(f"{where} takes one column, not {len(found)}.")
    return found[0] if found else None
