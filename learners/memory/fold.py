"""The fast path for searches: one fold's statistics serve every feature subset and setting."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from learners.memory.model import Batch, Model, QueryColumn, build_model
from learners.memory.settings import Variants, check_variants
from learners.memory.statistics import Statistics
from learners.table import Codes, Floats, Indices, Table, renumber


class MemoryFold:
    """Predicts the `test` rows of `table` from its `train` rows, exactly as fit and predict do.

    The order of `train` is the order of the training file, which decides some ties. Several
    threads may use one fold at once.
    """

    def __init__(self, table: Table, train: ArrayLike, test: ArrayLike) -> None:
        train, test = np.asarray(train, dtype=np.int64), np.asarray(test, dtype=np.int64)
        if len(train) == 0:
            raise ValueError("train must hold at least one row index; got none.")
        self._arguments = (table, train, test)
        self._statistics = Statistics(table, train)
        columns = []
        for feature, column in enumerate(table.columns):
            seen = self._statistics.table_codes[feature]
            known = np.full(len(column.values), -1, dtype=np.int32)
            known[seen] = np.arange(len(seen))
            codes, asked = renumber(table.codes[feature, test])
            columns.append(QueryColumn(codes, known[asked], column.numbers[asked]))
        self._batch = Batch(self._statistics, columns, len(table.classes))

    def __reduce__(self) -> tuple[type[Self], tuple[Table, Indices, Indices]]:
        # Folds share one table, which is smaller to send than their statistics and caches.
        return type(self), self._arguments

    def predict(
        self, features: Sequence[int], params: Mapping[str, Any], variants: Variants
    ) -> Codes:
        """Return indices into the table's classes, of shape (len(variants), len(test)).

        Parameters
        ----------
        features : sequence of int
            The 0-based columns to use.
        params : mapping
            All of `MemoryBasedClassifier.get_params()`. Per-feature entries follow `features`.
        variants : tuple of (k, voting)
            These replace the k and voting of `params`. One neighbour search answers them all.
        """
        batch, model = self._prepared(features, params)
        return batch.predict(model, check_variants(variants))

    def predict_proba(
        self, features: Sequence[int], params: Mapping[str, Any], variants: Variants
    ) -> Floats:
        """Return shares of the vote, of shape (len(variants), len(test), len(table.classes))."""
        batch, model = self._prepared(features, params)
        return batch.predict_proba(model, check_variants(variants))

    def _prepared(self, features: Sequence[int], params: Mapping[str, Any]) -> tuple[Batch, Model]:
        model = build_model(self._statistics, features, params)
        if len(set(features)) == len(features):
            return self._batch, model
        # The kernels keep one cost for each value, so a repeated feature needs a column of its own.
        table, train, test = self._arguments
        copied = MemoryFold(table.of_features(features), train, test)
        return copied._prepared(range(len(features)), params)
