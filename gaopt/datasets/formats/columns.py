"""From a grid's text to symbols, numbers and labels."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.frames import Cells
from gaopt.columns.numbers import (
    find_code,
    is_missing,
    is_number,
    parse_column,
    parse_number,
    resembles_number,
)
from gaopt.columns.spelling import Spelling, first_spellings, trimmed
from gaopt.columns.units import is_quantity, plain_text, unit_of
from gaopt.datasets.formats.grid import Grid
from gaopt.datasets.formats.options import DECIMAL_MARKS
from gaopt.datasets.formats.timbl import without_final_dot
from gaopt.text import counted, listed, shown

Numbers = NDArray[np.float64]
_SAMPLE_ROWS = 5000
# What word processors and web pages put in place of spaces, quotes and hyphens.
_AS_TYPED = str.maketrans("\xa0\u202f\u2018\u2019\u201c\u201d\u2011", "  ''\"\"-", "\u200b\ufeff")


def read_symbols(grid: Grid, index: int, known: Spelling | None = None) -> Cells:
    """The column's symbols. Those that stand for a `known` one become that."""
    texts = grid.column(index)
    # ARFF quotes a space that matters, and in Compact every character counts.
    symbols = first_spellings(dict.fromkeys(texts), grid.table.format not in ("arff", "compact"))
    if not all(map(str.isascii, symbols)):
        typed = {text: symbol.translate(_AS_TYPED).strip() for text, symbol in symbols.items()}
        distinct = {symbol: text for text, symbol in symbols.items()}.values()
        grid.warn_alike(index, distinct, typed.get, "look alike, but stay separate values.")
    outcome = "differ only in spacing or in how accents are stored, and are read as one value."
    grid.warn_alike(index, symbols, symbols.get, outcome)
    if known:
        meant = {text: known.known_symbol(text) for text in symbols}
        symbols |= {text: symbol for text, symbol in meant.items() if symbol is not None}
    return np.fromiter(map(symbols.__getitem__, texts), object, len(texts))


def read_labels(grid: Grid, index: int, known: Iterable[str] = ()) -> Cells:
    texts, table = grid.column(index), grid.table
    for text in dict.fromkeys(texts):  # Before an empty cell could pass for a class named NA.
        label = trimmed(text)
        if not label.strip() or (label == "?" and table.format == "arff"):
            cause = "is missing. Fill it in, give --skip-unlabelled, or choose another --target"
        elif label.splitlines() != [label]:
            cause = "has a line break in it, but predictions are written one a line"
        else:
            continue
        line = table.lines[texts.index(text)]
        raise table.refusal(line, f"the class in {grid.title(index)} {cause}.")
    labels = read_symbols(grid, index, Spelling(known))
    found = dict.fromkeys(labels)
    # C4.5's final dot is optional: it makes no new class, in one file or between two.
    bare, classes = {label: without_final_dot(label) for label in found}, set(known)
    dotted, stems = sum(bare[label] != label for label in found), len(set(bare.values()))
    if classes:
        spelled = {without_final_dot(label): label for label in sorted(classes)}
        usual = bare if dotted == len(found) and set(spelled) == classes else {}
        meant = {old: spelled.get(bare[old], usual.get(old, old)) for old in found.keys() - classes}
    else:  # Among words, `etc.` and `etc` differ; so most classes must have the dot.
        mixed = stems < len(found) and dotted > stems / 2
        meant = bare if mixed and table.format == "csv" and not grid.names else {}
    if any(old != new for old, new in meant.items()):
        table.notes.append("classes with and without a final dot read as one")
        return np.array([meant.get(label, label) for label in labels], dtype=object)
    return labels


