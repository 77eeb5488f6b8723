"""A run's model loads without training, runs no code from its folder, and can be shared."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from gaopt import GaoptError, GeneticSearchCV, MemoryBasedClassifier, evolve, load_run
from gaopt.models.heads import layers
from gaopt.models.packing import pack, unpack
from gaopt.tasks.catalog import LEARNERS
from gaopt.tasks.task import Task
from tests.real_tables import graded, orders

pytestmark = pytest.mark.filterwarnings("ignore")
QUICK = {"folds": 2, "holdout": 0, "jobs": 1, "report": False, "out": "run", "text": "note"}
ARE_THEIR_ROWS = ("timbl", "knn", "svm")
SMALL = {"n_estimators": 5, "max_iter": 20}
TABLES = {"classify": (graded, "grade"), "regress": (orders, "price")}
EVERY = [(name, task) for name in LEARNERS for task in TABLES if task in LEARNERS[name].estimators]


def forbid_training(monkeypatch):
    def refuse(*arguments):
        raise AssertionError("It was trained.")

    monkeypatch.setattr(Task, "fit", refuse)


def blend(**options):
    options |= {"learner": "logistic,tree,lightgbm", "budget": 12, "ensemble": 8}
    run = evolve(graded(), target="grade", **QUICK | options)
    assert len(run.result["ensemble"]) > 1
    return run


@pytest.mark.parametrize(("learner", "task"), EVERY)
def test_every_learner_is_stored_fitted_unless_it_is_its_rows(gaopt, monkeypatch, learner, task):
    table, target = TABLES[task]
    genes = {"forest": "n_estimators", "extra-trees": "n_estimators", "boosting": "max_iter"}
    fixed = {genes[learner]: SMALL[genes[learner]]} if learner in genes else {}
    options = {"task": task, "learner": learner, "method": "default", "fixed": fixed}
    new = table(30, seed=1)
    expected = evolve(table(), target=target, **options, **QUICK).model.predict(new)
    slim = gaopt("export run --slim --out slim")
    if learner in ARE_THEIR_ROWS:
        assert slim.refused("needs its training rows") and not Path("slim").exists()
    else:
        assert sorted(path.name for path in Path("slim").iterdir()) == ["model.json", "model.npz"]
    if learner != "knn":
        forbid_training(monkeypatch)
    for folder in ["run"] if learner in ARE_THEIR_ROWS else ["run", "slim"]:
        predicted = load_run(folder).predict(new).tolist()
        assert predicted == (pytest.approx(expected) if task == "regress" else expected.tolist())


def test_a_blend_and_a_front_load_without_training_or_pickle(gaopt, monkeypatch):
    new, run = graded(30, seed=1), blend(pareto=True)
    points = range(1, len(run.result["front"]) + 1)
    expected = [load_run("run", point=point).model.predict_proba(new) for point in [None, *points]]
    forbid_training(monkeypatch)
    monkeypatch.setattr(pickle, "loads", None)
    Path("run/training.json").unlink()
    for point, probabilities in zip([None, *points], expected, strict=True):
        assert load_run("run", point=point).predict_proba(new) == pytest.approx(probabilities)
    with pytest.raises(GaoptError, match=r"training\.json is missing"):
        _ = load_run("run").model


def test_a_slim_folder_serves_every_command_and_holds_no_row(gaopt, reports):
    table = graded()
    table.to_csv("rows.csv", index=False)
    gaopt("evolve --data rows.csv --ignore note --learner ripper --budget 3 --folds 2 --out run")
    assert gaopt("export run --slim --out slim").code == 0
    for flag in ("", "--proba", "--explain"):
        done = gaopt(f"predict slim rows.csv {flag}")
        assert done.code == 0 and done.out == gaopt(f"predict run rows.csv {flag}").out
    slim = load_run("slim")
    assert slim.model.predict(table).tolist() == slim.predict(table).tolist()
    assert slim.model.classes_.tolist() == ["low", "mid", "top"]
    assert gaopt("export run --slim --out slim").refused("exists")
    assert gaopt("report slim").refused("only a model")
    with np.load("slim/model.npz") as arrays:
        content = b"".join(arrays[name].tobytes() for name in arrays)
    assert str(table["when"].dropna().iloc[0]).encode() not in content


def test_a_used_run_is_pickled_whole_and_shared_among_threads(gaopt):
    new, run = graded(40, seed=1), blend()
    expected, _ = run.predict_proba(new), run.model
    copy, fresh = pickle.loads(pickle.dumps(run)), load_run("run")
    rows = new.to_dict("records")
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(fresh.predict_proba, rows * 3))
    assert np.vstack(answers) == pytest.approx(np.vstack([expected] * 3))
    Path("run").rename("gone")
    assert copy.predict_proba(rows) == pytest.approx(expected)


def test_a_head_that_disagrees_with_its_estimator_is_not_stored(gaopt, monkeypatch):
    right = layers.linear_head

    def wrong(estimator):
        head = right(estimator)
        return replace(head, weights=(head.weights[0] * 1.01,))

    monkeypatch.setattr(layers, "linear_head", wrong)
    run = evolve(graded(), target="grade", learner="logistic", method="default", **QUICK)
    assert (run.predict_proba(graded()) == run.model.predict_proba(graded())).all()
    assert gaopt("export run --slim --out slim").refused("logistic gave other answers")


def test_unpacking_builds_no_class_but_ours():
    structure = {"value": {"object": 0}, "objects": [["Popen", {"args": "true"}]]}
    with pytest.raises(ValueError, match="Popen"):
        unpack({"structure": np.frombuffer(json.dumps(structure).encode(), np.uint8)})
    with pytest.raises(TypeError, match="plain data"):
        pack({"state": Path()})


def numbers():
    table = graded().dropna()
    return table[["size", "items"]].astype(float), table["grade"]


def mixed():
    table = graded().dropna()
    return table[["size", "region", "member"]], table["grade"]


def own_pipeline():
    columns = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include="category")),
        remainder=StandardScaler(),
    )
    return make_pipeline(columns, LogisticRegression())


@pytest.mark.parametrize(
    ("estimator", "table", "needs_trust"),
    [
        ("logistic", mixed, False),
        ("timbl", mixed, False),
        (RandomForestClassifier(5), numbers, False),
        (RandomForestClassifier(5), mixed, False),
        (MemoryBasedClassifier(), mixed, False),
        (KNeighborsClassifier(), numbers, True),
        (own_pipeline(), mixed, True),
    ],
    ids=["named", "rows", "object", "object with symbols", "object of rows", "knn", "pipeline"],
)
def test_a_search_in_python_leaves_a_model(gaopt, estimator, table, needs_trust):
    X, y = table()
    search = GeneticSearchCV(estimator, budget=3, cv=2, out="run").fit(X, y)
    X.to_csv("new.csv", index=False)
    expected, trust = search.predict(X).tolist(), "--trust" if needs_trust else ""
    if needs_trust:
        assert gaopt("predict run new.csv").refused("--trust")
    assert gaopt(f"predict run new.csv {trust}").out.split() == expected
    run = load_run("run", trust=needs_trust)
    assert run.predict_proba(X) == pytest.approx(search.predict_proba(X))
    assert run.predict(X.to_dict("records")).tolist() == expected
    assert load_run("run", trust=True).model.predict(X).tolist() == expected
    is_timbl = hasattr(search.best_estimator_[-1], "timbl_options")  # It exports the training rows.
    assert gaopt(f"export run --out model.joblib {'--trust' if is_timbl else trust}").code == 0
    if not is_timbl:
        assert joblib.load("model.joblib").predict(X).tolist() == expected


def test_a_pipeline_that_learned_from_polars_or_from_texts_predicts_a_file(gaopt):
    X, y = mixed()
    columns = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough")
    model, frame = make_pipeline(columns, LogisticRegression()), pl.from_pandas(X)
    search = GeneticSearchCV(model, budget=2, cv=2, out="run").fit(frame, y)
    X.to_csv("new.csv", index=False)
    assert gaopt("predict run new.csv --trust").out.split() == search.predict(frame).tolist()
    texts, model = graded().dropna()["note"], make_pipeline(TfidfVectorizer(), LogisticRegression())
    search = GeneticSearchCV(model, budget=2, cv=2, out="texts").fit(list(texts), y)
    predicted = load_run("texts", trust=True).predict(list(texts))
    assert predicted.tolist() == search.predict(list(texts)).tolist()


def test_an_estimator_that_takes_no_holes_gets_none_as_a_head(gaopt):
    X, y = numbers()
    GeneticSearchCV(LogisticRegression(), search="params", budget=1, cv=2, out="run").fit(X, y)
    with pytest.raises(GaoptError, match="missing number"):
        load_run("run").predict(pd.DataFrame({"size": [np.nan], "items": [1]}))


@pytest.mark.parametrize("own", ["booster", "pipeline"])
def test_a_users_own_estimator_gets_new_rows_in_its_training_rows_form(gaopt, own):
    shop, town = np.arange(120) % 4 * 10, np.array(["x", "NA", "z"] * 40)
    X = pd.DataFrame({"shop": pd.Categorical(shop), "town": town, "member": shop < 15})
    y = np.where((shop == 10) | (town == "NA"), "yes", "no")
    estimator = make_pipeline(OneHotEncoder(handle_unknown="ignore"), RandomForestClassifier(5))
    if own == "booster":
        X, estimator = (
            X.astype({"town": "category"}),
            LGBMClassifier(min_data_per_group=1, verbose=-1),
        )
    expected = GeneticSearchCV(estimator, {}, search="params", cv=2, out="run").fit(X, y).predict(X)
    assert np.mean(expected == y) > 0.8
    X.assign(town=[f"{name} " if name != "NA" else name for name in town]).to_csv("new.csv")
    assert gaopt("export run --out model.joblib --trust").code == 0
    frame = pd.read_csv("new.csv")
    for model in (load_run("run", trust=True), joblib.load("model.joblib")):
        for rows in (frame, pl.read_csv("new.csv"), frame.astype(str), frame.to_dict("records")):
            assert model.predict(rows).tolist() == expected.tolist()


def test_a_pipeline_of_texts_is_exported_with_its_classes_as_they_were(gaopt):
    texts, y = ["good day", "bad day"] * 10, ["1", "10"] * 10
    model = make_pipeline(TfidfVectorizer(), LogisticRegression())
    GeneticSearchCV(model, budget=1, cv=2, out="run").fit(texts, y)
    assert gaopt("export run --out model.joblib --trust").code == 0
    assert joblib.load("model.joblib").predict(texts).tolist() == y


@pytest.mark.parametrize("learner", ["ridge", "knn"])
def test_a_row_is_answered_alike_alone_and_among_others(gaopt, learner):
    run = evolve(orders(), target="price", learner=learner, method="default", **QUICK)
    table = orders(2).assign(size=["1.234", "1,5"])
    together = run.predict(table)
    assert together == pytest.approx(run.predict(table.assign(size=[1.234, 1.5])))
    assert together == pytest.approx([run.predict(table.iloc[row])[0] for row in (0, 1)])
    assert run.predict([]).shape == run.predict(table[:0]).shape == (0,)
    with pytest.raises(GaoptError, match="A dict is one row"):
        run.predict(table.to_dict("list"))
