"""The summary and the report lead with the delivered model, and draw its probabilities truly."""

from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len
from sklearn import metrics

import gaopt
from gaopt.datasets.dataset import Dataset
from gaopt.report.figures import charts_of
from gaopt.report.run_page import run_page
from gaopt.report.summary import run_text
from gaopt.report.thresholds import cuts_of, scores_at
from gaopt.runs.predictions import Forecasts, read_forecasts
from tests.tables import write_rows

NAMES = tuple(f"{'年収' * 30}{number}" for number in range(12))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, len(NAMES)))
    y = np.where(X[:, :7].sum(axis=1) + 2 * rng.logistic(size=len(X)) > 4, "=bad", "good")
    data = Dataset(X, y, NAMES, weights=rng.uniform(0.5, 2, len(X)))
    options = {"learner": "logistic,tree", "ensemble": 5, "budget": 8, "folds": 2, "jobs": 1}
    out = tmp_path_factory.mktemp("blend")
    return gaopt.evolve(data, scoring="neg_log_loss", out=out, report=False, **options)


def test_the_summary_fits_a_screen_and_opens_with_the_model(run):
    rule = {"classes": ["=bad", "good"], "weights": [4, 1]}
    changes = {"default_search_score": None, "model_search_score": -0.125, "decision_rule": rule}
    text = run_text(run.result | changes)
    lines = text.splitlines()
    assert len(lines) <= 36 and max(map(cell_len, lines)) <= 100
    assert lines[0].startswith("Model:") and "candidates of logistic" in lines[0]
    order = ("above 0.2", "chosen model", "What drives it", "Search score: -0.1250")
    assert sorted(order, key=text.index) == list(order)
    assert "defaults" not in text


def test_the_page_tells_of_the_model_before_the_search(run):
    headings = [section.heading for section in run_page(run).sections]
    assert headings[:3] == ["The chosen model", "What drives it", "Where it fails"]
    assert headings[-1] == "The search"
    kinds = {chart.kind for chart in charts_of(run) if chart.is_in_report}
    assert kinds >= {"importance", "effects", "precision-recall", "thresholds", "calibration"}


def test_the_curves_are_those_of_the_stored_probabilities(run):
    stored = read_forecasts(run.folder)
    is_bad, said, weights = stored.true == 0, stored.probabilities[:, 0], stored.weights
    assert stored.classes == ["=bad", "good"] and 0 < is_bad.mean() < 0.5
    curve, _, own = run.plot("precision-recall").lines
    expected = metrics.average_precision_score(is_bad, said, sample_weight=weights)
    assert curve.get_label() == f"average precision {expected:.3f}"
    recall = metrics.recall_score(is_bad, said > 0.5, sample_weight=weights)
    assert own.get_xdata() == pytest.approx([100 * recall])
    stated, seen = run.plot("calibration").lines[-1].get_data()
    first = said < said.max() / 10
    assert stated[0] == pytest.approx(100 * np.average(said[first], weights=weights[first]))
    assert seen[0] == pytest.approx(100 * np.average(is_bad[first], weights=weights[first]))


@pytest.mark.parametrize("code", [0, 1])
@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "f1_macro", "roc_auc"])
def test_the_score_at_each_threshold_is_scikit_learn_s(scoring, code):
    rng = np.random.default_rng(0)
    said, true, weights = rng.integers(0, 9, 80) / 8, rng.integers(0, 2, 80), rng.random(80)
    forecasts = Forecasts(["a", "b"], true, np.column_stack([1 - said, said]), weights)
    cuts = cuts_of(forecasts, code)
    name, scores = scores_at(cuts, forecasts.classes, code, scoring)
    assert name == (f"f1:{'ab'[code]}" if scoring == "roc_auc" else scoring)
    function = getattr(metrics, f"{'f1' if name.startswith('f1') else name}_score")
    options = {"average": "macro"} if scoring == "f1_macro" else {}
    expected = [
        function(true == code, given, sample_weight=weights, **options)
        for given in forecasts.probabilities[:, code] >= cuts.thresholds[:, np.newaxis]
    ]
    assert scores == pytest.approx(expected)


@pytest.mark.parametrize(
    ("flags", "is_told"),
    [
        ("--data numbers.csv", True),
        ("--data numbers.csv --learner timbl", False),
        ("--data numbers.csv --pareto", False),
        ("--data rows.txt", False),
    ],
)
def test_a_table_of_numbers_without_a_learner_is_told_of_auto(gaopt, table, flags, is_told):
    X = np.random.default_rng(0).normal(size=(40, 3)).round(2)
    rows = [[*map(str, row), "ab"[int(row[0] > row[1])]] for row in X]
    write_rows(Path("numbers.csv"), [["p", "q", "r", "class"], *rows], ",")
    done = gaopt(f"evolve {flags} --budget 2 --folds 2 --jobs 1")
    assert done.code == 0 and ("--learner auto" in done.err) == is_told
