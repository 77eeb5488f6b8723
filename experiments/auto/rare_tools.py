"""One tool on one split, for each score: `python -m experiments.auto.rare_tools TOOL SECONDS SEED`.

It reads rows.csv in the working folder, whose rare class is 1. Each score gets the whole time.
"""

import json
import sys
import warnings
from importlib import import_module, metadata
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score, f1_score, make_scorer
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV

from experiments.auto import tools

MISS = 5  # What a missed rare row costs. A false alarm costs 1.
TUNING_SHARE = 0.8  # Of the time, for the parameters. The threshold takes the rest.


def cost(y, predicted) -> float:
    y, predicted = np.asarray(y), np.asarray(predicted)
    return float(np.mean((y != predicted) * np.where(y == 1, MISS, 1)))


SCORES = {"f1": f1_score, "balanced_accuracy": balanced_accuracy_score, "cost": cost}


def gaopt(X, y, seconds: float, seed: int):
    from gaopt import GeneticSearchCV

    for scoring in ("f1:1", "balanced_accuracy", f"cost:1={MISS}"):
        search = GeneticSearchCV(
            "auto", time=seconds, scoring=scoring, n_jobs=1, random_state=seed, construct="off"
        )
        yield search.fit(X, y), 0.0


def with_thresholds(model, X, y, seed: int):
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    for name, score in SCORES.items():
        scorer = make_scorer(score, greater_is_better=name != "cost")
        yield TunedThresholdClassifierCV(clone(model), scoring=scorer, cv=folds).fit(X, y), 0.0


def default(X, y, seconds: float, seed: int):
    model = lightgbm.LGBMClassifier(n_jobs=1, verbosity=-1, random_state=seed)
    yield from with_thresholds(model, X, y, seed)


def tuned(X, y, seconds: float, seed: int):
    """The parameters go by log loss, so one search serves all scores, and counts for each."""
    started = tools.processor_seconds()
    model = tools.optuna(X, y, True, TUNING_SHARE * seconds, seed, Path())
    spent = tools.processor_seconds() - started
    for place, (fitted, _) in enumerate(with_thresholds(model, X, y, seed)):
        yield fitted, spent if place else 0.0


def autogluon(X, y, seconds: float, seed: int):
    from autogluon.core import metrics
    from autogluon.tabular import TabularPredictor

    own = metrics.make_scorer("cost", cost, optimum=0, greater_is_better=False, needs_class=True)
    for name in SCORES:
        metric = own if name == "cost" else name
        model = TabularPredictor(
            "label", "binary", metric, path=name, verbosity=0, positive_class=1
        )
        limits = {"time_limit": seconds, "num_cpus": 1, "num_gpus": 0}
        yield model.fit(X.assign(label=y), calibrate_decision_threshold=True, **limits), 0.0


# Each yields a model for each score, with any seconds that were spent on it earlier.
TOOLS = {
    "gaopt": (gaopt, *tools.TOOLS["gaopt"][1:]),
    "LightGBM": (default, *tools.TOOLS["LightGBM"][1:]),
    "tuned LightGBM": (tuned, *tools.TOOLS["Optuna"][1:]),
    "AutoGluon": (autogluon, *tools.TOOLS["AutoGluon"][1:]),
}


def run(tool: str, seconds: float, seed: int) -> list[dict]:
    train, package, modules = TOOLS[tool]
    for module in modules.split():
        import_module(module)
    X = pd.read_csv("rows.csv", keep_default_na=False, na_values=[""])
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    y, is_test = X.pop("label"), X.pop("is_test") == 1
    models, rows = train(X[~is_test], y[~is_test], seconds, seed), []
    for name, score in SCORES.items():
        started = tools.processor_seconds()
        model, earlier = next(models)
        took = round(earlier + tools.processor_seconds() - started, 2)
        value = round(float(score(y[is_test], model.predict(X[is_test]))), 5)
        version = metadata.version(package)
        rows.append({"score": name, "value": value, "cpu_seconds": took, "version": version})
    return rows


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(run(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]))))
