"""A user's own estimator, and its parameters, mean in a search what they mean alone."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBRegressor

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV
from gaopt.extend import make_task
from gaopt.tasks import entrants

pytestmark = pytest.mark.filterwarnings("ignore")
X = pd.DataFrame(
    np.random.default_rng(0).normal(size=(200, 4)), columns=["noise", "price", "size", "age"]
)
Y = X["price"] - 2 * X["size"] + X["price"] * X["size"]


def search(estimator, space=None, **options):
    return GeneticSearchCV(estimator, space, **{"budget": 6, "cv": 2, "random_state": 0} | options)


def xgboost(**params):
    return XGBRegressor(n_estimators=10, n_jobs=1, **params)


def lightgbm(**params):
    return LGBMRegressor(**{"n_estimators": 20, "n_jobs": 1, "verbose": -1} | params)


def without_noise(model, **fit):
    """The model on price and size alone, which have moved one place to the left."""
    found = search(model, {}, force=["price", "size"], max_features=2).fit(X, Y, **fit)
    assert not any(found.cv_results_["error"])
    return found


@pytest.mark.parametrize(
    "model",
    [
        xgboost(monotone_constraints="(0,-1)"),
        xgboost(monotone_constraints=(0, -1)),
        xgboost(monotone_constraints=(0, -1, 0, 0)),
        xgboost(monotone_constraints={"price": -1, "age": 1}),
        lightgbm(monotone_constraints=[0, -1, 0, 0]),
        lightgbm(monotone_constraints="0,-1,0,0"),
        lightgbm(mc=(0, -1, 0, 0)),
        lightgbm(mc="+1,-1,0,+1"),
    ],
)
def test_a_monotone_constraint_follows_its_column(model):
    found = without_noise(model)
    cheap, dear = (found.predict(X.assign(price=price)) for price in (-1.0, 1.0))
    assert (dear <= cheap).all() and np.corrcoef(found.predict(X), X["size"])[0, 1] < -0.8


@pytest.mark.parametrize(
    "model",
    [
        xgboost(interaction_constraints="[[0, 1], [2, 3]]"),
        xgboost(interaction_constraints=[["noise", "price"], ["size", "age"]]),
        lightgbm(interaction_constraints=[[0, 1], [2, 3]]),
        lightgbm(interaction_constraints="[0,1],[2,3]"),
    ],
)
def test_columns_that_may_not_interact_still_do_not(model):
    found = without_noise(model)
    step = found.predict(X.assign(price=1.0)) - found.predict(X.assign(price=-1.0))
    assert step.mean() > 0.3 and np.ptp(step) < 1e-4


@pytest.mark.parametrize("constraint", [(0, -1), {"price": -1}])
def test_a_constraint_that_our_encoding_would_move_is_refused(constraint):
    table = X.assign(noise=["a", "b"] * 100)
    with pytest.raises(GaoptError, match="monotone_constraints points at columns"):
        search(xgboost(monotone_constraints=constraint), {}, search="params").fit(table, Y)


@pytest.mark.parametrize("column", [1, "price"])
def test_the_categories_of_a_fit_follow_the_selection(column):
    shop = np.arange(200) % 8
    table, y = X.assign(price=shop), np.isin(shop, [1, 4, 6]).astype(float)
    model = lightgbm(
        num_leaves=2, min_data_per_group=1, cat_smooth=1, cat_l2=0, n_estimators=1, learning_rate=1
    )
    found = search(model, {}, force=["price", "size"], max_features=2)
    assert found.fit(table, y, categorical_feature=[column]).best_score_ > 0.99


@pytest.mark.parametrize("model", [lightgbm(), xgboost()])
def test_an_evaluation_set_follows_the_selection(model):
    found = without_noise(model, eval_set=[(X, Y)])
    (scores,) = found.best_estimator_[-1].evals_result_.values()
    ((metric, curve),) = scores.items()
    error = np.mean((found.predict(X) - Y) ** 2)
    assert curve[-1] == pytest.approx(error if metric == "l2" else error**0.5, rel=1e-4)
    with pytest.raises(GaoptError, match="eval_set of fit cannot follow"):
        pipeline = make_pipeline(StandardScaler(), model)
        search(pipeline, {}).fit(X, Y, **{f"{pipeline.steps[-1][0]}__eval_set": [(X, Y)]})


def test_best_params_has_no_value_that_an_alias_overrules():
    model = lightgbm(min_data_in_leaf=40, lambda_l2=3, num_iterations=7)
    found = search(model, search="params").fit(X, Y)
    assert set(found.best_params_) == {"learning_rate", "colsample_bytree", "num_leaves"}
    assert found.best_estimator_[-1].booster_.num_trees() == 7
    with pytest.raises(GaoptError, match=r"n_estimators has no effect.*num_iterations"):
        search(model, {"n_estimators": [5, 9]}).fit(X, Y)


def test_routed_weights_reach_a_learner_that_is_given_by_name():
    with sklearn.config_context(enable_metadata_routing=True):
        scorer = get_scorer("accuracy").set_score_request(sample_weight=True)
        named = search("tree", {}, search="params").set_fit_request(sample_weight=True)
        params = {"sample_weight": np.where(Y > 0, 1.0, 1e-9)}
        done = cross_validate(
            named, X, Y > 0, cv=2, scoring=scorer, params=params, return_estimator=True
        )
    assert done["estimator"][0].best_estimator_[-1].tree_.value[0, 0, 1] > 0.999


class Limited(DecisionTreeClassifier):
    def __init__(self, max_trees=None):
        super().__init__(random_state=0)
        self.max_trees = max_trees


def test_a_parameter_may_have_the_name_of_one_of_autos_genes():
    found = GreedySearchCV(Limited(), {"max_trees": [1, 2]}, search="params", cv=2).fit(X, Y > 0)
    assert not any(found.cv_results_["error"]) and found.best_params_ == {"max_trees": 1}


def test_a_booster_that_learned_from_categories_takes_strings():
    table = pd.DataFrame({"tier": ["gold", "silver", "tin"] * 40, "x": X["age"][:120]})
    y, model = table["tier"] == "silver", LGBMClassifier(min_data_per_group=1, verbose=-1)
    found = search(model, {}, search="params").fit(table.astype({"tier": "category"}), y)
    assert found.predict(table[1:]).tolist() == y[1:].tolist()


def test_auto_takes_whole_floats_for_a_quantity():
    found = search("auto", budget=2, time=60).fit(X, (3 * X["age"]).round())
    assert not hasattr(found, "classes_") and found.best_score_ > 0.5


def test_a_blend_has_a_decision_function():
    found = search(["logistic", "tree"], ensemble=9, budget=10).fit(X, y := Y > 0)
    assert len(found.best_estimator_.estimators_) > 1
    margins = found.decision_function(X)
    assert 1 / (1 + np.exp(-margins)) == pytest.approx(found.predict_proba(X)[:, 1])
    assert roc_auc_score(y, margins) > 0.9


def test_a_booster_that_fails_to_load_is_left_out_of_auto_with_a_note(monkeypatch):
    def failing(name):
        if name == "lightgbm":
            raise OSError("libomp.dylib not found")

    monkeypatch.setattr(entrants, "import_module", failing)
    lineup = make_task(X.assign(y=Y), target="y", learner="auto").lineup
    assert "boosting" in lineup.entrants and "lightgbm" not in lineup.entrants
    assert lineup.notes == [
        "Left out: lightgbm is installed, but fails to load: libomp.dylib not found"
    ]
