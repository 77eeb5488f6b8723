"""Runs the `timbl` binary, and makes data and settings that expose disagreement with it."""

import gzip
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.paths import ROOT

HAS_TIMBL = shutil.which("timbl") is not None
DIMINUTIVE = ROOT / "data" / "diminutive" / "train.txt.gz"
DIMINUTIVE_TRAIN_ROWS = 2999

METRICS = ["overlap", "mvdm", "jeffrey", "jensen_shannon"]
WEIGHTINGS = ["gain_ratio", "none", "info_gain", "chi_squared", "shared_variance"]
VOTINGS = ["majority", "inverse_distance", "inverse_linear", "exponential_decay"]
K_VALUES = [1, 3, 5, 7, 9, 11, 15, 25, 35, 45]


def run_timbl(train, test, options):
    """Return `timbl`'s prediction for each test row. Rows are strings, with the class last.

    Once TiMBL has retried a tie, its inverse-linear voting is wrong for the rest of the process,
    so that voting gets one process for each test row.
    """
    batches = [[row] for row in test] if "-d IL" in options else [test]
    predictions = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_rows(folder / "train", train)
        for batch in batches:
            _write_rows(folder / "test", batch)
            (folder / "out").write_text("")
            command = ["timbl", "-f", "train", "-t", "test", "-o", "out", "-F", "Columns"]
            run = subprocess.run(
                command + options.split(), cwd=folder, capture_output=True, text=True, check=False
            )
            lines = (folder / "out").read_text().splitlines()
            if len(lines) != len(batch):  # TiMBL can fail with exit status 0.
                raise RuntimeError(f"timbl {options} failed:\n{run.stderr[-2000:]}")
            predictions += [line.split()[-1] for line in lines]
    return predictions


def _write_rows(path, rows):
    path.write_text("".join(" ".join(row) + "\n" for row in np.asarray(rows).tolist()))


def diminutive_split():
    """Return the training and test rows that ship with TiMBL."""
    with gzip.open(DIMINUTIVE, "rt") as lines:
        rows = np.array([line.split() for line in lines])
    return rows[:DIMINUTIVE_TRAIN_ROWS], rows[DIMINUTIVE_TRAIN_ROWS:]


def tied_split(seed, n_train, n_test, n_classes):
    """Return training and test rows full of ties, with 15 features whose values read as numbers.

    There are few- and many-valued features, a constant one, a copy of another, and repeated rows
    with conflicting classes. RandomState's streams never change, so recorded outputs stay valid.
    """
    rng = np.random.RandomState(seed)
    n_rows = n_train + n_test
    labels = (rng.random_sample(n_rows) ** 2 * n_classes).astype(int)
    columns = []
    for n_values in [2, 2, 3, 3, 4, 6, 10, 20, 40, 80, 200, 500, 5000, 1]:
        noise = (rng.random_sample(n_rows) ** 2 * n_values).astype(int)
        signal = rng.randint(n_values, size=n_classes)[labels]
        columns.append(np.where(rng.random_sample(n_rows) < 0.3, signal, noise))
    columns.append(columns[4])
    values = np.array(columns)[rng.permutation(len(columns))].T
    repeats = rng.random_sample(n_rows) < 0.25
    values[repeats] = values[rng.randint(n_train // 3, size=repeats.sum())]
    rows = np.column_stack([values.astype(str), np.char.add("c", labels.astype(str))])
    return rows[:n_train], rows[n_train:]


def random_setting(seed, n_columns, paper_grid=False):
    """Return a random feature subset and classifier parameters, from the paper's grid or all."""
    rng = np.random.RandomState(seed)

    def pick(options):
        return options[rng.randint(len(options))]

    features = sorted(rng.permutation(n_columns)[: rng.randint(1, n_columns + 1)].tolist())
    params = {"metric": pick(METRICS[:2]), "weighting": pick(WEIGHTINGS), "voting": pick(VOTINGS)}
    if paper_grid:
        return features, params | {"k": pick(K_VALUES)}
    mixed = [pick([None, "numeric", *METRICS]) for _ in features]
    return features, params | {
        "algorithm": pick(["ib1", "ib1", "ib1", "igtree", "tribl", "tribl2"]),
        "metric": pick(METRICS),
        "k": pick([1, 1, 1, 2, 3, 5, 11, 45]),
        "feature_metrics": pick([None, mixed]),
        "tribl_depth": min(pick([1, 2, 3]), len(features)),
        "min_value_count": pick([1, 1, 2, 4]),
        "n_bins": pick([20, 2, 7]),
        "prefer_exact_match": pick([False, False, True]),
        "decay_rate": pick([1.0, 0.5, 4.0]),
        "decay_power": pick([1.0, 1.0, 2.0, 0.5]),
    }
