"""Reading users' files: a training table, and further tables with the same columns."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.formats.checks import mismatch_warnings, training_warnings
from gaopt.datasets.formats.columns import Numbers, read_labels, read_numbers, read_symbols
from gaopt.datasets.formats.detection import Expected, plain_name, read_table
from gaopt.datasets.formats.grid import Grid, find_column, find_columns, items_of
from gaopt.datasets.formats.header import settle_header
from gaopt.datasets.formats.layout import Layout, match_by_name, match_by_position
from gaopt.datasets.formats.options import FORMATS, ReadingOptions, Wanted
from gaopt.errors import GaoptError
from gaopt.text import counted, listed, shown

Report = Callable[[str], None]
_MOST_WARNINGS = 12


def read_dataset(path: str | Path, *, report: Report | None = None, **options: Any) -> Dataset:
    """Read a table with a class column. The `options` are the fields of `ReadingOptions`.

    `report` is told how the file was read, and any warnings. Without it, the warnings are Python's.
    """
    path, choices = Path(path), ReadingOptions(**options)
    table = read_table(path, choices)
    settle_header(table, choices, _mentioned_names(choices))
    grid = Grid(table)
    if grid.width < 2:
        raise table.refusal(
            table.header_line if grid.names else table.lines[0],
            "there is only one column, but features and a class are needed. Separate them with "
            "commas, semicolons, tabs or spaces, or give --format compact and --width.",
        )
    if len(grid) == 1:
        raise table.refusal(table.lines[0], "this is the only row, so there is only one class.")
    target = find_column(choices.target, _column_names(grid, grid.width - 1), f"{path}: --target")
    target = grid.width - 1 if target is None else target
    names = _column_names(grid, target)
    groups, dropped = _set_aside(choices.groups, choices.ignore, names, target, str(path))
    dropped |= {index for index in grid.unnamed if index != target and grid.is_empty(index)}
    layout = Layout(grid.width, target, sorted(dropped), grid.names is not None, table.format)
    features = layout.features
    if not features:
        raise GaoptError(f"{path}: no column is left to be a feature.")
    labels = read_labels(grid, target)
    if len(set(labels)) < 2:
        raise table.refusal(
            table.lines[0],
            f"from here on {grid.title(target)} has only one class, {shown(labels[0])}. "
            "Two are needed; --target chooses another column.",
        )
    numbers, mark = read_numbers(
        grid, _maybe_numeric(grid, choices, names, features), choices.decimal
    )
    layout = replace(layout, width=table.width, sheet=table.sheet, decimal=mark)
    data = Dataset(
        _features(grid, features, numbers),
        labels,
        tuple(names[index] for index in features),
        name=plain_name(path).stem,
        target=names[target],
        layout=layout.to_json(),
        groups=None if groups is None else read_symbols(grid, groups),
    )
    if groups is not None:
        table.notes.append(f"groups from {grid.title(groups)}")
    if ignored := sorted(dropped - {groups}):
        table.notes.append(f"left out: {listed([shown(names[index]) for index in ignored])}")
    table.warnings.extend(training_warnings(grid, data, features))
    _tell(report, grid, data, [index in numbers for index in features], target, mark)
    return data


def read_like(
    path: str | Path,
    known: Dataset,
    labelled: bool,
    *,
    report: Report | None = None,
    **options: Any,
) -> Dataset:
    """Read rows with the columns of `known`. Unless `labelled`, the class is not needed or read."""
    path, choices, layout = Path(path), ReadingOptions(**options), Layout.of(known)
    widths = layout.arrangements(labelled)
    classes = None if labelled else set(known.y)
    expected = Expected(layout.format, layout.columns, widths, layout.width, layout.sheet, classes)
    table = read_table(path, choices, expected)
    names = [*known.feature_names, known.target]
    settle_header(table, choices, names, known_values=_values_of(known))
    grid = Grid(table, least_width=layout.columns)
    if grid.names and (layout.named or set(known.feature_names) <= set(grid.names)):
        features, target = match_by_name(grid, grid.names, known, labelled)
        table.notes.append("columns matched by name")
    else:
        features, target = match_by_position(grid, layout, labelled)
        table.notes.append("columns matched by position")
    numeric = {i: True for i, is_numeric in zip(features, known.numeric, strict=True) if is_numeric}
    usual_mark = layout.decimal if table.format == layout.format else None
    numbers, mark = read_numbers(grid, numeric, choices.decimal, usual_mark)
    if labelled and target is not None:
        labels = read_labels(grid, target, known.y)
    else:
        labels = np.full(len(grid), "", dtype=object)
    data = Dataset(
        _features(grid, features, numbers, known),
        labels,
        known.feature_names,
        name=plain_name(path).stem,
        target=known.target,
        layout=known.layout,
    )
    table.warnings.extend(mismatch_warnings(data, known, labelled))
    _tell(report, grid, data, known.numeric, target, mark)
    return data


def without_columns(data: Dataset, groups: Wanted, ignore: Wanted) -> Dataset:
    """Take the groups column and the ignored ones out of a bundled set's features."""
    names, target = [*data.feature_names, data.target], len(data.feature_names)
    grouping, dropped = _set_aside(groups, ignore, names, target, data.name)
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
        groups=None if grouping is None else data.X[:, grouping],
        test=without_columns(data.test, groups, ignore) if data.test else None,
    )


