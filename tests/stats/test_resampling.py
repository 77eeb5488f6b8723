import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

from gaopt.stats import intervals, resampling
from gaopt.stats.metrics import Accuracy, ClassMetric
from gaopt.stats.resampling import Units
from tests.tallies import repeats_of, units_of

MACRO_F = ClassMetric("f1", "macro", 3)


def outputs(rows, systems=1, repeats=1):
    rng = np.random.default_rng(0)
    gold, shape = rng.integers(0, 3, rows), (systems, repeats, rows)
    return gold, np.where(rng.random(shape) < 0.6, gold, rng.integers(0, 3, shape))


def interval(metric, gold, predicted, groups, seed):
    return intervals.score_interval(metric, repeats_of(metric, gold, predicted), groups, seed)


def macro_f(gold, predicted):
    sizes = [((gold == c).sum(-1) + (predicted == c).sum(-1)) for c in range(3)]
    return sum(2 * ((gold == c) & (predicted == c)).sum(-1) / sizes[c] for c in range(3)) / 3


@pytest.mark.parametrize("grouped", [False, True])
def test_units_add_up_to_the_score_over_all_repeats(grouped):
    gold, predicted = outputs(90, systems=2, repeats=3)
    groups = np.arange(90) % 40 if grouped else None
    references = {Accuracy(): accuracy_score, MACRO_F: lambda *y: f1_score(*y, average="macro")}
    for metric, reference in references.items():
        units = units_of(metric, gold, predicted, groups)
        assert units.counts.sum() == (40 if grouped else 90)
        wanted = [reference(np.tile(gold, 3), system.ravel()) for system in predicted]
        assert metric.value(units.totals) == pytest.approx(wanted)


def test_batches_add_up_and_stay_small():
    sizes = list(Units([np.zeros((3000, 2))] * 2, np.ones(3000, dtype=int)).batches(10_000))
    assert sum(sizes) == 10_000
    assert max(sizes) < 1000


@pytest.mark.parametrize(("correct", "total"), [(0, 7), (7, 7), (31, 50), (3863, 3949)])
def test_wilson_interval_is_statsmodels(correct, total):
    wanted = pytest.approx(proportion_confint(correct, total, method="wilson"))
    assert resampling.wilson_interval(correct, total) == wanted
    predicted = (np.arange(total) >= correct).astype(int)[np.newaxis]
    assert interval(Accuracy(), np.zeros(total, int), predicted, None, 0) == wanted


def scipy_interval(samples, statistic):
    result = stats.bootstrap(samples, statistic, paired=True, method="percentile", random_state=0)
    return tuple(result.confidence_interval)


def assert_a_little_wider(found, wanted):
    assert found[0] < wanted[0] < wanted[1] < found[1]
    assert np.ptp(found) < 1.2 * np.ptp(wanted)


def test_the_interval_of_an_f_score_is_a_little_wider_than_scipys():
    gold, predicted = outputs(200)
    wanted = scipy_interval((gold, predicted[0, 0]), lambda g, p, axis: macro_f(g, p))
    found = interval(MACRO_F, gold, predicted[0], None, 0)
    assert_a_little_wider(found, wanted)


def test_groups_are_resampled_whole():
    rng = np.random.default_rng(1)
    sizes = rng.integers(1, 12, 60)
    groups = rng.permutation(np.repeat(np.arange(60), sizes))
    right = rng.random(len(groups)) < rng.choice([0.2, 0.95], 60)[groups]
    hits = np.bincount(groups, right)
    wanted = scipy_interval((hits, sizes), lambda h, n, axis: h.sum(axis) / n.sum(axis))
    found = interval(Accuracy(), np.ones_like(groups), right[None] * 1, groups, 0)
    assert_a_little_wider(found, wanted)


def test_repeating_the_same_predictions_does_not_narrow_the_interval():
    gold, predicted = outputs(200)
    share = np.mean(predicted == gold)
    exact = np.array(stats.binom.interval(0.95, 200, share)) / 200
    found = interval(Accuracy(), gold, np.tile(predicted[0], (5, 1)), None, 0)
    assert found == pytest.approx(exact, abs=0.01)  # Two rows.


def test_the_bootstrap_keeps_systems_paired_and_follows_its_seed():
    gold, predicted = outputs(200, systems=2)
    units = units_of(MACRO_F, gold, predicted)
    scores, again, other = (resampling.bootstrap_scores(MACRO_F, units, s) for s in (0, 0, 1))
    assert np.array_equal(scores, again)
    assert not np.array_equal(scores, other)
    wanted = scipy_interval(
        (gold, *predicted[:, 0]), lambda g, a, b, axis: macro_f(g, a) - macro_f(g, b)
    )
    found = np.percentile(scores[:, 0] - scores[:, 1], [2.5, 97.5])
    assert found == pytest.approx(wanted, abs=0.005)


def test_t_interval_is_statsmodels_and_the_correction_widens_it():
    scores = np.random.default_rng(2).normal(0.8, 0.05, 10)
    assert resampling.standard_error(scores) == pytest.approx(stats.sem(scores))
    low, high = DescrStatsW(scores).tconfint_mean()
    assert intervals.t_interval(scores.mean(), scores) == pytest.approx((low, high))
    corrected = intervals.t_interval(scores.mean(), scores, overlap=1 / 9)
    assert np.ptp(corrected) == pytest.approx((high - low) * np.sqrt(1 + 10 / 9))


@pytest.mark.parametrize("scores", [[0.5], [0.5, np.nan], [0.5, 0.5, 0.5]])
def test_scores_without_a_spread_have_no_interval(scores):
    assert intervals.t_interval(0.5, np.array(scores)) is None
