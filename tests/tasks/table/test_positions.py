"""Parameters that point at columns mean the same columns after any selection."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier as Boosting
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeClassifier as Tree

from gaopt import GaoptError, GeneticSearchCV, MemoryBasedClassifier
from gaopt.datasets.python_rows import as_dataset
from gaopt.space.candidate import Candidate
from gaopt.tasks.options import Setup
from gaopt.tasks.table.task import TableTask

X = pd.DataFrame(np.random.RandomState(0).randint(3, size=(60, 4)), columns=list("abcd"))
y = (X["c"] == 1).to_numpy()


def without_first(estimator, table=X):
    task = TableTask(as_dataset(table, y), Setup(learner=estimator))
    return task.fit([Candidate((1, 2, 3))])[-1]


def only(columns, part="passthrough", **options):
    return ColumnTransformer([("some", part, columns)], **options)


def search(estimator, **options):
    return GeneticSearchCV(estimator, {}, cv=2, budget=6, random_state=0, **options).fit(X, y)


def test_a_column_transformer_behind_other_steps_gets_its_own_columns():
    model = without_first(make_pipeline(SimpleImputer(), StandardScaler(), only([2]), Tree()))
    assert model.score(X.iloc[:, 1:], y) == 1


@pytest.mark.parametrize(
    ("name", "whole", "narrowed"),
    [
        ("categorical_features", [0, 2], [1]),
        ("categorical_features", ["a", "c"], [1]),
        ("categorical_features", [True, False, True, False], [1]),
        ("categorical_features", [0], None),
        ("monotonic_cst", [1, 0, -1, 0], [0, -1, 0]),
        ("monotonic_cst", {"a": 1, "c": -1}, {"c": -1}),
        ("interaction_cst", [{0}, {1, 3}], [[0, 2]]),
    ],
)
def test_a_parameter_follows_the_selection(name, whole, narrowed):
    assert getattr(without_first(Boosting(max_iter=1, **{name: whole})), name) == narrowed


def test_marked_numbers_stay_categories_beside_symbols():
    model = without_first(Boosting(max_iter=1, categorical_features=["c"]), X.astype({"d": str}))
    assert list(model.is_categorical_) == [False, True, True]


def test_a_branch_keeps_the_entries_of_its_columns():
    encoder = OneHotEncoder(categories=[[0, 1, 2, 7], [0, 1, 2]])
    model = without_first(make_pipeline(only(["a", "c"], encoder), Tree()))
    assert model[-1].n_features_in_ == 3


def test_the_fast_path_follows_the_selection():
    found = search(MemoryBasedClassifier(feature_weights=[0, 0, 1, 0]), max_features=3)
    assert not any(found.cv_results_["error"])
    assert found.best_score_ == found.score(X, y) == 1


def test_positions_that_cannot_be_followed_are_refused_before_the_search():
    shifting = make_pipeline(PolynomialFeatures(), only([3]), Tree())
    with pytest.raises(GaoptError, match="come out of the step 'polynomialfeatures'"):
        search(shifting)
    assert search(shifting, search="params").best_score_ == 1
    assert without_first(make_pipeline(PCA(2), only([0]), Tree()))[1].transformers[0][2] == [0]


@pytest.mark.parametrize("columns", [["c"], make_column_selector("c")])
@pytest.mark.parametrize("kind", ["both", "params"])
def test_dropped_columns_are_not_reported_as_selected(columns, kind):
    options = {"search": kind} if kind == "params" else {}
    found = search(make_pipeline(only(columns), Tree()), **options)
    assert list(found.get_feature_names_out()) == ["c"]
    assert all(list(features) == [2] for features in found.cv_results_["features"])
