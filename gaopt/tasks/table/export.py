"""A table's model as a scikit-learn pipeline that loads without gaopt."""

import io
import pickle
import re
from copy import copy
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
from gaopt.datasets.dataset import Dataset, column_values, take_rows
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
    dates = {column: list(dict.fromkeys(column_values(data.X, column))) for column in data.dates}
    members = [model] if isinstance(model, Pipeline) else model.estimators_
    learners = [_without_gaopt(member[-1]) for member in members]
    _Guard(io.BytesIO()).dump(learners)
    with ignoring(Warning):
        if members != [model] and not is_regressor(model):
            learners = [_giving_shares(one, isinstance(model, Blend)) for one in learners]
        pipelines = [
            Pipeline([*exported_columns(member, schema, dates, rows), ("model", learner)])
            for member, learner in zip(members, learners, strict=True)
        ]
        exported = pipelines[0]
        if members != [model]:
            vote = soft_vote(pipelines, model.weights, getattr(model, "classes_", None))
            exported = Pipeline([("model", vote)])
        ours = model.predict(rows)
        if not is_regressor(model) and (typed := _typed(model.classes_)) is not None:
            exported.steps[-1] = "model", _relabelled(exported[-1], typed)
            ours = typed[np.searchsorted(model.classes_, ours)]
        theirs = exported.predict(rows)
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


def _typed(classes: Any) -> Any:
    """A file's classes are text. A data frame has whole numbers and truth values as such."""
    texts = list(map(str, classes))
    if sorted(map(str.lower, texts)) == ["false", "true"]:
        return np.array([text.lower() == "true" for text in texts])
    is_whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text) for text in texts)
    return np.array(list(map(int, texts))) if is_whole else None


def _relabelled(learner: Any, classes: Any) -> Any:
    is_fixed = isinstance(getattr(type(learner), "classes_", None), property)
    twin = soft_vote([learner], None, learner.classes_) if is_fixed else copy(learner)
    twin.classes_ = getattr(twin, "le_", twin).classes_ = classes
    return twin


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
