"""The task of predicting a quantity from the other columns of a table."""

import numpy as np

from gaopt.columns.frames import Cells
from gaopt.datasets.dataset import Dataset
from gaopt.runs.records import Details, FurtherScore
from gaopt.stats.errors import error_scores
from gaopt.tasks.table.task import TableTask

TITLES = {"rmse": "RMSE", "mae": "MAE", "r2": "R²"}


class RegressionTask(TableTask):
    """Predict a number for each row of a table."""

    has_classes = False

    def details(self, data: Dataset, predictions: Cells) -> Details:
        scores = error_scores(data.y.astype(float), np.asarray(predictions, float), data.weights)
        further = [
            FurtherScore(
                name=TITLES[key], scoring=key, score=score, count=len(data), counted="rows"
            )
            for key, score in scores.items()
        ]
        return {"further_scores": further, "quantity": data.target}
