"""How fast an `auto` blend answers and loads: `python -m experiments.serving RELEASE`.

RELEASE is a checkout of gaopt 1.1. It makes each run, so both releases serve the very same blend.
"""

import argparse
import os
import subprocess
import sys
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import joblib
import lightgbm
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

import gaopt
from experiments.auto.tables import REPORTING, SCORING, Table

NAMES = ("attrition", "credit_data", "mlc_churn", "hpc_data", "ames")
SECONDS, BATCH = 20, 100_000
_SEARCH = """
import sys, gaopt, pandas
task, scoring, seconds = sys.argv[1:]
rows = pandas.read_parquet("train.parquet")
options = dict(task=task, scoring=scoring, time=float(seconds), holdout=0, jobs=1, report=False)
gaopt.evolve(rows, target="label", learner="auto", out="run", **options)
"""
_TIME_BATCH = """
import statistics, timeit, gaopt, pandas
run, rows = gaopt.load_run("run"), pandas.read_parquet("batch.parquet")
run.predict(rows[:1])
print(statistics.median(timeit.repeat(lambda: run.predict(rows), number=1, repeat=3)))
"""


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


def measure(table: Table, release: Path, folder: Path) -> dict[str, object]:
    from flaml import AutoML

    def run(code: list[str], home: Path) -> str:
        threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
        environment = os.environ | threads | {"PYTHONPATH": str(home)}
        command = [sys.executable, "-W", "ignore", *code]
        return subprocess.check_output(command, cwd=folder, env=environment, text=True)

    X, unseen, y, _ = table.split(seed=0)
    classifies, today = table.task == "classify", Path(__file__).parents[1]
    batch = unseen.sample(BATCH, replace=True, random_state=0).reset_index(drop=True)
    X.assign(label=y).to_parquet(folder / "train.parquet")
    batch.to_parquet(folder / "batch.parquet")
    run(["-c", _SEARCH, table.task, SCORING[table.task], str(SECONDS)], release)
    run(["-m", "gaopt", "export", "run", "--slim", "--out", "slim"], today)
    run(["-m", "gaopt", "export", "slim", "--out", "model.joblib"], today)
    flaml = AutoML(time_budget=SECONDS, n_jobs=1, seed=0, verbose=0)
    flaml.fit(X, y, task="classification" if classifies else "regression")
    models = {
        "pipeline": by_hand(X, classifies).fit(X, y),
        "FLAML": flaml,
        "gaopt": gaopt.load_run(folder / "slim"),
        "export": joblib.load(folder / "model.joblib"),
    }
    found: dict[str, object] = {"table": table.name}
    found["members"] = len(gaopt.load_run(folder / "run").result["ensemble"])
    for name, model in models.items():
        found[f"row, {name} (ms)"] = 1000 * seconds_of(partial(model.predict, unseen[:1]), 101)
    found["batch, 1.1 (s)"] = float(run(["-c", _TIME_BATCH], release))
    for name in ("gaopt", "pipeline", "FLAML"):
        found[f"batch, {name} (s)"] = seconds_of(partial(models[name].predict, batch), 3)
    found["fit, pipeline (s)"] = seconds_of(lambda: by_hand(X, classifies).fit(X, y), 5)
    found["load, gaopt (s)"] = seconds_of(
        lambda: gaopt.load_run(folder / "slim").predict(unseen[:1]), 5
    )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--keep", type=Path, help="Keep the runs in this new folder.")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = []
    with TemporaryDirectory() as scratch, threadpool_limits(1):
        for table in (table for table in REPORTING if table.name in NAMES):
            (folder := (arguments.keep or Path(scratch)) / table.name).mkdir(parents=True)
            rows.append(measure(table, arguments.release.resolve(), folder))
    print(pd.DataFrame(rows).set_index("table").T.round(3).to_string())


if __name__ == "__main__":
    main()
