"""New rows that are unlike the training rows get the right answer, or else a warning."""

import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

from gaopt import GeneticSearchCV, evolve, load_run

QUICK = {"method": "default", "folds": 2, "holdout": 0, "jobs": 1, "report": False, "out": "run"}


def trained(table, learner="tree", **options):
    with warnings.catch_warnings(action="ignore"):
        return evolve(table, target="y", learner=learner, **QUICK | options)


def in_silence(model, rows):
    with warnings.catch_warnings(action="error"):
        return model.predict(rows).tolist()


def opening_hours(zone):
    hours = np.arange(240) % 24
    at = [f"2023-06-{1 + row // 24:02}T{hour:02}:30:00{zone}" for row, hour in enumerate(hours)]
    return pd.DataFrame({"at": at, "y": np.where((hours > 8) & (hours < 17), "open", "shut")})


@pytest.mark.parametrize(("old", "new"), [("", "-08:00"), ("-08:00", "")])
def test_times_with_and_without_a_zone_are_compared_as_local_times(gaopt, old, new):
    table = opening_hours(new)
    assert in_silence(trained(opening_hours(old)), table) == table["y"].tolist()


def test_times_in_two_zones_are_the_same_moments_and_a_missing_zone_may_be_unclear(gaopt):
    table = opening_hours("+02:00")
    moved = table.assign(at=pd.to_datetime(table["at"]).dt.tz_convert("UTC"))
    assert in_silence(trained(table), moved) == table["y"].tolist()
    both = trained(pd.concat([table, opening_hours("+01:00")]), out="both")
    with pytest.warns(UserWarning, match="'at' has times with an offset"):
        both.predict(opening_hours(""))


def test_one_and_zero_are_true_and_false(gaopt):
    table = pd.DataFrame({"member": [True, False] * 20, "y": ["stay", "leave"] * 20})
    run, numbered = trained(table), table.astype({"member": int})
    numbered.to_csv("new.csv", index=False)
    assert in_silence(run, numbered) == table["y"].tolist()
    assert gaopt("predict run new.csv").out.split() == table["y"].tolist()


def towns():
    rng = np.random.default_rng(0)
    town = rng.choice(["Köln", "Zürich", "Oslo"], 200)
    humidity, word = rng.random(200).round(2), [f"w{n}" for n in rng.zipf(1.3, 200)]
    return pd.DataFrame({"town": town, "humidity": humidity, "word": word, "y": town == "Köln"})


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"town": ["KÖLN", "Oslo"]}, r"'town', 1 of 2 values.*'KÖLN' \(meant as 'Köln'\?\)"),
        ({"town": ["north", "south"]}, "'town', 2 of 2 values occur in no training row"),
        ({"humidity": [0.5, -9999]}, "'humidity' has -9999, and 1 of its 2 values"),
        ({"humidity": [55, 81]}, "'humidity' has 55, and 2 of its 2 values"),
    ],
)
def test_one_check_serves_the_run_the_export_the_search_and_the_command(gaopt, change, warning):
    table = towns()
    X, run = table.drop(columns="y"), trained(table, "logistic")
    search = GeneticSearchCV("logistic", {}, search="params", cv=2).fit(X, table["y"])
    gaopt("export run --out model.joblib")
    usual = X[:2].assign(humidity=[-0.2, 1.3], word=["w1", "a new word"])
    for model in (run, joblib.load("model.joblib"), search):
        in_silence(model, usual)
        with pytest.warns(UserWarning, match=warning):
            model.predict(usual.assign(**change))
    usual.assign(**change).to_csv("new.csv", index=False)
    with pytest.warns(UserWarning, match=warning):
        assert gaopt("predict run new.csv").code == 0


@pytest.mark.parametrize("learner", ["logistic", "lightgbm", "ripper"])
def test_what_is_shipped_holds_no_value_of_a_single_row_and_predicts_alike(gaopt, learner):
    y = np.arange(60) % 2
    table = pd.DataFrame({"mail": [f"mail{row}@example.org" for row in range(60)], "y": y})
    table["code"] = [f"00{987654 + row}" for row in range(60)]
    table["note"] = [f"dear secret{row} {['bad', 'good'][n]} day" for row, n in enumerate(y)]
    table.loc[::7, "y"] = 1
    fixed = {"min_coverage": 1, "optimization_passes": 0} if learner == "ripper" else {}
    run, rows = trained(table, learner, fixed=fixed), table.astype({"code": int})
    assert gaopt("export run --out model.joblib").code == 0
    assert gaopt("export run --slim --out slim").code == 0
    with np.load("slim/model.npz") as arrays:
        slim = b"".join(arrays[name].tobytes() for name in arrays)
    exported = joblib.load("model.joblib")
    joblib.dump(exported, "unpacked.joblib")
    for content in (slim, Path("unpacked.joblib").read_bytes()):
        assert b"good" in content
        assert not any(value in content for value in (b"@example", b"secret1", b"0098765"))
    for model in (exported, load_run("slim")):
        assert (model.predict_proba(rows) == run.predict_proba(table)).all()


def test_a_class_that_a_spreadsheet_would_run_is_guarded_in_the_header(gaopt):
    table = pd.DataFrame({"x": np.arange(20), "y": ["=cmd", "-1"] * 10})
    trained(table)
    table.to_csv("new.csv", index=False)
    assert gaopt("predict run new.csv --proba").out.splitlines()[0] == "-1,'=cmd"


@pytest.mark.parametrize(
    ("known", "new"), [(["Gd", "gt", "Gt"], "gd"), (["lks", "m"], "ls"), (["P1054", "P2"], "P1004")]
)
def test_a_new_code_is_no_misspelling(known, new):
    X = pd.DataFrame({"code": known * 200})
    search = GeneticSearchCV("logistic", budget=1, cv=2).fit(X, np.arange(len(X)) // 7 % 2)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        search.predict(pd.DataFrame({"code": [new, *known * 300]}))
