"""Folders whose model is stored as arrays. Never regenerate these."""

import json
import shutil
from pathlib import Path

import pytest

from tests.runs.test_release_1_0 import assert_holds, break_off, fits, without

STORED = Path(__file__).parent / "stored" / "sentences"
pytestmark = pytest.mark.parametrize("name", ["tagger", "parser", "timbl-parser"])


@pytest.fixture(autouse=True)
def _copies(gaopt, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def test_a_folder_predicts_as_it_did(gaopt, name):
    assert gaopt("predict", name, "new.conllu").out == Path(f"{name}.predicted").read_text()


def test_half_a_journal_resumes_to_the_stored_run(gaopt, name):
    break_off(Path(name))
    result = gaopt(f"evolve --config {name}/config.toml --jobs 1 --json --out {name}").json
    stored = json.loads((STORED / name / "result.json").read_text())
    # A run that ends today gets today's intervals and warnings.
    assert_holds(result, without(stored, ("format", "version", "_interval", "warnings")))
    assert ["gold tags" in each for each in result["warnings"]] == [True] * ("parser" in name)
    assert_holds(fits(Path(name, "journal.jsonl")), fits(STORED / name / "journal.jsonl"))
