"""TiMBL's formats. They have no quoting and no comments, and the class comes last."""

import re
from collections.abc import Collection, Iterator, Sequence

from gaopt.datasets.formats.table import RawTable, filled_lines
from gaopt.errors import GaoptError
from gaopt.text import shown

# A value may be a bracket itself, so a pair ends at the first ")" after one character.
_PAIR = re.compile(r"\s*\(\s*([0-9]{1,9})\s*,(.[^)]*)\)")
_INDEX = re.compile("[0-9]{1,9}")
_WORD = re.compile("[^ \t]+")

# A line's number, its values by feature number, and its class if it has one.
Listing = tuple[int, dict[int, str], str]


def split_columns(line: str) -> list[str]:
    # str.split would also cut at no-break spaces, which belong to their words.
    return line.split() if line.isascii() else _WORD.findall(line)


def without_final_dot(text: str) -> str:
    """A dot on its own is a value, such as the tag of a full stop."""
    text = text.strip(" \t")
    return text if text == "." else text.removesuffix(".")


def _split_c45(line: str) -> list[str]:
    fields = line.split(",")
    fields[-1] = without_final_dot(fields[-1])
    return fields


SPLITTERS = {"c4.5": _split_c45, "columns": split_columns, "tabbed": lambda line: line.split("\t")}


def read_split(table: RawTable, lines: Sequence[str]) -> None:
    split = SPLITTERS[table.format]
    table.fill((number, split(line)) for number, line in filled_lines(lines))


def read_compact(table: RawTable, lines: Sequence[str]) -> None:
    width = table.width
    if width is None:
        raise GaoptError(f"{table.path}: Compact needs --width, the characters in each field.")

    def records() -> Iterator[tuple[int, list[str]]]:
        for number, line in filled_lines(lines):
            line = line.rstrip(" \t")
            if len(line) % width:
                cause = f"{len(line)} characters do not divide into fields of --width {width}."
                raise table.refusal(number, cause)
            yield number, [line[start : start + width] for start in range(0, len(line), width)]

    table.fill(records())


def looks_sparse(lines: Sequence[str]) -> bool:
    return sum(bool(_PAIR.match(line)) for line in lines) > len(lines) / 2 or (
        any(map(_PAIR.match, lines))
        and all(_PAIR.match(line) or len(line.split()) == 1 for line in lines)
    )


def read_sparse(table: RawTable, lines: Sequence[str]) -> None:
    listings = []
    for number, line in filled_lines(lines):
        values, end = {}, 0
        while pair := _PAIR.match(line, end):
            if int(pair[1]) in values:
                raise table.refusal(number, f"feature {pair[1]} is given twice.")
            values[int(pair[1])], end = pair[2].strip(), pair.end()
        label = without_final_dot(line[end:])
        if re.match(r"\(.", label) or re.search(r"\([0-9]+,", label):
            raise table.refusal(number, f"{shown(label)} is neither an (index,value) nor a class.")
        listings.append((number, values, label))
    _spread(table, lines, listings)


def read_binary(table: RawTable, lines: Sequence[str], classes: Collection[str] | None) -> None:
    """With the `classes` of a model, the lines may lack theirs."""
    records = [(number, _split_c45(line)) for number, line in filled_lines(lines)]
    endings = {fields[-1] for _, fields in records}
    labelled = classes is None or not all(map(_INDEX.fullmatch, endings))
    if classes is not None and not labelled and endings <= set(classes):
        labelled = True
        table.warnings.append(
            "each line's last number is read as its class, though it could be a feature. "
            "If the lines have no class, end each with ,?"
        )
    listings = []
    for number, fields in records:
        label = fields.pop() if labelled else ""
        if fields == [""]:
            fields = []
        for text in fields:
            if not _INDEX.fullmatch(text.strip()):
                raise table.refusal(number, f"{shown(text)} is not the number of a feature.")
        listings.append((number, dict.fromkeys(map(int, fields), "1"), label))
    _spread(table, lines, listings)


def _spread(table: RawTable, lines: Sequence[str], listings: list[Listing]) -> None:
    """Write out the features that each line leaves at 0."""
    if not listings:
        return
    if not any(label for _, _, label in listings):
        # Without a class, a row of zeros is a blank line.
        blank = [n for n in range(listings[0][0], listings[-1][0]) if not lines[n - 1].strip(" \t")]
        listings = sorted([*listings, *((n, {}, "") for n in blank)], key=lambda item: item[0])
    highest, line = max((max(values, default=0), number) for number, values, _ in listings)
    width = table.width = table.width or highest
    table.check_size(line, len(listings), width + 1)
    for number, values, label in listings:
        row = ["0"] * width + [label]
        for index, value in values.items():
            if not 1 <= index <= width:
                cause = f"there is no feature {index}: they are numbered 1 to {width} (--width)."
                raise table.refusal(number, cause)
            row[index - 1] = value
        table.rows.append(tuple(row))
        table.lines.append(number)
