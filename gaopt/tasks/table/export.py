"""A table's model as a scikit-learn pipeline that loads without gaopt."""

import io
import pickle
from typing import Any

import joblib
import numpy as np
from sklearn.base import is_regressor
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

from gaopt.datasets.arrays import Schema
from gaopt.datasets.dataset import Dataset, take_rows
from gaopt.datasets.sparse_tables import is_sparse
from gaopt.errors import GaoptError
from gaopt.search.quiet import ignoring
from gaopt.tasks.table.committee import Blend, has_pairwise_margins, recast, soft_vote
from gaopt.tasks.table.export_columns import AS_COLUMN, chain, exported_columns

CHECKED_ROWS = 2000


def export_pipeline(model: Any, data: Dataset) -> bytes:
    """The content of a joblib file, once the pipeline has been seen to predict as `model` does."""
    schema = Schema.of(data)
    rows = take_rows(data.X, np.arange(0, len(data), 1 + len(data) // CHECKED_ROWS))
    rows = rows if is_sparse(rows) else schema.rows(rows)
    members = [model] if isinstance(model, Pipeline) else model.estimators_
    learners = [_without_gaopt(member[-1]) for member in members]
    _Guard(io.BytesIO()).dump(learners)
    with ignoring(Warning):
        if members != [model] and not is_regressor(model):
            learners = [_giving_shares(one, isinstance(model, Blend)) for one in learners]
        pipelines = [
            Pipeline([*exported_columns(member, schema, rows), ("model", learner)])
            for member, learner in zip(members, learners, strict=True)
        ]
        exported = pipelines[0]
        if members != [model]:
            vote = soft_vote(pipelines, model.weights, getattr(model, "classes_", None))
            exported = Pipeline([("model", vote)])
        theirs, ours = exported.predict(rows), model.predict(rows)
    if not (np.allclose(theirs, ours) if is_regressor(model) else np.array_equal(theirs, ours)):
        raise GaoptError("scikit-learn's own parts do not reproduce this model. Use gaopt predict.")
    joblib.dump(exported, content := io.BytesIO(), compress=3)
    return content.getvalue()


def _without_gaopt(learner: Any) -> Any:
    if isinstance(learner, BaggingClassifier | BaggingRegressor):
        bag = recast(learner, BaggingRegressor if is_regressor(learner) else BaggingClassifier)
        bag.estimator = bag.estimator_ = _without_gaopt(learner.estimator)
        bag.estimators_ = list(map(_without_gaopt, learner.estimators_))
        return bag
    return learner.without_gaopt() if hasattr(learner, "without_gaopt") else learner


def _giving_shares(learner: Any, blends: bool) -> Any:
    """A classifier whose probabilities are what `learner` adds to a blend, or else to a vote."""
    if blends and hasattr(learner, "predict_proba"):
        return learner
    classes = learner.classes_
    codes = np.arange(len(classes))[:, np.newaxis]
    if blends and hasattr(learner, "decision_function") and not has_pairwise_margins(learner):
        softmax = LogisticRegression()
        softmax.coef_ = np.eye(len(classes)) if len(classes) > 2 else np.array([[2.0]])
        softmax.intercept_, softmax.classes_ = np.zeros(len(softmax.coef_)), classes
        shape = FunctionTransformer(AS_COLUMN if len(classes) == 2 else None)
        return chain(learner.decision_function, shape, softmax)
    number = OrdinalEncoder().fit(classes[:, np.newaxis])
    return chain(learner.predict, AS_COLUMN, number, DecisionTreeClassifier().fit(codes, classes))


class _Guard(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        if type(part).__module__.partition(".")[0] in ("gaopt", "learners"):
            raise GaoptError(
                f"This model has a {type(part).__name__}, which does not run without gaopt. Use "
                "gaopt predict, or search with another --learner, such as boosting."
            )
        return NotImplemented
