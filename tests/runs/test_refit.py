"""`gaopt refit` and `Run.refit`."""

import json
import shutil
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, mean_absolute_error, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from gaopt import GaoptError, GeneticSearchCV, evolve, load_run

STORED = Path(__file__).parent / "stored"
SEARCH = "evolve --data old.csv --learner tree --folds 2 --budget 3 --jobs 1 --out old"
REFIT = "refit old --data new.csv --out new --json"
pytestmark = pytest.mark.filterwarnings("ignore")


def month(seed, count=120):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"size": rng.normal(size=count).round(8)})
    rows["port"] = rng.choice(["007", "Oslo", "Ghent"], count)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, count), "D")
    rows["sent"] = days.strftime("%d/%m/%Y")
    rows["w"], rows["shop"] = rng.integers(1, 9, count), rng.integers(0, 40, count)
    is_late = rows["size"] + (rows["port"] == "Oslo") + rng.normal(size=count) > 0.4
    return rows.assign(late=np.where(is_late, "yes", "no"))


@pytest.fixture
def months(gaopt):
    old, new = month(0), month(1)
    old.to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    return old, new


def settings(folder):
    record = json.loads(Path(folder, "model.json").read_text())
    return [record.get(key) for key in ("members", "weights", "rule", "seed")]


@pytest.mark.parametrize(
    "flags",
    [
        "--ensemble 3 --learner tree,logistic",
        "--learner auto",
        "--learner logistic --ensemble 2 --scoring cost:yes=50",
        "--vote 3 --learner timbl",
        "--learner logistic --weights w --groups shop",
        "--order sent --split time",
        "--group-repeats",
    ],
)
def test_on_the_same_rows_it_gives_the_same_model(gaopt, months, flags):
    assert gaopt(f"{SEARCH} {flags}").code == 0
    old, new = months
    old[old.columns[::-1]].to_csv("new.csv", index=False)
    record = gaopt(REFIT).json
    assert (record["seen_rows"], record["old_model"]) == (120, None)
    assert settings("new") == settings("old")
    assert bool(settings("old")[2]) == ("cost:" in flags)
    assert np.array_equal(load_run("new").predict_proba(new), load_run("old").predict_proba(new))


def test_the_new_model_is_the_old_setting_trained_on_the_new_rows(gaopt, months):
    gaopt(f"{SEARCH} --ignore port,sent,shop --weights w")
    _, new = months
    record, before = gaopt(REFIT).json, load_run("old")
    right = accuracy_score(new["late"], before.predict(new), sample_weight=new["w"])
    assert record["old_model"]["score"] == pytest.approx(right)
    assert record["search_test"]["score"] == before.result["test_score"]
    tree = DecisionTreeClassifier(**before.model[-1].get_params())
    tree.fit(new[["size"]], new["late"], sample_weight=new["w"] / new["w"].mean())
    later = month(2)
    assert np.allclose(load_run("new").predict_proba(later), tree.predict_proba(later[["size"]]))


@pytest.mark.parametrize("kept", [120, 50], ids=["cumulative", "rolling"])
def test_training_rows_do_not_flatter_the_old_model(gaopt, months, kept):
    gaopt(f"{SEARCH} --learner forest --scoring roc_auc --budget 1")
    old, new = months
    pd.concat([old[:kept], new]).sample(frac=1, random_state=0).to_csv("new.csv", index=False)
    record = gaopt(REFIT).json
    area = roc_auc_score(new["late"], load_run("old").predict_proba(new)[:, 1])
    assert (record["rows"], record["seen_rows"]) == (120 + kept, kept)
    assert record["old_model"]["score"] == pytest.approx(area)
    assert record["old_model"]["interval"][0] < area < record["old_model"]["interval"][1]


def test_rows_that_repeat_by_nature_still_count(gaopt, months):
    old, new = (rows[["port", "late"]] for rows in months)
    run = evolve(old, target="late", learner="tree", folds=2, budget=1, out="old", report=False)
    tested = run.refit(pd.concat([new, old]), out="new").result["old_model"]
    assert tested["score"] == pytest.approx(accuracy_score(new["late"], run.predict(new)))


