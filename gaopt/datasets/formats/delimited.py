"""Text with a separator and double quotes."""

import csv
import re
from collections.abc import Iterator, Sequence

from gaopt.datasets.formats.table import RawTable, Records, filled_lines

SEPARATORS = {"csv": ",", "semicolon": ";", "tsv": "\t", "pipe": "|", "space": " "}
MAX_FIELD = 10_000_000
_BREAKS_BY_CHANCE = 3


def read_delimited(table: RawTable, lines: Sequence[str], guess_quoting: bool) -> None:
    separator = SEPARATORS[table.format]
    if guess_quoting and separator != " " and _quotes_are_words(lines, separator):
        table.notes.append(f'" read as a character (--format {table.format} reads it as quoting)')
        table.fill((number, line.split(separator)) for number, line in filled_lines(lines))
        return
    previous_limit = csv.field_size_limit(MAX_FIELD)
    try:
        records = _records(table, lines, separator)
        table.fill(_unless_swallowing(table, lines, records) if guess_quoting else records)
    finally:
        csv.field_size_limit(previous_limit)


def _records(
    table: RawTable, lines: Sequence[str], separator: str
) -> Iterator[tuple[int, list[str]]]:
    # The strict parser would refuse padding between a closing quote and the separator.
    padded = re.compile(f'((?:^|[{separator}]) *"(?:[^"]|"")*") +(?=[{separator}]|$)')
    source = ((padded.sub(r"\1", line) if '" ' in line else line) + "\n" for line in lines)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for fields in reader:
            yield start, fields
            start = reader.line_num + 1
    except csv.Error as error:
        cause = (
            "a quoted value is not closed where its field ends. Double any quote inside it, "
            "or, if quotes are ordinary characters here, give --format c4.5, tabbed or columns."
        )
        if "field limit" in str(error):
            cause = f"a value exceeds the limit of {MAX_FIELD:,} characters."
        raise table.refusal(start, cause) from error


def _unless_swallowing(table: RawTable, lines: Sequence[str], records: Records) -> Records:
    """Refuse a quoted value whose lines all look like rows, as between two stray quotes.

    If the file has other values of several lines, a short one may look so by chance.
    """
    separator, suspects, has_others = SEPARATORS[table.format], [], False
    for start, fields in records:
        if len(fields) > 1 and (breaks := "".join(fields).count("\n")):
            spanned = [line for line in lines[start - 1 : start + breaks] if line.strip()]
            if len(spanned) > 1 and all(n.count(separator) == len(fields) - 1 for n in spanned):
                suspects.append((breaks, start))
            else:
                has_others = True
        yield start, fields
    breaks, start = max(suspects, default=(0, 0))
    if breaks > (_BREAKS_BY_CHANCE if has_others else 0):
        plain = {"csv": "c4.5", "tsv": "tabbed", "space": "columns"}.get(table.format)
        raise table.refusal(
            start,
            f"a quote opens here and closes on line {start + breaks}, so {breaks + 1} lines that "
            "look like rows would become one. If it is a stray quote, remove it"
            + (f", or give --format {plain}" if plain else "")
            + f". If the value does span these lines, give --format {table.format}.",
        )


def _quotes_are_words(lines: Sequence[str], separator: str) -> bool:
    """Whether the lines form a table as they stand, with quotes that enclose no field."""
    with_quotes = [line for line in lines if '"' in line]
    if not with_quotes:
        return False
    # The first lines may be a title, so only those with quotes must fit.
    body = [line for _, line in filled_lines(lines)]
    body = body[min(10, len(body) // 4) :]
    if len({line.count(separator) for line in (*body, *with_quotes)}) > 1:
        return False
    cells = [cell.strip(" ") for line in with_quotes[:5000] for cell in line.split(separator)]
    closed = [cell.endswith('"') for cell in cells if cell.startswith('"') and cell != '"']
    # A quoted field with a separator in it, on every line, also leaves the counts equal.
    if len(with_quotes) >= len(body) and all(_parses(line, separator) for line in with_quotes):
        return False
    return cells.count('"') > sum(closed) or set(closed) == {False}


def _parses(line: str, separator: str) -> bool:
    try:
        next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
