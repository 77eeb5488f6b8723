"""Telling a file's format, and handing it to that format's reader."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from gaopt.columns.frames import is_frame
from gaopt.columns.numbers import is_missing, is_number
from gaopt.datasets.form import TableForm
from gaopt.datasets.formats import arff, libsvm, timbl, typed
from gaopt.datasets.formats.delimited import SEPARATORS, read_delimited
from gaopt.datasets.formats.layout import Layout
from gaopt.datasets.formats.options import ReadingOptions
from gaopt.datasets.formats.table import RawTable, filled_lines
from gaopt.datasets.formats.text import decode, is_uncertain, read_bytes
from gaopt.datasets.formats.workbook import read_workbook
from gaopt.errors import GaoptError

SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
_OF_TEXT = ("no_header", "header", "skip", "encoding", "decimal")
_SAMPLE_LINES = 300
_QUOTED_NAMES = re.compile(r'"[^"\s][^"]*"( +"[^"\s][^"]*")+ *')


def plain_name(path: Path) -> Path:
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def suffix(path: Path) -> str:
    return plain_name(path).suffix.lower()


def read_table(
    source: Any, choices: ReadingOptions, known: TableForm | None = None, labelled: bool = True
) -> RawTable:
    """Read a file or a data frame. `known` is the training data, if this should be like it."""
    path = Path(("test or dev data" if known else "data") if is_frame(source) else source)
    is_folder = not is_frame(source) and choices.format in (None, "parquet") and path.is_dir()
    content = b"" if is_frame(source) or is_folder else read_bytes(path)
    trained = None if known is None else Layout.of(known)
    table = RawTable(path, "xlsx", header_line=choices.skip or 0)
    is_parquet = is_folder or (content.startswith(typed.PARQUET_MARK) and b"\0" in content)
    if is_frame(source) or choices.format == "parquet" or (not choices.format and is_parquet):
        table = RawTable(path, "parquet", is_frame=is_frame(source))
        unusable = [option for option in _OF_TEXT if getattr(choices, option) is not None]
        if unusable and not trained:
            flag = "--" + unusable[0].replace("_", "-")
            raise GaoptError(f"{path}: {flag} means nothing for Parquet or a data frame.")
        asked = [choices.order, choices.groups, choices.weights]
        asked += [name for _, name in trained.extras.values()] if trained else []
        if is_frame(source):
            typed.read_frame(table, source, asked)
        else:
            typed.read_parquet(table, None if is_folder else content, asked)
    elif choices.format == "xlsx" or (not choices.format and content.startswith(b"PK\x03\x04")):
        table.sheet = trained.sheet if trained else None
        # A model of release 1.1 or before has learned that most merged cells are empty.
        read_workbook(table, content, choices, unmerges=not (trained and trained.is_literal))
    else:
        text, encoding = decode(
            content, path, choices.encoding, trained.encoding if trained else None
        )
        lines = text.split("\n")
        table.encoding = encoding if is_uncertain(text, encoding) else None
        if table.encoding and not choices.encoding:
            table.notes.append(f"{encoding} (a guess; see --encoding)")
        if len(text.encode(errors="replace")) + content.count(b"\r\n") == path.stat().st_size:
            table.plain_lines = sum(1 for _ in filled_lines(lines))
        del content, text
        lines[: table.header_line] = [""] * min(table.header_line, len(lines))
        announced = {f"sep={mark}": name for name, mark in SEPARATORS.items()}
        if format := announced.get(lines[0].strip('"')):  # Excel's way to name the separator.
            lines[0], table.header_line = "", 1
        format = choices.format or format or (None if labelled else _lone_column(lines, known))
        table.format = format or _guess(path, lines, trained, labelled)
        if not format and table.format == "space" and _quotes_belong_to_values(lines, known):
            table.format = "columns"
        _read_lines(table, lines, choices, known, labelled)
    if not table.rows:
        raise GaoptError(f"{path} is empty: it has no rows of data.")
    if trained:
        return table
    for option in ("sheet", "width"):
        if getattr(choices, option) is not None and getattr(table, option) is None:
            raise GaoptError(f"{path}: --{option} means nothing with --format {table.format}.")
    return table


def _read_lines(
    table: RawTable,
    lines: list[str],
    given: ReadingOptions,
    known: TableForm | None,
    labelled: bool,
) -> None:
    trained = None if known is None else Layout.of(known)
    if table.format in SEPARATORS:
        read_delimited(table, lines, guess_quoting=given.format is None)
    elif split := timbl.SPLITTERS.get(table.format):
        table.fill((number, split(line)) for number, line in filled_lines(lines))
    elif table.format == "arff":
        arff.read_arff(table, lines)
    elif table.format == "compact":
        table.width = given.width or (trained.width if trained else None)
        table.fill(timbl.split_compact(table, lines))
    else:
        table.width = trained.columns - 1 if trained else given.width
        if table.format == "sparse":
            rows = timbl.read_sparse(table, lines)
        elif table.format == "binary":
            classes = () if labelled or not known else set(map(str, known.labels))
            rows = timbl.read_binary(table, lines, classes)
        else:
            rows = libsvm.read_libsvm(table, lines, trained)
        libsvm.store(table, lines, rows, None if known is None else known.schema.is_sparse)


def _lone_column(lines: Sequence[str], known: TableForm | None) -> str | None:
    """CSV, if a model's only feature is text or dates, whose spaces would pass for separators."""
    if (
        known is None
        or len(known.feature_names) > 1
        or not (known.schema.text or known.schema.dates)
    ):
        return None
    first = next((line for _, line in filled_lines(lines)), "")
    return "csv" if first.strip('" ') == known.feature_names[0] else None


