"""Errors are negated inside a search, and positive in all that a user gets."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import cross_val_predict

import gaopt
from gaopt import Dataset
from gaopt.extend import make_task
from gaopt.report.comparison_page import comparison_page
from gaopt.report.learning_curve import curve_table
from gaopt.report.run_page import run_page
from gaopt.report.summary import run_text
from gaopt.runs.journal import Journal
from gaopt.stats.display import show_score
from gaopt.stats.errors import ErrorMetric
from gaopt.stats.trial import Trial
from gaopt.studies.learning_curve import LearningCurveStudy
from gaopt.studies.options import HoldOut, RunOptions

QUICK = {"task": "regress", "folds": 2, "jobs": 1}


def prices(rows=200):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 3))
    y = 1e5 * (10 + 3 * X[:, 0] + rng.normal(size=rows))
    return Dataset(X, y, ("size", "age", "noise"), "houses", "price")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    data = replace(prices(), weights=np.random.default_rng(1).uniform(0.1, 3, 200))
    out = tmp_path_factory.mktemp("regress")
    return gaopt.evolve(data, learner="tree", method="grid", out=out, report=False, **QUICK)


def stored_predictions(run):
    rows = list(csv.DictReader((run.folder / "predictions.csv").read_text().splitlines()))
    return {name: np.array([float(row[name]) for row in rows]) for name in rows[0]}


def test_the_test_scores_are_scikit_learn_s_on_the_stored_predictions(run):
    result, stored = run.result, stored_predictions(run)
    assert np.array_equal(stored["true"], prices().y[stored["row"].astype(int) - 1])
    expected = [
        score(stored["true"], stored["predicted"], sample_weight=stored["weight"])
        for score in (root_mean_squared_error, mean_absolute_error, r2_score)
    ]
    assert [each["score"] for each in result["further_scores"]] == pytest.approx(expected)
    assert result["test_score"] == pytest.approx(expected[0])
    assert 0 < result["test_interval"][0] < expected[0] < result["test_interval"][1]
    assert result["test_score"] < result["majority_score"]


def test_only_the_journal_negates_errors(run):
    result, fits = run.result, Journal(run.folder / "journal.jsonl").fits
    assert result["search_score"] == min(-fit.score for fit in fits) == run.history[-1]["best"]
    assert 0 < result["search_score"] < result["default_search_score"]
    gain = result["test_score"] - result["default_score"]
    assert result["against_default"]["difference"] == pytest.approx(gain)
    assert gain < 0
    assert result["beats_default"] == (result["against_default"]["p_value"] < 0.05)
    for text in (run_text(result), " ".join(run_page(run).verdict)):
        assert all(word in text for word in ("mean", "weighted", "approximate randomisation"))
        assert "majority" not in text


def test_figures_show_positive_errors_and_the_residuals(run):
    ax = run.plot("fitness")
    low, high = ax.get_ylim()
    assert 0 < low < ax.lines[0].get_ydata()[-1] == run.result["search_score"] < high
    stars = run.plot("parameters").lines[-1].get_xdata()
    assert min(stars) == run.result["search_score"]
    stored = stored_predictions(run)
    x, y = np.transpose(run.plot("residuals").collections[0].get_offsets())
    assert np.allclose([x, y], [stored["predicted"], stored["true"] - stored["predicted"]])


def test_a_comparison_prefers_the_smaller_error(tmp_path):
    methods, learners = ["mean", "default", "grid"], "tree,ridge"
    compared = gaopt.compare(
        prices(), learner=learners, methods=methods, outer_folds=2, out=tmp_path, **QUICK
    )
    scores = {name: each["test_score"] for name, each in compared.methods.items()}
    assert 0 < scores["ridge/grid"] < scores["tree/grid"] < scores["tree/default"] < scores["mean"]
    for pair in compared.pairs:
        assert pair["difference"] == pytest.approx(scores[pair["a"]] - scores[pair["b"]])
    for each in compared.methods.values():
        assert each["optimism"] == pytest.approx(each["test_score"] - each["search_score"])
        assert each["interval"][0] < each["test_score"] < each["interval"][1]
    assert set(compared.result["diagnosis"]["leaders"].values()) == {"ridge"}
    assert compared.verdict.startswith("Grid search (tree) beats the default learner (tree)")
    assert "majority" not in repr(compared)

    run = gaopt.load_run(tmp_path)
    (winners,) = comparison_page(run).sections[-1].exhibits
    searches = [s for s in run.result["datasets"]["houses"]["searches"] if s["method"] == "grid"]
    assert len(winners.table.rows) == len(searches) == 4
    assert winners.table.rows[-1][4] == f"alpha={searches[-1]['params']['alpha']}"
    low, high = run.plot("fits-tree").get_ylim()
    assert 0 < low < compared.methods["tree/grid"]["search_score"] < high


def test_r2_pools_over_outer_folds():
    data = prices(60)
    options = {**QUICK, "scoring": "r2", "split": "blocks", "outer_folds": 3}
    compared = gaopt.compare(data, learner=Ridge(), methods=["default"], **options)
    expected = r2_score(data.y, cross_val_predict(Ridge(), data.X, data.y, cv=3))
    assert compared.methods["default"]["test_score"] == pytest.approx(expected)


def test_a_learning_curve_s_best_is_its_smallest_error(tmp_path):
    options = RunOptions(task="regress", budget=2, jobs=1)
    study = LearningCurveStudy(prices(), options, [100], HoldOut())
    with study.claim(tmp_path) as journal:
        result = study.save(journal, list(study.points(journal))).result
    band, default = result["points"][0]["parameters"], result["points"][0]["default"]
    assert 0 < band["min"] <= default < band["max"]
    assert float(curve_table(result).rows[0][3]) == pytest.approx(band["min"], abs=1)


def test_folds_share_out_the_quantiles_and_follow_the_seed():
    data = prices(100)
    first, second = (make_task(data, task="regress", folds=5, seed=seed).folds for seed in (0, 1))
    assert not np.array_equal(first[0][1], second[0][1])
    decile = (stats.rankdata(data.y).astype(int) - 1) // 10
    assert all(np.bincount(decile[test]).tolist() == [2] * 10 for _, test in first)


@pytest.mark.parametrize(("rows", "scale"), [(300, 1e-4), (3000, 1e6)])
def test_the_paired_test_and_the_interval_agree_with_student_s(rows, scale):
    rng, metric = np.random.default_rng(3), ErrorMetric("mae")
    a, b = scale * rng.normal(size=(2, rows))
    b *= 1 + 1.5 / rows**0.5
    first, second = (Trial(metric, metric.tally_each(0 * e, e), None, e) for e in (a, b))
    expected = stats.ttest_rel(abs(a), abs(b)).pvalue
    assert first.against(second, 0)[:2] == ("randomisation", pytest.approx(expected, abs=0.03))
    assert first.against(first, 0)[1] == 1
    reach = 1.96 * stats.sem(abs(a))
    assert reach < np.ptp(first.interval(0)) / 2 < 1.15 * reach  # It allows for one more error.


@pytest.mark.parametrize(
    ("score", "text"),
    [(-0.000312456, "0.00031246"), (250_000.4, "250000"), (3.14159, "3.1416"), (2e-9, "2e-09")],
)
def test_errors_of_any_size_keep_their_digits(score, text):
    assert show_score(score, "rmse") == text
