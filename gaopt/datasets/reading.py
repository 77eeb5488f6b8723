"""Reading users' files: a training table, and further tables with the same columns."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import compress
from typing import Any

import numpy as np

from gaopt.columns.kinds import Kind
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.form import TableForm
from gaopt.datasets.formats.checks import check_target, feature_warnings, mismatch_warnings
from gaopt.datasets.formats.columns import read_labels, read_symbols
from gaopt.datasets.formats.detection import plain_name, read_table
from gaopt.datasets.formats.features import (
    asked_types,
    guessed_types,
    maybe_numeric,
    read_features,
)
from gaopt.datasets.formats.grid import Grid, find_column, find_columns, items_of
from gaopt.datasets.formats.header import settle_header
from gaopt.datasets.formats.layout import Layout
from gaopt.datasets.formats.matching import match, match_extras, with_named_columns
from gaopt.datasets.formats.matrix import sparse_dataset
from gaopt.datasets.formats.notations import check_dates, find_patterns, find_units, notations_like
from gaopt.datasets.formats.options import COLUMN_OPTIONS, FORMATS, ReadingOptions, Wanted
from gaopt.datasets.formats.row_values import read_with_numbers
from gaopt.errors import GaoptError, unknown
from gaopt.text import counted, listed, shown

Report = Callable[[str], None]
_MOST_WARNINGS = 12
_MANY_CELLS = 1_000_000
_TASKS = ("classify", "regress")


@dataclass(frozen=True, eq=False)
class _Untidy(Dataset):
    gaps: Sequence[int] = ()  # For each row, the lines just above it that hold no row.
    is_plain: bool = True


def is_plain(data: Dataset) -> bool:
    """Whether its file, if any, is bare UTF-8 in which each filled line is a row or the header."""
    return not isinstance(data, _Untidy) or data.is_plain


def lined_up(predictions: str, data: object) -> str:
    """One prediction a line, with a blank line wherever the file of `data` had no row."""
    if not isinstance(data, _Untidy):
        return predictions
    lines = zip(data.gaps, predictions.split("\n"), strict=False)
    return "".join("\n" * gap + f"{line}\n" for gap, line in lines)


def read_dataset(
    path: Any, *, task: str = "classify", report: Report | None = None, **options: Any
) -> Dataset:
    """Read a file or a data frame with a class, or for the `task` regress a numeric target.

    The `options` are the fields of `ReadingOptions`. `report` is told how the file was read, and
    any warnings. Without it, Python warns of those and of what was skipped or guessed.
    """
    if task not in _TASKS:
        raise unknown("task for a table:", task, _TASKS)
    choices = ReadingOptions(**options)
    data = _read_training_rows(path, choices, task == "regress", report)
    _pack_numbers(data)
    return data.with_repeats_grouped() if choices.group_repeats else data


def _pack_numbers(data: Dataset) -> None:
    """Make them anew, side by side. Among the file's strings, they hold on to its memory."""
    if isinstance(data.X, np.ndarray) and data.X.size > _MANY_CELLS:
        for column in np.flatnonzero(data.numeric):
            data.X[:, column] = data.X[:, column].astype(float).astype(object)