def _mentioned_names(choices: ReadingOptions) -> list[str]:
    """A column that is asked for by name implies a header."""
    options = (choices.target, choices.groups, choices.numeric, choices.symbolic, choices.ignore)
    items = [item for wanted in options for item in items_of(wanted)]
    return [item for item in items if item.strip("0123456789-") and item != "all"]


def _values_of(known: Dataset) -> set[str]:
    sample = known.X[:: max(1, known.X.size // 200_000)]
    return {value for value in sample.flat if isinstance(value, str)} | set(known.y)


def _column_names(grid: Grid, target: int) -> list[str]:
    if grid.names:
        return grid.names
    names = [f"f{number}" for number in range(1, grid.width)]
    return [*names[:target], "class", *names[target:]]


def _set_aside(
    groups: Wanted, ignore: Wanted, names: Sequence[str], target: int, source: str
) -> tuple[int | None, set[int]]:
    """The groups column, and every column that is neither a feature nor the class."""
    grouping = find_column(groups, names, f"{source}: --groups")
    dropped = set(find_columns(ignore, names, f"{source}: --ignore"))
    dropped |= set() if grouping is None else {grouping}
    if target in dropped:
        raise GaoptError(
            f"{source}: {shown(names[target])} is the class, so it cannot go to --ignore or "
            "--groups. Choose the class with --target."
        )
    return grouping, dropped


def _maybe_numeric(
    grid: Grid, choices: ReadingOptions, names: list[str], features: list[int]
) -> dict[int, bool]:
    """The features that may be numeric, each with whether it has to be."""
    path, declared = grid.table.path, grid.table.declared_numeric
    numeric, symbolic = (
        set() if wanted == "all" else set(find_columns(wanted, names, f"{path}: --{option}"))
        for option, wanted in (("numeric", choices.numeric), ("symbolic", choices.symbolic))
    )
    if numeric & symbolic or choices.numeric == choices.symbolic == "all":
        raise GaoptError(f"{path}: a column cannot be both --numeric and --symbolic.")
    if choices.numeric == "all":
        numeric = set(features) - symbolic
    if choices.symbolic == "all" or grid.table.format in ("compact", "binary"):
        symbolic = set(features) - numeric
    if declared is not None:
        numeric |= {index for index in features if declared[index]} - symbolic
        symbolic = set(features) - numeric
    return {index: index in numeric for index in features if index not in symbolic}


def _features(
    grid: Grid, features: list[int], numbers: Mapping[int, Numbers], known: Dataset | None = None
) -> NDArray[Any]:
    X = np.empty((len(grid), len(features)), dtype=object)
    for place, index in enumerate(features):
        spellings: Iterable[str] = () if known is None else known.X[:, place]
        X[:, place] = numbers[index] if index in numbers else read_symbols(grid, index, spellings)
    return X


def _tell(
    report: Report | None,
    grid: Grid,
    data: Dataset,
    numeric: Sequence[bool],
    target: int | None,
    mark: str | None,
) -> None:
    table = grid.table
    cautions = [f"{table.path}: {warning}" for warning in table.warnings[:_MOST_WARNINGS]]
    if more := len(table.warnings[_MOST_WARNINGS:]):
        cautions.append(f"{table.path}: {counted(more, 'more warning')} not shown.")
    if report is None:
        for caution in cautions:
            warnings.warn(caution, stacklevel=3)
        return
    names = [
        name for name, is_numeric in zip(data.feature_names, numeric, strict=True) if is_numeric
    ]
    facts = [
        FORMATS[table.format],
        "with a header" if grid.names else "no header",
        counted(len(data), "row"),
        f"{counted(len(numeric), 'feature')} (numeric: {listed(names) or 'none'})",
        *(["decimal comma"] if mark == "comma" else []),
        "no class column" if target is None else f"class in {grid.title(target)}",
    ]
    report(f"Read {table.path}: {', '.join(facts)}.")
    if table.notes:
        hidden = len(table.notes[_MOST_WARNINGS:])
        report(
            "  "
            + "; ".join(table.notes[:_MOST_WARNINGS])
            + (f"; {hidden} more." if hidden else ".")
        )
    for caution in cautions:
        report(f"Warning: {caution}")
