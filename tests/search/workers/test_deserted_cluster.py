"""A Dask cluster whose workers all leave."""

import time

import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from sklearn.datasets import load_iris

from gaopt import GeneticSearchCV, load_run

X, Y = load_iris(return_X_y=True)


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setattr("gaopt.search.workers.cluster.PATIENCE", 1)
    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **place) as cluster,
        Client(cluster, set_as_default=False) as client,
        parallel_config("dask", client=client),
    ):
        yield cluster


def search_while_the_workers_leave(cluster, **limit):
    def send_workers_away(_):
        cluster.scale(0)
        while cluster.scheduler.workers:
            time.sleep(0.01)

    search = GeneticSearchCV("tree", cv=2, population=4, n_jobs=-1, out="run", **limit)
    assert search.set_params(callbacks=send_workers_away).fit(X, Y).score(X, Y) > 0.5
    return load_run("run").result


def test_the_search_says_so_and_goes_on_at_home(gaopt, cluster):
    with pytest.warns(UserWarning, match="lost all its workers"):
        assert search_while_the_workers_leave(cluster, budget=8)["fits"] == 8


@pytest.mark.filterwarnings("ignore:The Dask cluster")
def test_it_ends_at_its_time_limit_with_the_best_so_far(gaopt, cluster):
    assert search_while_the_workers_leave(cluster, time=1)["stopped"] == "time"
