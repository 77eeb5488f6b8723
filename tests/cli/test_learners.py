import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gaopt import GaoptError, load_run
from gaopt.tasks.catalog import LEARNERS
from tests.tables import write_rows

RIDGE = "sklearn.linear_model:RidgeClassifier"


@pytest.fixture
def mixed(tmp_path):
    """Numbers and symbols with holes; the class is whether `size` is above 5."""
    rng = np.random.default_rng(0)
    rows = [["size", "colour", "noise", "kind"]]
    for number, size in enumerate(rng.uniform(0, 10, 90).round(2)):
        colour = "" if number % 7 == 0 else rng.choice(["red", "green", "NA"])
        noise = "" if number % 5 == 0 else round(rng.normal(), 3)
        rows.append([size, colour, noise, "big" if size > 5 else "small"])
    return write_rows(tmp_path / "mixed.csv", rows, ",")


@pytest.mark.parametrize(
    "learner", [name for name in LEARNERS if name not in ("majority", "ridge")]
)
def test_every_named_learner_learns_a_mixed_table_with_missing_values(gaopt, mixed, learner):
    line = f"evolve --data mixed.csv --learner {learner} --folds 3 --budget 3 --jobs 1 --json"
    result = gaopt(line).json
    assert result["failed_fits"] == 0 and 1 in result["features"]
    assert result["search_score"] > 0.8
    assert set(gaopt("predict", result["run_dir"], mixed).out.split()) == {"big", "small"}


def test_a_run_that_ripper_wins_shows_its_rules(gaopt, mixed):
    out = gaopt("evolve --data mixed.csv --learner ripper --budget 3").out
    assert "if size " in out.lower().partition("rules")[2]


def test_a_stored_model_predicts_in_a_fresh_process_as_the_live_one_did(gaopt, table):
    forest = "--data rows.txt --learner forest --set n_estimators=3 --seed 5"
    gaopt(f"evolve {forest} --search params --budget 1 --folds 2 --jobs 1 --out run")
    gaopt(f"evaluate {forest} --test rows.txt --predictions live")
    command = [sys.executable, "-m", "gaopt", "predict", "run", "rows.txt"]
    assert subprocess.check_output(command, text=True) == Path("live").read_text()


def test_a_run_that_names_a_class_loads_only_when_trusted(gaopt, table):
    gaopt(f"evolve --data rows.txt --learner {RIDGE} --budget 2 --jobs 1 --out run")
    assert gaopt("predict run rows.txt").refused(RIDGE, "--trust")
    assert len(gaopt("predict run rows.txt --trust").out.split()) == 120
    with pytest.raises(GaoptError, match="trust"):
        load_run("run").predict([list("aaaaaa")])
    assert load_run("run", trust=True).predict([list("aaaaaa")]).tolist() == ["X"]


@pytest.mark.parametrize(
    ("learner", "words"),
    [
        ("forrest", "Did you mean 'forest'"),
        ("absent.module:Thing", "Cannot import"),
        ("math:sqrt", "not a scikit-learn estimator"),
        ("sklearn.pipeline:Pipeline", "without arguments"),
    ],
)
def test_a_wrong_learner_is_explained(gaopt, table, learner, words):
    assert gaopt(f"evolve --data rows.txt --learner {learner}").refused(words)
