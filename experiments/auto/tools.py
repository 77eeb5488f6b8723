"""One tool on one split, in a process of its own: `python tools.py TOOL TASK SECONDS SEED FOLDER`.

It imports nothing from the other experiments, so that it runs in a peer's own environment too.
Libraries are imported before the clock starts, and it stops when the model is trained.
"""

import json
import resource
import sys
import time
import warnings
from importlib import import_module, metadata
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xgboost  # noqa: F401
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import KFold, StratifiedKFold


def gaopt(X, y, classifies: bool, seconds: float, seed: int, folder: Path):
    from gaopt import GeneticSearchCV

    scoring = "neg_log_loss" if classifies else "rmse"
    search = GeneticSearchCV("auto", time=seconds, scoring=scoring, n_jobs=1, random_state=seed)
    return search.fit(X, y)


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
    from autogluon.tabular import TabularPredictor

    kind = ("binary" if y.nunique() == 2 else "multiclass") if classifies else "regression"
    metric = "log_loss" if classifies else "root_mean_squared_error"
    model = TabularPredictor("label", kind, metric, path=str(folder / "models"), verbosity=0)
    return model.fit(X.assign(label=y), time_limit=seconds, num_cpus=1, num_gpus=0)


# Each with its package, and with the modules that it would otherwise import on the clock.
TOOLS = {
    "gaopt": (gaopt, "gaopt", "gaopt.api.estimators deap.tools"),
    "FLAML": (flaml, "flaml", "flaml.automl"),
    "Optuna": (optuna, "optuna", "optuna"),
    "LightGBM": (default, "lightgbm", "lightgbm"),
    "AutoGluon": (autogluon, "autogluon.tabular", "autogluon.tabular catboost fastai.tabular.all"),
}


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def run(tool: str, classifies: bool, seconds: float, seed: int, folder: Path) -> dict:
    train, package, modules = TOOLS[tool]
    for module in modules.split():
        import_module(module)
    X = pd.read_csv(folder / "rows.csv", keep_default_na=False, na_values=[""])
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    y, is_test = X.pop("label"), X.pop("is_test") == 1
    wall, processor = time.perf_counter(), processor_seconds()
    model = train(X[~is_test], y[~is_test], classifies, seconds, seed, folder)
    wall, processor = time.perf_counter() - wall, processor_seconds() - processor
    if classifies:
        loss = log_loss(y[is_test], np.asarray(model.predict_proba(X[is_test])))
    else:
        loss = root_mean_squared_error(y[is_test], model.predict(X[is_test]))
    took = {"wall_seconds": round(wall, 2), "cpu_seconds": round(processor, 2)}
    return {"loss": float(f"{loss:.6g}"), **took, "version": metadata.version(package)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    tool, task, seconds, seed, folder = sys.argv[1:]
    print(json.dumps(run(tool, task == "classify", float(seconds), int(seed), Path(folder))))
