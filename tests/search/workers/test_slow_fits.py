"""A time limit holds against one slow fit, and the user's own threads are left as they were."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from joblib import parallel_config
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_info

from gaopt import GeneticSearchCV, load_run
from gaopt.search.workers.threads import one_thread

X, Y = load_iris(return_X_y=True)


class Dawdler(DecisionTreeClassifier):
    """Each fold of a slow fit lasts for `seconds`, or until `marks` has a file `go`."""

    def __init__(self, seconds=0, marks=""):
        super().__init__(random_state=0)
        self.seconds, self.marks = seconds, marks

    def fit(self, X, y):
        if self.seconds:
            end = time.monotonic() + self.seconds
            while time.monotonic() < end and not Path(self.marks, "go").exists():
                time.sleep(0.02)
            Path(self.marks, f"fold-{os.urandom(4).hex()}").touch()
        return super().fit(X, y)


def search_with(seconds, marks, **options):
    options |= {"search": "params", "start": [{"params": {"seconds": 0}}], "out": "run"}
    return GeneticSearchCV(Dawdler(marks=str(marks)), {"seconds": [0, seconds]}, cv=5, **options)


def test_with_one_job_a_slow_fit_ends_with_its_fold_and_more_time_makes_it_in_full(gaopt, tmp_path):
    search = search_with(1.2, tmp_path, time=1, n_jobs=1).fit(X, Y)
    assert len(list(tmp_path.glob("fold-*"))) <= 1
    result = load_run("run").result
    assert (result["stopped"], result["fits"], result["dropped_fits"]) == ("time", 1, 0)
    assert result["seconds"] >= 1
    (tmp_path / "go").touch()
    search.set_params(time=600).fit(X, Y)
    assert (load_run("run").result["fits"], load_run("run").result["dropped_fits"]) == (2, 0)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_with_several_jobs_the_search_does_not_wait_for_a_slow_fold(gaopt, tmp_path, backend):
    try:
        with parallel_config(backend):
            search_with(200, tmp_path, time=1 if backend == "threading" else 8, n_jobs=2).fit(X, Y)
        assert not list(tmp_path.glob("fold-*"))
        assert load_run("run").result["stopped"] == "time"
    finally:
        (tmp_path / "go").touch()


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_blas_gets_its_threads_back_when_the_first_fit_to_begin_is_the_first_to_end():
    second_is_in, first_is_out = Event(), Event()

    def second_fit():
        with one_thread():
            second_is_in.set()
            first_is_out.wait(60)

    before = blas_threads()
    with ThreadPoolExecutor(1) as threads:
        with one_thread():
            second = threads.submit(second_fit)
            second_is_in.wait(60)
        first_is_out.set()
        second.result()
    assert blas_threads() == before


def test_blas_gets_its_threads_back_after_a_search_in_threads():
    before = blas_threads()
    with parallel_config("threading"):
        GeneticSearchCV("logistic", cv=2, budget=20, n_jobs=4, random_state=0).fit(X, Y)
    assert blas_threads() == before
