"""Folders with version 2 of the journal, the config and the model. Never regenerate these."""

import json
import shutil
from pathlib import Path

import pytest

from tests.runs.test_release_1_0 import assert_holds, break_off, fits

STORED = Path(__file__).parent / "stored" / "revision-2"
DATA = {"ensemble": "plants.csv", "screened-sparse": "wide.svm", "pareto": "plants.csv"}
pytestmark = pytest.mark.parametrize("name", DATA)


@pytest.fixture(autouse=True)
def _copies(gaopt, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def test_a_folder_predicts_as_it_did_and_gets_its_report(gaopt, reports, name):
    assert gaopt("predict", name, DATA[name]).out == Path(f"{name}.predicted").read_text()
    assert gaopt("report", name).code == 0


def test_half_a_journal_resumes_to_the_stored_run(gaopt, name):
    break_off(Path(name))
    result = gaopt(f"evolve --config {name}/config.toml --jobs 1 --json --out {name}").json
    stored = json.loads((STORED / name / "result.json").read_text())
    if name == "pareto":  # Today's search for a front takes another path from the fits so far.
        assert len(result["history"]) == len(stored["history"]) and result["front"]
        assert_holds(result["history"][0], stored["history"][0])
        return
    if name == "screened-sparse":  # Its columns of zeros no longer count, so all is scored again.
        fresh = gaopt(f"evolve --config {name}/config.toml --jobs 1 --out fresh --json").json
        again, anew = (fits(Path(folder, "journal.jsonl")) for folder in (name, "fresh"))
        kept = len(again) - result["fits"]
        assert kept > 0 and result["fits"] == fresh["fits"] == stored["fits"]
        assert_holds(again[kept : 2 * kept], anew[:kept])
        return
    assert_holds(result, {key: stored[key] for key in stored.keys() - {"format", "version"}})
    assert_holds(fits(Path(name, "journal.jsonl")), fits(STORED / name / "journal.jsonl"))
