"""Reading users' files: a training table, and further tables with the same columns."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.formats.checks import class_warnings, feature_warnings, mismatch_warnings
from gaopt.datasets.formats.columns import Numbers, read_labels, read_numbers, read_symbols
from gaopt.datasets.formats.detection import plain_name, read_table
from gaopt.datasets.formats.grid import Grid, find_column, find_columns, items_of
from gaopt.datasets.formats.header import settle_header
from gaopt.datasets.formats.layout import Layout
from gaopt.datasets.formats.matching import match
from gaopt.datasets.formats.matrix import sparse_dataset
from gaopt.datasets.formats.options import COLUMN_OPTIONS, FORMATS, ReadingOptions, Wanted
from gaopt.errors import GaoptError
from gaopt.text import counted, listed, shown

Report = Callable[[str], None]
_MOST_WARNINGS = 12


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


def read_dataset(path: str | Path, *, report: Report | None = None, **options: Any) -> Dataset:
    """Read a table with a class column. The `options` are the fields of `ReadingOptions`.

    `report` is told how the file was read, and any warnings. Without it, Python warns of those
    and of what was skipped or guessed.
    """
    path, choices = Path(path), ReadingOptions(**options)
    table = read_table(path, choices)
    wanted = [getattr(choices, name) for name in COLUMN_OPTIONS]
    items = [item for each in wanted for item in items_of(each)]
    # A column that is asked for by name implies a header.
    settle_header(table, choices, [i for i in items if i.strip("0123456789-") and i != "all"])
    grid = Grid(table)
    if table.matrix is not None:
        return _tell(report, grid, sparse_dataset(grid, choices), 0)
    if grid.width < 2:
        raise table.refusal(
            table.header_line if grid.names else table.lines[0],
            "there is only one column, but features and a class are needed. Separate them with "
            "commas, semicolons, tabs, pipes or spaces, or give --format compact and --width.",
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
    grid.drop_unlabelled(target)
    labels = read_labels(grid, target)
    if len(set(labels)) < 2:
        raise table.refusal(
            table.lines[0],
            f"from here on {grid.title(target)} has only one class, {shown(labels[0])}. "
            "Two are needed; --target chooses another column.",
        )
    maybe_numeric = _maybe_numeric(grid, choices, names, features)
    numbers, mark = read_numbers(grid, maybe_numeric, choices.decimal)
    layout = replace(layout, width=table.width, sheet=table.sheet, decimal=mark)
    data = Dataset(
        _features(grid, features, numbers),
        labels,
        tuple(names[index] for index in features),
        name=plain_name(path).stem,
        target=names[target],
        layout=asdict(layout),
        groups=None if groups is None else read_symbols(grid, groups),
    )
    asked = [] if groups is None else [f"groups from {grid.title(groups)}"]
    if ignored := sorted(dropped - {groups}):
        asked.append(f"left out: {listed([shown(names[index]) for index in ignored])}")
    table.warnings.extend(class_warnings(grid, labels.tolist(), target))
    table.warnings.extend(feature_warnings(grid, data, features))
    return _tell(report, grid, data, target, mark, asked)


def read_like(
    path: str | Path, known: Dataset, labelled: bool, report: Report | None = None, **options: Any
) -> Dataset:
    """Read rows with the columns of `known`. Unless `labelled`, the class is not needed or read."""
    path, choices, layout = Path(path), ReadingOptions(**options), Layout.of(known)
    table = read_table(path, choices, known, labelled)
    sample = () if all(known.numeric) else known.X[:: max(1, known.X.size // 200_000)].flat
    values = {value for value in sample if isinstance(value, str)} | set(known.y)
    settle_header(table, choices, [*known.feature_names, known.target], values)
    grid = Grid(table, least_width=layout.columns)
    features, target, by = match(grid, known, labelled)
    if labelled and target is not None:
        grid.drop_unlabelled(target)
        labels = read_labels(grid, target, known.y)
    else:
        labels = np.full(len(grid), "", dtype=object)
    numeric = dict.fromkeys(compress(features, known.numeric), True)
    usual_mark = layout.decimal if table.format == layout.format else None
    numbers, mark = read_numbers(grid, numeric, choices.decimal, usual_mark)
    X = _features(grid, features, numbers, known) if features else table.matrix
    X = type(known.X)(X.astype(float)) if hasattr(known.X, "tocsr") else X
    name = plain_name(path).stem
    data = Dataset(X, labels, known.feature_names, name, known.target, known.layout)
    table.warnings.extend(mismatch_warnings(data, known, labelled))
    return _tell(report, grid, data, target, mark, [f"columns matched by {by}"])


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
        layout=asdict(layout),
        groups=None if grouping is None else data.X[:, grouping],
        test=without_columns(data.test, groups, ignore) if data.test else None,
    )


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
        spellings: Iterable[str] = () if known is None or index in numbers else known.X[:, place]
        X[:, place] = numbers[index] if index in numbers else read_symbols(grid, index, spellings)
    return X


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
        for caution in [f"{table.path}: {'; '.join(notes)}."] * bool(notes) + cautions:
            warnings.warn(caution, stacklevel=3)
        return data
    numeric = list(compress(data.feature_names, data.numeric))
    facts = [
        FORMATS[table.format],
        "with a header" if grid.names else "no header",
        counted(len(data), "row"),
        f"{counted(len(data.numeric), 'feature')} (numeric: {listed(numeric) or 'none'})",
        *(["decimal comma"] if mark == "comma" else []),
        "no class column" if target is None else f"class in {grid.title(target)}",
    ]
    report(f"Read {table.path}: {', '.join(facts if table.matrix is None else facts[:-1])}.")
    for line in [f"  {'; '.join(notes)}."] * bool(notes) + [f"Warning: {c}" for c in cautions]:
        report(line)
    return data


def _first(said: list[str], noun: str) -> list[str]:
    more = len(said[_MOST_WARNINGS:])
    return said[:_MOST_WARNINGS] + [f"{counted(more, f'more {noun}')} not shown"] * bool(more)
