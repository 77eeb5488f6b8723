"""One tool on one split, in a process of its own: `python tools.py TOOL TASK SECONDS SEED FOLDER`.

It imports nothing from the other experiments, so that it runs in a peer's own environment too.
Libraries are imported before the clock starts, and it stops when the model is trained.
"""

import json
import resource
import sys
import time
import warnings
from functools import partial
from importlib import import_module, metadata
from pathlib import Path
from unittest.mock import patch

import lightgbm
import numpy as np
import pandas as pd
import xgboost  # noqa: F401
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import KFold, StratifiedKFold

OPENFE_FEATURES, LEAST_TUNING = 10, 0.25  # The latter is a share of the time.


def gaopt(X, y, classifies: bool, seconds: float, seed: int, folder: Path, construct="auto"):
    from gaopt import GeneticSearchCV

    scoring = "neg_log_loss" if classifies else "rmse"
    search = GeneticSearchCV(
        "auto", time=seconds, scoring=scoring, n_jobs=1, random_state=seed, construct=construct
    )
    return search.fit(X, y)


def without_evolution(*arguments):
    """Every generation is as many random formulas. No user would want that, so it is no option."""

    def strangers(breeder, population, count):
        return breeder.newcomers(count)

    with patch("gaopt.search.strategies.expressions.Breeder.children", strangers):
        return gaopt(*arguments)


def flaml(X, y, classifies: bool, seconds: float, seed: int, folder: Path):
    from flaml import AutoML

    task, metric = ("classification", "log_loss") if classifies else ("regression", "rmse")
    model = AutoML(task=task, metric=metric, time_budget=seconds, n_jobs=1, seed=seed, verbose=0)
    model.fit(X, y)
    return model


def default(X, y, classifies: bool, seconds: float, seed: int, folder: Path, **params):
    kind = lightgbm.LGBMClassifier if classifies else lightgbm.LGBMRegressor
    return kind(n_jobs=1, verbosity=-1, random_state=seed, **params).fit(X, y)


def optuna(X, y, classifies: bool, seconds: float, seed: int, folder: Path):
    """TPE on three folds, with early stopping, starting from LightGBM's defaults."""
    import optuna

    splitter = (StratifiedKFold if classifies else KFold)(3, shuffle=True, random_state=seed)
    folds, fixed = list(splitter.split(X, y)), {"subsample_freq": 1}
    task = {"objective": "regression", "metric": "rmse"}
    if classifies:
        count = y.nunique()
        task = (
            {"objective": "multiclass", "num_class": count}
            if count > 2
            else {"objective": "binary"}
        )

    def loss(trial) -> float:
        params = {
            "learning_rate": trial.suggest_float("learning_rate", 0.01, 0.3, log=True),
            "num_leaves": trial.suggest_int("num_leaves", 2, 256, log=True),
            "min_child_samples": trial.suggest_int("min_child_samples", 2, 200, log=True),
            "colsample_bytree": trial.suggest_float("colsample_bytree", 0.1, 1),
            "subsample": trial.suggest_float("subsample", 0.4, 1),
            "reg_lambda": trial.suggest_float("reg_lambda", 0.001, 100, log=True),
        }
        params |= task | fixed | {"num_threads": 1, "verbosity": -1, "seed": seed}
        stop = [lightgbm.early_stopping(50, verbose=False)]
        curve = next(
            iter(lightgbm.cv(params, lightgbm.Dataset(X, y), 3000, folds, callbacks=stop).values())
        )
        trial.set_user_attr("n_estimators", len(curve))
        return curve[-1]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(
        {"learning_rate": 0.1, "num_leaves": 31, "min_child_samples": 20}
        | {"colsample_bytree": 1.0, "subsample": 1.0, "reg_lambda": 0.001}
    )
    study.optimize(loss, timeout=seconds)
    best = study.best_params | study.best_trial.user_attrs | fixed
    return default(X, y, classifies, seconds, seed, folder, **best)


