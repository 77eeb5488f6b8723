from pathlib import Path

import numpy as np

from gaopt import MemoryBasedClassifier, load_run
from tests.tables import as_dataset, symbolic_rows, write_rows

LINE = "learning-curve --data rows.txt --budget 4 --jobs 1"


def test_the_band_is_the_spread_of_plainly_fitted_models(gaopt, table):
    write_rows(Path("test.txt"), symbolic_rows(50, seed=1))
    Path("k.toml").write_text("[space]\nk = [1, 5, 25]\n")
    small, full = gaopt(f"{LINE} --test test.txt --sizes 20,120 --config k.toml --json").json[
        "points"
    ]
    train, test = as_dataset(symbolic_rows(120, seed=0)), as_dataset(symbolic_rows(50, seed=1))
    scores = [
        MemoryBasedClassifier(k=k).fit(train.X, train.y).score(test.X, test.y) for k in (1, 5, 25)
    ]
    assert full["default"] == scores[0] > small["default"]
    assert [full["parameters"][mark] for mark in ("min", "median", "max")] == np.sort(
        scores
    ).tolist()


def test_it_draws_a_band_for_each_learner_and_resumes(gaopt, table, reports):
    first = gaopt(f"{LINE} --learner timbl,tree --out curve")
    assert "timbl, from 32 to 96 training rows" in first.out and Path("curve/report.html").exists()
    assert len(load_run("curve").plot("joint").collections) == 2
    assert gaopt(f"{LINE} --learner timbl,tree --out curve").out == first.out


def test_impossible_sizes_are_refused(gaopt, table):
    assert gaopt(f"{LINE} --sizes 10,500").refused("96 training rows")
    assert gaopt(f"{LINE} --sizes many").refused("--sizes")
    assert gaopt(f"{LINE} --holdout 0").refused("test rows")
