"""A finished run is returned as it is, and any other goes on with today's search.

Release 1.1 wrote the folders in `superseded`, all but `xgboost` searching as release 1.0 did.
Never regenerate them, nor those in `1.2`.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from gaopt import GeneticSearchCV, evolve, load_run, read_dataset
from gaopt.runs.journal import Journal
from tests.interfaces.conftest import _toys  # noqa: F401 - Registers the outside task.
from tests.runs import test_release_1_0 as release_1_0
from tests.runs import test_release_1_1 as release_1_1
from tests.runs.test_release_1_0 import assert_holds, fits, without

STORED = Path(__file__).parent / "stored"
WIDE = "evolve --data wide.csv --folds 2 --set k=3 --population 4 --jobs 1 --json --budget"


def fetch(source, *folders):
    for path in source.iterdir():
        if path.is_file():
            shutil.copy(path, Path())
    return [shutil.copytree(source / name, Path(name)) for name in folders]


def snapshot(folder):
    """A file that is written again gets another inode."""
    files = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_ino) for path in files}


def repeat(gaopt, folder, *more):
    return gaopt(f"evolve --config {folder}/config.toml --out {folder} --jobs 1 --json", *more).json


def path_taken(result):
    return [result[key] for key in ("features", "params", "history", "fits", "test_score")]


@pytest.fixture
def superseded(gaopt):
    shutil.copytree(STORED / "superseded", Path(), dirs_exist_ok=True)


@pytest.mark.parametrize("name", release_1_0.COMMANDS)
def test_a_finished_run_of_1_0_is_not_touched(gaopt, name):
    (folder,) = fetch(release_1_0.STORED, name)
    before = snapshot(folder)
    assert gaopt(release_1_0.COMMANDS[name], "--jobs", 1, "--out", folder).code == 0
    assert snapshot(folder) == before


@pytest.mark.parametrize("name", release_1_1.COMMANDS)
def test_a_finished_run_of_1_1_is_not_touched(gaopt, name):
    (folder,) = fetch(release_1_1.STORED, f"finished/{name}")
    before = snapshot(folder)
    assert gaopt(release_1_1.FINISHED[name]["command"], "--jobs", 1, "--out", folder).code == 0
    assert snapshot(folder) == before


def test_a_finished_run_of_1_1_from_python_is_not_touched(gaopt):
    (folder,) = fetch(release_1_1.STORED, "finished/frame")
    before, options = snapshot(folder), release_1_1.FINISHED["frame"]["options"]
    evolve(release_1_1.read_frame("parcels.csv"), **options, out=folder, report=False)
    assert snapshot(folder) == before


@pytest.mark.parametrize(
    "line",
    [
        "evolve --folds 2 --budget 3",
        "evolve --folds 2 --learner auto --budget 2",
        "compare --folds 2 --budget 3 --methods ga --outer-folds 2",
        "learning-curve --sizes 30 --budget 2",
    ],
)
def test_a_finished_run_of_today_is_not_touched(gaopt, table, line):
    first = gaopt(line, "--data", table, "--jobs", 1, "--json").json
    before = snapshot(first["run_dir"])
    assert gaopt(line, "--data", table, "--jobs", 2, "--json").json == first
    assert snapshot(first["run_dir"]) == before


def test_a_finished_estimator_is_read_from_its_folder(gaopt, table):
    data = read_dataset(table)
    settings = {"cv": 2, "budget": 8, "ensemble": 3, "scoring": "neg_log_loss", "out": "run"}
    first = GeneticSearchCV("tree", **settings).fit(data.X, data.y)
    before = snapshot("run")
    again = GeneticSearchCV("tree", **settings).fit(data.X, data.y)
    assert snapshot("run") == before
    assert (again.history_, again.best_params_) == (first.history_, first.best_params_)
    assert (again.predict_proba(data.X) == first.predict_proba(data.X)).all()


@pytest.mark.parametrize(
    ("change", "key"),
    [("--vote 3", "voters"), ("--ensemble 3", "ensemble"), ("--budget 9", "fits")],
)
def test_another_finish_gives_an_old_run_another_result(gaopt, change, key):
    (folder,) = fetch(release_1_1.STORED, "finished/tree")
    before = load_run(folder).result[key]
    assert repeat(gaopt, folder, *change.split())[key] != before


@pytest.mark.parametrize("is_old", [True, False])
def test_a_changed_test_file_is_scored(gaopt, is_old):
    (folder,) = fetch(release_1_0.STORED, "test-file")
    if not is_old:
        shutil.rmtree(folder)
    line = f"{release_1_0.COMMANDS['test-file']} --jobs 1 --json --out {folder}"
    before, rows = gaopt(line).json, pd.read_csv("new.csv", dtype=str, keep_default_na=False)
    rows.iloc[:, :4] = rows.iloc[0, :4].tolist()  # The labels stay.
    rows.to_csv("new.csv", index=False)
    assert gaopt(line).json["test_score"] < before["test_score"]


def test_a_missing_model_is_made_again(gaopt, table):
    gaopt("evolve --data rows.txt --folds 2 --budget 2 --out run")
    Path("run/model.json").unlink()
    repeat(gaopt, "run")
    assert gaopt("predict run rows.txt").code == 0


def test_a_run_with_a_bit_for_each_column_is_found_and_goes_on_under_a_screen(gaopt, superseded):
    (folder,) = Path("runs").iterdir()
    before, old = snapshot(folder), load_run(folder).result
    assert Path(gaopt(WIDE, 4).json["run_dir"]) == folder and snapshot(folder) == before
    longer = gaopt(WIDE, 8).json
    assert Path(longer["run_dir"]) == folder and longer["search_score"] >= old["search_score"]
    assert ["keep" in fit["params"] for fit in fits(folder / "journal.jsonl")] == [0] * 4 + [1] * 4
    assert gaopt("predict", folder, "wide.csv").code == 0


def test_a_grid_with_a_fit_for_each_setting_is_finished_with_free_settings(gaopt, superseded):
    line = "baseline --method grid --data dated.csv --ignore sent,note --folds 2 --learner knn"
    went_on, fresh = (gaopt(line, "--json", "--out", name).json for name in ("grid", "fresh"))
    assert went_on["fits"] == 5 + fresh["fits"]
    assert went_on["search_score"] == fresh["search_score"]


def test_candidates_that_took_dates_for_symbols_are_scored_again(gaopt, superseded):
    old = fits(Path("dates/journal.jsonl"))
    result, journal = repeat(gaopt, "dates", "--budget", 10), Journal(Path("dates/journal.jsonl"))
    dated = [fit["features"] for fit in old if 1 in fit["features"]]
    assert [fit.candidate.to_json()["features"] for fit in journal.outdated] == dated
    assert journal.n_inherited == len(old) - len(dated) > 0
    assert result["fits"] == len(journal.fits) == 10
    assert result["search_score"] > 0.9 > max(fit["score"] for fit in old)
    assert result["history"][1]["best"] > 0.9 and result["params"]["dates"] == "calendar"


def test_only_xgboost_on_text_is_scored_again(gaopt, superseded):
    before = snapshot("xgboost")
    assert repeat(gaopt, "xgboost")["fits"] == 8 and snapshot("xgboost") == before
    old = Journal(Path("xgboost/journal.jsonl")).fits
    Path("xgboost/result.json").unlink()
    assert repeat(gaopt, "xgboost")["fits"] == 8
    boosted = [fit.candidate for fit in old if fit.candidate.params["learner"] == "xgboost"]
    others = [fit.candidate for fit in old if fit.candidate not in boosted]
    now = Journal(Path("xgboost/journal.jsonl")).fits
    assert boosted and [fit.candidate for fit in now] == others + boosted


@pytest.mark.parametrize("lines_lost", [1, 4, 9, 12])
def test_a_run_that_was_taken_over_resumes_like_any_other(gaopt, superseded, lines_lost):
    unbroken, journal = repeat(gaopt, "dates", "--budget", 14), Path("dates/journal.jsonl")
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-lines_lost]))
    Path("dates/result.json").unlink()
    assert path_taken(repeat(gaopt, "dates")) == path_taken(unbroken)


def test_a_lower_limit_keeps_the_longer_old_run(gaopt, superseded):
    before = Path("dates/result.json").read_bytes()
    assert repeat(gaopt, "dates", "--budget", 2)["run_dir"].endswith("first-2-fits")
    assert repeat(gaopt, "dates")["fits"] == 8
    assert Path("dates/result.json").read_bytes() == before


def test_a_config_may_name_a_revision_but_the_command_line_may_not(gaopt, superseded):
    assert "revision = 1" in Path("dates/config.toml").read_text()
    assert gaopt("evolve --config dates/config.toml --out new --budget 1").code == 0
    assert "revision" not in Path("new/config.toml").read_text()
    assert gaopt("evolve --config dates/config.toml --revision 1").refused("--revision")


@pytest.mark.parametrize("name", ["weighted-blend", "taken-over"])
def test_an_unfinished_run_with_version_3_of_the_journal_finishes(gaopt, name):
    (folder,) = fetch(STORED / "1.2", name)
    kept, expected = (
        (folder / "journal.jsonl").read_text(),
        json.loads(Path("expected.json").read_text()),
    )
    result = repeat(gaopt, folder)
    # A blend that ends today is weighted for the user's score.
    assert_holds(result, without(expected[name], ("weight",)))
    assert result.get("model_search_score", 1) >= result["search_score"]
    assert (folder / "journal.jsonl").read_text().startswith(kept)
