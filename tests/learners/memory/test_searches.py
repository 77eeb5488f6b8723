from itertools import product

import numpy as np
import pytest

from learners import MemoryBasedClassifier
from learners.memory.fold import MemoryFold
from learners.memory.layout import BOXES, SCAN, TALLY, TRIE
from learners.memory.planning import Shape, choose_search
from learners.memory.settings import IB1, MVDM, NUMERIC, OVERLAP, TRIBL2
from learners.table import encode_table
from tests import oracle
from tests.learners.memory.test_naive_agreement import assert_agrees

SEARCHES = {"scan": SCAN, "tally": TALLY, "trie": TRIE, "boxes": BOXES}
DEFAULTS = MemoryBasedClassifier().get_params()


@pytest.fixture
def force(monkeypatch):
    def force(name):
        monkeypatch.setattr("learners.memory.model.choose_search", lambda *_: SEARCHES[name])

    return force


def assert_searches_agree(force, fold, features, params, variants, names=SEARCHES):
    shares = []
    for name in names:
        if name != "tally" or params["metric"] == "overlap":
            force(name)
            shares.append(fold.predict_proba(features, DEFAULTS | params, variants))
    assert all(np.array_equal(shares[0], other) for other in shares[1:])


def split_fold(rows, n_train):
    table = encode_table(rows[:, :-1], rows[:, -1])
    return MemoryFold(table, np.arange(n_train), np.arange(n_train, len(rows)))


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_each_search_agrees_with_the_naive_learner(force, search, seed):
    force(search)
    rng = np.random.default_rng(seed)
    train, test = oracle.tied_split(seed, rng.choice([5, 64, 300]), 10, rng.choice([1, 3, 90]))
    features, params = oracle.random_setting(seed, 15)
    params["algorithm"] = "ib1"
    if search == "tally":
        params |= {"metric": "overlap", "feature_metrics": None}
    if seed % 2:
        params["feature_weights"] = rng.choice([0, 1e-17, 1, 1e6], len(features)).tolist()
    X, queries = train[:, features].tolist(), test[:, features].tolist()
    assert_agrees(X, train[:, -1].tolist(), queries, params)


@pytest.mark.parametrize("seed", range(40))
def test_the_searches_agree_on_every_variant(force, seed):
    fold = split_fold(np.vstack(oracle.tied_split(seed, 1500, 150, [2, 30, 200][seed % 3])), 1500)
    features, params = oracle.random_setting(seed, 15, paper_grid=True)
    k_values = [*oracle.K_VALUES, 400][: 1 + seed % 11]
    assert_searches_agree(force, fold, features, params, tuple(product(k_values, oracle.VOTINGS)))


@pytest.mark.parametrize("metric", ["overlap", "mvdm"])
@pytest.mark.parametrize("weights", [[0, 0, 0], [1e-310] * 3, [1e300, 1, 1e300], [1, 2, 5]])
def test_extreme_weights_and_a_repeated_feature(force, metric, weights):
    fold = split_fold(np.vstack(oracle.tied_split(0, 400, 100, 5)), 400)
    params = {"metric": metric, "weighting": "none", "feature_weights": weights}
    variants = ((1, "majority"), (3, "majority"))
    assert_searches_agree(force, fold, (3, 7, 4), params, variants)
    assert_searches_agree(force, fold, (3, 7, 3), params, variants)


@pytest.mark.parametrize("search", ["scan", "trie", "boxes"])
def test_a_feature_that_is_passed_twice_counts_as_two_columns(force, search):
    force(search)
    rows, twice = np.vstack(oracle.tied_split(0, 400, 100, 5)), [3, 7, 3]
    params = DEFAULTS | {"feature_weights": [1, 2, 5], "feature_metrics": ["mvdm", None, None]}
    copied = split_fold(rows[:, [*twice, -1]], 400)
    variants = ((3, "inverse_distance"),)
    wanted = copied.predict_proba(range(3), params, variants)
    assert np.array_equal(split_fold(rows, 400).predict_proba(twice, params, variants), wanted)


