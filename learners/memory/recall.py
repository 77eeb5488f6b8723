"""Predicting for rows of cells. It leaves out scikit-learn, which takes a second to import."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from learners.memory.model import Batch, QueryColumn, build_model
from learners.memory.settings import check_variants
from learners.memory.statistics import Statistics
from learners.table import Codes, Floats, Table, encode_columns

CodeOf = Sequence[Mapping[object, int]]  # For each column, the code of each training value.


class Recall:
    """All rows of a table under one setting, which is `MemoryBasedClassifier.get_params()`."""

    def __init__(self, table: Table, params: Mapping[str, Any]) -> None:
        # As a list it bypasses the cache, in which 1.0 and True would pass for an earlier 1.
        self.variant = check_variants([(params["k"], params["voting"])])
        self.statistics = Statistics(table, np.arange(table.n_rows))
        self.model = build_model(self.statistics, range(table.n_features), params)
        self.code_of = [
            {column.values[old]: new for new, old in enumerate(seen.tolist())}
            for column, seen in zip(table.columns, self.statistics.table_codes, strict=True)
        ]

    def winners(self, X: ArrayLike) -> Codes:
        """Return each row's index among the table's classes."""
        return batch_of(X, self.statistics, self.code_of).predict(self.model, self.variant)[0]

    def shares(self, X: ArrayLike) -> Floats:
        """Return each class's share of each row's deciding vote."""
        return batch_of(X, self.statistics, self.code_of).predict_proba(self.model, self.variant)[0]


def batch_of(X: ArrayLike, statistics: Statistics, code_of: CodeOf) -> Batch:
    """Return the rows of `X`, ready to be classified by a whole table's `statistics`."""
    columns = []
    for codes, column, known_codes in zip(*encode_columns(X), code_of, strict=True):
        known = np.array([known_codes.get(value, -1) for value in column.values], dtype=np.int32)
        columns.append(QueryColumn(codes, known, column.numbers))
    return Batch(statistics, columns, len(statistics.training.class_counts))
