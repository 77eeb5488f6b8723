"""What the chosen model said about the test units."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.runs.files import refuse_link, write_file
from gaopt.runs.shapes import blaming
from gaopt.runs.spreadsheets import csv_text, number_or_inert

AS_TABLE, AS_TEXT = "predictions.csv", "predictions.txt"


def save_predictions(folder: Path, content: Mapping[str, NDArray[Any]] | str) -> None:
    """Columns by name, or text."""
    if isinstance(content, str):
        write_file(folder / AS_TEXT, content)
    else:
        cells = (
            [number_or_inert(str(cell)) for cell in each.tolist()] for each in content.values()
        )
        write_file(folder / AS_TABLE, csv_text([content, *zip(*cells, strict=True)]))


def read_quantities(folder: Path) -> NDArray[np.float64]:
    """The true values and the predicted ones, as two rows."""
    path = refuse_link(folder / AS_TABLE)
    with blaming(path):
        rows = csv.DictReader(path.read_text("utf-8").splitlines())
        try:
            return np.array([(float(r["true"]), float(r["predicted"])) for r in rows]).T
        except csv.Error as error:
            raise ValueError(error) from error
