"""The exported instance file and command make `timbl` predict as the run does."""

import re
import subprocess
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
import pytest

from gaopt import GaoptError, evolve
from gaopt.tasks.stored_model import open_model
from tests.oracle import HAS_TIMBL
from tests.tables import as_dataset

AWKWARD = ["a b", "a%20b", "", "%", "x,y", "t\tab", "two\nlines", "é\xa0", "\\_", "_", "end."]
CLASSES = ["no way", "yes.", "50%"]


def awkward_rows(count, seed):
    rng = np.random.RandomState(seed)
    codes = rng.randint(len(AWKWARD), size=(count, 3))
    labels = (codes[:, 0] + codes[:, 2] // 4 + (rng.rand(count) < 0.2)) % 3
    return [
        [AWKWARD[a], AWKWARD[b], float(c) / 4, CLASSES[label]]
        for (a, b, c), label in zip(codes, labels, strict=True)
    ]


TRAIN, TEST = awkward_rows(150, 0), awkward_rows(30, 1)


def stored(folder, rows=TRAIN, text=(), method="default", **options):
    quick = {"folds": 2, "jobs": 1, "report": False, "holdout": 0}
    evolve(as_dataset(rows, text=text), method=method, out=folder / "run", **quick, **options)
    return open_model(folder / "run")


def spelled(cell):
    """As the printed text asks."""
    if isinstance(cell, float):
        return f"{cell:g}"
    return re.sub(r"[\s%\\]", lambda found: quote(found[0]), cell) or "%"


@pytest.mark.skipif(not HAS_TIMBL, reason="needs timbl")
@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({"fixed": {"metric": "mvdm", "k": 3}}, [0, 1, 2]),
        ({"fixed": {"voting": "inverse_linear", "k": 2, "metric[3]": "overlap"}}, [0, 1, 2]),
        ({"fixed": {"train_fraction": 0.5}, "timbl": "-mO:I2:N3"}, [0, 2]),
    ],
)
def test_the_command_predicts_as_the_run_does(tmp_path, monkeypatch, options, columns):
    monkeypatch.chdir(tmp_path)
    predictor, out = stored(tmp_path, **options), Path("-my $own 'rows'")
    text = predictor.export(out)
    assert ", ".join(f"f{column + 1}" for column in columns) in text
    lines = (" ".join(spelled(row[column]) for column in columns) + " ?\n" for row in TEST)
    Path(f"{out}.test").write_text("".join(lines), "utf-8")
    subprocess.run(text.split("\n")[2], shell=True, capture_output=True, check=True)
    answers = Path(f"{out}.out").read_text("utf-8").splitlines()
    ours = predictor.predict(as_dataset(TEST)).tolist()
    assert [unquote(line.split()[-1]) for line in answers] == ours


def test_the_instance_file_can_be_read_back(tmp_path):
    stored(tmp_path).export(tmp_path / "rows")
    rows = [line.split() for line in (tmp_path / "rows").read_text("utf-8").splitlines()]
    cells = [["" if cell == "%" else unquote(cell) for cell in row] for row in rows]
    assert [[a, b, float(c), label] for a, b, c, label in cells] == TRAIN


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"method": "random", "budget": 6, "vote": 3}, "vote"),
        ({"text": (1,)}, "'f2' holds dates or free text"),
        ({"fixed": {"bins[3]": 4}}, "bin"),
        ({"fixed": {"weight[1]": 2.0}}, "multipliers"),
        ({"rows": [*TRAIN, ["a", "b", np.nan, "50%"]]}, "'f3' has missing numbers"),
    ],
)
def test_a_model_that_timbl_lacks_is_refused(tmp_path, given, cause):
    with pytest.raises(GaoptError, match=cause):
        stored(tmp_path, **given).export(tmp_path / "rows")
    assert not (tmp_path / "rows").exists()
