"""From the files, names or objects that a user gives to a run's data and options."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gaopt.columns.frames import is_frame
from gaopt.datasets.bundled import catalogue, own_task
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.sources import Report, Source, TableSource
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.options import as_list, declarations
from gaopt.registry import resolve
from gaopt.studies.options import RunOptions
from gaopt.tasks.catalog import REGRESS
from gaopt.tasks.options import Setup

NameOrFile = str | Path  # A bundled set's name, or a file.
_WARNING = "Warning: "  # How a reader's line starts, if it is one.


def task_for(origins: Sequence[NameOrFile], given: str | None) -> str:
    """The task that was given, or else a bundled set's own, or else the default."""
    return given or next((own_task(n) for n in origins if isinstance(n, str)), Setup().task)


def read(
    source: Source, origin: NameOrFile, test: Path | None, dev: Path | None, report: Report
) -> Data:
    """A data set, with its test and dev units."""
    reader: Any = source.read_bundled if isinstance(origin, str) else source.read
    said: list[str] = []

    def tell(line: str) -> None:
        if dev is None or line not in said:  # For a dev file, the training file is read again.
            said.append(line)
            report(line)

    data = reader(origin, test, tell)
    if dev is not None:
        data = replace(data, dev=reader(origin, dev, tell).test)
    doubts = [line.removeprefix(_WARNING) for line in said if line.startswith(_WARNING)]
    return replace(data, warnings=doubts) if doubts else data


def check_parts(count: int, test: object, dev: object, setup: Setup) -> None:
    """Refuse test or dev data that these `count` data sets cannot use."""
    if count > 1 and (test is not None or dev is not None):
        raise GaoptError("Test or dev data goes with one data set, not with several.")
    if dev is not None and setup.folds:
        raise GaoptError("Dev data takes the place of folds. Give either --dev or --folds.")


def from_python(
    data: Any, y: Any, groups: Any, given: dict[str, Any]
) -> tuple[Sequence[Data], RunOptions]:
    """`given` holds a run's options, perhaps `test` and `dev`, and how to read files or frames."""
    from gaopt.datasets.frames import read_whole_frame  # Too slow an import for --help.

    parts = {name: given.pop(name, None) for name in ("test", "dev")}
    origins = _origins(data) if y is None else []
    task = given.get("task") or _implied_task(origins or data, y, given)
    kind = Setup(task_for(origins, task)).task_type
    given["task"] = kind.name
    unread: dict[str, Any] = {
        n: Path(p) for n, p in parts.items() if isinstance(p, str | os.PathLike)
    }
    unread |= {name: part for name, part in parts.items() if is_frame(part)}
    if any(map(is_frame, [*origins, *unread.values()])) and not issubclass(
        kind.source, TableSource
    ):
        raise GaoptError(f"The task {kind.name} takes no data frame.")
    reading = {name: given.pop(name) for name in declarations(kind.source) if name in given}
    if reading and not origins:
        raise GaoptError(
            f"{min(reading)} is for a file, or for a data frame with target= and no y."
        )
    if origins and isinstance(groups, str | int):
        reading["groups"], groups = groups, None
    options, adopt = RunOptions.from_python(given), resolve(kind.implementation).adopt
    if origins and groups is None:
        source: Any = kind.source(**reading)
        sets: list[Any] = [
            read_whole_frame(_read_parts, source, one, unread)
            if is_frame(one)
            else _read_parts(source, one, unread)
            for one in origins
        ]
    elif unread:
        raise GaoptError(
            f"{min(unread)} can be a file only if the training data is one too, or a data frame "
            "with target=. The same goes for a frame."
        )
    else:
        sets = adopt(data, y, groups)
    check_parts(len(sets), parts["test"], parts["dev"], options[Setup])
    objects = {n: adopt(p, None, None)[0] for n, p in parts.items() if n not in unread and p}
    return [replace(one, **objects) if objects else one for one in sets], options


def _read_parts(source: Source, origin: Any, parts: Mapping[str, Any]) -> Data:
    return read(source, origin, parts.get("test"), parts.get("dev"), warn)


def _implied_task(data: Any, y: Any, given: dict[str, Any]) -> str | None:
    from gaopt.studies.implied_task import implies_regression

    targets = _targets(data, given) if y is None else [y]
    is_implied = implies_regression(given.get("learner"), given.get("scoring"), targets)
    return REGRESS.name if is_implied else None


def _targets(data: Any, given: dict[str, Any]) -> Iterator[Any]:
    """Those that are numbers, at least. A file is read only if nothing else settles the task."""
    from gaopt.datasets.frames import target_of

    for one in data if isinstance(data, list | tuple) else [data]:
        if isinstance(one, Dataset):
            yield one.y
        elif is_frame(one):
            yield target_of(one, given.get("target"))
        elif isinstance(one, Path):
            reading = {name: given[name] for name in declarations(REGRESS.source) if name in given}
            with suppress(GaoptError):
                table: Any = REGRESS.source(**reading).read(one, None, lambda _: None)
                yield table.y


def _origins(data: Any) -> list[Any]:
    if isinstance(data, str):
        is_file = data not in catalogue() and os.path.exists(data)
        return [Path(data)] if is_file else as_list(data)
    items = data if isinstance(data, list | tuple) else [data]
    if not all(isinstance(i, os.PathLike) or _is_bundled(i) or is_frame(i) for i in items):
        return []
    return [Path(item) if isinstance(item, os.PathLike) else item for item in items]


def _is_bundled(item: object) -> bool:
    return isinstance(item, str) and item in catalogue()


def warn(line: str) -> None:
    """A `Report` for Python, which has no use for the line that says that all went well."""
    if not line.startswith("Read ") and line.strip() != "columns matched by name.":
        warnings.warn(line.strip().removeprefix(_WARNING), stacklevel=2)
