"""Evolving formulas, and what becomes of them in a run."""

import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rich.cells import cell_len
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import TimeSeriesSplit
from sklearn.tree import DecisionTreeRegressor

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV, compare, evolve, load_run
from gaopt.extend import make_task
from gaopt.space.candidate import Candidate
from gaopt.tasks import entrants
from gaopt.tasks.table.construction import evolving
from gaopt.tasks.table.construction.bench import Bench
from gaopt.tasks.table.construction.constructor import TableConstructor
from tests.paths import STORED_RUNS

PLANTED = "mass * speed / radius"
LINE = "evolve --data rows.csv --target y --task regress --folds 2 --jobs 1 --budget 3"
ON = f"{LINE} --learner ridge --construct on"


@pytest.fixture(autouse=True)
def _one_round(monkeypatch):
    monkeypatch.setattr(evolving, "MOST_ROUNDS", 1)
    monkeypatch.setattr(evolving, "MOST_TRIED", 3)


def planted(rows=400, noise=0.5, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(1, 3, (rows, 5)), columns=["mass", "speed", "radius", "u", "v"])
    return X, X.mass * X.speed / X.radius + rng.normal(0, noise, rows)


def shops(rows=900, seed=0):
    """The class follows from a pair of symbols, and from the days between two dates."""
    rng = np.random.default_rng(seed)
    shop, item, late = rng.integers(0, 6, rows), rng.integers(0, 6, rows), rng.integers(0, 20, rows)
    sent = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 999, rows), "D")
    X = pd.DataFrame({"shop": [f"s{n}" for n in shop], "item": [f"i{n}" for n in item]})
    X = X.assign(sent=sent, paid=sent + pd.to_timedelta(late, "D"), size=rng.uniform(1, 2, rows))
    X.loc[::9, "size"], X.loc[5, "shop"] = np.nan, "only once"
    merit = 4 * ((shop + item) % 2 - 0.5) + (late - 10) / 3 + rng.logistic(size=rows)
    return X, np.where(merit > 0, "bad", "good")


def found(X, y, learner="ridge", **options):
    search = GeneticSearchCV(learner, construct="on", budget=1, cv=2, random_state=0, **options)
    return search.fit(X, y)


def formulas(search):
    return [each["formula"] for each in search.constructed_]


@pytest.fixture
def rows(gaopt):
    X, y = planted()
    X.assign(y=y).to_csv("rows.csv", index=False)
    return X


@pytest.mark.parametrize("has_lightgbm", [True, False])
def test_a_booster_gets_the_planted_formula(monkeypatch, has_lightgbm):
    if not has_lightgbm:
        monkeypatch.setattr(entrants, "find_spec", lambda name: None)
        monkeypatch.setitem(sys.modules, "lightgbm", None)
    search = found(*planted(900, noise=0.1), "tree")
    assert formulas(search)[0] in (PLANTED, "radius / (mass * speed)")
    assert "all but determines" in search.warnings_[-1]


def test_units_do_not_change_what_is_found_and_no_divisor_crosses_zero():
    X, y = planted()
    other_units = X * [1e-9, 1e6, 1e-7, 1, 1e3]
    assert formulas(found(X, y))[0] == formulas(found(other_units, 1e9 + 1e3 * y))[0] == PLANTED
    moved = found(X.assign(radius=X.radius - 2), X.mass / (X.radius - 2))
    assert not any(each["formula"].endswith("/ radius") for each in moved.construction_["lineages"])


@pytest.mark.parametrize("seed", range(4))
def test_on_noise_nothing_is_kept_and_it_says_so(seed):
    X, y = planted(seed=seed)
    with pytest.warns(UserWarning, match="No formula was found"):
        search = found(X, np.random.default_rng(seed).permutation(y))
    assert search.construction_["tried"] > 500 and search.transform(X).shape[1] <= 5


