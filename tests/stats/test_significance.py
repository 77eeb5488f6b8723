from itertools import product

import numpy as np
import pytest
from mlxtend.evaluate import combined_ftest_5x2cv, paired_ttest_5x2cv
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from statsmodels.regression.linear_model import GLS
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from gaopt.stats import significance
from gaopt.stats.metrics import Accuracy, ClassMetric
from tests.tallies import units_of


def accuracy(gold, predicted):
    return np.mean(gold == predicted)


def macro_f(gold, predicted):
    return np.mean(
        [
            2
            * np.sum((gold == c) & (predicted == c))
            / (np.sum(gold == c) + np.sum(predicted == c))
            for c in np.union1d(gold, predicted)
        ]
    )


METRICS = [(Accuracy(), accuracy), (ClassMetric("f1", "macro", 3), macro_f)]


@pytest.mark.parametrize("counts", [(0, 1), (0, 6), (12, 5), (470, 529), (470, 530), (900, 800)])
def test_mcnemar_is_statsmodels(counts):
    cells = [30, *counts, 7]
    a, b = (np.repeat(right, cells).astype(bool) for right in ([1, 1, 0, 0], [1, 0, 1, 0]))
    wanted = mcnemar(np.reshape(cells, (2, 2)), exact=sum(counts) < 1000).pvalue
    assert significance.mcnemar(a, b) == pytest.approx(wanted)


def test_the_paired_t_test_is_scipys():
    a, b = np.random.default_rng(0).normal(0.8, 0.03, (2, 10))
    assert significance.paired_t(a - b) == pytest.approx(stats.ttest_rel(a, b).pvalue)


@pytest.mark.parametrize(("repeats", "folds"), [(1, 10), (3, 5)])
def test_the_corrected_t_test_is_that_of_equally_correlated_folds(repeats, folds):
    """Nadeau and Bengio assume that any two folds correlate by the share of rows tested."""
    differences = np.random.default_rng(1).normal(0.02, 0.03, (repeats, folds))
    correlation = np.full((differences.size,) * 2, 1 / folds)
    np.fill_diagonal(correlation, 1)
    wanted = GLS(differences.ravel(), np.ones(differences.size), correlation).fit().pvalues[0]
    assert significance.paired_t(differences, 1 / (folds - 1)) == pytest.approx(wanted)


def test_one_fold_is_no_evidence():
    assert significance.paired_t(np.array([0.3])) is None


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (significance.five_by_two_t, paired_ttest_5x2cv),
        (significance.five_by_two_f, combined_ftest_5x2cv),
    ],
)
def test_the_5x2cv_tests_are_mlxtends(ours, theirs):
    X, y = make_classification(120, flip_y=0.2, random_state=0)
    scores = []

    def recording(model, X, y):
        scores.append(model.score(X, y))
        return scores[-1]

    learners = GaussianNB(), DecisionTreeClassifier(random_state=0)
    _, wanted = theirs(*learners, X, y, scoring=recording, random_seed=1)
    a, b = np.reshape(scores, (5, 2, 2)).transpose(2, 0, 1)
    assert 0 < wanted < 1
    assert ours(a - b) == pytest.approx(wanted)


@pytest.mark.parametrize(("metric", "score"), METRICS)
@pytest.mark.parametrize(("rows", "repeats"), [(9, 1), (9, 3), (30, 1), (30, 2)])
def test_randomisation_estimates_the_share_of_all_swaps(metric, score, rows, repeats):
    rng = np.random.default_rng(rows + repeats)
    gold, shape = rng.integers(0, 3, rows), (2, repeats, rows)
    skill = np.reshape([0.8, 0.1], (2, 1, 1))
    a, b = both = np.where(rng.random(shape) < skill, gold, rng.integers(0, 3, shape))
    unit = np.arange(rows) % 9
    gaps, truth = [], np.tile(gold, (repeats, 1))
    for swaps in product([False, True], repeat=9):
        swap = np.array(swaps)[unit]
        gaps.append(abs(score(truth, np.where(swap, b, a)) - score(truth, np.where(swap, a, b))))
    exact = np.mean(np.array(gaps) >= gaps[0] - 1e-9)
    units = units_of(metric, gold, both, unit if rows > 9 else None)
    error = np.sqrt(exact * (1 - exact) / 10_000)
    assert exact < 1
    assert significance.randomisation(metric, units, 0) == pytest.approx(
        exact, abs=4 * error + 1e-4
    )


def test_randomisation_follows_its_seed_and_never_gives_zero():
    gold = np.zeros(200, dtype=int)

    def p_value(errors, seed):
        both = np.stack([np.arange(200) < errors, np.arange(200) >= 190]).astype(int)
        return significance.randomisation(
            Accuracy(), units_of(Accuracy(), gold, both[:, None]), seed
        )

    assert p_value(14, seed=0) == p_value(14, seed=0) != p_value(14, seed=1)
    assert p_value(150, seed=0) == 1 / 10_001


@pytest.mark.parametrize("steps", [[3, -1, 4, 5, -2, 6, 7, 9], [1, 1, -1, 2, 0, 2, 3, 3, 0]])
def test_wilcoxon_is_the_share_of_all_sign_flips(steps):
    signed = np.array([step for step in steps if step])
    ranks = stats.rankdata(abs(signed))
    sums = np.array(list(product([-1, 1], repeat=len(ranks)))) @ ranks
    exact = np.mean(abs(sums) >= abs(np.sign(signed) @ ranks))
    base = np.linspace(0.1, 0.8, len(steps))  # Rounding errors must not break the ties.
    assert significance.wilcoxon(base + np.array(steps) / 100 - base) == pytest.approx(exact)


def test_friedman_is_the_textbook_statistic_with_ties():
    scores = np.random.default_rng(2).integers(0, 4, (8, 4)) / 10 + [0, 0, 0.1, 0.2]
    centred = stats.rankdata(scores.round(6), axis=1) - 2.5
    statistic = 3 * np.sum(centred.sum(axis=0) ** 2) / np.sum(centred**2)
    assert significance.friedman(scores) == pytest.approx(stats.chi2.sf(statistic, 3))


@pytest.mark.parametrize("p_values", [[0.03], [0.04, 0.001, 0.6, 0.04, 0.011, 1.0, 0.012]])
def test_holm_is_statsmodels(p_values):
    assert significance.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.filterwarnings("error")
def test_identical_systems_get_a_p_value_of_one():
    gold, predicted = np.random.default_rng(3).integers(0, 3, (2, 30))
    noise = np.full((5, 2), 0.1 + 0.2 - 0.3)
    p_values = [
        significance.mcnemar(gold == predicted, gold == predicted),
        significance.friedman(np.tile([[0.6], [0.7]], 3)),
    ]
    for differences in (np.zeros((5, 2)), noise):
        p_values += [
            significance.paired_t(differences),
            significance.paired_t(differences, 0.25),
            significance.five_by_two_t(differences),
            significance.five_by_two_f(differences),
            significance.wilcoxon(differences.ravel()),
        ]
    for (metric, _), groups in product(METRICS, (None, np.arange(30) // 4)):
        units = units_of(metric, gold, np.tile(predicted, (2, 1, 1)), groups)
        p_values.append(significance.randomisation(metric, units, 0))
    assert set(p_values) == {1}