@pytest.mark.parametrize("seed", range(24))
def test_boxes_lose_no_neighbor_among_awkward_numbers_and_many_values(force, seed):
    rng, n_rows = np.random.default_rng(seed), 900
    numbers = rng.normal(size=(n_rows, 3)).round([1, 3, 12][seed % 3])
    numbers[:, 0] = numbers[:, 0] * rng.choice([1e-9, 1, 1e200]) + rng.choice([0, 1e3])
    numbers[rng.integers(n_rows, size=3), 1] = rng.choice([1, -1e9, 1e300])
    numbers[rng.random(numbers.shape) < seed % 2 / 10] = np.nan
    numbers[800:820] *= 7  # Beyond the training range.
    symbols = rng.integers([500, 60, 1, rng.choice([2, 20])], size=(n_rows, 4)).astype(str)
    symbols[-5:, 2] = "unseen"
    fold = split_fold(np.hstack([numbers.astype(object), symbols]), 800)
    features = rng.permutation(6)[: rng.integers(1, 7)].tolist()
    metric = ["mvdm", "jeffrey", "jensen_shannon", "overlap"][seed % 4]
    params = {"metric": metric, "min_value_count": int(rng.integers(1, 4))}
    variants = ((1, "majority"), (4, "inverse_distance"))
    assert_searches_agree(force, fold, features, params, variants, ["trie", "boxes"])


@pytest.mark.skipif(not oracle.HAS_TIMBL, reason="timbl is not on PATH")
@pytest.mark.parametrize("metric", ["numeric", "mvdm"])
def test_boxes_predict_as_timbl_does(force, metric):
    force("boxes")
    rows = np.random.default_rng(0).integers([700, 700, 700, 4], size=(2200, 4)).astype(str)
    train, test = rows[:2000], rows[2000:]
    model = MemoryBasedClassifier(feature_metrics=[metric] * 3, k=3).fit(train[:, :3], train[:, 3])
    expected = oracle.run_timbl(train, test, model.timbl_options())
    assert model.predict(test[:, :3]).tolist() == expected


def test_more_values_than_the_scan_keeps_rows_for(force):
    rng = np.random.default_rng(0)
    rows = rng.integers([400, 400, 6], size=(21_000, 3)).astype(str)
    fold = split_fold(rows, 20_000)
    assert_searches_agree(force, fold, (0, 1), {"metric": "mvdm"}, ((5, "inverse_linear"),))


@pytest.mark.parametrize(
    ("algorithm", "metrics", "n_values", "n_rows", "k", "expected"),
    [
        (IB1, [OVERLAP] * 12, 80, 3000, 45, TALLY),
        (IB1, [OVERLAP] * 17, 80, 3000, 45, SCAN),
        (IB1, [OVERLAP] * 2, 2**16, 100_000, 45, TRIE),
        (IB1, [OVERLAP, MVDM], 80, 3000, 1, SCAN),
        (IB1, [OVERLAP] * 12, 80, 100_000, 1, TRIE),
        (IB1, [MVDM] * 12, 80, 100_000, 7, TRIE),
        (IB1, [MVDM] * 2000, 80, 100_000, 7, SCAN),
        (IB1, [NUMERIC] * 8, 90_000, 100_000, 1, BOXES),
        (IB1, [MVDM] * 6, 10_000, 100_000, 7, BOXES),
        (TRIBL2, [OVERLAP] * 12, 80, 3000, 1, TRIE),
    ],
)
def test_the_search_suits_the_data(algorithm, metrics, n_values, n_rows, k, expected):
    shape = Shape(n_rows, n_classes=5, n_queries=1000)
    assert choose_search(algorithm, metrics, [n_values] * len(metrics), shape, k) == expected


@pytest.mark.parametrize("seed", range(60))
def test_a_class_that_skips_the_count_of_votes_would_have_won_it(seed):
    """Shares always take the count. Large weights make decaying votes too small to tell apart."""
    rng = np.random.default_rng(seed)
    rows = np.vstack(oracle.tied_split(seed, 400, 150, [2, 3, 8][seed % 3]))
    rows[:, -1] = np.where(rng.random(len(rows)) < 0.75, rows[:, 0] == rows[0, 0], rows[:, -1])
    features, params = oracle.random_setting(seed, 15)
    features = sorted({0, *features})
    weights = rng.choice([[1], [100], [1e17], [1e-17, 1], [1e308]][seed % 5], len(features))
    params = DEFAULTS | params | {"feature_metrics": None, "feature_weights": weights.tolist()}
    variants = tuple(product([1, 2, 3, 9][: 1 + seed % 4], oracle.VOTINGS))
    fold = split_fold(rows, 400)
    shares = fold.predict_proba(features, params, variants)
    winners = fold.predict(features, params, variants)
    for place, variant in enumerate(variants):
        assert np.array_equal(winners[place], fold.predict(features, params, (variant,))[0])
    own = np.take_along_axis(shares, winners[..., np.newaxis], axis=2)[..., 0]
    assert not (own < shares.max(axis=2)).any()
