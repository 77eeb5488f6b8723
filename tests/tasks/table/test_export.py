"""An exported model predicts as its run does, from the user's own data frame, without gaopt."""

import json
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from gaopt import GaoptError, load_run
from gaopt.extend import Candidate, make_task
from gaopt.space.candidate import Team
from gaopt.tasks.stored_model import FinalModel, open_model
from gaopt.tasks.table.delivery.export import export_pipeline
from tests.real_tables import graded, orders

pytestmark = pytest.mark.filterwarnings("ignore")
QUICK = "--folds 2 --holdout 0 --jobs 1 --json --out run"
WITHOUT_GAOPT = """
import json, sys, joblib, pandas
sys.modules.update(gaopt=None, learners=None, numba=None)
print(json.dumps(joblib.load("model.joblib").predict(pandas.read_parquet("new.parquet")).tolist()))
"""


def assert_alike(exported, run, rows):
    if hasattr(run.model, "classes_"):
        assert list(map(str, exported.predict(rows))) == run.predict(rows).tolist()
    else:
        assert exported.predict(rows) == pytest.approx(run.predict(rows))
    if hasattr(run.model, "predict_proba"):
        assert exported.predict_proba(rows) == pytest.approx(run.predict_proba(rows), abs=1e-6)


def new_rows():
    rows = orders(40, seed=1).drop(columns="price")
    return rows.assign(region=rows.region.cat.rename_categories({"south": "unheard of"}))


@pytest.fixture
def exported(gaopt):
    def run(table, options):
        table.to_parquet("train.parquet")
        assert gaopt(f"evolve --data train.parquet --text note {QUICK} {options}").json
        done = gaopt("export run --out model.joblib")
        assert done.code == 0, done.err
        return joblib.load("model.joblib"), load_run("run")

    return run


@pytest.mark.parametrize(
    "options",
    [
        *(
            f"--learner {name}"
            for name in ["tree", "knn", "svm", "naive-bayes", "majority", "ripper"]
        ),
        "--learner boosting --set max_iter=5",
        "--learner lightgbm --set n_estimators=5",
        "--learner xgboost --set n_estimators=5 --set bagging=2",
        "--learner logistic --set bins[4]=4 --set pool[3]=40 --set weight[5]=3 --set weight[6]=2",
        "--learner boosting --set max_iter=5 --set bins[4]=4 --set train_fraction=0.5",
        "--learner tree --set dates=symbols",
    ],
)
def test_each_encoding(exported, options):
    model, run = exported(graded(), f"--search params --budget 1 {options}")
    rows = new_rows()
    rows.to_csv("new.csv", index=False)
    for frame in (rows.iloc[:, ::-1], pl.from_pandas(rows), pd.read_csv("new.csv")):
        assert_alike(model, run, frame)


@pytest.mark.parametrize("weights", [None, [0.5, 0.3, 0.2]], ids=["vote", "blend"])
@pytest.mark.parametrize("grades", [("no", "yes"), ("low", "mid", "top")])
def test_an_ensemble_of_learners_with_and_without_probabilities(gaopt, grades, weights):
    task = make_task(
        graded(grades=grades), target="grade", text="note", learner="tree,svm,perceptron"
    )
    members = [
        Candidate(features, {"learner": name, "dates": "calendar"})
        for name, features in {"tree": (0, 3), "svm": (1, 2, 3), "perceptron": (0, 1, 4)}.items()
    ]
    graded().to_parquet("train.parquet")
    gaopt(f"baseline --method majority --data train.parquet {QUICK}")
    FinalModel(task, Team(members, weights), task.fit(members, weights)).save(Path("run"))
    assert gaopt("export run --out model.joblib").code == 0
    assert_alike(joblib.load("model.joblib"), load_run("run"), new_rows())


def test_it_loads_where_gaopt_cannot_be_imported(gaopt, exported):
    options = "--task regress --learner ridge,tree --budget 8 --ensemble 6 --weights w"
    _, run = exported(orders().assign(w=np.arange(120) % 3 + 1).iloc[:, [7, *range(7)]], options)
    assert len(run.result["ensemble"]) > 1
    new_rows().to_parquet("new.parquet")
    done = subprocess.run([sys.executable, "-c", WITHOUT_GAOPT], capture_output=True, text=True)
    printed = gaopt("predict run new.parquet").out.split()
    assert json.loads(done.stdout or "null") == pytest.approx(list(map(float, printed))), (
        done.stderr
    )


@pytest.mark.parametrize("learner", ["logistic", "naive-bayes", "lightgbm", "xgboost"])
def test_a_sparse_table(gaopt, learner):
    X = sparse.random(60, 8, 0.4, "csr", random_state=0)
    dump_svmlight_file(X, (X[:, :4].sum(axis=1).A1 > 0.8).astype(int), "t.svm", zero_based=False)
    assert gaopt(f"evolve --data t.svm --learner {learner} --budget 1 {QUICK}").json
    assert gaopt("export run --out model.joblib").code == 0
    for rows in (X, X.toarray()):
        assert_alike(joblib.load("model.joblib"), load_run("run"), rows)


def test_what_needs_gaopt_is_refused_and_no_file_is_replaced(gaopt, table):
    gaopt(f"evolve --data {table} --learner timbl --budget 1 {QUICK}")
    with pytest.raises(GaoptError, match=r"learners.memory.*gaopt predict"):
        export_pipeline(open_model(Path("run")).model, Path("model.joblib"))
    assert gaopt(f"export run --out {table}").refused("exists")
    assert not Path("model.joblib").exists()


@pytest.mark.parametrize("learner", ["svm", "lightgbm", "xgboost", "tree,knn --vote 3"])
@pytest.mark.parametrize("labels", [[False, True], [2, 10]])
def test_classes_get_back_their_type(exported, learner, labels):
    table = graded(grades=("no", "yes"))
    table["grade"] = table.grade.map(dict(zip(("no", "yes"), labels, strict=True)))
    model, run = exported(table, f"--learner {learner} --budget 3")
    assert list(map(str, model.predict(table))) == run.predict(table).tolist()
    assert model.score(table, table.grade) > 0.7


@pytest.mark.parametrize("dates", ["calendar", "symbols"])
def test_holes_the_word_none_and_the_forms_of_a_date_stay_apart(exported, dates):
    table = orders().assign(when=lambda rows: rows.when.dt.floor("200D"))
    table["region"] = table.region.cat.rename_categories({"north": "None"})
    model, run = exported(table, f"--task regress --budget 1 --set dates={dates}")
    zoned = table.assign(when=table.when.dt.tz_localize("UTC"))
    for rows in (table, pl.from_pandas(table), zoned, pl.from_pandas(table).to_pandas()):
        assert model.predict(rows) == pytest.approx(run.predict("train.parquet"))