def test_shuffled_labels_stay_at_chance_with_target_means_on():
    """With groups of three rows, a mean that held a row's own label would give it away."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"shop": [f"s{n}" for n in rng.integers(0, 200, 600)], "u": rng.random(600)})
    y = rng.choice(["bad", "good"], 600)
    task = make_task(X.assign(y=y), target="y", learner="logistic", scoring="roc_auc", folds=3)
    candidate = Candidate((1,), {"formula1": '["target","good",0]'})
    assert abs(task.cross_validate(candidate).score - 0.5) < 0.08
    step = task.decoder.build(candidate)[0]
    assert abs(roc_auc_score(y, step.fit_transform(X, y)[:, -1]) - 0.5) < 0.08
    assert roc_auc_score(y, step.transform(X)[:, -1]) > 0.7


def test_evolution_never_sees_the_guards_labels(monkeypatch):
    X, y = planted()
    guarded, real = [], Bench.guard_losses

    def noting(bench, attempt):
        guarded[:] = bench.table.given([0]).index[bench.guarding]
        return real(bench, attempt)

    monkeypatch.setattr(Bench, "guard_losses", noting)
    honest = found(X, y)
    y[guarded] = y[guarded].to_numpy()[::-1]
    with pytest.warns(UserWarning, match="No formula was found"):
        assert found(X, y).construction_["lineages"] == honest.construction_["lineages"]


def test_the_guard_has_other_groups_and_later_times(gaopt, monkeypatch):
    X, y = planted()
    benches, real = [], Bench.guard_losses
    monkeypatch.setattr(Bench, "guard_losses", lambda b, a: benches.append(b) or real(b, a))
    X.assign(y=y, more=np.arange(400) // 4, w=np.arange(400) % 3).to_csv("rows.csv", index=False)
    assert gaopt(ON, "--json", "--groups", "more", "--weights", "w").json["constructed"]
    seen, unseen = (
        benches[-1].target[part] for part in (benches[-1].evolving, benches[-1].guarding)
    )
    assert not {*seen.groups} & {*unseen.groups} and seen.weights.all()
    assert gaopt(ON, "--json", "--order", "more", "--split", "time").json["constructed"]
    seen, unseen = (
        benches[-1].target[part] for part in (benches[-1].evolving, benches[-1].guarding)
    )
    assert seen.times.max() < unseen.times.min()


def test_transform_adds_the_formulas_and_fit_transform_makes_them_out_of_fold():
    X, y = shops()
    search = GeneticSearchCV("logistic", construct="on", budget=1, cv=2, random_state=0)
    seen, again = search.fit_transform(X, y), search.transform(X)
    assert list(seen) == list(again) == search.get_feature_names_out().tolist()
    (share,) = (name for name in seen if name.endswith("by shop, item)"))
    assert again[share].nunique() <= 37 < seen[share].nunique()
    assert np.allclose(again["days(paid - sent)"], (X.paid - X.sent).dt.days)
    assert search.inverse_transform(again).shape == X.shape


def test_a_target_mean_gets_no_credit_for_the_fold_that_it_leaves_out():
    winners = [each["formula"] for each in found(*shops(400), "logistic").construction_["lineages"]]
    assert "share(bad by shop, item)" in winners and "share(bad by shop)" not in winners


def test_the_stored_model_its_export_a_slim_folder_and_a_refit_have_them(gaopt):
    X, y = shops()
    X.assign(y=y).to_csv("rows.csv", index=False)
    X[:20].to_csv("new.csv", index=False)
    result = gaopt(ON, "--task", "classify", "--learner", "logistic", "--out", "run", "--json").json
    assert len(result["constructed"]) >= 2 and result["test_score"] > 0.75
    run = load_run("run")
    expected = run.model.predict_proba(X[:20])
    assert np.allclose([run.predict_proba(row)[0] for row in X[:20].to_dict("records")], expected)
    assert (
        gaopt("export run --slim --out slim").code == gaopt("export run --out m.joblib").code == 0
    )
    assert gaopt("refit slim --data rows.csv --out again").code == 0
    for folder in "slim", "again":
        printed = gaopt(f"predict {folder} new.csv --proba").out
        assert np.allclose(pd.read_csv(io.StringIO(printed)), expected)
    script = (
        "import sys, joblib, pandas; sys.modules['gaopt'] = None;"
        "print(joblib.load('m.joblib').predict_proba(pandas.read_csv('new.csv')).tolist())"
    )
    assert np.allclose(
        json.loads(subprocess.check_output([sys.executable, "-c", script])), expected
    )


def test_a_resumed_run_reads_its_formulas_and_workers_change_nothing(gaopt, rows, monkeypatch):
    whole = gaopt(ON, "--out", "run", "--json").json
    other = gaopt(ON, "--out", "other", "--jobs", 2, "--json").json
    journal = Path("run/journal.jsonl")
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:3]))
    Path("run/result.json").unlink()
    monkeypatch.delattr(TableConstructor, "construct")
    resumed = gaopt("evolve --config run/config.toml --jobs 1 --out run --json").json
    for key in "constructed", "params", "history", "test_score":
        assert whole[key] == resumed[key] == other[key]
    assert gaopt(LINE, "--learner", "ridge", "--out", "run").refused("construct")
    assert gaopt(LINE, "--learner", "ridge", "--start", "run").code == 0


def test_the_summary_and_the_report_show_them(gaopt, rows, reports):
    text = gaopt(ON, "--out", "run").out
    assert f"%  {PLANTED}" in text and "also chose the formulas" in " ".join(text.split())
    assert len(text.splitlines()) <= 36 and max(map(cell_len, text.splitlines())) <= 100
    page = Path("run/report.html").read_text()
    assert PLANTED in page and "formula1" not in page + text
    assert load_run("run").plot("formulas").get_yticklabels()[0].get_text() == f"1: {PLANTED}"


def test_dev_rows_are_not_evolved_on(gaopt, rows):
    X, y = planted(200, seed=1)
    X.assign(y=y).to_csv("dev.csv", index=False)
    line = ON.replace("--folds 2", "--dev dev.csv --holdout 0 --json")
    made = gaopt(line).json["construction"]
    assert made["rows"] + made["guard_rows"] == 400 and not made["saw_scored_rows"]


def test_auto_tries_its_learners_with_and_without_them(tmp_path):
    X, y = planted(900, noise=0.1)
    search = GeneticSearchCV("auto", budget=5, cv=2, out=tmp_path).fit(X, y)
    assert {"formula1" in params for params in search.cv_results_["params"]} == {True, False}
    again = GeneticSearchCV("auto", budget=5, cv=2, out=tmp_path).fit(X, y)
    assert again.constructed_ == search.constructed_ != []
    assert np.allclose(again.predict(X), search.predict(X))


def test_autos_default_says_why_it_has_none(gaopt, rows, monkeypatch):
    line = f"{LINE} --learner auto --json --budget 1 --holdout 0.5"
    assert "fewer than 300 rows" in gaopt(line, "--out", "run").json["notes"][0]
    assert not gaopt(line, "--construct", "off").json["notes"]
    monkeypatch.setattr("gaopt.tasks.table.construction.constructor.FEWEST_UNASKED", 0)
    assert "begun without" in gaopt(line, "--out", "run", "--budget", 2).json["notes"][0]
    assert "cap on features" in gaopt(line, "--max-features", 2).json["notes"][0]


def test_compare_evolves_them_in_each_outer_fold(tmp_path, monkeypatch):
    sizes, real = [], TableConstructor.construct

    def construct(constructor, seconds):
        sizes.append(len(constructor.decoder.data))
        return real(constructor, seconds)

    monkeypatch.setattr(TableConstructor, "construct", construct)
    X, y = planted()
    options = {"learner": "ridge", "construct": "on", "folds": 2, "budget": 2, "out": tmp_path}
    result = compare(X, y, methods=["default", "grid", "ga"], outer_folds=2, **options)
    (searches,) = (each["searches"] for each in result.result["datasets"].values())
    assert sizes == [200, 200]
    assert all(bool(one.get("constructed")) == (one["method"] != "default") for one in searches)


def test_a_greedy_search_switches_them_all_at_once():
    search = GreedySearchCV("ridge", {}, construct="on", cv=2, random_state=0).fit(*planted())
    assert formulas(search)[0] == PLANTED


@pytest.mark.parametrize("learner", ["timbl", "ripper", "naive-bayes", "xgboost"])
def test_other_learners_take_them(tmp_path, learner):
    X, y = shops(500)
    options = {"construct": "on", "budget": 1, "folds": 2, "out": tmp_path, "report": False}
    run = evolve(X.assign(y=y), target="y", learner=learner, **options)
    assert run.result["constructed"] and (run.predict(X) == run.model.predict(X)).all()


@pytest.mark.parametrize(
    "more",
    ["--max-features 2", "--pareto", "--learner knn --genes feature-weights", "--holdout 0.9"],
)
def test_what_cannot_work_is_refused(gaopt, rows, more):
    assert gaopt(f"{ON} {more}").refused("--construct on")


def test_python_and_a_method_without_a_search_refuse_too(gaopt, rows):
    with pytest.raises(GaoptError, match="as it is"):
        found(*planted(), DecisionTreeRegressor())
    assert gaopt(ON.replace("evolve", "baseline --method default")).refused("construct")


@pytest.mark.parametrize("name", ["made", "slim"])
def test_a_stored_model_with_formulas_predicts_as_it_did(gaopt, tmp_path, name):
    """Never regenerate this folder."""
    stored = STORED_RUNS / "1.2-formulas"
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    printed = gaopt("predict", name, "new.csv", "--proba").out
    assert np.allclose(pd.read_csv(io.StringIO(printed)), pd.read_csv("made.predicted"))
    assert len(load_run("made").result["constructed"]) >= 2


def test_the_equation_gives_the_models_predictions_also_far_out(tmp_path):
    """A product of skewed columns has a long tail, which must not be cut off."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.lognormal(0, 1, (600, 3)), columns=["price", "count", "u"])
    y = 1000 + X.price * X["count"] + rng.normal(size=600)
    options = {"construct": "on", "budget": 1, "folds": 2, "out": tmp_path, "report": False}
    run = evolve(X.assign(y=y), target="y", learner="ridge", **options)
    new = pd.DataFrame({"price": [2.0, 90.0], "count": [3.0, 80.0], "u": [1.0, 1.0]})
    subject, written = run.result["equation"].split(" = ")
    assert subject == "prediction" and "(price * count)" in written
    assert new.eval(written).tolist() == pytest.approx(run.predict(new), rel=1e-4)
    assert run.predict(new) == pytest.approx([1006, 8200], rel=0.02)


