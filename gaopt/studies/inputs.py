"""From the files, names or objects that a user gives to a run's data and options."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from gaopt.datasets.bundled import catalogue, own_task
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.sources import Report, Source
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.options import as_list, declarations
from gaopt.registry import resolve
from gaopt.studies.options import RunOptions
from gaopt.tasks.catalog import REGRESS
from gaopt.tasks.options import Setup

Origin = str | Path  # A bundled set's name, or a file.


def task_for(origins: Sequence[Origin], given: str | None) -> str:
    return given or next((own_task(n) for n in origins if isinstance(n, str)), Setup().task)


def read(
    source: Source, origin: Origin, test: Path | None, dev: Path | None, report: Report
) -> Data:
    reader: Any = source.read_bundled if isinstance(origin, str) else source.read
    if dev is None:
        return reader(origin, test, report)
    once = cache(report)  # The dev file is read as a test file would be, beside the training file.
    return replace(reader(origin, test, once), dev=reader(origin, dev, once).test)


def check_parts(count: int, test: Any, dev: Any, setup: Setup) -> None:
    if count > 1 and (test is not None or dev is not None):
        raise GaoptError("Test or dev data goes with one data set, not with several.")
    if dev is not None and setup.folds:
        raise GaoptError("Dev data takes the place of folds. Give either --dev or --folds.")


def from_python(
    data: Any, y: Any, groups: Any, given: dict[str, Any]
) -> tuple[Sequence[Data], RunOptions]:
    """`given` holds a run's options, perhaps `test` and `dev`, and for files how to read them."""
    test, dev = given.pop("test", None), given.pop("dev", None)
    origins = _origins(data) if y is None else []
    task = given.get("task") or _implied_task(data, y, given)
    kind = Setup(task_for(origins, task)).task_type
    given["task"] = kind.name
    parts = {"test": test, "dev": dev}
    paths = {name: Path(p) for name, p in parts.items() if isinstance(p, str | os.PathLike)}
    if origins:
        reading = {name: given.pop(name) for name in declarations(kind.source) if name in given}
        if isinstance(groups, str | int):
            reading["groups"], groups = groups, None
    options, adopt = RunOptions.from_python(given), resolve(kind.implementation).adopt
    if origins and groups is None:
        source = kind.source(**reading)
        sets: list[Any] = [
            read(source, one, paths.get("test"), paths.get("dev"), warn) for one in origins
        ]
    elif paths:
        raise GaoptError(f"{min(paths)} can be a file only if the training data is one too.")
    else:
        sets = adopt(data, y, groups)
    check_parts(len(sets), test, dev, options[Setup])
    objects = {n: adopt(p, None, None)[0] for n, p in parts.items() if n not in paths and p}
    return [replace(one, **objects) if objects else one for one in sets], options


def _implied_task(data: Any, y: Any, given: dict[str, Any]) -> str | None:
    from gaopt.studies.implied_task import implies_regression  # Too slow an import for --help.

    tables = data if isinstance(data, list | tuple) else [data]
    targets = [y] if y is not None else [one.y for one in tables if isinstance(one, Dataset)]
    is_implied = implies_regression(given.get("learner"), given.get("scoring"), targets)
    return REGRESS.name if is_implied else None


def _origins(data: Any) -> list[Origin]:
    if isinstance(data, str):
        is_file = data not in catalogue() and os.path.isfile(data)
        return [Path(data)] if is_file else as_list(data)
    items = data if isinstance(data, list | tuple) else [data]
    is_named = (isinstance(item, os.PathLike) or _is_bundled(item) for item in items)
    return [i if isinstance(i, str) else Path(i) for i in items] if all(is_named) else []


def _is_bundled(item: Any) -> bool:
    return isinstance(item, str) and item in catalogue()


def warn(line: str) -> None:
    """A `Report` for Python, which has no use for the line that says that all went well."""
    if not line.startswith("Read "):
        warnings.warn(line.strip().removeprefix("Warning: "), stacklevel=2)
