"""What a candidate costs besides its fits: beside other tuners, and as a cluster's driver."""

import random
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import optuna
from distributed import Client
from joblib import parallel_config
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.tree import DecisionTreeClassifier
from sklearn_genetic import GASearchCV
from sklearn_genetic.space import Integer

import gaopt
from experiments.results import markdown

CANDIDATES, FOLDS, LARGEST_SEED = 150, 5, 100_000


class CountedTree(DecisionTreeClassifier):
    fits = 0

    def fit(self, X: Any, y: Any) -> Any:
        CountedTree.fits += 1
        return super().fit(X, y)


def beside_tuners() -> str:
    """Every tuner varies the tree's seed, so all candidates cost the same to fit."""
    X, y = load_wine(return_X_y=True)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    random.seed(0)

    def objective(trial: optuna.Trial) -> float:
        tree = CountedTree(random_state=trial.suggest_int("seed", 0, LARGEST_SEED))
        return cross_val_score(tree, X, y, cv=FOLDS).mean()

    common: dict[str, Any] = {"cv": FOLDS, "refit": False}
    ours = {"random_state": gaopt.Integer(0, LARGEST_SEED)}
    theirs = {"random_state": Integer(0, LARGEST_SEED), "min_samples_leaf": Integer(1, 1)}
    tuners: dict[str, Callable[[], object]] = {
        "gaopt": lambda: gaopt.GeneticSearchCV(
            CountedTree(), ours, search="params", budget=CANDIDATES, **common
        ).fit(X, y),
        "GridSearchCV": lambda: GridSearchCV(
            CountedTree(), {"random_state": range(CANDIDATES)}, **common
        ).fit(X, y),
        "Optuna": lambda: optuna.create_study(direction="maximize").optimize(objective, CANDIDATES),
        "sklearn-genetic-opt": lambda: GASearchCV(
            CountedTree(),
            param_grid=theirs,
            population_size=30,
            generations=2,
            verbose=False,
            **common,
        ).fit(X, y),
    }
    costs: dict[str, list[float]] = {name: [] for name in tuners}
    for _ in range(3):
        for name, tune in tuners.items():
            CountedTree.fits, started = 0, time.perf_counter()
            tune()
            costs[name].append((time.perf_counter() - started) * FOLDS / CountedTree.fits)
    rows = [
        (name, f"{1000 * median(cost):.1f}", f"{median(cost) / median(costs['gaopt']):.2f}")
        for name, cost in costs.items()
    ]
    return markdown(("tuner", "ms for a candidate", "against gaopt"), rows)


def driver_cost() -> str:
    """The scheduler shares this process, so its work counts as the driver's."""
    data, budget = gaopt.load_dataset("diminutive"), 600
    search = partial(gaopt.GeneticSearchCV, "timbl", cv=10, refit=False, n_jobs=-1, random_state=0)
    searches = {
        "`--lag 4`, too short for batches": search(lag=4, budget=budget),
        "`--lag 100`": search(lag=100, budget=budget),
        "`--population 100`": search(population=100, budget=budget),
    }
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    rows = []
    with Client(host="127.0.0.1", **local) as client, parallel_config("dask"):
        search(budget=100).fit(data.X, data.y)  # The workers load their kernels.
        before = _clocks(client)
        time.sleep(5)
        seconds, idle, _ = _clocks(client) - before
        idle /= seconds  # Heartbeats and monitors take this share of a core, whatever the work.
        for name, each in searches.items():
            before = _clocks(client)
            each.fit(data.X, data.y)
            seconds, driver, worker = (_clocks(client) - before) / budget
            net = (driver - idle * seconds) / (1 - idle)
            cells = (f"{1000 * cost:.1f} ms: {worker / cost:.0f} workers" for cost in (driver, net))
            rows.append((name, f"{1000 * worker:.0f} ms", *cells))
    header = ("diminutive", "worker", "driver, and what it feeds", "without an idle cluster's cost")
    return markdown(header, rows)


def _clocks(client: Client) -> np.ndarray:
    """Wall time, and the processor time of the driver and of the workers."""
    workers = sum(client.run(time.process_time).values())
    return np.array([time.perf_counter(), time.process_time(), workers])