def test_gaps_and_stray_signs_hide_neither_the_formula_nor_the_leak():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(1, 5, (800, 3)), columns=["debt", "income", "u"])
    y = X.debt / X.income
    X.loc[::10, "debt"], X.loc[[3, 7], "income"] = np.nan, -1
    search = found(X, y)
    assert formulas(search)[0] == "debt / income" and "all but" in search.warnings_[-1]


def test_transform_has_one_name_for_each_column_whatever_the_input_calls_its_own():
    X, y = planted()
    search = found(unnamed := pd.DataFrame(X.to_numpy()), y)
    assert list(search.transform(unnamed))[4:6] == ["x4", "x0 * x1 / x2"]
    assert PLANTED in search.get_feature_names_out(list(X))
    added = found(clashing := X.rename(columns={"u": PLANTED}), y).transform(clashing)
    assert added[PLANTED].equals(X.u.rename(PLANTED)) and f"({PLANTED})" in added


def test_folds_by_time_keep_later_labels_out_of_fit_transform():
    X, y = shops()
    search = GeneticSearchCV("logistic", construct="on", budget=1, cv=TimeSeriesSplit(2))
    (share,) = (own for name, own in search.fit_transform(X, y).items() if "shop, item" in name)
    assert share[:100].isna().all() and share[-100:].notna().all()
