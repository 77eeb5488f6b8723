"""The regressor of the learner `mlp`."""

from typing import Self

import numpy as np
from sklearn import neural_network

from gaopt.columns.frames import AnyTable, Cells


class MLPRegressor(neural_network.MLPRegressor):
    """It learns a standardised target, and its last layer then undoes that."""

    def fit(self, X: AnyTable, y: Cells, sample_weight: Cells | None = None) -> Self:
        y = np.asarray(y, dtype=float)
        mean, spread = y.mean(), y.std() or 1.0
        super().fit(X, (y - mean) / spread, sample_weight)
        self.coefs_[-1] = self.coefs_[-1] * spread
        self.intercepts_[-1] = self.intercepts_[-1] * spread + mean
        return self
