import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import get_scorer, jaccard_score
from sklearn.naive_bayes import GaussianNB

from gaopt.datasets.dataset import Dataset
from gaopt.stats.metrics import ClassMetric
from gaopt.stats.resampling import Units
from gaopt.tasks.table.scoring.scorers import Scoring
from tests.tables import write_rows

RNG = np.random.default_rng(0)
X = RNG.normal(size=(80, 2)).round(3)
Y = (X[:, 0] + RNG.normal(size=80) > 0.5).astype(int)
LINE = "evaluate --data rows.csv --test test.csv --learner sklearn.naive_bayes:GaussianNB --json"


def write(labels, y=Y):
    rows = [[*row, labels[code]] for row, code in zip(X.tolist(), y, strict=True)]
    for name, part in ("rows.csv", rows[:50]), ("test.csv", rows[50:]):
        write_rows(Path(name), [["a", "b", "class"], *part], ",")


@pytest.mark.parametrize(
    "scoring", ["average_precision", "neg_brier_score", "d2_brier_score", "jaccard", "f1", "recall"]
)
@pytest.mark.parametrize(
    ("labels", "suffix"), [(["0", "1"], ""), (["-1", "+1"], ""), (["well", "ill"], ":ill")]
)
def test_a_score_of_one_class_is_scikit_learns_on_numbers(gaopt, scoring, labels, suffix):
    write(labels)
    wanted = get_scorer(scoring)(GaussianNB().fit(X[:50], Y[:50]), X[50:], Y[50:])
    assert gaopt(f"{LINE} --scoring {scoring}{suffix}").json["score"] == pytest.approx(wanted)


def test_jaccard_takes_one_of_several_classes(gaopt):
    write("abc", y := Y + (X[:, 1] > 0))
    predicted = GaussianNB().fit(X[:50], y[:50]).predict(X[50:])
    wanted = jaccard_score(y[50:], predicted, average=None)[1]
    assert gaopt(f"{LINE} --scoring jaccard:b").json["score"] == pytest.approx(wanted)


def test_a_score_that_needs_a_class_says_so_before_the_search(gaopt):
    write(["no", "yes"])
    done = gaopt("evolve --data rows.csv --holdout 0 --scoring average_precision --out run")
    assert done.refused("average_precision:no") and not Path("run").exists()


def test_the_tallies_of_many_classes_stay_small():
    gold, guess = np.random.default_rng(0).integers(0, 2000, (2, 20_000))
    metric = ClassMetric("f1", "macro", 2000)
    tracemalloc.start()
    try:
        units = Units.of([[metric.tally_each(gold, guess)]])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert units.counts.sum() == 20_000 and peak < 20e6  # Dense tallies would take 960 MB.


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 5, 80)])
@pytest.mark.parametrize("groups", [None, np.sqrt(np.arange(80) * 3).astype(int)])
def test_the_parts_that_a_t_test_compares_average_to_the_score_of_all_rows(groups, weights):
    rows = Dataset(X, Y, ("a", "b"), groups=groups, weights=weights).take(np.arange(75))
    model, scoring = GaussianNB().fit(X, Y), Scoring("neg_log_loss", Y)
    whole = get_scorer("neg_log_loss")(model, rows.X, rows.y, sample_weight=rows.weights)
    assert scoring.judge_parts(model, rows).mean() == pytest.approx(whole)


def test_too_few_test_rows_give_no_p_value(gaopt):
    write(["0", "1"])
    line = "evolve --data rows.csv --learner tree --scoring neg_log_loss --holdout 0.02 --budget 2"
    printed = gaopt(line, "--folds", 2).out
    assert "too few" in printed and "p = " not in printed
