import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_iris, make_regression
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import gaopt
from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV, Integer, MemoryBasedClassifier
from tests.tables import as_dataset, symbolic_rows

IRIS = load_iris(return_X_y=True)
QUICK = {"cv": 3, "population": 6, "generations": 3, "random_state": 0}
TREE = DecisionTreeClassifier(random_state=0)


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"noise": rng.normal(size=90), "colour": rng.choice(["red", "blue"], 90)})
    X["size"], X["shape"] = rng.normal(size=90), pd.Categorical(rng.choice(["o", "x", None], 90))
    return X, (X["colour"] == "red") & (X["size"] > -0.5)


@parametrize_with_checks(
    [
        GeneticSearchCV(LogisticRegression(), {"C": [1, 10]}, cv=2, population=2, generations=1),
        GreedySearchCV(GaussianNB(), direction="backward", cv=2, budget=2),
        GreedySearchCV(Ridge(), {"alpha": [0.1]}, direction="backward", cv=2, budget=2),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_on_parameters_alone_it_scores_as_grid_search_does():
    grid = {"max_depth": [1, 2, 3], "criterion": ["gini", "entropy"]}
    theirs = GridSearchCV(TREE, grid).fit(*IRIS)
    for kind in (GeneticSearchCV, GreedySearchCV):
        ours = kind(TREE, grid, search="params", random_state=0).fit(*IRIS)
        assert sorted(ours.cv_results_["mean_test_score"]) == pytest.approx(
            sorted(theirs.cv_results_["mean_test_score"])
        )


def test_the_results_describe_one_and_the_same_winner(frame):
    search = GeneticSearchCV(TREE, **QUICK).fit(*frame)
    X, y = frame
    results = pd.DataFrame(search.cv_results_).iloc[search.best_index_]
    assert (results["rank_test_score"], results["params"]) == (1, search.best_params_)
    assert search.best_score_ == cross_val_score(search.best_estimator_, X, y, cv=3).mean()
    assert {"colour", "size"} <= set(search.get_feature_names_out())
    assert search.transform(X).equals(X.loc[:, search.get_support()])
    assert search.score(X, y) == np.mean(search.predict_proba(X).argmax(axis=1) == y) > 0.9
    assert search.plot().lines[0].get_ydata()[-1] == pytest.approx(100 * search.best_score_)


@pytest.mark.parametrize(
    ("learner", "ones"),
    [
        ("logistic", {"colour=red", "size missing"}),
        ("naive-bayes", {"colour=red", "size missing"}),
        ("boosting", {"colour"}),
    ],
)
def test_the_learners_input_columns_have_names(learner, ones):
    X = pd.DataFrame({"id": range(12), "colour": ["blue", "red"] * 6, "size": [*range(11), None]})
    search = GreedySearchCV(learner, {}, force=["colour", "size"], max_features=2, cv=2)
    steps = search.fit(X, X["colour"]).best_estimator_[:-1]
    last_row = pd.Series(steps.transform(X)[-1], index=steps.get_feature_names_out())
    assert set(last_row.index[last_row == 1]) == ones
    assert not any(name.startswith("id") for name in last_row.index)


def test_python_and_the_command_line_find_the_same(gaopt, table):
    data = as_dataset(symbolic_rows(120, seed=0))
    line = "evolve --data rows.txt --holdout 0 --split blocks --folds 3 --budget 50 --seed 4"
    result = gaopt(f"{line} --json").json
    rows = np.arange(120)
    folds = [(rows[rows // 40 != i], rows[rows // 40 == i]) for i in range(3)]
    search = GeneticSearchCV(MemoryBasedClassifier(), cv=folds, budget=50, random_state=4)
    search.fit(data.X, data.y)
    assert (search.get_support(indices=True) + 1).tolist() == result["features"]
    assert search.best_params_ == result["params"]


def test_sparse_matrices_distributions_and_regressors():
    X, y = make_regression(80, 5, n_informative=2, shuffle=False, random_state=0)
    space = {"alpha": stats.loguniform(1e-3, 1e-1), "max_iter": stats.randint(50, 60)}
    search = GeneticSearchCV(Ridge(), space, **QUICK).fit(sparse.csr_array(X), y)
    assert search.get_support()[:2].all() and search.best_score_ > 0.99
    assert sparse.issparse(search.transform(sparse.csr_array(X)))
    for params in search.cv_results_["params"]:
        assert 1e-3 <= params["alpha"] <= 1e-1 and params["max_iter"] in range(50, 60)
    assert "max_depth" in GeneticSearchCV(DecisionTreeRegressor(), **QUICK).fit(X, y).best_params_


def test_a_pipeline_has_its_steps_tuned_and_swapped():
    pipeline = Pipeline([("scale", StandardScaler()), ("model", LogisticRegression())])
    assert "model__C" in GeneticSearchCV(pipeline, **QUICK).fit(*IRIS).best_params_
    scalers = [StandardScaler(), MinMaxScaler()]
    search = GeneticSearchCV(pipeline, {"scale": scalers}, search="params", **QUICK).fit(*IRIS)
    assert len(search.cv_results_["params"]) == 2
    assert not any(hasattr(scaler, "n_features_in_") for scaler in scalers)


@pytest.mark.parametrize("numbers", [["noise", "size"], [0, -2], [True, False, True, False]])
def test_a_pipeline_that_names_its_columns_follows_the_selection(frame, numbers):
    columns = [("n", StandardScaler(), numbers), ("w", CountVectorizer(), "colour")]
    columns.append(("s", OneHotEncoder(handle_unknown="ignore"), slice("shape", "shape")))
    pipeline = make_pipeline(ColumnTransformer(columns), TREE)
    search = GreedySearchCV(pipeline, {}, cv=3).fit(*frame)
    assert not any(search.cv_results_["error"])
    assert search.get_feature_names_out().tolist() == ["colour", "size"]


def test_a_users_function_of_the_fitted_model_is_the_fitness():
    def small_trees(model, X, y):
        return -model[-1].tree_.node_count

    space = {"max_depth": Integer(1, 6)}
    search = GeneticSearchCV(TREE, space, scoring=small_trees, search="params", cv=2).fit(*IRIS)
    assert (search.best_params_, search.best_score_) == ({"max_depth": 1}, -3)


def test_callbacks_see_each_generation_and_can_stop_the_search():
    steps = []
    callbacks = [steps.append, lambda step: step["step"] == 2]
    search = GeneticSearchCV(TREE, callbacks=callbacks, refit=False, **QUICK).fit(*IRIS)
    assert [step["fits"] for step in steps] == [6, 12] and steps[-1]["best"] == search.best_score_
    with pytest.raises(AttributeError, match="refit=False"):
        search.predict(IRIS[0])


def test_refit_can_pick_any_row_of_the_results():
    def smallest(results):
        return int(np.argmin(results["n_features"]))

    search = GeneticSearchCV(TREE, refit=smallest, pareto=True, **QUICK).fit(*IRIS)
    assert search.best_estimator_[-1].n_features_in_ == len(search.pareto_front_[0]["features"])


def test_a_wrong_parameter_is_named_before_the_search():
    with pytest.raises(GaoptError, match="Did you mean 'max_depth'"):
        clone(GeneticSearchCV(TREE, {"maxdepth": [1]})).fit(*IRIS)


def test_compare_takes_estimators_and_frames_and_resumes(frame, tmp_path):
    options = {"learner": [TREE, "timbl"], "methods": "default,ga", "outer_folds": 2, "folds": 2}
    first, again = (gaopt.compare(*frame, budget=4, out=tmp_path, **options) for _ in range(2))
    assert first.result == again.result
    assert first.methods["tree/default"]["test_score"] > 0.9 and "Verdict" in str(first)
    assert gaopt.load_run(tmp_path).result["verdict"] == first.result["verdict"]
    with pytest.raises(GaoptError, match="Did you mean 'budget'"):
        gaopt.compare("wsd-line", buget=3)


NESTED = {"methods": "default,ga", "outer_folds": 2, "folds": 2, "budget": 2}


def test_estimators_of_one_kind_are_told_apart():
    trees = [DecisionTreeClassifier(max_depth=1), TREE]
    methods = gaopt.compare(*IRIS, learner=trees, space={}, **NESTED).methods
    assert methods["tree/ga"]["test_score"] < 0.7 < methods["tree-2/default"]["test_score"]
    search = GeneticSearchCV(trees, {}, search="params", **QUICK).fit(*IRIS)
    assert search.best_params_["learner"] == "tree-2"


def test_a_comparison_with_values_that_json_lacks_resumes_without_a_fit(tmp_path):
    pipeline = Pipeline([("scale", FunctionTransformer(lambda X: X)), ("tree", TREE)])
    space = {"scale": [StandardScaler(), MinMaxScaler()], "tree__class_weight": [{0: 2}]}
    options = NESTED | {"budget": np.int64(2), "seeds": np.int64(1), "outer_folds": np.int64(2)}
    options |= {"learner": pipeline, "space": space, "search": "params", "out": tmp_path}
    first = gaopt.compare(*IRIS, **options)
    journals = {path: path.read_bytes() for path in tmp_path.glob("searches/*")}
    assert gaopt.compare(*IRIS, **options).result == first.result
    assert {path: path.read_bytes() for path in journals} == journals
    search = gaopt.load_run(tmp_path).result["datasets"]["data"]["searches"][1]
    assert search["params"]["tree__class_weight"] == "{0: 2}"


def test_a_folder_is_refused_to_another_estimator_or_function_of_the_same_name(tmp_path):
    options = {**NESTED, "methods": "default", "out": tmp_path}
    for _ in range(2):
        gaopt.compare(*IRIS, learner=clone(TREE), scoring=lambda *_: 1.0, **options)
    with pytest.raises(GaoptError, match="differ: scoring"):
        gaopt.compare(*IRIS, learner=TREE, scoring=lambda *_: 0.5, **options)
    with pytest.raises(GaoptError, match="differ: learner"):
        other = clone(TREE).set_params(min_samples_split=99)
        gaopt.compare(*IRIS, learner=other, scoring=lambda *_: 1.0, **options)


@pytest.mark.parametrize(("dtype", "kind"), [("Int64", "i"), ("boolean", "b")])
def test_nullable_labels_keep_their_type(frame, dtype, kind):
    search = GeneticSearchCV(TREE, cv=2, budget=1).fit(frame[0], frame[1].astype(dtype))
    assert pickle.loads(pickle.dumps(search)).predict(frame[0]).dtype.kind == kind


def test_the_best_estimator_matches_columns_in_another_order_by_name(frame):
    X, y = frame
    model = GeneticSearchCV(TREE, cv=2, budget=1).fit(X, y).best_estimator_
    assert list(model.predict(X[["size", "colour", "noise", "shape"]])) == list(model.predict(X))


def test_a_column_named_by_digits_is_forced_by_its_name():
    X = pd.DataFrame(IRIS[0], columns=[*"0123"])
    search = GeneticSearchCV(TREE, force=["1"], max_features=1, cv=2, budget=1).fit(X, IRIS[1])
    assert search.get_feature_names_out().tolist() == ["1"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"estimator": []}, "must be a learner"),
        ({"estimator": None}, "got None"),
        ({"estimator": "timbl"}, "no sparse matrix"),
        ({"space": [3]}, "one dict"),
        ({"link": [0, 1]}, "two features or more"),
        ({"force": [4]}, "No column 4: positions run from 0 to 3"),
    ],
)
def test_bad_arguments_are_named(options, words):
    with pytest.raises(GaoptError, match=words):
        GeneticSearchCV(**{"estimator": TREE, **options}).fit(sparse.csr_array(IRIS[0]), IRIS[1])


def test_compare_does_not_ignore_groups():
    with pytest.raises(GaoptError, match="its own groups"):
        gaopt.compare("wsd-line", groups=[1, 2])
