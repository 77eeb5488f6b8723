"""Known good candidates, from a file, a run or Python, as members of a search's space."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from gaopt.datasets.units import Data
from gaopt.errors import GaoptError, unknown
from gaopt.options import as_list
from gaopt.runs.files import RESULT
from gaopt.runs.folder import RunFolder
from gaopt.runs.journal import NAME, Journal
from gaopt.space.candidate import Candidate
from gaopt.space.features import parse_features
from gaopt.space.formula_genes import formulas_of
from gaopt.space.space import Space


def read_starts(given: object, space: Space, names: Sequence[str]) -> list[Candidate]:
    """`given` is a JSON file, a run or its folder, or a list of `{"features", "params"}` dicts."""
    given = getattr(given, "folder", given)
    is_stored = isinstance(given, str | PathLike)
    try:
        records = (
            _stored(Path(given), space) if isinstance(given, str | PathLike) else as_list(given)
        )
        if not records:
            raise GaoptError("it holds no candidate.")
        return [_in_space(record, space, names, first=int(is_stored)) for record in records]
    except GaoptError as error:
        where = f"start {given}" if is_stored else "start"
        raise GaoptError(f"{where}: {error}") from error


def _stored(path: Path, space: Space) -> Sequence[object]:
    if path.is_dir():
        run = RunFolder(path)
        if run.kind != "search" or not run.result:
            raise GaoptError("only a finished search has a winner to start from.")
        content = run.result
    else:
        content = _read_json(path)
    if _is_result(content):  # Perhaps of other data.
        found = [content, *content.get("ensemble", []), *content.get("front", [])]
        # Where this search has bits, a screened winner's features stand in for its two genes.
        spent = ("ranking", "keep") if content.get("stability") and not space.screen else ()
        return [
            {
                "features": one["feature_names"],
                "params": {
                    name: value
                    for name, value in one["params"].items()
                    # Every run evolves formulas of its own.
                    if name not in (*spent, *formulas_of(one["params"]))
                },
            }
            for one in found
        ]
    return content if isinstance(content, list) else [content]


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise GaoptError(f"it is no JSON file that can be read: {error}.") from error


def _is_result(content: object) -> bool:
    return isinstance(content, dict) and "feature_names" in content


def _in_space(record: Any, space: Space, names: Sequence[str], first: int) -> Candidate:
    """`first` is the number of the first feature: files count from 1, and Python from 0."""
    is_record = isinstance(record, Mapping) and record.keys() <= {"features", "params"}
    if not is_record or not isinstance(params := record.get("params", {}), Mapping):
        raise GaoptError('a candidate is written {"features": [...], "params": {...}}.')
    params = dict(space.restore(Candidate((), params)).params)
    for name, value in params.items():
        if name not in space.genes:
            raise unknown("gene", name, space.genes)
        if space.genes[name].nearest(value) != value:
            raise GaoptError(f"{name}={value!r} is not among the values of {space.genes[name]}.")
    values = space.start | {name: space.genes[name].nearest(params[name]) for name in params}
    wanted = space.features.columns([True] * len(space.features.units))
    if "features" in record and not space.screens(params):  # Or else its genes choose them.
        items = [f - first if type(f) is int else f for f in as_list(record["features"])]
        if first and any(type(item) is int and not 0 <= item < len(names) for item in items):
            raise GaoptError(f"features are numbered 1 to {len(names)}.")
        wanted = parse_features(items, names)
    bits = space.encode(Candidate(wanted))[0]
    if space.features.columns(bits) != wanted or not space.features.allows(bits):
        advice = " A screened table has no bit for each; see --screen off." if space.screen else ""
        raise GaoptError(f"this search cannot choose those features.{advice}")
    return space.decode(bits, values)


def _holds_result(path: Path) -> bool:
    try:
        return (path / NAME).is_file() or _is_result(_read_json(path))
    except GaoptError:  # Reading the starts will say so.
        return False


def start_warnings(given: object, searched: Data | None) -> list[str]:
    """A run's winner knows the units that it was chosen on. Only the same ones are sure to be safe.

    `searched` is None where each outer fold has its own.
    """
    stored = getattr(given, "folder", given)
    if not isinstance(stored, str | PathLike):
        return []
    folder = Path(stored)
    if not _holds_result(folder):
        return []
    if folder.name == RESULT:
        folder = folder.parent
    if searched is not None and (folder / NAME).is_file():
        theirs = Journal(folder / NAME).header["identity"].get("data")
        if theirs == searched.digests["data"]:
            return []
    return [
        f"The run in {folder} searched other data than this one. If it may have seen this run's "
        "test data, the test score is too high."
    ]
