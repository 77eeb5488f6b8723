"""Importance and effects, for models whose workings are known."""

import csv

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import gaopt
from gaopt.datasets.dataset import Dataset, default_names
from gaopt.runs.insight_records import is_clear
from gaopt.tasks.table.insight.inspection import inspect

QUICK = {"method": "default", "folds": 2, "jobs": 1, "report": False}


class Linear:
    def __init__(self, slopes):
        self.slopes, self.asked = np.array(slopes, dtype=float), 0

    def predict(self, X):
        self.asked += X.shape[0]
        return X @ self.slopes


def insights(model, X, y, classes=None, seconds=60, seed=0, **more):
    data = Dataset(X, y, default_names(X.shape[1]), **more)
    return inspect(model, range(X.shape[1]), data, classes, seconds, seed).insights


def by_name(found):
    return {each["feature"]: each for each in found["importance"]}


def clear(found):
    return {each["feature"] for each in found["importance"] if is_clear(each)}


@pytest.mark.parametrize("size", [1, 10])
def test_the_interval_holds_the_true_importance_with_groups_too(size):
    """A column of slope b accounts for b² of the variance. The model's third slope is idle."""
    hits = []
    for seed in range(100):
        rng, groups = np.random.default_rng(seed), np.arange(300) // size
        X = rng.normal(size=(300 // size, 3))[groups]
        y = X @ [1, 0.5, 0] + rng.normal(size=300 // size)[groups]
        found = insights(Linear([1, 0.5, 0.2]), X, y, seed=seed, groups=groups)
        ends = np.array([by_name(found)[name]["interval"] for name in default_names(3)])
        true = np.array([1, 0.25, 0]) / y.var()
        hits.append((ends[:, 0] <= true) & (true <= ends[:, 1]))
    assert (np.mean(hits, axis=0) >= 0.88).all()
    assert np.mean(hits) < 0.995


def test_a_sample_of_a_rare_class_agrees_with_scikit_learn_on_all_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30_000, 3))
    y = (X @ [2, 1, 0] + rng.logistic(size=len(X)) > 5).astype(int)
    model = LogisticRegression().fit(X, y)
    found = insights(model, X, y, model.classes_)
    theirs = permutation_importance(model, X, y, scoring="neg_brier_score", random_state=0)
    assert found["importance_rows"] == 5000 and clear(found) == {"x0", "x1"}
    for name, rise in zip(default_names(3), theirs.importances_mean, strict=True):
        low, high = by_name(found)[name]["interval"]
        assert low < rise / (2 * y.var()) < high < low + 0.08
    effect = found["effects"][0]
    grid = {0: np.array(effect["values"], dtype=float)}
    expected = partial_dependence(model, X[:3000], [0], custom_values=grid)["average"][0]
    assert effect["means"]["1"] == pytest.approx(expected, abs=0.04)


def test_rows_count_by_their_weights():
    rng = np.random.default_rng(0)
    X, is_heavy = rng.normal(size=(2000, 2)), np.arange(2000) < 1000
    y = np.where(is_heavy, X[:, 0], X[:, 1])
    for weights, driver in (is_heavy + 1e-6, "x0"), (1.0 - is_heavy, "x1"):
        found = by_name(insights(Linear([0.5, 0.5]), X, y, weights=weights))
        for name, each in found.items():
            assert each["importance"] == pytest.approx(0.5 * (name == driver), abs=0.06)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_a_wide_tables_drivers_are_found_without_trying_each_column(form):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 1500)) * (rng.random((300, 1500)) < 0.3)
    slopes = rng.normal(0, 0.01, 1500)
    slopes[[7, 800, 1499]] = 1
    model = Linear(slopes)
    found = insights(model, form(X), X[:, [7, 800, 1499]].sum(axis=1))
    assert {each["feature"] for each in found["importance"][:3]} == {"x7", "x800", "x1499"}
    assert "1,500 columns" in found["importance_note"]
    assert model.asked < X.size / 5


def test_without_time_only_a_few_rows_are_asked_about():
    X, model = np.random.default_rng(0).normal(size=(4000, 20)), Linear(np.arange(20) == 3)
    found = insights(model, X, X[:, 3], seconds=0)
    assert clear(found) == {"x3"} and found["importance_rows"] == 100
    assert model.asked < len(X) + 2500


def test_what_cannot_be_measured_is_said():
    X = np.random.default_rng(0).normal(size=(60, 2))
    assert "same target" in insights(Linear([1, 0]), X, np.ones(60))["importance_note"]
    assert "failed" in insights(Linear([1]), X, X[:, 0])["importance_note"]
    few_groups = insights(Linear([1, 0]), X, X[:, 0], groups=np.arange(60) % 3)
    assert [each["interval"] for each in few_groups["importance"]] == [None, None]


def customers(rows=1500):
    """A number, a symbol, a date and a text drive it. The other columns are noise."""
    rng = np.random.default_rng(0)
    days = rng.integers(0, 3000, rows)
    frame = pd.DataFrame(
        {
            "age": rng.normal(size=rows),
            "plan": rng.choice(["a", "b", "c"], rows),
            "since": pd.Timestamp("2015-01-01") + pd.to_timedelta(days, "D"),
            "note": rng.choice(["very angry call", "nice call", "short call"], rows),
            "noise": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "shop": pd.array(rng.choice(["x", "y", None], rows), dtype="string"),
        }
    )
    risk = frame.age + 2 * (frame.plan == "b") + days / 800 + 2 * frame.note.str.contains("angry")
    return frame.assign(left=np.where(risk + rng.normal(0, 0.5, rows) > 5, "=yes", "no"))


@pytest.mark.filterwarnings("ignore:.*missing numbers")
def test_a_run_finds_the_planted_drivers_in_the_users_own_columns(tmp_path):
    options = {"target": "left", "text": ["note"], "scoring": "neg_log_loss", **QUICK}
    result = gaopt.evolve(customers(), learner="logistic", out=tmp_path, **options).result
    assert clear(result) == {"age", "plan", "since", "note"}
    effects = {each["feature"]: each for each in result["effects"]}
    assert effects.keys() == {"age", "plan", "since"}
    assert effects["plan"]["values"][np.argmax(effects["plan"]["means"]["=yes"])] == "b"
    assert (np.diff(effects["age"]["means"]["=yes"]) > 0).all()
    rows = list(csv.DictReader((tmp_path / "predictions.csv").read_text().splitlines()))
    assert list(rows[0]) == ["row", "true", "predicted", "probability:=yes", "probability:no"]
    loss = log_loss([r["true"] == "no" for r in rows], [float(r["probability:no"]) for r in rows])
    assert -loss == pytest.approx(result["test_score"])


def test_a_model_that_learned_noise_by_heart_gets_no_credit_for_it(tmp_path):
    rng = np.random.default_rng(0)
    data = Dataset(rng.normal(size=(600, 3)), rng.choice(["a", "b"], 600), ("p", "q", "r"))
    result = gaopt.evolve(data, learner="tree", out=tmp_path / "a", **QUICK).result
    assert len(result["importance"]) == 3 and not clear(result)
    untested = gaopt.evolve(data, learner="tree", holdout=0, out=tmp_path / "b", **QUICK)
    assert "importance" not in untested.result
