"""scikit-learn's estimators, for the learners `mlp` and `extra-trees`.

As subclasses they also leave a user's own object of the original class without default genes, as
release 1.0 did.
"""

from typing import Any, Self

import numpy as np
from sklearn import ensemble, neural_network

from gaopt.tasks.table.committee import recast


class _Exported:
    def without_gaopt(self) -> Any:
        return recast(self, type(self).__bases__[-1])


class ExtraTreesClassifier(_Exported, ensemble.ExtraTreesClassifier):
    pass


class ExtraTreesRegressor(_Exported, ensemble.ExtraTreesRegressor):
    pass


class MLPClassifier(_Exported, neural_network.MLPClassifier):
    pass


class MLPRegressor(_Exported, neural_network.MLPRegressor):
    """It learns a standardised target, and its last layer then undoes that."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y = np.asarray(y, dtype=float)
        mean, spread = y.mean(), y.std() or 1.0
        super().fit(X, (y - mean) / spread, sample_weight)
        self.coefs_[-1] = self.coefs_[-1] * spread
        self.intercepts_[-1] = self.intercepts_[-1] * spread + mean
        return self
