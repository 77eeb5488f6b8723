"""A model as a scikit-learn estimator that only predicts."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from gaopt.columns.frames import AnyTable, Cells
from gaopt.columns.typed import Floats
from gaopt.errors import GaoptError
from gaopt.models.table_model import TableModel


class _Frozen(BaseEstimator):
    def __init__(self, model: TableModel) -> None:
        self.model = model

    def fit(self, X: AnyTable, y: Cells) -> Self:
        raise GaoptError("This model is frozen. To learn from other rows, run gaopt on them.")

    def predict(self, X: AnyTable) -> Cells:
        return self.model.predict(X)

    @property
    def n_features_in_(self) -> int:
        return len(self.model.schema.names)

    @property
    def feature_names_in_(self) -> Cells:
        if not self.model.schema.is_named:
            raise AttributeError("Its training table had no names.")
        return np.array(self.model.schema.names, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        heads = ", ".join(type(member.head).__name__ for member in self.model.members)
        return f"{type(self).__name__}({heads})"

    def _repr_html_inner(self) -> str:
        return f"<pre>{self!r}</pre>"


class FrozenRegressor(RegressorMixin, _Frozen):
    pass


class FrozenClassifier(ClassifierMixin, _Frozen):
    @property
    def classes_(self) -> Cells:
        return self.model.classes

    @available_if(lambda self: self.model.gives_probabilities)
    def predict_proba(self, X: AnyTable) -> Floats:
        return self.model.predict_proba(X)


def frozen(model: TableModel) -> _Frozen:
    return FrozenClassifier(model) if model.labels else FrozenRegressor(model)
