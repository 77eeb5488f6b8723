"""Reading users' files: comma- or space-separated rows, class last."""

from pathlib import Path

import numpy as np

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError


def read_dataset(path: Path) -> Dataset:
    cells = _cells(path)
    if cells.shape[1] < 2:
        raise GaoptError(f"{path} has one column. It needs features and a class.")
    if len(set(cells[:, -1])) < 2:
        raise GaoptError(f"{path} has only one class.")
    names = tuple(f"f{number}" for number in range(1, cells.shape[1]))
    return Dataset(cells[:, :-1], cells[:, -1], names, name=path.stem)


def read_like(path: Path, known: Dataset, labelled: bool) -> Dataset:
    """Read rows with the columns of `known`. Unless `labelled`, the class may be absent."""
    cells, width = _cells(path), len(known.feature_names)
    if cells.shape[1] != width + 1 and (labelled or cells.shape[1] != width):
        raise GaoptError(f"{path} has {cells.shape[1]} columns, not {width} features and a class.")
    return Dataset(cells[:, :width], cells[:, -1], known.feature_names, name=path.stem)


def _cells(path: Path) -> np.ndarray:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise GaoptError(f"{path} is not UTF-8 text.") from error
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise GaoptError(f"{path} is empty.")
    separator = "," if lines[0][1].count(",") >= max(1, len(lines[0][1].split()) - 1) else None
    rows = [[cell.strip() for cell in line.split(separator)] for _, line in lines]
    for (number, _), row in zip(lines, rows, strict=True):
        if len(row) != len(rows[0]):
            raise GaoptError(f"{path}, line {number}: {len(row)} fields, not {len(rows[0])}.")
    return np.array(rows, dtype=object)
