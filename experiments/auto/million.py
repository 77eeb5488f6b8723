"""`--learner auto` on a million generated rows, from the command line, beside default LightGBM."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss

from experiments.results import RESULTS, markdown, publish
from experiments.timing import gaopt

ROWS, TEST_ROWS, SECONDS = 1_000_000, 100_000, 300


def generated_table() -> pd.DataFrame:
    """Twenty numbers, and four symbolic columns that are numbers cut into shuffled bins."""
    X, y = make_classification(
        ROWS + TEST_ROWS, 24, n_informative=12, n_clusters_per_class=8, flip_y=0.05, random_state=0
    )
    table, rng = pd.DataFrame(X.round(4)).add_prefix("x"), np.random.default_rng(0)
    for column, bins in zip(table.columns, (3, 10, 30, 100), strict=False):
        table[column] = pd.qcut(table[column], bins, [f"v{n}" for n in rng.permutation(bins)])
    return table.assign(label=y)


def main() -> None:
    table = generated_table()
    train, test = table[:ROWS].copy(), table[ROWS:].copy()
    with tempfile.TemporaryDirectory() as folder:
        train.to_csv(Path(folder, "train.csv"), index=False)
        test.to_csv(Path(folder, "test.csv"), index=False)
        line = "evolve --data train.csv --test test.csv --learner auto --scoring neg_log_loss"
        cost, result = gaopt(Path(folder), *line.split(), "--time", SECONDS, "--jobs", 1)
    started, y, y_test = time.perf_counter(), train.pop("label"), test.pop("label")
    peer = LGBMClassifier(n_jobs=1, verbosity=-1, random_state=0).fit(train, y)
    seconds, loss = time.perf_counter() - started, log_loss(y_test, peer.predict_proba(test))
    times = f"{result['total_seconds']:.0f}", f"{cost.seconds:.0f}", f"{cost.megabytes:,.0f}"
    rows = [
        (f"gaopt, `--time {SECONDS}`", f"{-result['test_score']:.4f}", *times),
        ("LightGBM", f"{loss:.4f}", f"{seconds:.0f}", "", ""),
    ]
    header = "tool", "test log loss", "search and training (s)", "whole command (s)", "peak MB"
    publish(RESULTS / "auto.md", "million", markdown(header, rows))


if __name__ == "__main__":
    main()
