"""Tables that read well but would mislead."""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from gaopt.columns.date_patterns import USUAL_PATTERNS
from gaopt.columns.dates import date_form, first_non_date, is_date
from gaopt.columns.frames import Cells
from gaopt.columns.numbers import is_missing, parse_number
from gaopt.columns.units import unit_of
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.form import TableForm
from gaopt.datasets.formats.grid import NO_CLASS, Grid
from gaopt.datasets.formats.header import name_key
from gaopt.errors import GaoptError
from gaopt.text import listed, shown

_ENOUGH_ROWS = 10
_SAMPLE_ROWS = 2000
_DAY = r"\d{4}([-./])\d\d?\1\d\d?|\d\d?[-./ ](\d\d?|[^\W\d]{3,9})[-./ ]\d{4}|\d\d?/\d\d?/\d\d"
_DAY += r"|\d\d[-.]\d\d[-.]\d\d"
_WHEN = re.compile(rf"(?:{_DAY}|\w{{3,9}} \d\d?, \d{{4}})([ T]\d.*)?|\d\d?(:\d\d){{1,2}}( ?[AP]M)?")


def check_target(grid: Grid, y: Cells, target: int) -> None:
    labels, is_quantity = y.tolist(), y.dtype.kind == "f"
    if len(set(labels)) < 2:
        only = f"value, {labels[0]:g}" if is_quantity else f"class, {shown(labels[0])}"
        cause = f"from here on {grid.title(target)} has only one {only}. Two are needed"
        if grid.table.matrix is not None:
            raise GaoptError(f"{grid.table.path} has only one {only}. Two are needed.")
        raise grid.table.refusal(grid.table.lines[0], f"{cause}; --target chooses another column.")
    if not is_quantity:
        grid.table.warnings.extend(_class_warnings(grid, labels, target))


def _class_warnings(grid: Grid, labels: list[str], target: int) -> Iterator[str]:
    outcome = "differ only in case, spacing, a final dot or spelling, but stay separate classes."
    written = dict(zip(labels[::-1], grid.column(target)[::-1], strict=True))
    grid.warn_alike(target, map(written.__getitem__, labels), _label_key, outcome)
    numbers = [parse_number(c.replace(",", "."), "point") for c in {*labels} if not is_missing(c)]
    many = len(labels) >= _ENOUGH_ROWS and len(numbers) > len(labels) / 2
    if None not in numbers and (many or len(numbers) > 30 or any(n and n % 1 for n in numbers)):
        yield (
            f"the class looks like a number, but its {len(numbers):,} values are read as unrelated "
            "classes. If it is a quantity, give --task regress. If it is not the class, give "
            "--target, and --weights if it holds the rows' weights."
        )
    elif many:
        yield f"most of the {len(labels):,} rows have a class of their own. See --target."
    for label in filter(labels.__contains__, NO_CLASS if grid.names or len(numbers) < 4 else ()):
        line = grid.table.lines[labels.index(label)]
        yield (
            f"{label!r} on line {line} is read as a class of its own, not as a missing one "
            "(see --skip-unlabelled)."
        )
    if all(re.fullmatch("'.+'", label) for label in labels):
        yield 'single quotes stay part of the classes and values. Remove them, or write ".'


def _label_key(label: str) -> object:
    number = parse_number(label, "point")
    return (name_key(label).replace(" ", "").rstrip(".") or label) if number is None else number


def feature_warnings(grid: Grid, data: Dataset, features: Sequence[int]) -> Iterator[str]:
    enough = len(data) >= _ENOUGH_ROWS
    for place, (column, index) in enumerate(zip(data.X.T, features, strict=True)):
        if place in data.dates or place in data.text:
            continue
        title, advice = grid.title(index), f"Leave it out with --ignore {index + 1}."
        words = {v for v in column[:200] if not is_missing(v)} if type(column[0]) is str else set()
        if sum(bool(_WHEN.fullmatch(word)) or is_date(word) for word in words) > len(words) / 2:
            yield from _unread_dates(grid, index, words)
        elif len(words) > 5 and sum(word.count(" ") for word in words) > 4 * len(words):
            yield f"{title} is free text, read as whole symbols. Give --text {index + 1}."
        elif enough and is_identifier(column, grid.names[index] if grid.names else ""):
            yield f"{title} differs in every row, like an identifier. {advice}"
        elif enough and column[0] == "" and grid.is_empty(index):
            yield f"{title} is empty. {advice}"


def _unread_dates(grid: Grid, index: int, sample: Collection[str]) -> Iterator[str]:
    """Name the first cell that does not fit the likeliest pattern. If all do, symbols are meant."""
    patterns = (None, *USUAL_PATTERNS)
    pattern = max(patterns, key=lambda each: sum(is_date(text, each) for text in sample))
    texts = grid.column(index)
    if (odd := first_non_date(texts, pattern)) is not None and not unit_of(texts):
        yield (
            f"{grid.title(index)} holds dates or times, read as unordered symbols: {shown(odd)} on "
            f"line {grid.line_of(index, odd)} is not {date_form(pattern)}. Write them all so, or "
            "give --date-format. Write a time of day or a duration as 14:30:00."
        )


def is_identifier(column: Cells, name: str) -> bool:
    """Whether every row has a value of its own, which is no measurement."""
    start = column[:_SAMPLE_ROWS]
    if len(set(start)) < len(start):
        return False
    if isinstance(column[0], str):
        return len(set(column)) == len(column)
    numbers = column.astype(float)
    if not (numbers == np.round(numbers)).all() or len(np.unique(numbers)) < len(numbers):
        return False
    # Measurements can be distinct whole numbers too, but are neither dense nor in order.
    dense, rising = np.ptp(numbers) < 2 * len(numbers), (np.diff(numbers) > 0).all()
    return bool(dense or rising or name_key(name).endswith("id"))


def mismatch_warnings(rows: Dataset, known: TableForm, labelled: bool) -> Iterator[str]:
    """Classes that the training rows lack. A model itself checks the features that it reads."""
    if labelled and known.labels and (unseen := sorted(set(rows.y) - set(map(str, known.labels)))):
        names = listed([shown(label) for label in unseen])
        yield f"no training row has the class {names}, so those rows cannot be right."