def _read_training_rows(
    path: Any, choices: ReadingOptions, is_quantity: bool, report: Report | None
) -> Dataset:
    table = read_table(path, choices)
    path = table.path
    wanted = [getattr(choices, name) for name in COLUMN_OPTIONS]
    items = [item for each in wanted for item in items_of(each)]
    # A column that is asked for by name implies a header.
    settle_header(table, choices, [i for i in items if i.strip("0123456789-") and i != "all"])
    grid = Grid(table)
    if table.matrix is not None:
        return _tell(report, grid, sparse_dataset(grid, choices, is_quantity), 0)
    if grid.width < 2:
        raise table.refusal(
            table.header_line if grid.names else table.lines[0],
            "there is only one column, but features and a target are needed. Separate them with "
            "commas, semicolons, tabs, pipes or spaces, or give --format compact and --width.",
        )
    if len(grid) == 1:
        lack = "nothing to learn" if is_quantity else "only one class"
        raise table.refusal(table.lines[0], f"this is the only row, so there is {lack}.")
    unnamed = "target" if is_quantity else "class"
    last = grid.width - 1 - table.index_levels
    names = _column_names(grid, last, unnamed)
    target = find_column(choices.target, names, f"{path}: --target")
    target = last if target is None else target
    names = _column_names(grid, target, unnamed)
    places, dropped = _set_aside(choices, names, target, str(path), unnamed)
    asked = [f"{role} from {grid.title(index)}" for role, index in places.items()]
    dropped |= {index for index in grid.unnamed if index != target and grid.is_empty(index)}
    if ignored := sorted(dropped - {places.get("groups"), places.get("weights")}):
        asked.append(f"left out: {listed([shown(names[index]) for index in ignored])}")
    dropped |= set(range(last + 1, grid.width)) - {target}  # New rows need no index.
    extras = {role: (index, names[index]) for role, index in places.items()}
    groups = places.pop("groups", None)
    layout = Layout(grid.width, target, sorted(dropped), grid.names is not None, table.format)
    features = layout.features
    if not features:
        raise GaoptError(f"{path}: no column is left to be a feature.")
    labels = _labels(grid, target, is_quantity, choices, places)
    numeric, symbolic, text = asked_types(grid, choices, names, features)
    free = [index for index in features if index not in symbolic and index not in text]
    may_be_dates = set(free) - numeric - table.categories
    may_be_dates |= {index for role, index in places.items() if role == "order"}
    patterns = find_patterns(grid, sorted(may_be_dates), choices.date_format)
    dated = {index: patterns[index] for index in free if index in patterns}
    free = [index for index in free if index not in dated]
    candidates = maybe_numeric(grid, free, numeric)
    units = find_units(grid, sorted({*candidates, *places.values()}))
    notations = units | patterns
    values, numbers, mark = read_with_numbers(
        grid, places, candidates, notations, choices.decimal, None
    )
    dates, guessed_text = guessed_types(grid, (index for index in free if index not in numbers))
    dates |= set(dated)
    text |= guessed_text
    layout = replace(
        layout,
        width=table.width,
        sheet=table.sheet,
        decimal=mark,
        extras=extras,
        encoding=table.encoding,
        notations={role: notations[index] for role, index in places.items() if index in notations},
    )
    data = Dataset(
        read_features(grid, features, numbers, text, dated, {}),
        feature_names=tuple(names[index] for index in features),
        name=plain_name(path).stem,
        target=names[target],
        layout=layout.to_json(),
        groups=None if groups is None else read_symbols(grid, groups),
        dates=tuple(place for place, index in enumerate(features) if index in dates),
        text=tuple(place for place, index in enumerate(features) if index in text),
        notations={
            place: notations[index]
            for place, index in enumerate(features)
            if index in notations and (index in numbers or index in dated)
        },
        **labels | values,
    )
    check_target(grid, data.y, target)
    table.warnings.extend(feature_warnings(grid, data, features))
    return _tell(report, grid, data, target, mark, asked)


def read_like(
    path: Any, known: TableForm, labelled: bool, report: Report | None = None, **options: Any
) -> Dataset:
    """Read rows with the columns of `known`. Unless `labelled`, the class is not needed or read."""
    choices, layout = ReadingOptions(**options), Layout.of(known)
    table = read_table(path, choices, known, labelled)
    schema, classes = known.schema, list(map(str, known.labels))
    if table.format == "parquet":  # Its cells had types, so their spelling says nothing.
        schema = replace(schema, is_literal=False)
    values = set(classes).union(*schema.symbols.values())
    settle_header(table, choices, [*known.feature_names, known.target], values)
    grid = Grid(table, least_width=layout.columns)
    known = with_named_columns(grid, known, choices)
    features, target, by = match(grid, known, labelled)
    places = match_extras(grid, Layout.of(known), by) if labelled else {}
    groups = places.pop("groups", None)
    is_quantity = not classes
    if labelled and target is not None:
        labels = _labels(grid, target, is_quantity, choices, places, classes)
    else:
        labels = {
            "y": np.full(len(grid), np.nan) if is_quantity else np.full(len(grid), "", object)
        }
    numeric = {i: True for place, i in enumerate(features) if schema.kind(place) is Kind.NUMBERS}
    usual_mark = layout.decimal if table.format == layout.format else None
    notations = notations_like(grid, known, features, places, choices.date_format)
    found, numbers, mark = read_with_numbers(
        grid, places, numeric, notations, choices.decimal, usual_mark
    )
    dates = [features[place] for place in schema.dates]
    for index in dates:
        check_dates(grid, index, notations.get(index))
    dated = {index: notations[index] for index in dates if index in notations}
    text = {features[place] for place in schema.text}
    X = table.matrix
    if features:
        X = read_features(grid, features, numbers, text, dated, schema.spellings)
    if schema.is_sparse:
        from scipy.sparse import csr_matrix  # Too slow an import for --help.

        X = csr_matrix(X.astype(float))
    data = Dataset(
        X,
        feature_names=schema.names,
        name=plain_name(table.path).stem,
        target=known.target,
        layout=known.layout,
        groups=None if groups is None else read_symbols(grid, groups),
        dates=schema.dates,
        text=schema.text,
        notations=schema.notations,
        **labels | found,
    )
    table.warnings.extend(mismatch_warnings(data, known, labelled))
    return _tell(report, grid, data, target, mark, [f"columns matched by {by}"])


