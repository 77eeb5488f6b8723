"""What the chosen model said about the test units."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.runs.files import is_plain_file, refuse_link, write_file
from gaopt.runs.shapes import blaming
from gaopt.runs.spreadsheets import csv_text, number_or_inert
from gaopt.stats.metrics import Floats

AS_TABLE, AS_TEXT = "predictions.csv", "predictions.txt"
PROBABILITY = "probability:"  # With a class after it, the name of a column.
MOST_PROBABILITIES = 2_000_000  # More would take seconds to write, and to read for each report.


@dataclass(frozen=True, eq=False)
class Forecasts:
    """The test rows' probabilities. A true class that the model does not know has the code -1."""

    classes: list[str]
    true: NDArray[np.intp]
    probabilities: Floats  # `[row, class]`
    weights: Floats


def probability_columns(by_class: Mapping[str, Floats]) -> dict[str, Floats]:
    """The columns for each class's probabilities, unless those are too many."""
    if sum(map(len, by_class.values())) > MOST_PROBABILITIES:
        return {}
    return {PROBABILITY + label: column for label, column in by_class.items()}


def save_predictions(folder: Path, content: Mapping[str, NDArray[Any]] | str) -> None:
    """Columns by name, or text."""
    if isinstance(content, str):
        write_file(folder / AS_TEXT, content)
    else:
        rows = zip(*map(_as_cells, content.values()), strict=True)
        write_file(folder / AS_TABLE, csv_text([map(number_or_inert, content), *rows]))


def _as_cells(column: NDArray[Any]) -> list[str]:
    texts = list(map(str, column.tolist()))
    are_numbers = column.dtype.kind in "iuf" and np.isfinite(column).all()
    return texts if are_numbers else list(map(number_or_inert, texts))


def read_quantities(folder: Path) -> Floats:
    """The true values and the predicted ones, as two rows."""
    with blaming(folder / AS_TABLE):
        columns = _read_columns(folder)
        return np.array([columns["true"], columns["predicted"]], dtype=float)


def read_forecasts(folder: Path) -> Forecasts | None:
    """None for a model without probabilities, and for the runs of earlier releases."""
    if not is_plain_file(folder / AS_TABLE):
        return None
    with blaming(folder / AS_TABLE):
        columns = _read_columns(folder)
        if not (names := [name for name in columns if name.startswith(PROBABILITY)]):
            return None
        classes = [name.removeprefix(PROBABILITY) for name in names]
        code_of = {number_or_inert(label): code for code, label in enumerate(classes)}
        true = np.array([code_of.get(label, -1) for label in columns["true"]])
        probabilities = np.array([columns[name] for name in names], dtype=float).T
        weights = np.array(columns.get("weight", np.ones(len(true))), dtype=float)
        return Forecasts(classes, true, probabilities, weights)


def _read_columns(folder: Path) -> dict[str, list[str]]:
    lines = refuse_link(folder / AS_TABLE).read_text("utf-8").splitlines()
    try:
        return {name: cells for name, *cells in zip(*csv.reader(lines), strict=True)}
    except csv.Error as error:
        raise ValueError(error) from error
