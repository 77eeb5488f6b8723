"""The data sets that ship with gaopt."""

import gzip
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gaopt.datasets.dataset import Dataset
from gaopt.errors import unknown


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


def load_dataset(name: str) -> Dataset:
    """Return a bundled set: `.X` (strings), `.y`, `.feature_names`, and `.test` if it has one."""
    sets = catalogue()
    if name not in sets:
        raise unknown("data set", name, sets)
    test_file = _home() / name / "test.txt.gz"
    test = _read(test_file, sets[name]) if test_file.exists() else None
    return replace(_read(_home() / name / "train.txt.gz", sets[name]), test=test)


def _read(path: Path, about: dict[str, Any]) -> Dataset:
    lines = gzip.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")
    cells = np.array([line.split(" ") for line in lines], dtype=object)
    return Dataset(
        cells[:, :-1],
        cells[:, -1],
        tuple(about["features"]),
        name=path.parent.name,
        target=about["target"],
        split=about["split"],
    )
