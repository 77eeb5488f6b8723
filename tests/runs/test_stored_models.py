"""Model version 3, training rows 1 and probabilities 2. Never regenerate these."""

import io
import json
import shutil
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

from gaopt import load_run
from gaopt.runs.probabilities import ProbabilityStore

STORED = Path(__file__).parent / "stored" / "1.2-models"


@pytest.fixture(autouse=True)
def _copies(gaopt, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def assert_as_stored(answers, name, tolerance=0):
    stored = Path(f"{name}.predicted").read_text().split()
    if name in ("blend", "slim"):
        expected = pytest.approx(list(map(float, stored)), rel=tolerance, abs=1e-6)
        assert list(map(float, answers)) == expected
    else:
        assert list(answers) == stored


@pytest.mark.parametrize("name", ["blend", "slim", "timbl", "booster", "own", "tagger"])
def test_a_model_predicts_as_it_did(gaopt, name):
    new = "new.conllu" if name == "tagger" else "new.csv"
    assert json.loads(Path(name, "model.json").read_text())["version"] == 3
    assert_as_stored(gaopt("predict", name, new, "--trust").out.split(), name)


@pytest.mark.parametrize("name", ["blend", "slim", "booster"])
def test_its_export_does_too(gaopt, name):
    assert gaopt("export", name, "--out", "model.joblib").code == 0
    assert_as_stored(joblib.load("model.joblib").predict(pd.read_csv("new.csv")), name)


@pytest.mark.parametrize("name", ["blend", "timbl", "own"])
def test_its_training_rows_give_the_same_pipeline(name):
    columns = ["size", "port"] if name == "own" else ["sent", "share", "size", "port", "note"]
    pipeline = load_run(name, trust=True).model
    # Trained again on words, ridge's solver stops at 1e-4, and where depends on the processor.
    assert_as_stored(pipeline.predict(pd.read_csv("new.csv")[columns]), name, tolerance=1e-3)


def test_sealed_probabilities_are_read():
    store, files = ProbabilityStore(Path("blend/journal.jsonl")), Path("blend").rglob("*.npy")
    arrays = {path.stem: np.load(path) for path in files}
    assert arrays and all((store.load(key, one.shape) == one).all() for key, one in arrays.items())


def test_the_memory_based_learners_stored_rows_predict_as_they_did(gaopt):
    stored = STORED.with_name("1.2-memory")
    shutil.copytree(stored / "run", "memory")
    Path("memory/training.json").unlink()
    done = gaopt("predict memory", stored / "new.csv", "--proba")
    now, then = pd.read_csv(io.StringIO(done.out)), pd.read_csv(stored / "run.predicted")
    pd.testing.assert_frame_equal(now, then, atol=1e-12)
