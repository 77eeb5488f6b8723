import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest

from learners import MemoryBasedClassifier
from learners.memory.fold import MemoryFold
from learners.table import encode_table
from tests import oracle

VARIANTS = tuple(product([3, 1, 11], oracle.VOTINGS))
DEFAULTS = MemoryBasedClassifier().get_params()


def tied_fold(seed):
    rows = np.vstack(oracle.tied_split(seed, 120, 40, 25))
    X, y = rows[:, :-1].astype(object), rows[:, -1]
    X[:, :3] = X[:, :3].astype(float)
    train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [110])
    X[test[0], 0] = "text"  # Outside the training rows, it must not make the column symbolic.
    table = encode_table(X, y)
    return X, y, train, test, table, MemoryFold(table, train, test)


@pytest.mark.parametrize("seed", range(30))
def test_every_variant_equals_plain_fit_and_predict(seed):
    X, y, train, test, table, fold = tied_fold(seed)
    features, params = oracle.random_setting(seed, 15)
    features = tuple(features[:: 1 if seed % 2 else -1])
    winners = fold.predict(features, DEFAULTS | params, VARIANTS)
    shares = fold.predict_proba(features, DEFAULTS | params, VARIANTS)
    assert np.array_equal(shares.argmax(axis=2), winners)
    for (k, voting), own_winners, own_shares in zip(VARIANTS, winners, shares, strict=True):
        model = MemoryBasedClassifier(**params | {"k": k, "voting": voting})
        model.fit(X[train][:, features], y[train])
        queries = X[test][:, features]
        assert np.array_equal(table.classes[own_winners], model.predict(queries))
        seen = np.isin(table.classes, model.classes_)
        assert np.array_equal(own_shares[:, seen], model.predict_proba(queries))
        assert not own_shares[:, ~seen].any()


def test_threads_share_a_fold():
    def predict(fold, seed):
        features, params = oracle.random_setting(seed, 15)
        return fold.predict(tuple(features), DEFAULTS | params, VARIANTS).tolist()

    shared, private = tied_fold(0)[-1], tied_fold(0)[-1]
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(predict, [shared] * 100, range(100)))
    assert threaded == [predict(private, seed) for seed in range(100)]


def test_a_pickled_fold_predicts_the_same():
    fold = tied_fold(1)[-1]
    copy = pickle.loads(pickle.dumps(fold))
    call = ((0, 4, 7), DEFAULTS, VARIANTS)
    assert np.array_equal(copy.predict(*call), fold.predict(*call))


def test_distances_outside_the_cache_are_the_same(monkeypatch):
    call = (tuple(range(15)), DEFAULTS | {"metric": "jeffrey", "min_value_count": 2}, VARIANTS)
    expected = tied_fold(2)[-1].predict_proba(*call)
    monkeypatch.setattr("learners.memory.model.CACHED_DISTANCES", 200)
    assert np.array_equal(tied_fold(2)[-1].predict_proba(*call), expected)


def test_words_as_values_need_no_value_by_value_table():
    tied_fold(0)[-1].predict((5,), DEFAULTS | {"metric": "mvdm"}, VARIANTS)  # Load the kernels.
    words = np.random.default_rng(0).integers(30_000, size=(60_000, 2))
    table = encode_table(words.astype(str), words[:, 0] % 7)
    tracemalloc.start()
    fold = MemoryFold(table, np.arange(200, 60_000), np.arange(200))
    winners = fold.predict((0, 1), DEFAULTS | {"metric": "mvdm"}, ((1, "majority"),))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # One full table would take 5 GB.
    assert (winners[0] == table.labels[:200]).mean() > 0.6


def test_no_test_rows_give_no_predictions():
    fold = MemoryFold(encode_table([["a"], ["b"]], [0, 1]), [0, 1], [])
    assert fold.predict((0,), DEFAULTS, VARIANTS).shape == (len(VARIANTS), 0)


@pytest.mark.parametrize(
    ("features", "variants", "message"),
    [
        ((), VARIANTS, "features must be"),
        ((15,), VARIANTS, "from 0 to 14"),
        ((-1,), VARIANTS, "from 0 to 14"),
        ((0,), (), "variants must be"),
        ((0,), ((0, "majority"),), "k must be"),
    ],
)
def test_bad_calls_are_refused(features, variants, message):
    with pytest.raises(ValueError, match=message):
        tied_fold(0)[-1].predict(features, DEFAULTS, variants)
