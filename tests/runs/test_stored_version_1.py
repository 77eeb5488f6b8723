"""Folders that release 1.0 wrote. Every later release must open them: never regenerate these."""

import json
import shutil
from pathlib import Path

import pytest

from gaopt import load_run

STORED = Path(__file__).parent / "stored"
SEARCH = "evolve --data fruit.csv --learner timbl,ripper --genes representation --pareto"
SEARCH += " --population 4 --generations 3 --folds 3 --json"


@pytest.fixture(autouse=True)
def _copies(gaopt, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def test_a_finished_search_predicts_as_it_did(gaopt):
    assert gaopt("predict finished fruit.csv").out == Path("predictions.txt").read_text()
    assert load_run("finished", point=1).model.predict([[2.0, "red", 1.0]]).shape == (1,)


def test_a_finished_search_returns_its_stored_result(gaopt):
    stored = json.loads(Path("finished/result.json").read_text())
    done = gaopt(f"{SEARCH} --out finished")
    for key in ("features", "params", "history", "search_score", "test_score"):
        assert done.json[key] == stored[key]


def test_an_interrupted_search_keeps_its_fits_and_finishes(gaopt):
    kept = Path("interrupted/journal.jsonl").read_text().rpartition("\n")[0]
    done = gaopt(f"{SEARCH} --out interrupted")
    assert "Resuming" in done.err and Path("interrupted/journal.jsonl").read_text().startswith(kept)
    assert done.json["search_score"] >= load_run("finished").history[0]["best"]
    assert (done.json["stopped"], len(done.json["history"])) == ("generations", 3)


def test_a_stored_config_starts_todays_search(gaopt):
    result = gaopt("evolve --config finished/config.toml --out again --json").json
    assert result["history"] == gaopt(f"{SEARCH} --out typed").json["history"]


@pytest.mark.parametrize("folder", ["finished", "interrupted", "comparison", "learning-curve"])
def test_every_kind_of_folder_gets_its_report(gaopt, reports, folder):
    assert gaopt("report", folder).code == 0
    assert "<figure" in Path(folder, "report.html").read_text()
