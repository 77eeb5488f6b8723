"""What users of `GridSearchCV` rely on gives the scores that it gives."""

from pathlib import Path
from random import Random

import numpy as np
import pytest
import sklearn
from lightgbm import LGBMClassifier
from sklearn.datasets import load_iris, make_regression
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import accuracy_score, get_scorer, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV, Integer, load_run
from tests.real_tables import graded

X, Y = load_iris(return_X_y=True)
X = X + np.random.default_rng(0).normal(size=X.shape)  # So that settings differ.
WEIGHTS = np.random.default_rng(1).exponential(size=len(Y))
TREE, DEPTHS = DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2, 4]}


def assert_same(estimator, space, rows=X, y=Y, fit=None, kind=GeneticSearchCV, **settings):
    settings = {"cv": 3} | settings
    theirs = GridSearchCV(estimator, space, **settings).fit(rows, y, **fit or {})
    ours = kind(estimator, space, search="params", random_state=0, **settings)
    ours.fit(rows, y, **fit or {})

    def table(search):
        results = search.cv_results_
        keys = [key for key in theirs.cv_results_ if "_test_" in key and "rank" not in key]
        return {
            (repr(sorted(params.items())), key): results[key][row]
            for row, params in enumerate(results["params"])
            for key in keys
        }

    assert table(ours) == pytest.approx(table(theirs))
    assert len(set(table(ours).values())) > 3
    if settings.get("refit", True):
        assert ours.best_score_ == pytest.approx(theirs.best_score_)
        assert repr(sorted(ours.best_params_.items())) == repr(sorted(theirs.best_params_.items()))
        assert ours.score(rows, y) == pytest.approx(theirs.score(rows, y))
    return ours


@pytest.mark.parametrize("scoring", [None, "f1_macro", "neg_log_loss", "roc_auc_ovr"])
def test_sample_weights_reach_fit_and_score(scoring):
    assert_same(TREE, DEPTHS, fit={"sample_weight": WEIGHTS}, scoring=scoring)


@pytest.mark.parametrize("scoring", [None, "neg_mean_absolute_error"])
def test_a_regressor_with_weights(scoring):
    rows, y = make_regression(150, 4, noise=20, random_state=0)
    assert_same(Ridge(), {"alpha": [1, 100]}, rows, y, {"sample_weight": WEIGHTS}, scoring=scoring)


def test_a_parameter_for_a_step_and_one_that_is_not_by_row():
    pipeline = Pipeline([("scale", StandardScaler()), ("model", SVC())])  # Named like our own step.
    assert_same(pipeline, {"model__C": [0.1, 10]}, fit={"model__sample_weight": WEIGHTS})
    stops = {"monitor": lambda stage, *_: stage == 1}
    assert_same(GradientBoostingClassifier(random_state=0), {"max_depth": [1, 3]}, fit=stops)


@pytest.mark.parametrize(("in_fit", "in_score"), [(True, True), (True, False), (False, "other")])
def test_metadata_goes_where_it_is_requested(in_fit, in_score):
    with sklearn.config_context(enable_metadata_routing=True):
        tree = DecisionTreeClassifier(random_state=0).set_fit_request(sample_weight=in_fit)
        scorer = make_scorer(accuracy_score).set_score_request(sample_weight=in_score)
        fit = {"other" if in_score == "other" else "sample_weight": WEIGHTS}
        fit["groups"] = np.arange(len(Y)) % 7
        assert_same(tree, DEPTHS, fit=fit, scoring=scorer, cv=GroupKFold(3))
        with pytest.raises(ValueError, match="sample_weight"):
            GeneticSearchCV(TREE, DEPTHS).fit(X, Y, sample_weight=WEIGHTS)


def test_weights_are_routed_through_an_outer_cross_validation():
    with sklearn.config_context(enable_metadata_routing=True):
        ridge = RidgeClassifier().set_fit_request(sample_weight=True)
        ridge.set_score_request(sample_weight=True)
        ours, theirs = (
            cross_val_score(search, X, Y, cv=2, params={"sample_weight": WEIGHTS})
            for search in (
                GreedySearchCV(ridge, {"alpha": [1, 500]}, search="params"),
                GridSearchCV(ridge, {"alpha": [1, 500]}),
            )
        )
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("refit", ["neg_log_loss", False])
def test_several_scores(refit):
    names = ["accuracy", "neg_log_loss"]
    assert_same(TREE, DEPTHS, fit={"sample_weight": WEIGHTS}, scoring=names, refit=refit)
    assert_same(TREE, DEPTHS, scoring={n: get_scorer(n) for n in names}, refit=refit)
    with pytest.raises(GaoptError, match="refit must name"):
        GeneticSearchCV(TREE, scoring=names).fit(X, Y)


