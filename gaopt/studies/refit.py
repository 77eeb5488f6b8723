"""Trying a run's model on new units, and training it on them without a search."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gaopt.datasets.sources import REFIT_OPTIONS, Report
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError, unknown
from gaopt.runs import journal
from gaopt.runs.files import CONFIG, is_plain_file
from gaopt.runs.folder import RunFolder
from gaopt.runs.refits import RefitRecord, Tested, new_folder, read_refit, write_refit
from gaopt.runs.shapes import blaming
from gaopt.stats.display import reported, reported_interval
from gaopt.tasks.options import Setup
from gaopt.tasks.refitter import Refitter
from gaopt.tasks.stored_model import FinalModel, StoredModel
from gaopt.version import VERSION

_ROLES = ("weights", "groups", "order")
_WARNING = "Warning: "


@dataclass(frozen=True)
class _Past:
    """What a folder says of how its model came about. A slim one says nothing."""

    scoring: str | None = None
    test: Tested | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    is_as_searched: bool = False  # It keeps only the rows that it learned from.


def refit(
    folder: Path,
    stored: StoredModel,
    origin: object,
    out: Path,
    scoring: object,
    options: Mapping[str, Any],
    report: Report,
) -> RefitRecord:
    """Fill the new folder `out`. `origin` is a file or a frame, which is read with `options`."""
    if strange := options.keys() - set(REFIT_OPTIONS):
        raise unknown("option", min(strange), REFIT_OPTIONS)
    doubts: list[str] = []

    def tell(line: str) -> None:
        if line.startswith(_WARNING):
            doubts.append(line.removeprefix(_WARNING))
        report(line)

    refitter, past = stored.refitter(), _past_of(folder)
    reading = _reading(past.columns, options)
    with new_folder(out) as draft:
        data = refitter.read(origin, reading, tell)
        for role in _ROLES:
            if role in past.columns and getattr(data, role, None) is None:
                raise GaoptError(f"The run had a column for --{role}. Name it with that flag.")
        setup = _setup(stored, refitter, data, scoring, past, tell)
        seen, tested = _try_old_model(refitter, data, setup, tell)
        if past.is_as_searched and seen:
            tell(
                f"{_WARNING}the old model has not learned from the rows that its search scored and "
                "tested. They count as new here, which flatters it a little."
            )
        task, team = refitter.task_on(data), refitter.team
        FinalModel(task, team, task.fit(team.members, team.weights, team.rule)).save(draft)
        is_comparable = setup.scoring_name == past.scoring and not stored.point
        repeated = ("target", "group_repeats", *_ROLES)
        record: RefitRecord = {
            "gaopt": VERSION,
            "scoring": setup.scoring_name,
            "rows": len(data),
            "seen_rows": seen,
            "old_model": tested,
            "search_test": past.test if is_comparable else None,
            "columns": {name: reading[name] for name in repeated if _is_portable(reading, name)},
            "warnings": doubts,
        }
        write_refit(draft, record)
    return record


def _past_of(folder: Path) -> _Past:
    if record := read_refit(folder):
        return _Past(record["scoring"], record["search_test"], record["columns"])
    if not (folder / journal.NAME).is_file() or not (result := RunFolder(folder).result):
        return _Past()
    test: Tested | None = None
    if (score := result["test_score"]) is not None:
        test = {"score": score, "interval": result["test_interval"], "rows": result["test_rows"]}
    return _Past(
        result["scoring"], test, _configured_columns(folder / CONFIG), "trained_rows" in result
    )


def _configured_columns(path: Path) -> dict[str, Any]:
    """Models of releases 1.0 and 1.1 do not name these columns themselves."""
    if not is_plain_file(path):
        return {}
    with blaming(path):
        config = tomllib.loads(path.read_text("utf-8"))
    config["group_repeats"] = config.get("group-repeats")
    return {name: config[name] for name in (*_ROLES, "group_repeats") if config.get(name)}


def _is_portable(options: Mapping[str, Any], name: str) -> bool:
    """A column's number says nothing about another file, whose columns may have moved."""
    value = options.get(name)
    return bool(value) and not str(value).isdigit()


def _reading(before: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in given.items() if value is not None}
    if given.get("groups") or given.get("group_repeats"):  # Either overrules both.
        given = {"groups": None, "group_repeats": False, **given}
    elif "group_repeats" in given:
        del given["group_repeats"]
    return {name: before[name] for name in before if _is_portable(before, name)} | given


def _setup(
    stored: StoredModel, refitter: Refitter, data: Data, given: object, past: _Past, tell: Report
) -> Setup:
    """With the score that was given, or else the run's, or else the task's own."""
    usual = Setup(stored.task_type.name, seed=stored.record["seed"])
    if given is None and past.scoring is None:
        tell(f"{_WARNING}the folder names no score, so {usual.scoring} is used. See --scoring.")
    setup = Setup(usual.task, scoring=given or past.scoring, seed=usual.seed)
    try:
        refitter.examiner(data, setup.scoring)
    except GaoptError:
        if given is not None:
            raise
        tell(
            f"{_WARNING}the run's score, {past.scoring}, cannot be computed from its name here, so "
            f"{usual.scoring} is used. See --scoring."
        )
        return usual
    return setup


def _try_old_model(
    refitter: Refitter, data: Data, setup: Setup, tell: Report
) -> tuple[int | None, Tested | None]:
    """How many of the units it has learned from, and how it does on the others."""
    if (unseen := refitter.unseen(data)) is None:
        seen = None
        tell(
            f"{_WARNING}a slim folder cannot tell which rows its model learned from. If some of "
            "these are among them, they flatter the old model's score."
        )
    else:
        seen, data = len(data) - len(unseen), data.take(unseen)
    if not len(data):
        return seen, None
    try:
        trial = refitter.examiner(data, setup.scoring)(data)
    except GaoptError as error:  # Such as AUC with a new class, which is a reason to train anew.
        tell(f"{_WARNING}the old model has no score. {' '.join(str(error).splitlines())}")
        return seen, None
    name = setup.scoring_name
    interval = reported_interval(trial.interval(setup.seed), name)
    return seen, {"score": reported(trial.score, name), "interval": interval, "rows": len(data)}
