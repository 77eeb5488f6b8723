"""Intervals cover the truth, stay in their range and have a width."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from gaopt.stats.errors import ErrorMetric
from gaopt.stats.intervals import score_interval
from gaopt.stats.metrics import SHARE, ClassMetric, Ratio, Tallies
from gaopt.stats.scorer_bootstrap import Sample, auc_judge
from tests.stats.coverage_study import Case, measure


@pytest.mark.parametrize(
    ("case", "scoring", "widest"),
    [
        (Case("few groups", (), 7, 12, alike=0.9), "accuracy", 0.55),
        (Case("a rare class", (), 100, shares=(0.96, 0.04)), "f1_macro", 0.6),
        (Case("mostly perfect", (), 30, signal=2.6), "roc_auc", 0.15),
        (Case("heavy tails", (), 60, tail=5), "rmse", 1.3),
    ],
)
def test_intervals_cover_the_truth(case, scoring, widest):
    score, difference = measure(case, scoring, trials=60, seed=7, size=50_000)
    assert min(score[0], difference[0]) >= 0.9  # So few trials cannot tell 92% from 95%.
    assert score[1] < widest and score[2] == 0


def test_a_perfect_tagger_gets_the_rule_of_three_for_its_sentences():
    low, high = score_interval(Ratio(), [Tallies(np.full((100, 2), 12.0))], None, 0)
    assert (low, high) == (pytest.approx(0.97, abs=0.005), 1)


@pytest.mark.parametrize("seed", range(12))
def test_an_interval_of_few_rows_has_a_width_and_stays_in_range(seed):
    rng = np.random.default_rng(seed)
    gold = rng.integers(0, 3, 5 + seed)
    predicted = [gold, (gold + 1) % 3, rng.permutation(gold)][seed % 3]
    groups = np.arange(len(gold)) % 5 if seed % 2 else None
    for metric in (ClassMetric("f1", over, 3) for over in ("macro", "micro", gold[0])):
        low, high = score_interval(metric, [metric.tally_each(gold, predicted)], groups, 0)
        assert 0 <= low < high <= 1
    for name, top in ("rmse", 0), ("r2", 1):
        tallies = ErrorMetric(name).tally_each(gold * 1.0, rng.normal(gold, 0.1))
        low, high = score_interval(ErrorMetric(name), [tallies], groups, 0)
        assert low < high <= top


def test_the_quick_auc_is_scikit_learns_with_ties_and_weights():
    rng = np.random.default_rng(0)
    gold, answers, times = rng.integers(0, [[2], [6], [3]], (3, 80))
    weights = rng.random(80)
    wanted = roc_auc_score(gold, answers, sample_weight=weights * times)
    assert auc_judge(gold == 1, answers, weights)(times) == pytest.approx(wanted)


def test_the_paired_bootstrap_of_auc_agrees_with_delong():
    rng = np.random.default_rng(1)
    gold = np.arange(1200) % 3 == 0
    a = gold + rng.normal(size=1200)
    b = a + 0.5 * rng.normal(size=1200)
    wins = np.subtract(*((s[gold, None] > s[~gold]) * 1.0 for s in (a, b)))
    error = np.hypot(stats.sem(wins.mean(axis=0)), stats.sem(wins.mean(axis=1)))
    first, second = (
        Sample(gold, keeps_shares=True).estimate(
            roc_auc_score(gold, s), auc_judge(gold, s, None), SHARE, 0
        )
        for s in (a, b)
    )
    assert np.ptp((first - second).interval()) / 2 == pytest.approx(1.96 * error, rel=0.15)


@pytest.mark.parametrize("keeps_shares", [False, True])
def test_a_resample_keeps_groups_whole_and_every_class(keeps_shares):
    groups, gold, drawn = np.arange(40) // 4, np.arange(40) == 5, []
    sample = Sample(gold, groups, keeps_shares=keeps_shares)
    sample.estimate(0.5, lambda times: drawn.append(times) or 0.5, SHARE, 0)
    drawn = np.reshape(drawn, (-1, 10, 4))
    assert not np.ptp(drawn, axis=2).any() and drawn[:, 1].all()
    assert (drawn[:, 1] == 1).all() == keeps_shares
