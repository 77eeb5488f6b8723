from itertools import product

import numpy as np
import pytest

from learners import MemoryBasedClassifier
from learners.memory.fold import MemoryFold
from learners.memory.layout import SCAN, TALLY, TRIE
from learners.memory.planning import Shape, choose_search
from learners.memory.settings import IB1, MVDM, OVERLAP, TRIBL2
from learners.table import encode_table
from tests import oracle
from tests.learners.test_naive_agreement import assert_agrees

SEARCHES = {"scan": SCAN, "tally": TALLY, "trie": TRIE}
DEFAULTS = MemoryBasedClassifier().get_params()


@pytest.fixture
def force(monkeypatch):
    def force(name):
        monkeypatch.setattr("learners.memory.model.choose_search", lambda *_: SEARCHES[name])

    return force


def assert_searches_agree(force, fold, features, params, variants):
    shares = []
    for name in SEARCHES if params["metric"] == "overlap" else ["scan", "trie"]:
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
    assert_searches_agree(force, fold, (3, 7, 3), params, ((1, "majority"), (3, "majority")))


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
        (TRIBL2, [OVERLAP] * 12, 80, 3000, 1, TRIE),
    ],
)
def test_the_search_suits_the_data(algorithm, metrics, n_values, n_rows, k, expected):
    shape = Shape(n_rows, n_classes=5, n_queries=1000)
    assert choose_search(algorithm, metrics, [n_values] * len(metrics), shape, k) == expected