def _quotes_belong_to_values(lines: Sequence[str], known: TableForm | None) -> bool:
    """Of space-separated rows. A program that quotes a column's words quotes them all."""
    rows = [timbl.split_columns(line) for _, line in islice(filled_lines(lines), _SAMPLE_LINES)]
    if len(set(map(len, rows))) > 1 or any(cell.count('"') == 1 for row in rows for cell in row):
        return False  # Quotes may hold a value with a space together.
    if known is not None:
        symbols = chain(map(str, known.labels), *known.schema.symbols.values())
        return Layout.of(known).format == "columns" and any(s.startswith('"') for s in symbols)
    if _QUOTED_NAMES.fullmatch(" ".join(rows[0])):
        rows = rows[1:]
    for column in zip(*rows, strict=True):
        words = [cell for cell in column if not (is_number(cell) or is_missing(cell))]
        if len({word.startswith('"') for word in words}) > 1:
            return True
    return False


def _guess(path: Path, lines: Sequence[str], trained: Layout | None, labelled: bool) -> str:
    sample = [line[:100_000] for _, line in islice(filled_lines(lines), _SAMPLE_LINES)]
    if not sample:
        return "csv"
    if arff.looks_like_arff(lines) or suffix(path) == ".arff":
        return "arff"
    if timbl.looks_sparse(sample):
        return "sparse"
    if libsvm.looks_like_libsvm(sample):
        return "libsvm"
    if re.match(r'\s*(<\?xml|<!doctype|<html|\[?\s*\{\s*"\w+"\s*:)', "".join(sample[:3]), re.I):
        raise GaoptError(f"{path}, line 1: this is JSON, XML or HTML, not a table. Save it as CSV.")
    guess = _likeliest(sample, suffix(path) in SPREADSHEET_SUFFIXES)
    if trained is None or trained.format in (None, "xlsx", "parquet", "arff"):
        return guess
    class_last = trained.target == trained.columns - 1
    if labelled and not class_last and (trained.format, guess) == ("csv", "c4.5"):
        return guess  # The final dot of a test file then follows a feature.
    return _like_training(sample, guess, str(trained.format), trained.arrangements(labelled))


def _like_training(sample: list[str], guess: str, trained: str, widths: Collection[int]) -> str:
    """A few lines say little, so the training file's format wins wherever it fits."""
    share, width = _regularity(sample, guess)
    if trained == "binary":
        listed = all(re.fullmatch(r"(\s*[1-9][0-9]*\s*,)*[^,\s]+\s*", line) for line in sample)
        return trained if listed or share < 1 or width not in widths else guess
    if trained in ("compact", "sparse", "libsvm", "libsvm0"):
        return guess if share > 0.5 and width in widths else trained
    if (trained, guess) in (("c4.5", "csv"), ("tabbed", "tsv")) and all(
        cell.startswith('"') for cell in sample[0].split(SEPARATORS[guess])
    ):
        return guess
    trained_share, trained_width = _regularity(sample, trained)
    if trained == "columns" and guess != trained and width >= trained_width:
        return guess
    fits = trained_width in widths and (trained_width > 1 or width not in widths)
    return trained if fits and trained_share >= share else guess


def _likeliest(sample: list[str], from_spreadsheet: bool) -> str:
    found = {name: _regularity(sample, name) for name in ("tsv", "semicolon", "pipe", "csv")}
    best = max(found, key=lambda name: found[name][0])
    tied = found["csv"][0] == found[best][0]
    if tied and (best == "pipe" or (best == "semicolon" and found["csv"] > found[best])):
        # Commas part the rows as regularly, but they may all be decimal commas.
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
        wider = spaced_width > width or best == "pipe"  # Tagged words hold pipes: the|DT.
        spaced = spaced_share >= share and (wider or share < 0.8) and not padded
    if _QUOTED_NAMES.fullmatch(sample[0]):  # As R's write.table has them.
        return "space"
    if spaced:
        return "space" if all(re.search(r'(^| )"\w[^"]*"( |$)', s) for s in sample) else "columns"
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