def test_a_slim_folder_warns_and_keeps_weights_and_rare_symbols(gaopt, months):
    old, _ = months
    old.loc[0, "port"] = "Lone"
    for name in "old.csv", "new.csv":
        old.to_csv(name, index=False)
    gaopt(f"{SEARCH} --learner logistic --weights w --search params")
    gaopt("export old --slim --out slim")
    record = gaopt(REFIT.replace("old", "slim")).json
    assert record["seen_rows"] is None and "flatter" in record["warnings"][-1]
    assert np.array_equal(load_run("new").predict_proba(old), load_run("old").predict_proba(old))


@pytest.mark.parametrize(("role", "column"), [("weights", "w"), ("groups", "shop")])
@pytest.mark.parametrize("by_number", [False, True])
def test_a_lost_column_is_refused_with_its_flag(gaopt, months, role, column, by_number):
    old, new = months
    gaopt(f"{SEARCH} --{role} {old.columns.get_loc(column) + 1 if by_number else column}")
    expected = gaopt(REFIT, "--out", "usual").json
    new.rename(columns={column: "other"}).to_csv("new.csv", index=False)
    assert gaopt(REFIT).refused(f"--{role}") and not Path("new").exists()
    assert gaopt(REFIT, f"--{role}", "other").json["old_model"] == expected["old_model"]
    assert gaopt("refit new --data new.csv --out third").code == 0


def test_classes_and_symbols_may_come_and_go(gaopt, months):
    gaopt(f"{SEARCH} --search params")
    _, new = months
    new.loc[:39, ["port", "late"]] = "Porto", "lost"
    new = new[new["late"] != "yes"]
    new.to_csv("new.csv", index=False)
    record = gaopt(REFIT).json
    right = accuracy_score(new["late"], load_run("old").predict(new))
    assert record["old_model"]["score"] == pytest.approx(right)
    assert "'lost'" in record["warnings"][0] and "'yes'" in record["warnings"][1]
    assert set(load_run("new").predict(new[:30])) == {"lost"}


def test_the_new_folder_serves_like_any_other(gaopt, months):
    gaopt(SEARCH)
    text = gaopt(REFIT.removesuffix(" --json")).out
    assert "on 120 new rows" in text and "in the search's test" in text
    answers = load_run("new").predict(months[0]).tolist()
    assert gaopt("predict new old.csv").out.split() == answers
    gaopt("export new --out new.joblib")
    assert joblib.load("new.joblib").predict(months[0]).tolist() == answers
    again = gaopt("refit new --data old.csv --out third --json").json
    assert again["search_test"] == load_run("new").result["search_test"]
    assert again["seen_rows"] == 0


def test_a_point_of_the_front_has_no_earlier_score(gaopt, months):
    gaopt(f"{SEARCH} --pareto --budget 8")
    assert gaopt(REFIT, "--point", 1).json["search_test"] is None
    assert settings("new")[0] == json.loads(Path("old/model.json").read_text())["front"][:1]


def test_nothing_is_overwritten_or_half_written(gaopt, months, monkeypatch):
    gaopt(SEARCH)
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    for out in "old", "old.csv", "old.csv/within":
        assert gaopt(REFIT, "--out", out).refused("old")
    assert gaopt(REFIT, "--scoring", "nonsense").refused("nonsense")
    assert gaopt(REFIT, "--target", "port").refused("--target")

    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("gaopt.studies.refit.write_refit", fail)
    assert gaopt(REFIT).refused("No space")
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_a_frame_keeps_its_labels_type_and_a_quantity_its_error(tmp_path):
    old, new = (month(seed).assign(late=lambda rows: rows["late"] == "yes") for seed in (0, 1))
    quick = {"learner": "tree", "folds": 2, "budget": 2, "report": False}
    run = evolve(old, target="late", out=tmp_path / "a", **quick)
    refitted = run.refit(pd.concat([old, new]), out=tmp_path / "b")
    assert refitted.predict(new).dtype == bool and refitted.result["seen_rows"] == 120
    run = evolve(old, target="size", scoring="mae", out=tmp_path / "c", **quick)
    tested = run.refit(new, out=tmp_path / "d").result["old_model"]
    assert tested["score"] == pytest.approx(mean_absolute_error(new["size"], run.predict(new)))
    with pytest.raises(GaoptError, match="symbolic"):
        run.refit(new, out=tmp_path / "e", symbolic="w")