def autogluon(X, y, classifies: bool, seconds: float, seed: int, folder: Path):
    """Its default models, and the first LightGBM of its portfolio that generates features."""
    from autogluon.tabular import TabularPredictor
    from autogluon.tabular.configs.hyperparameter_configs import get_hyperparameter_config

    generating = get_hyperparameter_config("zeroshot_2025_12_18_cpu")["GBM_PREP"][0]
    del generating["ag_args"]  # Its priority there would put it last.
    models = get_hyperparameter_config("default") | {"GBM_PREP": [generating]}
    kind = ("binary" if y.nunique() == 2 else "multiclass") if classifies else "regression"
    metric = "log_loss" if classifies else "root_mean_squared_error"
    model = TabularPredictor("label", kind, metric, path=str(folder / "models"), verbosity=0)
    limits = {"time_limit": seconds, "num_cpus": 1, "num_gpus": 0}
    return model.fit(X.assign(label=y), hyperparameters=models, **limits)


class WithOpenFE:
    """OpenFE's best features, and a LightGBM that Optuna tunes in the time that is left."""

    def __init__(self, X, y, classifies: bool, seconds: float, seed: int, folder: Path) -> None:
        import openfe

        # It passes an argument that scikit-learn no longer has.
        openfe.openfe.mean_squared_error = lambda y, p, squared: root_mean_squared_error(y, p)
        task, began = "classification" if classifies else "regression", processor_seconds()
        found = openfe.OpenFE().fit(X, pd.DataFrame(y), task, n_jobs=1, seed=seed, verbose=False)
        self.construction_ = {"seconds": processor_seconds() - began}
        self.constructed_ = found[:OPENFE_FEATURES]
        # It computes its features on the training rows and the new ones together.
        X_new = read_rows(folder)[2]
        seen, self._new = openfe.transform(X, X_new, self.constructed_, n_jobs=1)
        left = max(seconds - (processor_seconds() - began), LEAST_TUNING * seconds)
        self._model = optuna(seen, y, classifies, left, seed, folder)

    def predict(self, X):
        return self._model.predict(self._new.loc[X.index])

    def predict_proba(self, X):
        return self._model.predict_proba(self._new.loc[X.index])


# Each with its package, and with the modules that it would otherwise import on the clock.
_OURS = "gaopt", "gaopt.api.estimators deap.tools"
TOOLS = {
    "gaopt": (gaopt, *_OURS),
    "gaopt-off": (partial(gaopt, construct="off"), *_OURS),
    "gaopt-random": (without_evolution, *_OURS),
    "FLAML": (flaml, "flaml", "flaml.automl"),
    "Optuna": (optuna, "optuna", "optuna"),
    "LightGBM": (default, "lightgbm", "lightgbm"),
    "AutoGluon": (autogluon, "autogluon.tabular", "autogluon.tabular catboost fastai.tabular.all"),
    "OpenFE": (WithOpenFE, "openfe", "openfe optuna"),
}


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def read_rows(folder: Path) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame, pd.Series]:
    """The training rows and their targets, then the test rows and theirs."""
    X = pd.read_csv(folder / "rows.csv", keep_default_na=False, na_values=[""])
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    y, is_test = X.pop("label"), X.pop("is_test") == 1
    return X[~is_test], y[~is_test], X[is_test], y[is_test]


def run(tool: str, classifies: bool, seconds: float, seed: int, folder: Path) -> dict:
    train, package, modules = TOOLS[tool]
    for module in modules.split():
        import_module(module)
    X, y, X_test, y_test = read_rows(folder)
    wall, processor = time.perf_counter(), processor_seconds()
    model = train(X, y, classifies, seconds, seed, folder)
    wall, processor = time.perf_counter() - wall, processor_seconds() - processor
    if classifies:
        loss = log_loss(y_test, np.asarray(model.predict_proba(X_test)))
    else:
        loss = root_mean_squared_error(y_test, model.predict(X_test))
    construction = getattr(model, "construction_", None) or {"seconds": 0}
    return {
        "loss": float(f"{loss:.6g}"),
        "wall_seconds": round(wall, 2),
        "cpu_seconds": round(processor, 2),
        "construction_seconds": round(construction["seconds"], 2),
        "formulas": len(getattr(model, "constructed_", ())),
        "version": metadata.version(package),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    tool, task, seconds, seed, folder = sys.argv[1:]
    print(json.dumps(run(tool, task == "classify", float(seconds), int(seed), Path(folder))))
