"""A folder of `--learner auto`, whose model blends several learners. Never regenerate it."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.runs.test_release_1_0 import break_off

STORED = Path(__file__).parent / "stored" / "auto"


@pytest.fixture(autouse=True)
def _copies(gaopt, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def test_the_folder_predicts_as_it_did_and_gets_its_report(gaopt, reports):
    now = pd.read_csv(io.StringIO(gaopt("predict auto orders.csv --proba").out))
    pd.testing.assert_frame_equal(now, pd.read_csv("auto.predicted"), atol=1e-3)
    assert gaopt("report auto").code == 0


def test_half_a_journal_is_kept_and_the_budget_is_finished(gaopt):
    """Which fits come next depends on the clock, so only the recorded ones are compared."""
    break_off(Path("auto"))
    journal = Path("auto/journal.jsonl")
    recorded = journal.read_text().splitlines()[:-1]
    result = gaopt("evolve --config auto/config.toml --jobs 1 --json --out auto").json
    lines = journal.read_text().splitlines()
    assert lines[: len(recorded)] == recorded
    records = list(map(json.loads, lines))
    (outdated,) = (record["takeover"]["outdated"] for record in records if "takeover" in record)
    assert sum("fit" in record for record in records) - len(outdated) == result["fits"] == 10