def test_an_own_pipeline_needs_trust_and_gets_its_frame(gaopt, months):
    (old, new), columns = months, ["size", "port"]
    encoder = make_column_transformer((OneHotEncoder(), ["port"]), remainder="passthrough")
    pipeline = make_pipeline(encoder, LogisticRegression())
    search = GeneticSearchCV(pipeline, search="params", cv=2, budget=2, out="old")
    search.fit(old[columns], old["late"])
    assert gaopt(REFIT).refused("--trust")
    assert gaopt(f"{REFIT} --trust --target late").json["seen_rows"] == 0
    framed = load_run("old", trust=True).refit(new, out="framed", target="late")
    pipeline.set_params(**search.best_params_)
    pipeline.fit(new[columns], new["late"])
    for run in framed, load_run("new", trust=True):
        assert np.allclose(run.predict_proba(old[columns]), pipeline.predict_proba(old[columns]))


def test_an_own_estimator_asks_for_its_weights(gaopt, months):
    old, new = months
    search = GeneticSearchCV(LogisticRegression(), {}, search="params", cv=2, out="old")
    search.fit(old[["size"]].to_numpy(), old["late"], sample_weight=old["w"].to_numpy())
    run, rows = load_run("old", trust=True), new[["size", "w", "late"]]
    with pytest.raises(GaoptError, match="--weights"):
        run.refit(rows[["size", "late"]], out="new")
    refitted = run.refit(rows.rename(columns={"size": "x0"}), out="new", target="late", weights="w")
    X = new[["size"]].to_numpy()
    plain = LogisticRegression().fit(X, new["late"], sample_weight=new["w"])
    assert np.allclose(refitted.predict_proba(X), plain.predict_proba(X))


@pytest.mark.parametrize(
    ("run", "data"),
    [
        *((f"1.0/{name}", "1.0/plants.csv") for name in ("groups", "logistic", "vote", "scorer")),
        *(
            (f"1.1/finished/{name}", "1.1/parcels.csv")
            for name in ("weights", "blend-regress", "lightgbm", "svm", "representation")
        ),
        ("1.1/finished/sparse", "1.1/sparse.svm"),
        ("1.1/finished/spelled", "1.1/spelled.csv"),
        ("1.2-models/blend", "1.2-models/orders.csv"),
    ],
)
def test_runs_of_earlier_releases_know_their_rows(gaopt, run, data):
    record = gaopt("refit --out new --json", STORED / run, "--data", STORED / data).json
    assert record["seen_rows"] == record["rows"]
    assert settings("new") == settings(STORED / run)
    assert gaopt("predict new", STORED / data).code == 0
    assert gaopt("refit new --out third --json --data", STORED / data).json["old_model"] is None


def test_an_earlier_run_that_numbered_its_groups_asks_for_them(gaopt):
    config = Path(shutil.copytree(STORED / "1.0/groups", "old"), "config.toml")
    config.write_text(config.read_text().replace('"site"', '"9"'))
    assert gaopt(REFIT, "--data", STORED / "1.0/plants.csv").refused("--groups")


def test_a_tagger_is_refused(gaopt, months):
    assert gaopt("refit --data new.csv --out new", STORED / "1.2-models/tagger").refused("table's")


def test_a_stored_refit_opens_and_goes_on(gaopt):
    folder, data = STORED / "1.2-refit", STORED / "1.2-models/orders.csv"
    assert gaopt("predict", folder / "run", data).out == (folder / "run.predicted").read_text()
    before = load_run(folder / "run").result
    record = gaopt("refit --out new --json", folder / "run", "--data", data).json
    assert record["search_test"] == before["search_test"] and 0 < record["seen_rows"] < 30
