"""TiMBL's formats. They have no quoting and no comments, and the class comes last."""

import re
from collections.abc import Collection, Iterator, Sequence

from gaopt.datasets.formats.listings import Listing
from gaopt.datasets.formats.table import RawTable, filled_lines
from gaopt.errors import GaoptError
from gaopt.text import shown

# A value may be a bracket itself, so a pair ends at the first ")" after one character.
_PAIR = re.compile(r"\s*\(\s*([0-9]{1,9})\s*,(.[^)]*)\)")
_INDEX = re.compile("[0-9]{1,9}")
_WORD = re.compile("[^ \t]+")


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


def split_compact(table: RawTable, lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    if (width := table.width) is None:
        raise GaoptError(f"{table.path}: Compact needs --width, the characters in each field.")
    for number, line in filled_lines(lines):
        line = line.rstrip(" \t")
        if len(line) % width:
            cause = f"{len(line)} characters do not divide into fields of --width {width}."
            raise table.refusal(number, cause)
        yield number, [line[start : start + width] for start in range(0, len(line), width)]


def looks_sparse(lines: Sequence[str]) -> bool:
    return sum(bool(_PAIR.match(line)) for line in lines) > len(lines) / 2 or (
        any(map(_PAIR.match, lines))
        and all(_PAIR.match(line) or len(line.split()) == 1 for line in lines)
    )


def read_sparse(table: RawTable, lines: Sequence[str]) -> list[Listing]:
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
    return listings


def read_binary(table: RawTable, lines: Sequence[str], classes: Collection[str]) -> list[Listing]:
    """With the `classes` of a model, the lines may lack theirs."""
    records = [(number, _split_c45(line)) for number, line in filled_lines(lines)]
    endings = {fields[-1] for _, fields in records}
    labelled = not classes or not all(map(_INDEX.fullmatch, endings))
    if not labelled and endings <= set(classes):
        labelled = True
        table.warnings.append(
            "each line's last number is read as its class, though it could be a feature. "
            "If the lines have no class, end each with ,?"
        )
    listings = []
    for number, fields in records:
        label = fields.pop() if labelled else ""
        fields = [] if fields == [""] else fields
        for text in fields:
            if not _INDEX.fullmatch(text.strip()):
                raise table.refusal(number, f"{shown(text)} is not the number of a feature.")
        listings.append((number, dict.fromkeys(map(int, fields), "1"), label))
    return listings
