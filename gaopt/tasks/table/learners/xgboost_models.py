"""XGBoost's estimators, for any labels. Only the learner `xgboost` imports this."""

from typing import Any, Self

import numpy as np
import xgboost

from gaopt.columns.frames import AnyTable, Cells


def _typed(model: xgboost.XGBModel, X: AnyTable) -> None:
    """How many columns the n-grams take is known only now."""
    if (types := model.feature_types) is not None:
        width = X.shape[1]
        quantities = ["q"] * (width - len(types))
        model.feature_types = [*types[:width], *quantities]


class XGBClassifier(xgboost.XGBClassifier):
    """XGBoost's own takes only the classes 0, 1, 2 and so on."""

    def fit(self, X: AnyTable, y: Cells, sample_weight: Cells | None = None, **params: Any) -> Self:
        labels, codes = np.unique(y, return_inverse=True)
        self.__dict__.pop("labels_", None)
        _typed(self, X)
        super().fit(X, codes, sample_weight=sample_weight, **params)
        self.labels_ = labels
        return self

    @property
    def classes_(self) -> Cells:
        """The labels as they were given, in place of XGBoost's codes."""
        return vars(self).get("labels_", super().classes_)

    def predict(self, X: AnyTable, **params: Any) -> Cells:
        return self.labels_[super().predict(X, **params)]


class XGBRegressor(xgboost.XGBRegressor):
    """XGBoost's own, but columns past the declared `feature_types` count as numbers."""

    def fit(self, X: AnyTable, y: Cells, sample_weight: Cells | None = None, **params: Any) -> Self:
        _typed(self, X)
        return super().fit(X, y, sample_weight=sample_weight, **params)
