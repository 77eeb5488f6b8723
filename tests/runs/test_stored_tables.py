"""Folders with dates, text, row weights and a time split. Never regenerate these."""

import json
import shutil
from pathlib import Path

import pytest

from gaopt.runs.journal import Journal
from tests.runs.test_release_1_0 import assert_holds, break_off

STORED = Path(__file__).parent / "stored" / "tables"


@pytest.fixture(autouse=True)
def _copies(gaopt, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("name", ["regression", "rules"])
def test_a_folder_predicts_as_it_did_and_gets_its_report(gaopt, reports, name):
    now, then = gaopt("predict", name, "orders.csv").out, Path(f"{name}.predicted").read_text()
    if name == "regression":  # Its solver's last digits depend on the machine.
        now, then = [*map(float, now.split())], pytest.approx([*map(float, then.split())], abs=0.01)
    assert now == then
    assert gaopt("report", name).code == 0


def evolved(gaopt, name, out):
    return gaopt(f"evolve --config {name}/config.toml --jobs 1 --json --out {out}").json


def test_half_a_journal_with_outdated_scores_is_scored_again(gaopt):
    """Its weights are now scaled, and its dates give their day."""
    break_off(Path("regression"))
    old = [fit.candidate for fit in Journal(Path("regression/journal.jsonl")).fits]
    assert evolved(gaopt, "regression", "regression")["fits"] == 8
    evolved(gaopt, "regression", "fresh")
    now, fresh = (Journal(Path(name, "journal.jsonl")) for name in ("regression", "fresh"))
    assert [fit.candidate for fit in now.outdated] == old
    again, wanted = ([(fit.candidate, fit.score) for fit in one.fits[:4]] for one in (now, fresh))
    assert again == wanted


def test_half_a_journal_resumes_to_the_stored_winner(gaopt):
    break_off(Path("rules"))
    result = evolved(gaopt, "rules", "rules")
    stored = json.loads((STORED / "rules" / "result.json").read_text())
    assert_holds(result, {key: stored[key] for key in ("features", "params", "fits")})
    assert result["test_score"] == pytest.approx(stored["test_score"], rel=1e-3)
