"""Named learners get weights of mean 1, and a quantity that is centred and scaled.

Their penalties, tolerances and single precision all assume numbers of about that size.
"""

from typing import NamedTuple

import numpy as np
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from gaopt.columns.frames import AnyTable, Cells
from gaopt.models.heads.head import Estimator
from gaopt.models.heads.units import Units
from gaopt.space.space import Params
from gaopt.tasks.table.pipelines.sampling import SampledPipeline

_LOSS_PARAMETERS = ("loss", "objective", "criterion")
# Any other loss, such as Poisson's, may depend on where 0 is.
_LOSSES_OF_DIFFERENCES = """squared_error absolute_error friedman_mse quantile huber fair
    regression regression_l1 regression_l2 l1 l2 mae mse rmse epsilon_insensitive
    reg:squarederror reg:absoluteerror reg:pseudohubererror reg:quantileerror"""
# Parameters of an estimator or a fit that hold quantities, or a model of them, in the user's units.
_QUANTITIES = ("base_score", "base_margin", "init_score", "init_model", "xgb_model")


class Lesson(NamedTuple):
    """What a learner's `fit` gets besides the table."""

    y: Cells
    params: Params
    units: Units | None = None  # Those of `y`, unless it is as the user gave it.


class StandardPipeline(SampledPipeline):
    """It predicts in the user's units. Its last step learns in `units_`, if those are not None."""

    units_: Units | None

    def fit_learner(self, X: AnyTable, y: Cells, params: Params) -> None:
        y, params, self.units_ = lesson_for(self, y, params)
        super().fit_learner(X, y, params)

    def predict(self, X: AnyTable, **params: object) -> Cells:
        answers = super().predict(X, **params)
        if not self.units_ or params.get("pred_leaf"):
            return answers
        if params.get("pred_contrib"):  # Each column's share, and last the expected value.
            shares = answers * self.units_.spread
            shares[:, -1] += self.units_.centre
            return shares
        return self.units_.restored(answers)

    def __getitem__(self, index: int | str | slice) -> Estimator:
        part = super().__getitem__(index)
        if isinstance(index, slice) and hasattr(self, "units_"):
            part.units_ = self.units_
        return part

    def score(
        self, X: AnyTable, y: Cells, sample_weight: Cells | None = None, **params: object
    ) -> float:
        """The learner's own score: accuracy, or R², which is the same in any units."""
        standard = self.units_.standard(y) if self.units_ else y
        return super().score(X, standard, sample_weight=sample_weight, **params)


def lesson_for(pipeline: Pipeline, y: Cells, params: Params) -> Lesson:
    """What the pipeline's learner gets of its training rows' target and of a fit's parameters."""
    if not isinstance(pipeline, StandardPipeline):
        return Lesson(y, params)
    weights = params.get("sample_weight")
    if weights is not None:
        weights = np.asarray(weights, dtype=np.float64)
        if not weights.any():
            raise ValueError("All the training rows have the weight 0.")
        # Rounded, since trees would let the last bits decide between equally good splits.
        weights = (weights / weights.max()).astype(np.float32).astype(np.float64)
        weights /= weights.mean()
        params = {**params, "sample_weight": weights}
    if not _learns_differences(pipeline[-1], params):
        return Lesson(y, params)
    units = Units.of(y, weights)
    return Lesson(units.standard(y), params, units)


def units_of(pipeline: Pipeline) -> Units | None:
    """Those in which a fitted pipeline's last step answers; None for the user's own."""
    return pipeline.units_ if isinstance(pipeline, StandardPipeline) else None


def _learns_differences(model: Estimator, fit_params: Params) -> bool:
    if not is_regressor(model) or get_tags(model).target_tags.positive_only:
        return False
    params = {**model.get_params(), **fit_params}.items()
    given = [(name.rpartition("__")[2], value) for name, value in params if value is not None]
    if any(name in _QUANTITIES for name, _ in given):
        return False
    losses = (value for name, value in given if name in _LOSS_PARAMETERS)
    return all(loss in _LOSSES_OF_DIFFERENCES.split() for loss in losses)
