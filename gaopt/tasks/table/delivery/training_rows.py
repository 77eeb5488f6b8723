"""A run's training rows and learners, from which its pipelines can be trained again."""

import hashlib
import json
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.stored import table_to_json
from gaopt.errors import GaoptError
from gaopt.runs.files import refuse_link, stamp, write_file
from gaopt.space.candidate import Candidate, is_storable
from gaopt.tasks.entrants import Entrant, find_entrants
from gaopt.tasks.table.requests import Request, Requested
from gaopt.tasks.table.task import TableTask

PLAIN, PICKLED = "training.json", "training.pickle"
_OF_DATA = ("X", "y", "feature_names", "dates", "text", "retyped")
_OF_REQUEST = ("fit", "is_kernel", "is_vector")


def write_training(
    task: TableTask, candidates: Sequence[Candidate], folder: Path
) -> dict[str, str]:
    """As JSON, unless a user's own objects take part. Return the file's name and digest."""
    data, request = task.data, Request.of(task.data)
    if _is_plain(task, candidates):
        weights = request.fit.get("sample_weight")
        data = replace(data, weights=None if weights is None else np.asarray(weights, float))
        record = {**stamp("training"), **table_to_json(data), **_splitting(task)}
        name, content = PLAIN, json.dumps(record).encode()
    else:
        entrants = task.lineup.entrants.values()
        record = {
            **stamp("training"),
            **{key: getattr(data, key) for key in _OF_DATA},
            **{key: getattr(request, key) for key in _OF_REQUEST},
            **_splitting(task),
            "learners": {e.name: e.estimator if e.is_object else e.learner.name for e in entrants},
            "candidates": [(each.features, dict(each.params)) for each in candidates],
        }
        name, content = PICKLED, _pickled(record)
    write_file(folder / name, content)
    return {"file": name, "digest": hashlib.sha256(content).hexdigest()}


def checked_content(folder: Path, written: Mapping[str, str]) -> bytes:
    """`written` is what `write_training` returned."""
    path = refuse_link(folder / (PICKLED if written["file"] == PICKLED else PLAIN))
    content = path.read_bytes() if path.is_file() else b""
    if hashlib.sha256(content).hexdigest() != written["digest"]:
        raise GaoptError(
            f"{path} is missing, or not the file that model.json was written with. It holds the "
            "training rows, which are needed here."
        )
    return content


def read_training(folder: Path, written: Mapping[str, str]) -> dict[str, Any]:
    """Reading the pickled form runs code."""
    content = checked_content(folder, written)
    if written["file"] != PICKLED:
        return json.loads(content)
    try:
        return pickle.loads(content)
    except Exception as error:  # It may need anybody's code.
        raise GaoptError(f"{folder / PICKLED} does not load here: {error!r}.") from error


def unpickled_task(record: Mapping[str, Any], task: str) -> tuple[Dataset, list[Entrant]]:
    """The table and the learners in a pickled record."""
    request = Request(**{key: record[key] for key in _OF_REQUEST})
    data = Requested(**{key: record[key] for key in _OF_DATA}, request=request)
    named = record["learners"].items()
    return data, [replace(find_entrants(one, task)[0], name=name) for name, one in named]


def with_splitting(data: Dataset, record: Mapping[str, Any]) -> Dataset:
    """`data` with the groups and times that an operation's inner folds went by."""
    groups, order = (record.get(key) for key in ("groups", "order"))
    return replace(
        data,
        groups=None if groups is None else np.array(groups),
        order=None if order is None else np.array(order, dtype=float),
    )


def _pickled(record: Mapping[str, object]) -> bytes:
    try:
        return cloudpickle.dumps(record)
    except (pickle.PicklingError, TypeError) as error:
        raise GaoptError(f"The estimator cannot be pickled: {error}.") from error


def _splitting(task: TableTask) -> dict[str, list[float]]:
    """Groups are stored as numbers, since their names are of no use."""
    target, found = task.decoder.target, {}
    if target.groups is not None:
        found["groups"] = target.group_numbers().tolist()
    if target.times is not None:
        found["order"] = target.times.tolist()
    return found


def _is_plain(task: TableTask, candidates: Sequence[Candidate]) -> bool:
    request, entrants = Request.of(task.data), task.lineup.entrants.values()
    return (
        all(not each.is_object and each.name == each.learner.name for each in entrants)
        and request.fit.keys() <= {"sample_weight"}
        and not (request.is_kernel or request.is_vector)
        and all(is_storable(dict(each.params)) for each in candidates)
    )
