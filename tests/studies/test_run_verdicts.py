"""What a run says and stores about its test units, with weights and without."""

import csv
from dataclasses import replace

import numpy as np
import pytest
import sklearn
from scipy import stats
from sklearn.metrics import accuracy_score

import gaopt
from gaopt import Dataset, GaoptError
from gaopt.report.run_page import run_page
from gaopt.report.summary import run_text
from gaopt.runs.files import write_json

QUICK = {"learner": "knn", "folds": 2, "jobs": 1}


def noisy(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 5))
    return Dataset(X, np.where(X[:, 0] > 0, "=1+1", "-1"), tuple("abcde"))


def evolve(data, out, method="forward-untuned", **options):
    run = gaopt.evolve(data, method=method, out=out, report=False, **QUICK | options)
    with (out / "predictions.csv").open() as file:
        rows = list(csv.DictReader(file))
    return run, rows, np.array([row["true"] == row["predicted"] for row in rows])


def test_a_run_is_tested_against_the_default_learner(tmp_path):
    data = replace(noisy(80, 0), test=noisy(150, 1))
    run, rows, chosen = evolve(data, tmp_path / "a")
    untuned, _, default = evolve(data, tmp_path / "b", "default")
    expected = stats.binomtest(sum(chosen & ~default), sum(chosen != default)).pvalue
    assert run.result["against_default"] == {
        "significance_test": "mcnemar",
        "difference": pytest.approx(chosen.mean() - default.mean()),
        "difference_interval": pytest.approx(
            stats.ttest_rel(chosen * 1, default * 1).confidence_interval(), abs=0.015
        ),
        "p_value": pytest.approx(expected),
        "significant": True,
    }
    assert run.result["beats_default"] is True
    assert untuned.result["beats_default"] is None
    for text in (run_text(run.result), run_page(run).verdict[1]):
        assert "The chosen model beats the default learner" in text
    assert [row["row"] for row in rows] == [str(number) for number in range(1, 151)]
    assert {row["true"] for row in rows} == {"'=1+1", "-1"}
    assert run.result["versions"]["scikit-learn"] == sklearn.__version__

    gaopt.evolve(
        noisy(80, 0), method="default", holdout=0, out=tmp_path / "b", report=False, **QUICK
    )
    assert not (tmp_path / "b" / "predictions.csv").exists()


def test_a_scorer_is_tested_by_the_bootstrap(tmp_path):
    data = replace(noisy(80, 0), test=noisy(300, 1))
    result = evolve(data, tmp_path, scoring="balanced_accuracy")[0].result
    assert (result["against_default"]["significance_test"], result["beats_default"]) == (
        "bootstrap",
        True,
    )


def test_weights_rule_out_wilson_and_mcnemar(tmp_path):
    weights = np.random.default_rng(0).integers(1, 4, 400).astype(float)
    data = replace(noisy(400, 0), weights=weights)
    options = {"holdout": 0.5, "learner": "naive-bayes"}
    (run, rows, right), (other, *_) = (
        evolve(replace(data, weights=weights * unit), tmp_path / str(unit), "default", **options)
        for unit in (1, 1000)
    )
    own = np.array([float(row["weight"]) for row in rows])
    score = accuracy_score(right, np.ones_like(right), sample_weight=own)
    assert run.result["test_score"] == pytest.approx(score)
    reach = 1.96 * np.linalg.norm(own * (right - score)) / own.sum()
    for result in (run.result, other.result):
        assert np.ptp(result["test_interval"]) / 2 == pytest.approx(reach, rel=0.1)
    assert "Scores by class and confusions are not" in " ".join(run_page(run).verdict)

    options = {**QUICK, "learner": "tree", "methods": ["majority", "default"], "outer_folds": 2}
    assert gaopt.compare(data, **options).result["significance_test"] == "randomisation"
    with pytest.raises(GaoptError, match="does not suit"):
        gaopt.compare(data, significance="mcnemar", **options)


def test_the_report_ranks_feature_weights(tmp_path):
    result = evolve(noisy(40, 0), tmp_path, "default")[0].result
    weights = {"a": 0.25, "$b$": 0.5}
    write_json(tmp_path / "result.json", "result", {**result, "feature_weights": weights})
    run = gaopt.load_run(tmp_path)
    (section,) = (each for each in run_page(run).sections if each.heading == "Feature weights")
    assert section.exhibits[0].table.rows == [("$b$", "0.5"), ("a", "0.25")]
    assert [bar.get_width() for bar in run.plot("weights").patches] == [0.5, 0.25]
