"""Many workers: how busy a simulated cluster stays, and what the steady-state GA gives up."""

import time
from collections.abc import Callable
from functools import partial
from itertools import product
from random import Random
from typing import Any

import numpy as np
from distributed import Client
from joblib import Parallel, delayed, parallel_config
from sklearn.base import BaseEstimator, ClassifierMixin

import gaopt
from experiments.results import RESULTS, SENSE_SETS, markdown, publish, with_t_interval
from gaopt.extend import make_folds

PROCESSES, THREADS = 10, 10
FOLDS, FIT_SECONDS = 2, (1, 3)
LAG = 150
BUDGET, SEEDS = 600, 5
RIVALS = {
    "`--lag 30`": {"lag": 30},
    f"`--lag {LAG}`": {"lag": LAG},
    f"`--population {LAG}`": {"population": LAG},
}
_slept: list[float] = []


class Sleeper(ClassifierMixin, BaseEstimator):
    """Each candidate sleeps for a time of its own."""

    def __init__(self, number: int = 0) -> None:
        self.number = number

    def fit(self, X: Any, y: Any) -> "Sleeper":
        seconds = Random(self.number).uniform(*FIT_SECONDS) / FOLDS
        time.sleep(seconds)
        _slept.append(seconds)
        self.classes_ = np.unique(y)
        return self

    def predict(self, X: Any) -> Any:
        return np.random.default_rng(self.number).choice(self.classes_, len(X))


def _seconds_slept() -> float:
    return sum(_slept)


def simulated_cluster() -> str:
    """Only sleep counts as busy, and the clock runs from the call to its return."""
    X, y = np.random.default_rng(0).random((200, 2)), np.arange(200) % 2
    space = {"number": gaopt.Integer(0, 10**9)}

    def search(**options: Any) -> None:
        common: dict[str, Any] = {"search": "params", "cv": FOLDS, "refit": False, "n_jobs": -1}
        gaopt.GeneticSearchCV(Sleeper(), space, random_state=0, **common, **options).fit(X, y)

    def compare() -> None:
        gaopt.compare(
            X,
            y,
            learner=Sleeper(),
            space=space,
            search="params",
            methods=["ga", "random"],
            folds=FOLDS,
            outer_folds=5,
            population=30,
            budget=240,
        )

    work: dict[str, Callable[[], None]] = {
        "generational GA": partial(search, population=30, budget=120),
        f"generational GA, `--population {LAG}`": partial(search, population=LAG, budget=900),
        f"steady-state GA, `--lag {LAG}`": partial(search, lag=LAG, budget=1500),
        "comparison of the generational GA and random search, 5 outer folds": compare,
    }
    cluster = {"n_workers": PROCESSES, "threads_per_worker": THREADS, "dashboard_address": None}
    rows = []
    with Client(host="127.0.0.1", **cluster) as client, parallel_config("dask"):
        client.run(_seconds_slept)  # The workers import their modules.
        search(population=100, budget=100)
        for name, run in work.items():
            before, started = sum(client.run(_seconds_slept).values()), time.perf_counter()
            run()
            seconds = time.perf_counter() - started
            slept = sum(client.run(_seconds_slept).values()) - before
            rows.append((name, f"{seconds:.0f}", f"{slept / seconds / (PROCESSES * THREADS):.0%}"))
    return markdown(("simulation: 100 workers, fits that sleep", "seconds", "busy"), rows)


def search_and_test(name: str, seed: int, options: dict[str, int]) -> tuple[float, float]:
    """Each seed holds out another fold."""
    data = gaopt.load_dataset(name)
    train, test = make_folds(data, SEEDS, "stratified", 0)[seed]
    search = gaopt.GeneticSearchCV("timbl", cv=5, budget=BUDGET, random_state=seed, **options)
    search.fit(data.X[train], data.y[train])
    return search.best_score_, search.score(data.X[test], data.y[test])


def steady_beside_generational() -> str:
    rows = []
    for title, names in {"sense sets": SENSE_SETS, "diminutive": ["diminutive"]}.items():
        plain, *others = (
            100
            * np.array(
                Parallel(-1)(
                    delayed(search_and_test)(*run, options) for run in product(names, range(SEEDS))
                )
            )
            for options in ({}, *RIVALS.values())
        )
        rows.append(
            (title, "generational", *(f"{mean:.2f}" for mean in plain.mean(axis=0)), "", "")
        )
        for rival, scores in zip(RIVALS, others, strict=True):
            means = (f"{mean:.2f}" for mean in scores.mean(axis=0))
            gaps = (with_t_interval(gap, "+.2f") for gap in (scores - plain).T)
            rows.append((title, rival, *means, *gaps))
    header = ("data", "GA", "search", "held out", "difference in search", "difference held out")
    return markdown(header, rows, 2)


if __name__ == "__main__":
    publish(RESULTS / "searches.md", "lag", steady_beside_generational())
