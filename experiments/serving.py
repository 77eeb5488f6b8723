"""How fast an `auto` blend answers and loads: `python -m experiments.serving`."""

import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import lightgbm
import pandas as pd
from flaml import AutoML
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

import gaopt
from experiments.auto.tables import REPORTING, SCORING, Table
from experiments.results import RESULTS, markdown, publish

NAMES = ("attrition", "credit_data", "mlc_churn", "hpc_data", "ames")
SECONDS, BATCH = 20, 100_000


def by_hand(X: pd.DataFrame, classifies: bool) -> Pipeline:
    """What a user might build: imputing, scaling and one-hot encoding before default LightGBM."""
    numbers = X.select_dtypes("number").columns
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), X.columns.difference(numbers)),
    )
    booster = lightgbm.LGBMClassifier if classifies else lightgbm.LGBMRegressor
    return make_pipeline(columns, booster(n_jobs=1, verbosity=-1))


def seconds_of(work: Callable[[], object], repeats: int) -> float:
    work()
    return median(timeit.repeat(work, number=1, repeat=repeats))


def measure(table: Table, folder: Path) -> dict[str, str]:
    X, unseen, y, _ = table.split(seed=0)
    classifies = table.task == "classify"
    batch = unseen.sample(BATCH, replace=True, random_state=0).reset_index(drop=True)
    gaopt.evolve(
        X.assign(label=y),
        target="label",
        task=table.task,
        scoring=SCORING[table.task],
        learner="auto",
        time=SECONDS,
        holdout=0,
        jobs=1,
        report=False,
        out=folder,
    )
    flaml = AutoML(time_budget=SECONDS, n_jobs=1, seed=0, verbose=0)
    flaml.fit(X, y, task="classification" if classifies else "regression")
    run = gaopt.load_run(folder)
    models = {"gaopt": run, "the pipeline": by_hand(X, classifies).fit(X, y), "FLAML": flaml}
    found = {"members of the blend": str(len(run.result["ensemble"]))}
    for name, model in models.items():
        seconds = seconds_of(partial(model.predict, unseen[:1]), 101)
        found[f"one row, {name} (ms)"] = f"{1000 * seconds:.1f}"
    for name, model in models.items():
        seconds = seconds_of(partial(model.predict, batch), 3)
        found[f"{BATCH:,} rows, {name} (s)"] = f"{seconds:.1f}"
    seconds = seconds_of(lambda: gaopt.load_run(folder).predict(unseen[:1]), 5)
    found["loading, and a first row (ms)"] = f"{1000 * seconds:.0f}"
    return found


def main() -> None:
    warnings.simplefilter("ignore")
    tables = [table for table in REPORTING if table.name in NAMES]
    with TemporaryDirectory() as scratch, threadpool_limits(1):
        columns = [measure(table, Path(scratch, table.name)) for table in tables]
    rows = [(name, *(column[name] for column in columns)) for name in columns[0]]
    header = ("", *(table.name for table in tables))
    publish(RESULTS / "performance.md", "serving", markdown(header, rows))


if __name__ == "__main__":
    main()
