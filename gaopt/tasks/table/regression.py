"""The task of predicting a quantity from the other columns of a table."""

from typing import Any

from gaopt.datasets.dataset import Dataset
from gaopt.tasks.table.task import TableTask


class RegressionTask(TableTask):
    has_classes = False

    def breakdown(self, data: Dataset, predictions: Any) -> None:
        return None