def without_columns(data: Dataset, groups: str | int | None, ignore: Wanted) -> Dataset:
    """Take the groups column and the ignored ones out of a bundled set's features."""
    names, target = [*data.feature_names, data.target], len(data.feature_names)
    choices = ReadingOptions(groups=groups, ignore=ignore)
    places, dropped = _set_aside(choices, names, target, data.name, "class")
    if not dropped:
        return data
    layout = Layout(len(names), target, sorted(dropped))
    if not layout.features:
        raise GaoptError(f"{data.name}: no column is left to be a feature.")
    return replace(
        data,
        X=data.X[:, layout.features],
        feature_names=tuple(names[index] for index in layout.features),
        layout=layout.to_json(),
        groups=data.X[:, places["groups"]] if places else None,
        test=without_columns(data.test, groups, ignore) if data.test else None,
    )


def _column_names(grid: Grid, target: int, unnamed: str) -> list[str]:
    if grid.names:
        return grid.names
    names = [f"f{number}" for number in range(1, grid.width)]
    return [*names[:target], unnamed, *names[target:]]


def _set_aside(
    choices: ReadingOptions, names: Sequence[str], target: int, source: str, noun: str
) -> tuple[dict[str, int], set[int]]:
    """The columns of groups, weights and order, and all that are neither feature nor target."""
    places = {
        role: index
        for role in ("groups", "weights", "order")
        if (index := find_column(getattr(choices, role), names, f"{source}: --{role}")) is not None
    }
    dropped = set(find_columns(choices.ignore, names, f"{source}: --ignore"))
    if target in {*dropped, *places.values()}:
        raise GaoptError(
            f"{source}: {shown(names[target])} is the {noun}, so it cannot go to --ignore or "
            f"--groups, --weights or --order. Choose the {noun} with --target."
        )
    return places, dropped | {index for role, index in places.items() if role != "order"}


def _labels(
    grid: Grid,
    target: int,
    is_quantity: bool,
    choices: ReadingOptions,
    places: dict[str, int],
    known: Sequence[str] = (),
) -> dict[str, Any]:
    """Read the classes as `y`. A quantity joins `places` instead, to be read with the numbers."""
    grid.drop_unlabelled(target, choices.skip_unlabelled, is_quantity)
    if is_quantity:
        places["y"] = target
        return {}
    return {"y": read_labels(grid, target, known)}


def _tell(
    report: Report | None,
    grid: Grid,
    data: Dataset,
    target: int | None,
    mark: str | None = None,
    asked: Sequence[str] = (),
) -> Dataset:
    """`asked` are notes that are no news to a caller in Python."""
    table = grid.table
    gaps, plain = grid.gaps(), table.plain_lines == len(grid) + bool(grid.names)
    if any(gaps) or not plain:
        parts = {each.name: getattr(data, each.name) for each in fields(data)}
        data = _Untidy(**parts, gaps=gaps, is_plain=plain)
    notes = _first(table.notes + (list(asked) if report else []), "note")
    cautions = [f"{table.path}: {warning}" for warning in _first(table.warnings, "warning")]
    if report is None:
        if notes:
            warnings.warn(f"{table.path}: {'; '.join(notes)}.", stacklevel=4)
        for caution in cautions:
            warnings.warn(caution, stacklevel=4)
        return data
    numeric = list(compress(data.feature_names, data.numeric))
    kinds = [f"numeric: {listed(numeric) or 'none'}"]
    for kind, places in ("dates", data.dates), ("text", data.text):
        if places:
            kinds.append(f"{kind}: {listed([data.feature_names[p] for p in places])}")
    noun = "target" if data.y.dtype.kind == "f" else "class"
    facts = [
        "a data frame" if table.is_frame else FORMATS[table.format],
        "with a header" if grid.names else "no header",
        counted(len(data), "row"),
        f"{counted(len(data.numeric), 'feature')} ({'; '.join(kinds)})",
        *(["decimal comma"] if mark == "comma" else []),
        f"no {noun} column" if target is None else f"{noun} in {grid.title(target)}",
    ]
    report(f"Read {table.path}: {', '.join(facts if table.matrix is None else facts[:-1])}.")
    if notes:
        report(f"  {'; '.join(notes)}.")
    for caution in cautions:
        report(f"Warning: {caution}")
    return data


def _first(said: list[str], noun: str) -> list[str]:
    more = len(said[_MOST_WARNINGS:])
    if not more:
        return said
    return [*said[:_MOST_WARNINGS], f"{counted(more, f'more {noun}')} not shown"]
