"""What a verdict may claim: a difference, a tie, or that nothing was tested."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import gaopt
from gaopt import Dataset
from gaopt.report.run_page import run_page
from gaopt.report.summary import run_text

QUICK = {"learner": "naive-bayes", "folds": 2, "jobs": 1}


def table(rows, seed, gap=1.5, every=2, **more):
    y = (np.arange(rows) % every == 0).astype(int)
    X = np.random.default_rng(seed).normal(size=(rows, 3)) + [gap, 0, 0] * y[:, np.newaxis]
    return Dataset(X, y, tuple("abc"), **more)


def evolve(data, out, **options):
    return gaopt.evolve(data, out=out, report=False, **{"budget": 2} | QUICK | options)


def test_a_perfect_auc_beats_chance_on_few_positives():
    data = replace(table(200, 0, 9, 25), test=table(200, 1, 9, 25))
    options = QUICK | {"learner": "logistic", "scoring": "roc_auc"}
    found = gaopt.compare(data, methods=["majority", "default"], **options)
    (pair,), (low, high) = found.pairs, found.methods["default"]["interval"]
    assert pair["significant"] and 0 < pair["difference_interval"][0] < pair["difference"] == 0.5
    assert 0.5 < low < high == 1


def own_auc(model, X, y):
    return roc_auc_score(y, model.predict_proba(X)[:, 1])


def auc_of_parts(model, X, y):
    return roc_auc_score(y, model[-1].predict_proba(model[:-1].transform(X))[:, 1])


@pytest.mark.parametrize("function", [own_auc, auc_of_parts])
def test_a_users_function_gets_about_the_interval_of_the_named_score(function):
    data = replace(table(60, 0), test=table(200, 1))
    own, named = (
        gaopt.compare(data, scoring=scoring, methods=["default"], **QUICK).methods["default"]
        for scoring in (function, "roc_auc")
    )
    assert own["interval"] == pytest.approx(named["interval"], abs=0.02)  # Of 0.14.


def test_a_hold_out_of_few_groups_is_not_tested(tmp_path):
    run = evolve(table(140, 0, groups=np.arange(140) // 20), tmp_path)
    assert run.result["test_interval"] is run.result["against_default"] is None
    for text in (run_text(run.result), " ".join(run_page(run).verdict), run._repr_html_()):
        assert "Not tested" in text and "only 1 group" in text and "p = " not in text


def test_what_is_not_tested_is_no_tie(tmp_path):
    data = table(120, 0, groups=np.arange(120) // 30)
    found = gaopt.compare(data, methods=["default", "grid"], outer_folds=2, out=tmp_path, **QUICK)
    assert not found.pairs and "4 groups" in found.result["untested_pairs"][0]["not_tested"]
    assert "Not tested" in found.verdict and "not tested" in repr(found)
    assert "tie" not in found.verdict and "detectable" not in found.verdict


@pytest.mark.parametrize("greedy", ["backward", "forward-untuned", "backward-untuned"])
def test_the_verdict_names_the_cheapest_tie_and_budgets_are_equal(greedy):
    found = gaopt.compare(table(120, 2), methods=["default", greedy, "ga"], outer_folds=2, **QUICK)
    fits = {name: each["fits"] for name, each in found.methods.items()}
    assert fits["ga"] <= fits[greedy]  # Fewer only if it has tried all there is.
    assert "ties with the best is the default learner, with 2 fits against" in found.verdict
    assert "equal within" in found.verdict


def test_the_difference_of_two_errors_lies_in_its_interval():
    data = table(100, 0)
    data = replace(data, y=3 * data.X[:, 0] + data.X[:, 1])
    options = QUICK | {"learner": "ridge", "task": "regress", "outer_folds": 3}
    for test in "randomisation", "corrected-t":
        found = gaopt.compare(data, methods=["mean", "default"], significance=test, **options)
        low, high = found.pairs[0]["difference_interval"]
        assert low < found.pairs[0]["difference"] < high < 0


@pytest.mark.parametrize(
    ("rows", "options", "is_advised"),
    [(200, {}, True), (2000, {}, False), (200, {"ensemble": 2}, False), (200, {"vote": 2}, False)],
)
def test_an_ensemble_is_advised_on_a_few_hundred_rows(tmp_path, rows, options, is_advised):
    result = evolve(table(rows, 0), tmp_path, **options).result
    assert ("--ensemble 25" in run_text(result)) == is_advised
