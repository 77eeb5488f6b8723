"""What a candidate costs besides its fits: beside other tuners, and as a cluster's driver."""

import random
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import optuna
from distributed import Client, SubprocessCluster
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
    """The scheduler and the two workers each have a process of their own, as on a real cluster."""
    data, budget = gaopt.load_dataset("diminutive"), 1500
    search = partial(gaopt.GeneticSearchCV, "timbl", cv=10, refit=False, n_jobs=-1, random_state=0)
    searches = {
        "`--lag 4`, too short for batches": search(lag=4, budget=budget),
        "`--lag 100`": search(lag=100, budget=budget),
        "`--population 100`": search(population=100, budget=budget),
    }
    cluster = SubprocessCluster(
        "127.0.0.1", dashboard_address="127.0.0.1:0", n_workers=2, threads_per_worker=1
    )
    rows = []
    with cluster, Client(cluster) as client, parallel_config("dask"):
        client.wait_for_workers(2)
        search(budget=100).fit(data.X, data.y)  # The workers load their kernels.
        for name, each in searches.items():
            before = _clocks(client)
            each.fit(data.X, data.y)
            driver, scheduler, worker = (_clocks(client) - before) / budget
            costs = (driver, scheduler)
            cells = (f"{1000 * cost:.2f} ms: {worker / cost:.0f} workers" for cost in costs)
            rows.append((name, f"{1000 * worker:.0f} ms", *cells))
    return markdown(("diminutive", "a worker", "the driver feeds", "the scheduler feeds"), rows)


def _clocks(client: Client) -> np.ndarray:
    """The processor time of the driver, of the scheduler and of the workers."""
    workers = sum(client.run(time.process_time).values())
    return np.array([time.process_time(), client.run_on_scheduler(time.process_time), workers])
