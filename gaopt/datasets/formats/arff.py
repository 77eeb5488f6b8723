"""Weka's ARFF, dense and sparse."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gaopt.columns.date_patterns import pattern_fault
from gaopt.datasets.formats.table import RawTable, filled_lines
from gaopt.datasets.formats.timbl import without_final_dot
from gaopt.text import shown

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_VALUE = re.compile(rf"[ \t]*(?:({_QUOTED})[ \t]*|([^,]*))(,|$)")
_ENTRY = re.compile(rf"\s*([0-9]{{1,9}})\s+({_QUOTED}|[^,]+?)\s*(?:,|$)")
_BEFORE_COMMENT = re.compile(rf"((?:{_QUOTED}|[^'\"])*?[^,\s])(?:\s+|(?<=}}))%")
# To Weka, commas are white space, and any % outside quotes starts a comment.
_TOKEN = re.compile(rf"({_QUOTED}|[^\s,%]+)|%.*")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_PART = re.compile(r"'[^']*'|([A-Za-z])\1*|.")
_JAVA_FIELDS = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "EEEE": "%A",
    "EEE": "%a",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "a": "%p",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "Z": "%z",
    "XXX": "%z",
}


class _Attribute(NamedTuple):
    name: str
    numeric: bool = False
    values: tuple[str, ...] = ()
    pattern: str | None = None


def looks_like_arff(lines: Sequence[str]) -> bool:
    first = next((line for line in lines if line.strip()[:1] not in ("", "%")), "")
    return bool(re.match(r"\s*@(relation(\s|$)|attribute\s|data\s*$)", first, re.IGNORECASE))


def read_arff(table: RawTable, lines: Sequence[str]) -> None:
    numbered = ((number, line.strip(" \t")) for number, line in filled_lines(lines))
    attributes, number = [], 1
    for number, line in numbered:
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@attribute"):
            attributes.append(_attribute(table, number, line))
    else:
        raise table.refusal(number, "the file ends without the @data line that ARFF needs.")
    table.header_line = number
    if attributes:
        table.names = [attribute.name for attribute in attributes]
        table.declared_numeric = [attribute.numeric for attribute in attributes]
        table.categories = {index for index, each in enumerate(attributes) if each.values}
        table.date_patterns = {i: each.pattern for i, each in enumerate(attributes) if each.pattern}
    table.fill(_records(table, numbered, attributes))


def _attribute(table: RawTable, number: int, line: str) -> _Attribute:
    if match := _ATTRIBUTE.match(line):
        name, kind = _unquoted(match[1]), _uncommented(match[2])
        if kind.startswith("{") and "}" in kind:
            return _Attribute(name, values=tuple(_values(kind[1 : kind.rindex("}")])))
        if kind.lower().startswith(("numeric", "real", "integer")):
            return _Attribute(name, numeric=True)
        if kind.lower().startswith("date"):
            return _Attribute(
                name, pattern=_date_pattern(table, number, _unquoted(kind[4:].strip()))
            )
        if kind.lower().startswith("string"):
            return _Attribute(name)
    cause = "an attribute needs a name and a type: numeric, string, date or {values}."
    raise table.refusal(number, cause)


def _date_pattern(table: RawTable, number: int, declared: str) -> str | None:
    """Java's pattern as that of `strptime`. None leaves the column to the usual guess."""
    pattern = ""
    for part in _JAVA_PART.finditer(declared):
        if part[1] and part[0] not in _JAVA_FIELDS:
            return None
        pattern += _JAVA_FIELDS[part[0]] if part[1] else part[0].strip("'").replace("%", "%%")
    if pattern.startswith("%Y-%d-%m"):
        raise table.refusal(number, f"{declared} cannot be used: {pattern_fault(pattern)}.")
    return None if pattern_fault(pattern) else pattern


def _records(
    table: RawTable, numbered: Iterator[tuple[int, str]], attributes: list[_Attribute]
) -> Iterator[tuple[int, list[str]]]:
    allowed = [(i, {*each.values, "?"}) for i, each in enumerate(attributes) if each.values]
    omitted = ["0" if each.numeric else (*each.values, "")[0] for each in attributes]
    for number, line in numbered:
        if line.startswith("%"):
            if line.startswith("%,") and len(_values(line)) == len(attributes):
                raise table.refusal(number, "this row starts like a comment. Write its % as '%'.")
            continue
        line = _uncommented(line)
        if re.search(r",\s*\{[0-9.]+\}$", line):
            cause = "this row has a weight in braces. Make it an attribute, and give --weights."
            raise table.refusal(number, cause)
        if line.startswith("{") and line.endswith("}"):
            row = _sparse_row(table, number, line[1:-1].strip(), omitted)
        else:
            # Other programs leave spaces and % unquoted, which only a split at commas keeps.
            row, last = _values(line), attributes[-1].values if attributes else ()
            if len(row) != len(attributes) or ("%" in row[-1] and row[-1] not in last):
                tokens = [_unquoted(token) for token in _TOKEN.findall(line) if token]
                row = tokens if len(tokens) == len(attributes) else row
            row = list(map(_unquoted, re.findall(rf"{_QUOTED}|\S+", line))) if not row[1:] else row
        if not attributes:  # TiMBL needs no declarations, and allows a final dot.
            row[-1] = without_final_dot(row[-1])
        elif len(row) != len(attributes):
            raise table.refusal(number, f"{len(row)} values for {len(attributes)} attributes.")
        for index, values in allowed:
            if row[index] not in values and index == len(row) - 1:
                row[index] = without_final_dot(row[index])
            if row[index] not in values:
                name = shown(attributes[index].name)
                raise table.refusal(number, f"{shown(row[index])} is no declared value of {name}.")
        yield number, row


def _sparse_row(table: RawTable, number: int, text: str, omitted: list[str]) -> list[str]:
    row, end, seen = list(omitted), 0, set()
    while end < len(text):
        entry = _ENTRY.match(text, end)
        if not entry or int(entry[1]) >= len(row) or int(entry[1]) in seen:
            cause = f"expected a new index below {len(row)} and a value at {shown(text[end:])}."
            raise table.refusal(number, cause)
        seen.add(int(entry[1]))
        row[int(entry[1])], end = _unquoted(entry[2]), entry.end()
    return row or [""]


def _values(text: str) -> list[str]:
    if "'" not in text and '"' not in text:
        return [value.strip(" \t") for value in text.split(",")]
    values = []
    for match in _VALUE.finditer(text):
        values.append(_unquoted(match[1]) if match[1] else match[2].strip(" \t"))
        if not match[3]:
            break
    return values


def _uncommented(line: str) -> str:
    match = _BEFORE_COMMENT.match(line) if "%" in line else None
    # In a sparse row, a % after an index is a value.
    return match[1] if match and (line[0] != "{" or match[1].endswith("}")) else line


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1])
