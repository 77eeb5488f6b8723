"""What any search guarantees: the same folds and seeds, valid candidates, and no lost failure."""

import gc
import tracemalloc

import numpy as np
import pytest
import sklearn
from joblib import parallel_config
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV, compare
from tests.tables import as_dataset, symbolic_rows
from tests.troublemakers import Troublemaker, most_threads, nan_on_request

X, Y = IRIS = load_iris(return_X_y=True)
QUICK = {"cv": 2, "population": 5, "generations": 3, "random_state": 0}


def errors(search):
    results = search.cv_results_
    return {p["trouble"]: e for p, e in zip(results["params"], results["error"], strict=True)}


def test_an_unseeded_learner_gives_the_same_search_with_one_job_or_two():
    forest = RandomForestClassifier(n_estimators=2)
    one, two = (GeneticSearchCV(forest, n_jobs=n, **QUICK).fit(*IRIS) for n in (1, 2))
    assert one.history_ == two.history_ and one.best_params_ == two.best_params_


def test_no_candidate_is_empty_or_over_the_cap():
    search = GeneticSearchCV(GaussianNB(), max_features=2, mutation_rate=0.9, **QUICK).fit(*IRIS)
    assert set(search.cv_results_["n_features"]) == {1, 2}


@pytest.mark.parametrize(("n_jobs", "troubles"), [(1, ["hang"]), (2, ["kill", "hang"])])
def test_a_failing_candidate_is_recorded_and_the_search_goes_on(n_jobs, troubles):
    space = {"trouble": ["raise", "nan", *troubles, "none"]}
    options = {"scoring": nan_on_request, "n_jobs": n_jobs, "fit_timeout": 1.5, "cv": 2}
    search = GreedySearchCV(Troublemaker(), space, search="params", **options).fit(*IRIS)
    assert search.best_params_ == {"trouble": "none"}
    reasons = {"raise": "out of cheese", "nan": "is nan", "hang": "1.5 seconds", "kill": "killed"}
    assert all(reasons[trouble] in errors(search)[trouble] for trouble in space["trouble"][:-1])


def test_if_all_fail_the_first_cause_is_shown():
    with pytest.raises(GaoptError, match=r"Every candidate failed.*out of cheese"):
        GeneticSearchCV(Troublemaker("raise"), cv=2).fit(np.tile(X, 10), Y)


@pytest.mark.parametrize("kind", [GeneticSearchCV, GreedySearchCV])
def test_a_parameter_may_be_invalid_for_few_features(kind):
    search = kind(make_pipeline(PCA(3), GaussianNB()), cv=2, random_state=0).fit(*IRIS)
    assert search.get_support().sum() >= 3 and any(search.cv_results_["error"])


def test_a_space_of_one_gene_finishes_promptly():
    space = {"var_smoothing": [1e-9, 1e-3]}
    search = GeneticSearchCV(GaussianNB(), space, search="params", budget=10**6).fit(*IRIS)
    assert len(search.cv_results_["params"]) == 2


@pytest.mark.parametrize("population", [1, 2, 3, 5, 6])
def test_any_population_size_works_under_nsga2(population):
    options = QUICK | {"population": population, "generations": 4}
    search = GeneticSearchCV("timbl", pareto=True, mutation_rate=0.2, **options).fit(*IRIS)
    assert len(search.cv_results_["params"]) == 4 * population


@pytest.mark.parametrize("make_cv", [lambda: KFold(3, shuffle=True), lambda: KFold(3).split(X)])
def test_all_candidates_get_the_same_folds(make_cv):
    def checksum(model, X, y):
        return X.sum()

    search = GeneticSearchCV(GaussianNB(), scoring=checksum, **QUICK | {"cv": make_cv()})
    assert len(set(search.fit(*IRIS).cv_results_["split0_test_score"])) == 1


class LeakDetector(GaussianNB):
    """Its one column is the group. It fails if it is tested on a group that it was trained on."""

    def fit(self, X, y):
        self.groups_ = set(X[:, 0])
        return super().fit(X, y)

    def predict(self, X):
        assert not self.groups_ & set(X[:, 0])
        return super().predict(X)


def test_groups_reach_inner_and_outer_splits():
    groups = np.arange(150) % 15
    column = groups[:, np.newaxis].astype(float)
    compare(column, Y, groups=groups, learner=LeakDetector(), methods="default", folds=3)
    with sklearn.config_context(enable_metadata_routing=True):
        for cv in (3, GroupKFold(3)):
            search, params = GreedySearchCV(LeakDetector(), cv=cv), {"groups": groups}
            cross_val_score(search, column, Y, cv=GroupKFold(3), params=params, error_score="raise")
    with pytest.raises(GaoptError, match="AssertionError"):
        GreedySearchCV(LeakDetector(), cv=3).fit(column, Y)


def test_every_class_may_have_fewer_rows_than_there_are_folds():
    rows = np.r_[0:3, 50:53, 100:103]
    search = GeneticSearchCV(GaussianNB(), **QUICK | {"cv": 5}).fit(X[rows], Y[rows])
    assert search.n_splits_ == 5 and not any(search.cv_results_["error"])


def test_each_of_two_jobs_uses_one_thread_whatever_the_environment_says(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    search = GreedySearchCV(GaussianNB(), scoring=most_threads, n_jobs=2, cv=2).fit(*IRIS)
    assert search.best_score_ == 1


def test_a_lambda_scores_in_spawned_workers_under_the_callers_configuration():
    search = GreedySearchCV(
        GaussianNB(), scoring=lambda *_: sklearn.get_config()["working_memory"], n_jobs=2, cv=2
    )
    # loky starts each worker as a new interpreter, as spawn does.
    with parallel_config("loky"), sklearn.config_context(working_memory=7):
        assert search.fit(*IRIS).best_score_ == 7


def test_a_long_search_keeps_only_scores():
    data, held = as_dataset(symbolic_rows(400, seed=0, features=14)), []

    def note_memory(step):
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])

    GeneticSearchCV("timbl", cv=2, budget=1).fit(data.X, data.y)  # Loads the compiled code.
    tracemalloc.start()
    try:
        GeneticSearchCV("timbl", cv=2, generations=8, callbacks=note_memory).fit(data.X, data.y)
    finally:
        tracemalloc.stop()
    assert (held[-1] - held[1]) / (6 * 30) < 5000  # Bytes for each fit; one model takes 40,000.


def test_reporting_refits_nothing():
    Troublemaker.fits = 0
    search = GeneticSearchCV(Troublemaker(), **QUICK).fit(*IRIS)
    search.plot()
    assert Troublemaker.fits == 2 * len(search.cv_results_["params"]) + 1
