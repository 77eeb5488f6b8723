"""Support vector machines."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import sparse

from gaopt.columns.frames import Positions, as_dense
from gaopt.columns.typed import Floats, Matrix
from gaopt.models.heads.head import Estimator, Head, linked, without_holes

_CELLS_AT_ONCE = 2**21


@dataclass(frozen=True, eq=False)
class SupportVectors(Head):
    """It has one margin for each pair of classes, which is positive for the first of the two."""

    vectors: Matrix
    weights: Floats  # `[vector, margin]`
    biases: Floats
    kernel: str
    gamma: float
    offset: float
    degree: int
    n_classes: int  # 0 for a quantity.

    def scores(self, X: Matrix) -> Floats:
        margins = self._margins(X)
        if not self.n_classes:
            return margins
        if self.n_classes == 2:
            return linked(-2 * margins, "logistic")
        # As in scikit-learn's `decision_function`: the votes, and less than a third for margins.
        certainty = margins @ self._sides
        return linked(self._votes(margins) + certainty / (3 * (np.abs(certainty) + 1)), "softmax")

    def choose(self, X: Matrix) -> Positions:
        return self._votes(self._margins(X)).argmax(axis=1)

    @property
    def gives_probabilities(self) -> bool:
        return False

    @property
    def holds_rows(self) -> bool:
        return self.kernel != "linear"

    @cached_property
    def _sides(self) -> Floats:
        """`[margin, class]`: 1 for its first class, and -1 for its second."""
        units = np.eye(self.n_classes)
        return np.array([first - second for first, second in combinations(units, 2)])

    def _votes(self, margins: Floats) -> Floats:
        wins = (margins > 0).astype(float)
        return wins @ (self._sides > 0) + (1 - wins) @ (self._sides < 0)

    def _margins(self, X: Matrix) -> Floats:
        step = max(1, _CELLS_AT_ONCE // max(1, self.vectors.shape[0]))
        starts = range(0, max(1, X.shape[0]), step)
        parts = [self._similarities(X[start : start + step]) @ self.weights for start in starts]
        return without_holes(np.vstack(parts) + self.biases)

    def _similarities(self, X: Matrix) -> Floats:
        products = as_dense(X @ self.vectors.T)
        if self.kernel == "linear":
            return products
        if self.kernel == "rbf":
            distances = _squares(X)[:, np.newaxis] + self._vector_squares - 2 * products
            return np.exp(-self.gamma * np.maximum(distances, 0))
        shifted = self.gamma * products + self.offset
        return shifted**self.degree if self.kernel == "poly" else np.tanh(shifted)

    @cached_property
    def _vector_squares(self) -> Floats:
        return _squares(self.vectors)


def _squares(X: Matrix) -> Floats:
    return np.ravel((sparse.csr_matrix(X).power(2) if sparse.issparse(X) else X**2).sum(axis=1))


def support_vector_head(estimator: Estimator) -> SupportVectors:
    n_classes = len(getattr(estimator, "classes_", ()))
    vectors, dual = estimator.support_vectors_, as_dense(estimator.dual_coef_)
    weights, biases = dual.T, estimator.intercept_
    if n_classes == 2:  # Here alone, scikit-learn turns the sign round.
        weights, biases = -weights, -biases
    elif n_classes > 2:
        owner = np.repeat(np.arange(n_classes), estimator.n_support_)
        pairs = combinations(range(n_classes), 2)
        weights = np.column_stack(
            [
                dual[second - 1] * (owner == first) + dual[first] * (owner == second)
                for first, second in pairs
            ]
        )
    if estimator.kernel == "linear":  # Then the vectors add up to one for each margin.
        vectors, weights = np.asarray(vectors.T @ weights).T, np.eye(weights.shape[1])
    # No public attribute says what "scale" came to. Should this one go, saving notices.
    shape = float(estimator._gamma), float(estimator.coef0), int(estimator.degree)
    return SupportVectors(vectors, weights, biases, estimator.kernel, *shape, n_classes)
