"""The memory-based learner's rows, which it predicts from without scikit-learn."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaopt.columns.frames import Cells, Positions
from gaopt.columns.typed import Floats
from gaopt.models.heads.head import Estimator, Head
from learners.memory.recall import Recall
from learners.table import Codes, Table, column_of


@dataclass(frozen=True, eq=False)
class Memory(Head):
    codes: Codes  # `[column, row]`: places among that column's `values`.
    values: tuple[tuple[object, ...], ...]
    labels: Codes  # Each row's place among the sorted classes.
    params: Mapping[str, object]

    def scores(self, X: Cells) -> Floats:
        return self._recall.shares(X)

    def choose(self, X: Cells) -> Positions:
        return self._recall.winners(X).astype(np.intp)

    @property
    def holds_rows(self) -> bool:
        return True

    @cached_property
    def _recall(self) -> Recall:
        # A stored file may be damaged, and compiled code trusts these positions.
        counts = np.array([[len(own)] for own in self.values])
        classes = np.unique(self.labels)
        has_all_classes = np.array_equal(classes, np.arange(len(classes)))
        if not (has_all_classes and ((self.codes >= 0) & (self.codes < counts)).all()):
            raise ValueError("its rows do not fit their values")
        columns = tuple(column_of(list(own)) for own in self.values)
        return Recall(Table(self.codes, columns, classes, self.labels), self.params)


def memory_head(estimator: Estimator) -> Memory:
    table = estimator.training_table()
    values = tuple(tuple(column.values) for column in table.columns)
    return Memory(table.codes, values, table.labels, estimator.get_params())
