"""Storing a study's result, so that no finished one is lost to it."""

from collections.abc import Callable, Sequence
from itertools import count
from os.path import lexists
from pathlib import Path
from typing import Any, TypeVar

from gaopt.runs.files import MODEL, RESULT, write_json
from gaopt.runs.folder import branch_off, earlier_result
from gaopt.runs.records import Result, TuningResult
from gaopt.runs.replacing import replace_result, staging
from gaopt.search.endings import Ending
from gaopt.studies.repeats import Concluded

Stored = TypeVar("Stored", bound=Result)
Writer = Callable[[Path], None]  # Puts files that belong to the result into the given folder.


def store_search(
    folder: Path, result: TuningResult, writers: Sequence[Writer]
) -> Concluded[TuningResult]:
    """A broken-off or shorter search gets a folder within that of a finished or longer one."""
    if earlier := earlier_result(folder):
        if _is_broken_off(result) and not _is_broken_off(earlier):
            branch = branch_off(folder, "interrupted")
            note = f"{folder} keeps its finished result. The best so far is in {branch}."
            return store(branch, "result", result, writers)._replace(notes=[note])
        if earlier["fits"] > result["fits"] and result["stopped"] != Ending.FINISHED:
            return store_shorter(folder, "result", result, writers, result["fits"])
    is_superseded = earlier is None or earlier["fits"] <= result["fits"]
    return store(folder, "result", result, writers, is_superseded)


def store_shorter(
    folder: Path,
    kind: str,
    result: Stored,
    writers: Sequence[Writer],
    fits: int,
    journals: Sequence[str] = (),
) -> Concluded[Stored]:
    """Store the result of a shorter run beside that of a longer one."""
    branch = branch_off(folder, f"first-{fits}-fits", journals)
    done = store(branch, kind, result, writers)
    note = f"{folder} keeps the result of a longer run. This one's is in {branch}."
    return done._replace(notes=[note, *done.notes])


def store(
    folder: Path, kind: str, result: Stored, writers: Sequence[Writer], goes_further: bool = True
) -> Concluded[Stored]:
    """Make it the folder's result. The earlier one is kept, unless this one only `goes_further`."""
    earlier, keep_in = earlier_result(folder), None
    with staging(folder) as staged:
        for write in writers:
            write(staged)
        write_json(staged / RESULT, kind, result)
        if earlier and not _is_broken_off(earlier):
            loses_model = (folder / MODEL).exists() and not (staged / MODEL).exists()
            is_alike = earlier.get("asked_besides_limits") == result["asked_besides_limits"]
            if loses_model or not (is_alike and goes_further):
                places = (folder / f"earlier-{number}" for number in count(1))
                keep_in = next(place for place in places if not lexists(place))
        replace_result(folder, staged, keep_in)
    notes = [f"The earlier result of {folder} is kept in {keep_in}."] if keep_in else []
    return Concluded(result, folder, notes=notes)


def _is_broken_off(result: Any) -> bool:
    return bool(result.get("stopped") == Ending.INTERRUPTED)
