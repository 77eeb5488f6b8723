"""Class labels: one a line, last in a table's rows, or in TiMBL's output."""

import csv
import re
import unicodedata
from collections import Counter
from pathlib import Path

from gaopt.datasets.outputs.output import Line, Output
from gaopt.errors import GaoptError

_SEPARATORS = {"\t": "tab", ",": "comma", ";": "semicolon", " ": "space"}
_SAMPLE = 1000  # Lines that a guess looks at.
# What TiMBL writes after the prediction for +vcf, +vdb, +vdi and +vmd.
_EXTRAS = re.compile(
    r"( \[[\d.e+-]+\])?( \{ (?:(?! \{ ).)*\})?( \[[\d.e+-]+\])?"
    r"( {4,}\d+\.\d+(?:e[+-]\d+)?)?( \d+:[LN])?$"
)
_GUARD = re.compile(r"^'(?=\s*[=+@-])")  # What keeps a spreadsheet from running a label.
_NEIGHBOURS = re.compile(r"# k=\d+[,\t]")  # For +vn and +vk.


def read_labels(path: Path, lines: list[Line]) -> Output:
    return Output(path, "one label a line", lines, [_label(line.text) for line in lines])


def read_table(path: Path, lines: list[Line]) -> Output:
    rows, separator = _split(path, lines, at_least=2)
    labels = [_label(row[-1]) for row in rows]
    if separator == "," and all(len(label) > 1 and label.endswith(".") for label in labels):
        labels = [label[:-1] for label in labels]  # C4.5 ends a row with a full stop.
    return Output(path, f"{_SEPARATORS[separator]}-separated rows, class last", lines, labels)


def read_timbl(path: Path, lines: list[Line]) -> Output:
    lines = _without_extras(lines)
    rows, separator = _split(path, lines, at_least=3)
    return Output(
        path,
        f"{_SEPARATORS[separator]}-separated TiMBL output",
        lines,
        labels=[_label(row[-1]) for row in rows],
        true_labels=[_label(row[-2]) for row in rows],
    )


def is_of_a_run(lines: list[Line]) -> bool:
    """Whether it is a run's predictions.csv, whose last column need not be the prediction."""
    return len(lines) > 1 and lines[0].text.split(",")[:3] == ["row", "true", "predicted"]


def read_run(path: Path, lines: list[Line]) -> Output:
    try:
        rows = [next(csv.reader([line.text])) for line in lines[1:]]
        true, predicted = ([_label(_GUARD.sub("", row[place])) for row in rows] for place in (1, 2))
    except (csv.Error, IndexError) as error:
        raise GaoptError(f"{path} starts like a run's predictions, but is damaged.") from error
    return Output(path, "a run's predictions", lines[1:], predicted, true_labels=true)


def looks_like_timbl(lines: list[Line]) -> bool:
    """Whether rows end in two columns that draw on the same labels."""
    sample = _without_extras(lines[:_SAMPLE])
    separator, width = _layout(sample)
    if width < 3:
        return False
    rows = [row for line in sample if len(row := _cells(line.text, separator)) == width]
    true_labels = {row[-2] for row in rows}
    return 4 * sum(row[-1] in true_labels for row in rows) >= len(rows)


def looks_like_table(lines: list[Line], known: set[str]) -> bool:
    """Whether the `known` labels are the ends of these lines rather than the lines themselves."""
    separator, width = _layout(lines)
    if width < 2:
        return False
    ends = (_label(_cells(line.text, separator)[-1]) for line in lines)
    as_ends = sum(end in known or end.removesuffix(".") in known for end in ends)
    return as_ends > sum(_label(line.text) in known for line in lines)


def width_of(lines: list[Line]) -> int:
    return _layout(_without_extras(lines[:_SAMPLE]))[1]


def _without_extras(lines: list[Line]) -> list[Line]:
    if any(_NEIGHBOURS.match(line.text) for line in lines[1:2]):
        lines = [
            line
            for line in lines
            if not (_NEIGHBOURS.match(line.text) or line.text.startswith("#\t"))
        ]
    return [Line(line.number, _EXTRAS.sub("", line.text, 1), line.sentence) for line in lines]


def _layout(lines: list[Line]) -> tuple[str, int]:
    """The separator that cuts most lines into equally many cells, and that number."""
    sample = lines[:_SAMPLE]
    best, most = (" ", 1), len(sample) // 2
    for separator in _SEPARATORS:
        widths = Counter(len(_cells(line.text, separator)) for line in sample)
        for width, count in widths.items():
            if width > 1 and count > most:
                best, most = (separator, width), count
    return best


def _split(path: Path, lines: list[Line], at_least: int) -> tuple[list[list[str]], str]:
    separator, width = _layout(lines)
    rows = [_cells(line.text, separator) for line in lines]
    for line, row in zip(lines, rows, strict=True):
        if len(row) != width or width < at_least:
            expected = width if width >= at_least else f"at least {at_least}"
            raise GaoptError(
                f"{path}, line {line.number}: expected {expected} columns, found {len(row)}. "
                "Mend the line, or say what the file is with --format."
            )
    return rows, separator


def _cells(text: str, separator: str) -> list[str]:
    if separator == " ":
        return text.split()
    if separator != "\t" and text.endswith('"') and len(text) < csv.field_size_limit():
        quoted = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        if quoted[-1]:  # Else the quotation mark is itself the label, as in tagging.
            return quoted
    return [cell.strip() for cell in text.split(separator)]


def _label(text: str) -> str:
    return unicodedata.normalize("NFC", text)
