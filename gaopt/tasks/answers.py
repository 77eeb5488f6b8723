"""What a stored model can say about new units besides its predictions."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError
from gaopt.tasks.predictor import Predictor
from gaopt.tasks.table.explaining import gives_reasons, reasons
from gaopt.tasks.table.task import TableTask


def probabilities(predictor: Predictor, rows: Any) -> Any:
    """For each row, the probability of each of the model's `classes_`."""
    task = predictor.task
    if not isinstance(task, TableTask) or not task.has_classes:
        raise GaoptError(
            f"A model for the task {task.setup.task} gives no probabilities; only classifiers do."
        )
    if not hasattr(predictor.model, "predict_proba"):
        raise GaoptError(f"This {task.lineup.name} gives no probabilities.")
    model = task.for_any_rows(predictor.model)
    return model.predict_proba(rows.X if isinstance(rows, Dataset) else rows)


def probabilities_text(predictor: Predictor, rows: Any) -> str:
    """CSV, with the classes as its header."""
    lines = [_csv_line(shares) for shares in probabilities(predictor, rows).tolist()]
    return f"{_csv_line(predictor.model.classes_.tolist())}\n{predictor.task.show(rows, lines)}"


def reasons_text(predictor: Predictor, rows: Any) -> str:
    """Each prediction, with its reasons indented below it."""
    task, members = predictor.task, predictor.members
    if not isinstance(task, TableTask) or not gives_reasons(predictor.model, members):
        raise GaoptError(
            "--explain needs a single timbl or ripper model of a table: no other learner, and no "
            "vote, ensemble or bagging."
        )
    found = reasons(predictor.model, members[0].features, task.data, rows.X)
    return "".join(
        "\n  ".join([str(prediction), *lines]) + "\n"
        for prediction, lines in zip(predictor.predict(rows), found, strict=True)
    )


def _csv_line(cells: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
