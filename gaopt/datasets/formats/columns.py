"""From a grid's text to symbols, numbers and labels."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.formats.grid import Grid
from gaopt.datasets.formats.numbers import (
    find_code,
    is_missing,
    is_number,
    parse_column,
    parse_number,
    resembles_number,
)
from gaopt.datasets.formats.options import DECIMAL_MARKS
from gaopt.errors import GaoptError
from gaopt.text import counted, listed, shown

Numbers = NDArray[np.float64]
_SAMPLE_ROWS = 5000
# What word processors and web pages put in place of spaces, quotes and hyphens.
_AS_TYPED = str.maketrans("\xa0\u202f\u2018\u2019\u201c\u201d\u2011", "  ''\"\"-", "\u200b\ufeff")


def read_symbols(grid: Grid, index: int, known: Iterable[str] = ()) -> NDArray[Any]:
    """The column without padding. Spellings of one accented word become the first one seen."""
    texts = grid.column(index)
    # ARFF quotes a space that matters, and in Compact every character counts.
    padded = grid.table.format not in ("arff", "compact")
    symbols = {
        text: (text.strip(" \t") or text) if padded else text for text in dict.fromkeys(texts)
    }
    if not all(map(str.isascii, symbols)):
        spellings = {_composed(symbol): symbol for symbol in set(known)}
        symbols = {text: spellings.setdefault(_composed(s), s) for text, s in symbols.items()}
        _warn_of_lookalikes(grid, index, symbols)
    first_seen: dict[str, str] = {}
    merged = [
        text for text, symbol in symbols.items() if first_seen.setdefault(symbol, text) != text
    ]
    if merged:
        text, other = merged[0], first_seen[symbols[merged[0]]]
        grid.table.warnings.append(
            f"{shown(text)} (line {grid.line_of(index, text)}) and {shown(other)} in "
            f"{grid.title(index)} differ only in spacing or in how accents are stored, "
            "and are read as one value."
        )
    return np.fromiter(map(symbols.__getitem__, texts), object, len(texts))


def _warn_of_lookalikes(grid: Grid, index: int, symbols: Mapping[str, str]) -> None:
    first_seen: dict[str, str] = {}
    for text, symbol in symbols.items():
        other = first_seen.setdefault(symbol.translate(_AS_TYPED).strip(), symbol)
        if other != symbol:
            grid.table.warnings.append(
                f"{shown(symbol)} (line {grid.line_of(index, text)}) and {shown(other)} in "
                f"{grid.title(index)} look alike, but stay separate values."
            )
            return


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def read_labels(grid: Grid, index: int, known: Iterable[str] = ()) -> NDArray[Any]:
    labels = read_symbols(grid, index, known)
    for label in dict.fromkeys(labels):
        if not label.strip() or (label == "?" and grid.table.format == "arff"):
            cause = "is missing. Fill it in, delete the row, or choose another with --target"
        elif label.splitlines() != [label]:
            cause = "has a line break in it, but predictions are written one a line"
        else:
            continue
        line = grid.table.lines[labels.tolist().index(label)]
        raise grid.table.refusal(line, f"the class in {grid.title(index)} {cause}.")
    return labels


def read_numbers(
    grid: Grid, wanted: Mapping[int, bool], mark: str | None, usual_mark: str | None = None
) -> tuple[dict[int, Numbers], str | None]:
    """Return the columns that hold numbers, and the decimal mark if they show one.

    `wanted` says for each column whether it must be numeric, or only may be. `mark` is the user's
    word; `usual_mark` settles only what the file itself leaves open.
    """
    marks = ("point",) if grid.table.format == "arff" else (mark,) if mark else DECIMAL_MARKS
    numbers, open_cases = {}, {}
    shown_marks: set[str] = set()
    for index, required in wanted.items():
        readings = _readings(grid, index, marks, required)
        if len(readings) == 2 and not np.array_equal(
            readings["point"], readings["comma"], equal_nan=True
        ):
            open_cases[index] = readings
        elif readings:
            numbers[index] = next(iter(readings.values()))
            shown_marks.update(readings if len(readings) == 1 else ())
    found = next(iter(shown_marks)) if len(shown_marks) == 1 else None
    for index, readings in open_cases.items():
        if grid.table.format == "xlsx" and not any("," in text for text in grid.column(index)):
            # These are stored numbers, unless other columns show that numbers were typed as text.
            if "comma" in shown_marks:
                raise _ambiguity(grid, index, readings)
            numbers[index] = readings["point"]
        else:
            found = found or usual_mark or _presumed_mark(grid, index, readings)
            numbers[index] = readings[found]
    for index, column in numbers.items():
        _report_retyping(grid, index, column)
    return numbers, found


def _readings(grid: Grid, index: int, marks: Iterable[str], required: bool) -> dict[str, Numbers]:
    texts = grid.column(index)
    readings = {mark: n for mark in marks if (n := parse_column(texts, mark)) is not None}
    if required and not readings:
        text = _odd_one_out(texts, marks)
        cause = f"{shown(text)} is not a number, but {grid.title(index)} is numeric."
        raise grid.table.refusal(
            grid.line_of(index, text), cause + (" See --decimal." if is_number(text) else "")
        )
    if required:
        return readings
    if not readings:
        _question_symbols(grid, index, texts, marks)
        return {}
    numbers = next(iter(readings.values()))
    if np.isnan(numbers).all():
        return {}
    if code := find_code(compress(texts, (numbers == np.floor(numbers)).tolist())):
        grid.table.notes.append(
            f"{grid.title(index)} read as symbols for codes like {shown(code)} (see --numeric)"
        )
        return {}
    return readings


def _odd_one_out(texts: list[str], marks: Iterable[str]) -> str:
    """The first value that is no number under the mark that suits most of the column."""
    values = [text for text in dict.fromkeys(texts) if not is_missing(text)]
    mark = min(marks, key=lambda m: sum(parse_number(v, m) is None for v in values[:_SAMPLE_ROWS]))
    return next(value for value in values if parse_number(value, mark) is None)


def _question_symbols(grid: Grid, index: int, texts: list[str], marks: Iterable[str]) -> None:
    """Speak up if a column is symbolic only because of a few cells, or of how it is written."""
    counts = Counter(text for text in texts[:_SAMPLE_ROWS] if not is_missing(text))
    amounts = [text for text in counts if resembles_number(text)]
    if len(amounts) < 3 or len(amounts) <= len(counts) / 2:
        return
    text = _odd_one_out(texts, marks)
    line, title = grid.line_of(index, text), grid.title(index)
    fractions = sum("." in amount or "," in amount for amount in amounts)
    if (
        fractions > len(amounts) / 2
        and sum(map(counts.__getitem__, amounts)) > 0.9 * counts.total()
    ):
        raise grid.table.refusal(
            line,
            f"{shown(text)} is not a plain number, though {title} seems to hold numbers. Correct "
            f"it, leave it empty if it is missing, or give --symbolic {index + 1}"
            + (" or --decimal." if is_number(text) else "."),
        )
    grid.table.warnings.append(
        f"{title} is read as symbols, because {shown(text)} on line {line} is not a plain number. "
        f"Correct it, or confirm with --symbolic {index + 1}."
    )


def _presumed_mark(grid: Grid, index: int, readings: dict[str, Numbers]) -> str:
    if grid.table.format == "semicolon" or any("," in text for text in grid.column(index)):
        raise _ambiguity(grid, index, readings)
    return "point"


def _ambiguity(grid: Grid, index: int, readings: dict[str, Numbers]) -> GaoptError:
    row = int(np.flatnonzero(np.abs(readings["point"] - readings["comma"]) > 0)[0])
    text = grid.column(index)[row]
    return grid.table.refusal(
        grid.table.lines[row],
        f"{shown(text)} in {grid.title(index)} could be {readings['point'][row]:g} or "
        f"{readings['comma'][row]:g}. Give --decimal point or --decimal comma.",
    )


def _report_retyping(grid: Grid, index: int, numbers: Numbers) -> None:
    gaps = np.flatnonzero(np.isnan(numbers))
    texts, table = grid.column(index, None if len(gaps) else _SAMPLE_ROWS), grid.table
    if len(gaps):
        spellings = listed([shown(text) for text in sorted({texts[row] for row in gaps})])
        table.notes.append(
            f"{counted(len(gaps), 'missing number')} in {grid.title(index)}, written {spellings}"
        )
    if table.declared_numeric is not None or table.format == "sparse":
        return
    spelled: dict[float, str] = {}
    for text, number in zip(texts[:_SAMPLE_ROWS], numbers[:_SAMPLE_ROWS].tolist(), strict=True):
        if number and spelled.setdefault(number, text).strip() != text.strip():
            table.warnings.append(
                f"{shown(spelled[number])} and {shown(text)} in {grid.title(index)} are read as "
                f"the same number. If they are codes, train with --symbolic {index + 1}."
            )
            return
