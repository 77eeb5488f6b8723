"""Asking a model about test rows in which some cells have been changed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gaopt.columns.frames import AnyTable, Cells, Positions, column_values, is_frame, is_sparse
from gaopt.columns.table import Table
from gaopt.columns.typed import Floats
from gaopt.datasets.dataset import Dataset
from gaopt.models.heads.estimators import scores_of
from gaopt.models.heads.head import Estimator

CELLS_AT_ONCE = 2_000_000  # Few large calls are quicker than many small ones, but take memory.


class Swap(NamedTuple):
    """Each of `rows` takes its cells in `columns` from the row at the same place in `donors`."""

    rows: Positions
    donors: Positions
    columns: Sequence[int]


class Probe:
    """A trained model and its test rows. Answers are `[row, class]`, or one column of numbers."""

    def __init__(self, model: Estimator, data: Dataset, classes: Cells | None) -> None:
        self.model, self.data, self.classes = model, data, classes
        self.answers = scores_of(model, data.X, classes)
        self.weights = np.ones(len(data)) if data.weights is None else data.weights
        self.cells = _plain_cells(data)
        stored = self.cells.nnz if is_sparse(self.cells) else self.cells.size
        self.row_size = max(1, stored // len(data))

    def truth(self) -> Floats:
        """What a perfect model would answer."""
        y = self.data.y[:, np.newaxis]
        return (y if self.classes is None else y == self.classes).astype(float)

    def draw(self, count: int, rng: np.random.Generator) -> Positions:
        """Random rows, each as likely as its weight makes it."""
        return rng.choice(len(self.data), count, p=self.weights / self.weights.sum())

    def ask(self, swaps: Sequence[Swap]) -> Iterator[Floats]:
        """The answers after each swap. All swaps have equally many rows."""
        at_once = max(1, CELLS_AT_ONCE // (self.row_size * len(swaps[0].rows)))
        for start in range(0, len(swaps), at_once):
            yield from self._ask_together(swaps[start : start + at_once])

    def _ask_together(self, swaps: Sequence[Swap]) -> list[Floats]:
        tables, changed = zip(*map(self._changed_rows, swaps), strict=True)
        X = sparse.vstack(tables, "csr") if is_sparse(self.cells) else np.vstack(tables)
        answers = self.answers[np.concatenate([swap.rows for swap in swaps])]
        if X.shape[0]:
            answers[np.concatenate(changed)] = scores_of(self.model, X, self.classes)
        return np.split(answers, len(swaps))

    def _changed_rows(self, swap: Swap) -> tuple[AnyTable, Cells]:
        """The rows that the swap does change, and a mask of them. The others need no asking."""
        X, (rows, donors, columns) = self.cells, swap
        if is_sparse(X):
            chosen = sparse.csr_matrix(
                (np.ones(len(columns)), (columns, columns)), (X.shape[1], X.shape[1])
            )
            own, given = X[rows] @ chosen, X[donors] @ chosen
            is_changed = (own != given).getnnz(axis=1) > 0
            others = sparse.identity(X.shape[1], format="csr") - chosen
            return (X[rows] @ others + given)[is_changed], is_changed
        given = X[donors[:, np.newaxis], list(columns)]
        is_changed = (X[rows[:, np.newaxis], list(columns)] != given).any(axis=1)
        altered = X[rows[is_changed]]
        altered[:, list(columns)] = given[is_changed]
        return altered, is_changed


def _plain_cells(data: Dataset) -> AnyTable:
    """As an array or a sparse matrix. Models read floats much more quickly than objects."""
    if is_sparse(data.X):
        return sparse.csr_matrix(data.X)
    if all(data.numeric) and not data.dates:
        numbers = Table(data.schema, data.X).numbers(range(len(data.feature_names)))
        return np.ascontiguousarray(numbers)
    if not is_frame(data.X):
        return data.X
    return np.column_stack([column_values(data.X, i) for i in range(len(data.feature_names))])
