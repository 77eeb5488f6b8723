"""Telling a file's format, and handing it to that format's reader."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gaopt.datasets.formats import arff, timbl
from gaopt.datasets.formats.delimited import SEPARATORS, read_delimited
from gaopt.datasets.formats.options import ReadingOptions
from gaopt.datasets.formats.table import RawTable, filled_lines
from gaopt.datasets.formats.text import decode, read_bytes
from gaopt.datasets.formats.workbook import read_workbook
from gaopt.errors import GaoptError

SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
_SAMPLE_LINES = 300


@dataclass(frozen=True)
class Expected:
    """What the training file suggests about a file that should be like it."""

    format: str | None
    columns: int
    widths: Collection[int]  # Every number of fields that would make sense.
    width: int | None
    sheet: str | None
    classes: Collection[str] | None  # Given only if the class may be absent.


def plain_name(path: Path) -> Path:
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def suffix(path: Path) -> str:
    return plain_name(path).suffix.lower()


def read_table(path: Path, choices: ReadingOptions, expected: Expected | None = None) -> RawTable:
    content = read_bytes(path)
    if choices.format == "xlsx" or (not choices.format and content.startswith(b"PK\x03\x04")):
        table = RawTable(path, "xlsx", sheet=expected.sheet if expected else None)
        read_workbook(table, content, choices)
    else:
        text, encoding = decode(content, path, choices.encoding)
        lines = text.split("\n")
        del content, text
        table = _read_lines(path, lines, choices, expected)
        if encoding != "UTF-8":
            guessed = encoding == "Windows-1252" and not choices.encoding
            table.notes.insert(0, encoding + (" (a guess; see --encoding)" if guessed else ""))
    if not table.rows:
        raise GaoptError(f"{path} is empty: it has no rows of data.")
    if expected is None:
        for option, value, used in (
            ("sheet", choices.sheet, table.sheet),
            ("width", choices.width, table.width),
        ):
            if value is not None and used is None:
                raise GaoptError(f"{path}: --{option} means nothing with --format {table.format}.")
    return table


def _read_lines(
    path: Path, lines: list[str], choices: ReadingOptions, expected: Expected | None
) -> RawTable:
    skipped = min(choices.skip or 0, len(lines))
    lines[:skipped] = [""] * skipped
    announced = {f"sep={mark}": name for name, mark in SEPARATORS.items()}.get(lines[0].strip('"'))
    if announced:  # Excel's way to name the separator.
        lines[0] = ""
    table = RawTable(path, choices.format or announced or _guess(path, lines, expected))
    if table.format in SEPARATORS:
        read_delimited(table, lines, guess_quoting=choices.format is None)
    elif table.format in timbl.SPLITTERS:
        timbl.read_split(table, lines)
    elif table.format == "arff":
        arff.read_arff(table, lines)
    elif table.format == "compact":
        table.width = choices.width or (expected.width if expected else None)
        timbl.read_compact(table, lines)
    else:
        table.width = expected.columns - 1 if expected else choices.width
        if table.format == "sparse":
            timbl.read_sparse(table, lines)
        else:
            timbl.read_binary(table, lines, expected.classes if expected else None)
    return table


def _guess(path: Path, lines: Sequence[str], expected: Expected | None) -> str:
    sample = [line[:100_000] for _, line in islice(filled_lines(lines), _SAMPLE_LINES)]
    if not sample:
        return "csv"
    if arff.looks_like_arff(lines) or suffix(path) == ".arff":
        return "arff"
    if timbl.looks_sparse(sample):
        return "sparse"
    if re.match(r'\s*(<\?xml|<!doctype|<html|\[?\s*\{\s*"\w+"\s*:)', "".join(sample[:3]), re.I):
        raise GaoptError(f"{path}, line 1: this is JSON, XML or HTML, not a table. Save it as CSV.")
    guess = _likeliest(sample, suffix(path) in SPREADSHEET_SUFFIXES)
    if expected is None or expected.format in (None, "xlsx", "arff"):
        return guess
    return _like_training(sample, guess, str(expected.format), expected)


def _like_training(sample: list[str], guess: str, trained: str, expected: Expected) -> str:
    """A few lines say little, so the training file's format wins wherever it fits."""
    share, width = _regularity(sample, guess)
    if trained == "binary":
        listed = all(re.fullmatch(r"(\s*[1-9][0-9]*\s*,)*[^,\s]+\s*", line) for line in sample)
        return trained if listed or share < 1 or width not in expected.widths else guess
    if trained in ("compact", "sparse"):
        return guess if share > 0.5 and width in expected.widths else trained
    if (trained, guess) == ("csv", "c4.5") and expected.classes is None:
        return guess  # Some collections put the final dot in their test files only.
    if (trained, guess) in (("c4.5", "csv"), ("tabbed", "tsv")) and all(
        cell.startswith('"') for cell in sample[0].split(SEPARATORS[guess])
    ):
        return guess
    trained_share, trained_width = _regularity(sample, trained)
    if trained == "columns" and guess != trained and width >= trained_width:
        return guess
    fits = trained_width in expected.widths and (trained_width > 1 or width not in expected.widths)
    return trained if fits and trained_share >= share else guess


def _likeliest(sample: list[str], from_spreadsheet: bool) -> str:
    found = {name: _regularity(sample, name) for name in ("tsv", "semicolon", "csv")}
    best = max(found, key=lambda name: found[name][0])
    if best == "semicolon" and found["csv"] > found[best]:
        # Equally regular, and commas give more columns; but they may all be decimal commas.
        loose_commas = any(re.search(r"(?<![0-9]),|,(?![0-9])", line) for line in sample)
        best = "csv" if loose_commas else best
    share, width = found[best]
    spaced_share, spaced_width = _regularity(sample, "columns")
    if share < 0.5:
        spaced = spaced_share > share or share == 0
    elif from_spreadsheet or best == "tsv":
        spaced = spaced_share == 1 and share < 0.8 and not from_spreadsheet
    else:
        padded = spaced_width == 2 * width - 1 and all(
            set(line.split()[1::2]) == {SEPARATORS[best]} for line in sample
        )
        spaced = spaced_share >= share and (spaced_width > width or share < 0.8) and not padded
    if spaced:
        return "columns"
    dotted = all(line.rstrip().endswith(".") for line in sample)
    return "c4.5" if best == "csv" and dotted and not from_spreadsheet else best


def _regularity(sample: list[str], format: str) -> tuple[float, int]:
    """The share of rows with the commonest number of fields, if that exceeds 1, and the number."""
    if format in timbl.SPLITTERS:
        return _commonest([len(timbl.SPLITTERS[format](line)) for line in sample])
    separator = SEPARATORS[format]
    plain = _commonest([line.count(separator) + 1 for line in sample])
    widths: list[int] = []
    try:
        for row in csv.reader(sample, delimiter=separator, skipinitialspace=True):
            widths.append(len(row))
    except csv.Error:
        return plain
    quoted = _commonest(widths)
    # A stray quote swallows lines, and the few rows that are left look regular.
    swallowed = plain[0] == 1 and len(widths) < len(sample)
    return quoted if quoted[0] >= plain[0] and not swallowed else plain


def _commonest(widths: list[int]) -> tuple[float, int]:
    width, count = max(Counter(widths).items(), key=lambda item: (item[1], item[0]))
    return (count / len(widths) if width > 1 else 0.0), width
