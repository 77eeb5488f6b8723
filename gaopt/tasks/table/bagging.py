"""Bagging for learners whose parameters name classes."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier
from sklearn.utils.class_weight import compute_class_weight


class Bag(BaggingClassifier):
    """Its members learn the classes' numbers, so their parameters must name those too."""

    estimator: Any

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Self:
        given, classes = self.estimator, np.unique(y)
        recoded: dict[str, Any] = {}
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
