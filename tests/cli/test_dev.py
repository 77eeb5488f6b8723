"""--dev in the commands that run no search."""

import json
from pathlib import Path

import pytest

from tests.tables import symbolic_rows, write_rows

LINES = {
    "evaluate": "evaluate --data rows.txt --learner tree --jobs 1",
    "curve": "learning-curve --data rows.txt --learner tree --jobs 1 --sizes 60 --budget 2",
}


@pytest.fixture(autouse=True)
def _files(gaopt, table):
    write_rows(Path("dev.txt"), symbolic_rows(33, seed=1))
    write_rows(Path("test.txt"), symbolic_rows(44, seed=2))


def test_evaluate_scores_on_dev_and_keeps_that_run(gaopt):
    line = LINES["evaluate"]
    result = gaopt(f"{line} --dev dev.txt --out run --json").json
    assert result["score"] == gaopt(f"{line} --test dev.txt --json").json["score"]
    kept = json.loads(Path("run/result.json").read_text())
    assert (kept["search_score"], kept["dev_rows"]) == (result["score"], 33)
    assert "of 33 right, on the dev rows" in gaopt(f"{line} --dev dev.txt").out


def test_a_curve_is_scored_on_dev(gaopt):
    assert gaopt(f"{LINES['curve']} --dev dev.txt --json").json["test_rows"] == 33


@pytest.mark.parametrize(
    ("command", "rival"),
    [
        ("evaluate", "--test test.txt"),
        ("evaluate", "--folds 3"),
        ("evaluate", "--split blocks"),
        ("curve", "--test test.txt"),
        ("curve", "--holdout 0.3"),
    ],
)
def test_what_dev_leaves_without_effect_is_refused(gaopt, command, rival):
    assert gaopt(f"{LINES[command]} --dev dev.txt {rival}").refused(rival.split()[0])


def test_a_searchs_config_is_scored_on_its_test_file_unless_dev_is_typed(gaopt):
    Path("both.toml").write_text('dev = "dev.txt"\ntest = "test.txt"\n')
    line = f"{LINES['evaluate']} --config both.toml --json"
    assert gaopt(line).json["n_rows"] == 44
    assert gaopt(f"{line} --dev dev.txt").json["n_rows"] == 33
