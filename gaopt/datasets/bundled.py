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


def _folder(name: str) -> Path:
    sets = catalogue()
    if name not in sets:
        raise unknown("data set", name, sets)
    return _home() / name


def notice_path(name: str) -> Path:
    """The file with a set's credit and licence, which must travel with its rows."""
    return _folder(name) / "NOTICE"


def bundled_text(name: str) -> tuple[bytes, bytes | None]:
    """A set's training rows and its test rows, if any: UTF-8, space-separated, class last."""
    folder = _folder(name)
    test_file = folder / "test.txt.gz"
    test = gzip.decompress(test_file.read_bytes()) if test_file.exists() else None
    return gzip.decompress((folder / "train.txt.gz").read_bytes()), test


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
