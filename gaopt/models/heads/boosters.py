"""LightGBM and XGBoost, in the formats that their makers keep readable."""

from dataclasses import dataclass, fields
from functools import cached_property
from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.typed import Floats, Matrix
from gaopt.errors import missing_extra
from gaopt.models.heads.head import Estimator, Head


@dataclass(frozen=True, eq=False)
class _Booster(Head):
    content: NDArray[np.uint8]
    has_two_classes: bool  # Then it gives only the second one's probability.

    def __getstate__(self) -> dict[str, object]:
        """Without the loaded booster, whose pickle would be tied to one version."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def _as_scores(self, answers: Floats) -> Floats:
        if self.has_two_classes:
            return np.column_stack([1 - answers, answers]).astype(np.float64)
        return (answers if answers.ndim == 2 else answers[:, np.newaxis]).astype(np.float64)


@dataclass(frozen=True, eq=False)
class LightGbm(_Booster):
    def scores(self, X: Matrix) -> Floats:
        return self._as_scores(self._booster.predict(X, num_threads=1))

    @cached_property
    def _booster(self) -> Estimator:
        text = self.content.tobytes().decode()
        return _library("lightgbm").Booster(model_str=text)


def lightgbm_head(estimator: Estimator) -> LightGbm:
    content = np.frombuffer(estimator.booster_.model_to_string().encode(), np.uint8)
    return LightGbm(content, _has_two_classes(estimator))


@dataclass(frozen=True, eq=False)
class XgBoost(_Booster):
    def scores(self, X: Matrix) -> Floats:
        return self._as_scores(self._booster.inplace_predict(X, validate_features=False))

    @cached_property
    def _booster(self) -> Estimator:
        return _library("xgboost").Booster({"nthread": 1}, model_file=bytearray(self.content))


def xgboost_head(estimator: Estimator) -> XgBoost:
    content = np.frombuffer(estimator.get_booster().save_raw("ubj"), np.uint8)
    return XgBoost(content, _has_two_classes(estimator))


def _has_two_classes(estimator: Estimator) -> bool:
    return len(getattr(estimator, "classes_", ())) == 2


def _library(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError as error:
        raise missing_extra("This model", name) from error
