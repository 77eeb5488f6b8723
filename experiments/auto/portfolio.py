"""Learn the settings that `--learner auto` tries first, from the development tables alone.

A search on each table nominates its best setting of each learner, and a spread of LightGBM's
settings joins them. Every nominee is then scored on every table of its task, and the portfolio
takes them in the order of their gain for the time.
"""

import json
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from experiments.auto.tables import DEVELOPMENT, SCORING, Table
from experiments.results import ROOT, WORK, remembered
from gaopt import GeneticSearchCV

SEARCH_SECONDS, SIZE, FOLDS = 30, 16, 3
LEAST_WEIGHT = 0.1  # A learner nominates a setting only where it has this much of the blend.
WORST = 0.15  # A loss counts as at most so much above the table's best.
Setting = dict[str, Any]


def search(table: Table, **options: Any) -> GeneticSearchCV:
    X, _, y, _ = table.split(seed=0)
    shared = {"scoring": SCORING[table.task], "cv": None, "n_jobs": 1, "random_state": 0}
    return GeneticSearchCV("auto", refit=False, search="params", **shared | options).fit(X, y)


def nominate(table: Table) -> dict[str, Any]:
    found = search(table, time=SEARCH_SECONDS)
    weights = {family["learner"]: family["weight"] for family in found.families_}
    results = pd.DataFrame(found.cv_results_).sort_values("rank_test_score")
    best = results.drop_duplicates("param_learner")["params"]
    return {"weights": weights, "best": [p for p in best if weights[p["learner"]] >= LEAST_WEIGHT]}


def spread() -> list[Setting]:
    """The searches start from the last portfolio, and would only nominate its neighbours."""
    settings = []
    for (leaves, trees), columns, is_extra in product(
        [(5, 450), (14, 300), (40, 200)], [0.25, 0.7], [False, True]
    ):
        own = {"num_leaves": leaves, "colsample_bytree": columns, "extra_trees": is_extra}
        own |= {"learning_rate": 0.1 if is_extra else 0.06, "subsample": 0.9 if is_extra else 0.7}
        own |= {"min_child_samples": 6, "reg_lambda": 2.0, "max_bin": 255, "min_data_per_group": 25}
        named = {f"lightgbm.{name}": value for name, value in own.items()}
        settings.append({"learner": "lightgbm", "max_trees": trees} | named)
    return settings


def score(table: Table, nominees: list[Setting]) -> list[list[float]]:
    """Each nominee's loss, at its best number of trees, and its seconds."""
    start = [{"params": params} for params in nominees]
    results = search(table, start=start, budget=len(start), ensemble=1, cv=FOLDS).cv_results_
    keys = pd.Series(map(without_trees, results["params"]))
    fits = (
        pd.DataFrame(results).groupby(keys).agg({"mean_test_score": "max", "mean_fit_time": "sum"})
    )
    return fits.loc[list(map(without_trees, nominees))].abs().to_numpy().tolist()


def without_trees(params: Setting) -> str:
    is_swept = "max_trees" in params
    return repr(sorted((k, v) for k, v in params.items() if not (is_swept and "n_estim" in k)))


def choose(learners: np.ndarray, weights: pd.Series, measured: np.ndarray) -> list[int]:
    """A blend needs one very good member, and a good one of each learner that it often uses."""
    losses, seconds = measured.transpose(2, 1, 0)  # Each is `[nominee, table]`.
    regrets = np.minimum(losses / losses.min(axis=0) - 1, WORST)
    costs = (seconds / seconds.mean(axis=0)).mean(axis=1)

    def regret(places: list[int]) -> float:
        def among(own: list[int]) -> float:
            return regrets[own].min(axis=0, initial=WORST).mean()

        by_learner = (
            w * among([p for p in places if learners[p] == n]) for n, w in weights.items()
        )
        return among(places) + sum(by_learner)

    # The first is LightGBM's, as it alone has a stand-in and copes with any size.
    first = np.flatnonzero(learners == "lightgbm")
    chosen = [int(first[((WORST - regrets[first].mean(axis=1)) / costs[first] ** 0.5).argmax()])]
    while len(chosen) < SIZE:
        gains = np.array([regret(chosen) - regret([*chosen, p]) for p in range(len(costs))])
        if gains.max() <= 0:
            break
        chosen.append(int((gains / costs).argmax()))
    return chosen


def written(params: Setting) -> Setting:
    own = {name.rpartition(".")[2]: value for name, value in params.items()}
    if trees := own.pop("max_trees", None):
        own["n_estimators"] = trees
    return own


def learn(task: str) -> list[Setting]:
    tables, folder = (
        [table for table in DEVELOPMENT if table.task == task],
        WORK / "portfolio" / task,
    )
    found = [remembered(folder / f"{t.name}-best.json", partial(nominate, t)) for t in tables]
    nominees = [*{without_trees(p): p for each in found for p in each["best"]}.values(), *spread()]
    measured = [remembered(folder / f"{t.name}.json", partial(score, t, nominees)) for t in tables]
    weights = pd.DataFrame([each["weights"] for each in found]).mean()
    learners = np.array([params["learner"] for params in nominees])
    return [written(nominees[place]) for place in choose(learners, weights, np.array(measured))]


if __name__ == "__main__":
    lists = (f'"{t}": [\n' + ",\n".join(map(json.dumps, learn(t))) + "\n]" for t in SCORING)
    path = ROOT / "gaopt/tasks/table/learners/portfolio.json"
    path.write_text("{\n" + ",\n".join(lists) + "\n}\n")
