"""Bagging for learners whose parameters name classes."""

from typing import Self

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.utils.class_weight import compute_class_weight

from gaopt.columns.frames import AnyTable, Cells
from gaopt.models.heads.head import Estimator


class Bag(BaggingClassifier):
    """Its members learn the classes' numbers, so their parameters must name those too."""

    estimator: Estimator

    def fit(
        self, X: AnyTable, y: Cells, sample_weight: Cells | None = None, **params: object
    ) -> Self:
        given, classes = self.estimator, np.unique(y)
        recoded: dict[str, object] = {}
        for key, value in given.get_params().items():
            name = key.rpartition("__")[2]
            if name == "class_weight" and isinstance(value, dict):
                recoded[key] = dict(enumerate(compute_class_weight(value, classes=classes, y=y)))
            elif name == "constant" and value in classes.tolist():
                recoded[key] = classes.tolist().index(value)
        self.estimator = clone(given).set_params(**recoded)
        try:
            return super().fit(X, y, sample_weight=sample_weight, **params)
        finally:
            self.estimator = given


def bagged(model: Estimator, count: int, seed: int) -> Bag | BaggingRegressor:
    """`count` copies of an unfitted model, each for its own draw of the rows."""
    bag = BaggingRegressor if is_regressor(model) else Bag
    return bag(model, n_estimators=count, random_state=seed)