def read_numbers(
    grid: Grid,
    wanted: Mapping[int, bool],
    units: Mapping[int, str],
    mark: str | None,
    usual_mark: str | None,
    unremarked: Collection[int],
) -> tuple[dict[int, Numbers], str | None]:
    """Return the columns that hold numbers, and the decimal mark if they show one.

    `wanted` says for each column whether it must be numeric, or only may be. `mark` is the user's
    word; `usual_mark` settles only what the file itself leaves open.
    """
    marks = (
        ("point",)
        if grid.table.format in ("arff", "parquet")
        else (mark,)
        if mark
        else DECIMAL_MARKS
    )
    numbers, open_cases = {}, {}
    shown_marks: set[str] = set()
    for index, required in wanted.items():
        readings = _readings(grid, index, marks, required, units.get(index))
        if len(readings) == 2 and not np.array_equal(
            readings["point"], readings["comma"], equal_nan=True
        ):
            open_cases[index] = readings
        elif readings:
            numbers[index] = next(iter(readings.values()))
            shown_marks.update(readings if len(readings) == 1 else ())
    found = next(iter(shown_marks)) if len(shown_marks) == 1 else None
    for index, readings in open_cases.items():
        commas, format = "," in "".join(grid.column(index)), grid.table.format
        # A workbook stores numbers, unless other columns show that numbers were typed as text.
        if stored := format == "xlsx" and not commas:
            unclear = "comma" in shown_marks
        else:
            unclear = not (found or usual_mark) and (commas or format == "semicolon")
            found = found or usual_mark or "point"
        if unclear:
            row = int(np.flatnonzero(np.abs(readings["point"] - readings["comma"]) > 0)[0])
            raise grid.table.refusal(
                grid.table.lines[row],
                f"{shown(grid.column(index)[row])} in {grid.title(index)} could be "
                f"{readings['point'][row]:g} or {readings['comma'][row]:g}. "
                "Give --decimal point or --decimal comma.",
            )
        numbers[index] = readings["point" if stored else str(found)]
    for index, column in numbers.items():
        if index not in unremarked:
            _report_retyping(grid, index, column)
    return numbers, found


def _readings(
    grid: Grid, index: int, marks: Iterable[str], required: bool, unit: str | None
) -> dict[str, Numbers]:
    written = grid.column(index)
    texts = [plain_text(text, unit) for text in written] if unit else written
    readings = {mark: n for mark in marks if (n := parse_column(texts, mark)) is not None}
    if (required or unit) and not readings:
        text = written[texts.index(_odd_one_out(texts, marks))]
        cause = f"{shown(text)} is not a number, but {grid.title(index)} is numeric."
        advice = " See --decimal." if is_number(plain_text(text, unit)) else ""
        raise grid.table.refusal(grid.line_of(index, text), cause + advice)
    if required or unit:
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
    amounts = [text for text in counts if resembles_number(text) or is_quantity(text)]
    if len(amounts) < 3 or len(amounts) <= len(counts) / 2:
        return
    # Among amounts that have a unit, the fault lies with a cell that lacks it.
    units = Counter(unit_of([amount]) for amount in amounts)
    plain = [plain_text(text, units.most_common(1)[0][0]) for text in texts]
    strays = (t for t, p in zip(texts, plain, strict=True) if t == p and t.strip("0 "))
    text = _odd_one_out(texts, marks) if plain == texts else next(strays, amounts[0])
    fault = "is not a plain number" if plain == texts else "lacks the unit of the other cells"
    line, title = grid.line_of(index, text), grid.title(index)
    fractions = sum("." in amount or "," in amount for amount in amounts)
    if fractions > len(amounts) / 2 and sum(counts[a] for a in amounts) > 0.9 * counts.total():
        raise grid.table.refusal(
            line,
            f"{shown(text)} {fault}, though {title} seems to hold numbers. Correct "
            f"it, leave it empty if it is missing, or give --symbolic {index + 1}"
            + (" or --decimal." if is_number(text) else "."),
        )
    grid.table.warnings.append(
        f"{title} is read as symbols, because {shown(text)} on line {line} {fault}. "
        f"Correct it, or confirm with --symbolic {index + 1}."
    )


def _report_retyping(grid: Grid, index: int, numbers: Numbers) -> None:
    gaps = np.flatnonzero(np.isnan(numbers))
    texts, table = grid.column(index, None if len(gaps) else _SAMPLE_ROWS), grid.table
    if len(gaps):
        spellings = listed([shown(text) for text in sorted({texts[row] for row in gaps})])
        table.notes.append(
            f"{counted(len(gaps), 'missing number')} in {grid.title(index)}, written {spellings}"
        )
    if table.declared_numeric is None and table.width is None:
        # 8 and 8.0 are one measurement, but 1.1 and 1.10 may be two sections.
        pairs = zip(texts[:_SAMPLE_ROWS], numbers[:_SAMPLE_ROWS].tolist(), strict=True)
        parts = {text: number for text, number in pairs if number % 1 > 0 and text == text.strip()}
        outcome = f"are read as the same number. If they are codes, give --symbolic {index + 1}."
        grid.warn_alike(index, parts, parts.get, outcome)
