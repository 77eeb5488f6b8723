"""The fast path for searches: one fold's index serves every feature subset and setting."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from learners.ripper.training import TrainingSet
from learners.table import Codes, Floats, Indices, Table

Variants = Sequence[tuple[()]]


class RipperFold:
    """Predicts the `test` rows of `table` from its `train` rows, exactly as fit and predict do.

    The order of `train` is the order of the training file, on which the random splits depend.
    Several threads may use one fold at once.
    """

    def __init__(self, table: Table, train: ArrayLike, test: ArrayLike) -> None:
        train, test = np.asarray(train, dtype=np.int64), np.asarray(test, dtype=np.int64)
        if len(train) == 0:
            raise ValueError("train must hold at least one row index; got none.")
        self._arguments = (table, train, test)
        self._training = TrainingSet(table, train)
        self._test_cells = self._training.cells(test)

    def __reduce__(self) -> tuple[type[Self], tuple[Table, Indices, Indices]]:
        # Folds share one table, which is smaller to send than their indexes.
        return type(self), self._arguments

    def predict(
        self, features: Sequence[int], params: Mapping[str, Any], variants: Variants
    ) -> Codes:
        """Return indices into the table's classes, of shape (1, len(test)).

        Parameters
        ----------
        features : sequence of int
            The 0-based columns to use.
        params : mapping
            All of `RipperClassifier.get_params()`.
        variants : ((),)
            A fit answers no setting but its own.
        """
        rules = self._training.learn(features, params)
        return rules.classes[rules.match(self._test_cells)][None]

    def predict_proba(
        self, features: Sequence[int], params: Mapping[str, Any], variants: Variants
    ) -> Floats:
        """Return class probabilities, of shape (1, len(test), len(table.classes))."""
        table, train, _ = self._arguments
        rules = self._training.learn(features, params)
        counts = rules.class_counts(self._train_cells, table.labels[train], len(table.classes))
        return rules.probabilities(counts)[rules.match(self._test_cells)][None]

    @cached_property
    def _train_cells(self) -> Floats:
        return self._training.cells(self._arguments[1])
