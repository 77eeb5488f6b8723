"""One short class serves the search, the final model and the export, and leaks no label."""

import json
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from gaopt import evolve, load_run
from gaopt.columns import encodings
from gaopt.columns.operation import Operation
from gaopt.columns.operations.reading import ReadNumbers
from gaopt.columns.preparing import prepare
from gaopt.columns.schema import Schema
from gaopt.columns.table import Table
from gaopt.columns.target import Target
from gaopt.extend import make_task, register
from gaopt.tasks.catalog import LEARNERS
from tests.columns.toy_operation import ToyTargetMean

pytestmark = pytest.mark.filterwarnings("ignore")
WITHOUT_GAOPT = """
import json, pickle, sys, joblib, pandas
sys.modules.update(gaopt=None, learners=None, numba=None, tests=None)
model = pickle.loads(pickle.dumps(joblib.load("model.joblib")))
print(json.dumps(model.predict_proba(pandas.read_csv("shops.csv")).tolist()))
"""


@pytest.fixture(autouse=True)
def _learners_of_means(monkeypatch):
    monkeypatch.setattr(LEARNERS, "_entries", dict(LEARNERS._entries))
    for name, usual in {"tree": encodings.ONE_HOT, "timbl": encodings.CELLS}.items():
        encoding = replace(usual, symbols=ToyTargetMean.of)
        register(replace(LEARNERS[name], name=f"{name}-means", encoding=encoding, by_task={}))


def shops(count=300):
    """The shop tells the class. The receipt's number tells it only to a row that sees its own."""
    rng = np.random.default_rng(0)
    shop = rng.integers(10, size=count)
    sold = np.where(rng.random(count) < 0.9, shop % 2, 1 - shop % 2)
    receipts = [f"r{number}" for number in range(count)]
    return pd.DataFrame({"receipt": receipts, "shop": [f"s{n}" for n in shop], "sold": sold})


@pytest.mark.parametrize(("learner", "is_compiled"), [("tree-means", False), ("timbl-means", True)])
def test_no_row_sees_its_own_label_in_a_search_or_a_final_model(monkeypatch, learner, is_compiled):
    receipts, apply = [], ToyTargetMean.apply

    def noting(self, state, columns):
        result = apply(self, state, columns)
        if columns[0].cells()[0].startswith("r") and len(result) > 1:
            receipts.extend(result[:, 0])
        return result

    monkeypatch.setattr(ToyTargetMean, "apply", noting)
    task = make_task(shops(), target="sold", learner=learner, folds=3)
    assert task.objective.is_compiled(task.default) == is_compiled
    assert task.cross_validate(task.default).score > 0.8
    assert len(receipts) == 3 * 300
    task.fit([task.default])
    assert len(receipts) == 4 * 300 and set(receipts) == {-1}


@dataclass(frozen=True)
class Teachers(Operation):
    """For each row, a mark on every row that its state was learned from."""

    uses_target = True

    def fit(self, columns, target):
        return {"marks": np.isin(np.arange(60), columns[0])}

    def apply(self, state, columns):
        return np.tile(state["marks"], (len(columns[0]), 1)).astype(float)


@pytest.mark.parametrize("has_times", [False, True])
@pytest.mark.parametrize("has_groups", [False, True])
def test_a_row_learns_only_from_other_groups_and_from_its_past(has_groups, has_times):
    rows, rng = np.arange(60), np.random.default_rng(0)
    groups = rng.integers(25, size=60) if has_groups else rows
    times = rng.integers(20, size=60).astype(float) if has_times else None
    target = Target(rows % 2, False, None, groups if has_groups else None, times)
    table = Table(Schema(("row",), {}), rows[:, np.newaxis])
    prepared = prepare(Teachers.of(ReadNumbers((0,))), table, target, rows[:50], rows[50:])
    students, teachers = np.nonzero(prepared.train == 1)
    assert len(set(students)) >= 35 and teachers.max() < 50
    assert (groups[students] != groups[teachers]).all()
    assert times is None or (times[teachers] < times[students]).all()
    assert (prepared.test == (rows < 50)).all()


def test_the_stored_model_and_the_export_have_it(gaopt):
    shops().to_csv("shops.csv", index=False)
    options = {"budget": 4, "folds": 3, "jobs": 1, "report": False}
    assert (
        evolve("shops.csv", learner="tree-means", out="run", **options).result["test_score"] > 0.8
    )
    run, frame = load_run("run"), pd.read_csv("shops.csv")
    assert run.predict_proba(frame) == pytest.approx(run.model.predict_proba(frame))
    assert gaopt("export run --slim --out slim").code == 0
    assert gaopt("export slim --out model.joblib").code == 0
    done = subprocess.run([sys.executable, "-c", WITHOUT_GAOPT], capture_output=True, text=True)
    assert json.loads(done.stdout or "null") == run.predict_proba(frame).tolist(), done.stderr