@pytest.mark.parametrize("learner", [TREE, "timbl"])
def test_times(learner):
    search = GeneticSearchCV(learner, budget=2, cv=2).fit(X, Y)
    assert (search.cv_results_["mean_fit_time"] > 0).all() and search.refit_time_ > 0
    assert (search.cv_results_["mean_score_time"] > 0).all() == (learner is TREE)
    assert {"std_fit_time", "std_score_time"} <= search.cv_results_.keys()


@pytest.mark.parametrize("kind", [GeneticSearchCV, GreedySearchCV])
def test_a_list_of_dicts(kind):
    space = [{"kernel": ["linear"], "C": [0.001, 1]}, {"C": [0.3, 30], "gamma": [0.01, 3]}, {}]
    assert_same(SVC(C=0.05), space, kind=kind)


def test_a_step_as_a_gene():
    pipeline = Pipeline([("prepare", PCA(1)), ("learn", DecisionTreeClassifier())])
    steps = {
        "prepare": ["passthrough", MinMaxScaler()],
        "learn": [KNeighborsClassifier(), SVC(C=0.02)],
    }
    assert_same(pipeline, steps)
    open_ended = Pipeline([("prepare", PCA(2)), ("learn", "passthrough")])
    nearest = {"learn": [KNeighborsClassifier()], "learn__n_neighbors": [1, 9]}
    assert_same(
        open_ended,
        [nearest, {"learn": [SVC()], "learn__C": [0.01]}],
        scoring="accuracy",
        cv=StratifiedKFold(3),
    )


def test_whole_numbers_on_a_log_scale():
    gene = Integer(1, 64, log=True)
    search = GeneticSearchCV(KNeighborsClassifier(), {"n_neighbors": gene}, search="params", cv=3)
    results = search.set_params(population=12, generations=2, random_state=0).fit(X, Y).cv_results_
    tried = [params["n_neighbors"] for params in results["params"]]
    theirs = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": tried}, cv=3).fit(X, Y)
    assert results["mean_test_score"] == pytest.approx(theirs.cv_results_["mean_test_score"])
    rng = Random(0)
    assert 5 <= np.median([gene.sample(rng) for _ in range(500)]) <= 7  # The root of 0.5 * 64.5.
    assert all(gene.mutate(value, rng) in {*range(1, 65)} - {value} for value in [1, 2, 64] * 30)
    assert gene.grid() == (1, 3, 8, 23, 64)


def test_a_precomputed_kernel():
    kernel, space = X @ X.T, {"C": [0.001, 1]}
    assert_same(SVC(kernel="precomputed"), space, kernel)
    ours, theirs = (
        cross_val_score(kind(SVC(kernel="precomputed"), space), kernel, Y, cv=2)
        for kind in (GeneticSearchCV, GridSearchCV)
    )
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("form", [list, np.array, lambda notes: notes])
def test_a_pipeline_that_takes_raw_strings(form):
    table = graded().dropna()
    pipeline = make_pipeline(CountVectorizer(), MultinomialNB())
    space = {"countvectorizer__max_features": [1, None]}
    search = assert_same(pipeline, space, form(table.note), table.grade)
    assert search.best_estimator_.predict(["urgent box"]) == search.predict(["urgent box"])


def test_a_folder_resumes_and_has_the_report(tmp_path):
    scores, out = {"scoring": ["accuracy", "f1_macro"], "refit": "accuracy"}, tmp_path / "run"

    def fit(budget, weights=WEIGHTS):
        search = GeneticSearchCV(TREE, population=4, cv=2, budget=budget, out=out, **scores)
        return search.fit(X, Y, sample_weight=weights)

    first, longer = fit(4).cv_results_, fit(8)
    for key in ("mean_fit_time", "mean_test_f1_macro"):  # Equal times show that none was redone.
        assert longer.cv_results_[key][:4].tolist() == first[key].tolist()
    assert load_run(out).result["search_score"] == longer.best_score_
    assert Path(out, "report.html").exists()
    with pytest.raises(GaoptError, match="another run"):
        fit(8, WEIGHTS[::-1])


def test_a_named_learner_regresses_where_the_target_or_the_score_says_so():
    rows, y = make_regression(60, 3, random_state=0)
    assert GeneticSearchCV("tree", budget=1).fit(rows, y).score(rows, y) == 1
    search = GeneticSearchCV("knn", scoring="rmse", budget=1).fit(rows, y.round())
    errors = search.predict(rows) - y.round()
    assert search.score(rows, y.round()) == pytest.approx(-np.sqrt(np.mean(errors**2)))


def test_the_boosters_read_a_frames_categories_themselves():
    table = graded(200)
    rows, y = table[["region", "size"]], (table.grade == "top").astype(int)
    xgboost = XGBClassifier(n_estimators=3, enable_categorical=True, n_jobs=1)
    assert_same(xgboost, DEPTHS, rows, y, scoring="neg_log_loss")
    lightgbm, fit = (
        LGBMClassifier(n_estimators=3, verbosity=-1),
        {"categorical_feature": ["region"]},
    )
    assert_same(lightgbm, DEPTHS, rows, y, fit, scoring="neg_log_loss")
