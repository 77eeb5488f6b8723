"""Objects that release 1.1 pickled, with the answers that they gave. Never regenerate these.

`genetic-*` and `greedy` are searches, `best-estimator-*` their bare models, `model-*` the
`Run.model` of the folder with that name, and `export-*` what `gaopt export` wrote for it.
"""

import shutil

import joblib
import pandas as pd
import pytest
from sklearn.datasets import load_svmlight_file

from gaopt import Dataset, GeneticSearchCV, GreedySearchCV, read_dataset
from tests.runs.test_release_1_0 import assert_holds, read_json
from tests.runs.test_release_1_1 import FINISHED, STORED, assert_close

PICKLES = read_json(STORED / "pickles.json")
MODELS = [name for name, stored in PICKLES.items() if "predictions" in stored]
SEARCHES = [name for name, stored in PICKLES.items() if "params" in stored]


def unpickle(name):
    return joblib.load(STORED / "pickles" / f"{name}.joblib")


def read_rows(kind, name="new.csv"):
    """The rows in the form that a model was trained on."""
    if kind == "sparse":
        return load_svmlight_file(STORED / "sparse-new.svm", n_features=12)[0]
    if kind == "numbers":
        return read_rows("sparse").toarray()
    if kind == "texts":
        return pd.read_csv(STORED / name)["note"].fillna("").tolist()
    if kind == "dataset":
        return read_dataset(STORED / name, target="fate", ignore="w,cost,sent,note").X
    columns = ["mass", "items", "port", "rush", *(["sent", "note"] if kind == "full" else [])]
    return pd.read_csv(STORED / name, parse_dates=["sent"])[columns]


def test_no_pickle_is_left_out():
    assert {path.stem for path in (STORED / "pickles").iterdir()} == set(PICKLES)


@pytest.mark.parametrize("name", MODELS)
def test_a_pickled_model_predicts_as_it_did(name):
    model, stored = unpickle(name), PICKLES[name]
    rows = read_rows(stored["input"])
    if name.endswith("regress"):
        assert_close(model.predict(rows), stored["predictions"])
    else:
        assert model.predict(rows).tolist() == stored["predictions"]
    if "probabilities" in stored:
        assert model.classes_.tolist() == stored["classes"]
        assert_close(model.predict_proba(rows), stored["probabilities"])


@pytest.mark.parametrize("name", SEARCHES)
def test_a_pickled_search_keeps_its_findings(name):
    search, stored = unpickle(name), PICKLES[name]
    assert isinstance(search, GreedySearchCV if name == "greedy" else GeneticSearchCV)
    assert search.get_support(indices=True).tolist() == stored["features"]
    assert search.best_score_ == stored["score"]
    assert len(search.cv_results_["params"]) == stored["settings"]
    params = search.best_params_.items()
    assert {k: list(v) if isinstance(v, tuple) else v for k, v in params} == stored["params"]


@pytest.mark.parametrize("name", ["genetic-vote", "genetic-pipeline", "greedy"])
def test_a_pickled_search_can_be_fitted_again(name):
    search, labels = unpickle(name), pd.read_csv(STORED / "parcels.csv")["fate"]
    search.fit(read_rows("plain", "parcels.csv"), labels)
    assert set(search.predict(read_rows("plain"))) <= set(labels)


def test_a_pickled_run_finds_its_folder(tmp_path, monkeypatch):
    """Release 1.1 could pickle a run only until its model was used."""
    monkeypatch.chdir(tmp_path)
    folder = shutil.copytree(STORED / "finished" / "blend", tmp_path / "finished" / "blend")
    run, stored = unpickle("run-unused"), FINISHED["blend"]
    assert_holds(run.result, read_json(folder / "result.json"))
    assert run.predict(STORED / "new.csv").tolist() == stored["predictions"]
    assert_close(run.predict_proba(STORED / "new.csv"), stored["probabilities"])


def test_a_pickled_comparison_keeps_its_verdict():
    compared = unpickle("compared")
    facts = {"verdict": compared.verdict, "methods": compared.methods, "pairs": compared.pairs}
    assert_holds(facts | {"summary": repr(compared).splitlines()}, PICKLES["compared"])


def test_a_pickled_dataset_holds_its_rows():
    data, table = unpickle("dataset"), pd.read_csv(STORED / "parcels.csv")
    assert isinstance(data, Dataset)
    assert list(data.feature_names) == list(table.columns[:6])
    assert list(data.y) == list(table["fate"])
    assert list(data.weights) == list(table["w"])
    model = unpickle("model-logistic")
    assert_close(model.predict_proba(data.X), model.predict_proba(read_rows("full", "parcels.csv")))
