"""The data sets that ship with gaopt."""

import gzip
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError, unknown


def _home() -> Path:
    package = Path(__file__).resolve().parents[1]
    # A wheel carries the data inside the package; a checkout keeps it beside the package.
    return package / "data" if (package / "data").is_dir() else package.parent / "data"


def catalogue() -> dict[str, dict[str, Any]]:
    """Each bundled set's name, and the contents of its `about.toml`."""
    return {
        path.parent.name: tomllib.loads(path.read_text(encoding="utf-8"))
        for path in sorted(_home().glob("*/about.toml"))
    }


def _folder(name: str) -> Path:
    sets = catalogue()
    if name not in sets:
        raise unknown("data set", name, sets)
    return _home() / name


def notice_path(name: str) -> Path:
    """The file with a set's credit and licence, which must travel with its rows."""
    return _folder(name) / "NOTICE"


def served_tasks(name: str) -> list[str]:
    return list(catalogue().get(name, {}).get("tasks", ["classify"]))


def own_task(name: str) -> str:
    """The task that a set is for unless the user names another."""
    return served_tasks(name)[0]


def bundled_files(name: str, task: str) -> dict[str, Path]:
    """A set's gzipped files by part: train, and perhaps dev and test."""
    folder, tasks = _folder(name), served_tasks(name)
    if task not in tasks:
        holds = "rows" if "classify" in tasks else "sentences"
        raise GaoptError(
            f"{name} holds {holds}, for --task {' or '.join(tasks)}. Name such a task, or choose "
            "another of the sets that `gaopt datasets` lists. In Python, pass the set's name: "
            f"gaopt.evolve({name!r}, task={tasks[0]!r})."
        )
    return {path.name.partition(".")[0]: path for path in folder.glob("*.gz")}


def bundled_text(name: str) -> tuple[bytes, bytes | None]:
    """A table's training rows and its test rows, if any: UTF-8, space-separated, class last."""
    files = bundled_files(name, "classify")
    texts = {part: gzip.decompress(path.read_bytes()) for part, path in files.items()}
    return texts["train"], texts.get("test")


def load_dataset(name: str) -> Dataset:
    """Return a bundled set: `.X` (strings), `.y`, `.feature_names`, and `.test` if it has one."""
    train, test = bundled_text(name)
    about = catalogue()[name]
    return replace(_parse(train, name, about), test=_parse(test, name, about) if test else None)


def _parse(text: bytes, name: str, about: dict[str, Any]) -> Dataset:
    lines = text.decode().removesuffix("\n").split("\n")
    cells = np.array([line.split(" ") for line in lines], dtype=object)
    return Dataset(
        cells[:, :-1],
        cells[:, -1],
        tuple(about["features"]),
        name=name,
        target=about["target"],
        split=about["split"],
    )
