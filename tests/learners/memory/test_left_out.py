"""Leave-one-out equals training without the row."""

import pickle
from itertools import product
from random import Random

import numpy as np
import pytest

from learners import MemoryBasedClassifier
from learners.memory.fold import MemoryFold
from learners.memory.left_out import MemoryLeaveOneOut
from learners.memory.settings import ALGORITHMS, FEATURE_METRICS, METRICS, VOTINGS, WEIGHTINGS
from learners.table import encode_table
from tests.oracle import HAS_TIMBL, run_timbl, tied_split

VARIANTS = tuple(product((1, 2, 3, 7), VOTINGS))
POOLS = (
    list("ab"),
    list("abc"),
    list("abcdefghijklmnop"),
    [1, 2, 3],
    [*np.linspace(-3, 7, 25).tolist(), None, float("inf")],
    ["1", "1.0", "2", "2nd", "3", "4", "04", None],
    [0.5],
    ["a"],
)


def tie_heavy_table(rng):
    n_rows = rng.choice([2, 5, 12, 25, 40])
    columns = [rng.choices(rng.choice(POOLS), k=n_rows) for _ in range(rng.randint(1, 5))]
    for column in columns:
        if rng.random() < 0.3:
            column[rng.randrange(n_rows)] = rng.choice(["odd", "9", 99.0, None])
    columns.append(rng.choice(columns))  # Equal weights leave the order to the last bits.
    y = rng.choices("wxyz", [8, 8, rng.choice([0, 8]), 1], k=n_rows)
    return np.array(columns, dtype=object).T, np.array(y)


def random_params(rng, n_features):
    return MemoryBasedClassifier(
        algorithm=rng.choice(["ib1", "ib1", *ALGORITHMS]),
        metric=rng.choice([*METRICS]),
        weighting=rng.choice([*WEIGHTINGS]),
        tribl_depth=rng.randint(1, 3),
        min_value_count=rng.choice([1, 1, 2, 4]),
        n_bins=rng.choice([2, 3, 20]),
        prefer_exact_match=rng.random() < 0.2,
        feature_metrics=rng.choices([None, "numeric", *FEATURE_METRICS], k=n_features)
        if rng.random() < 0.5
        else None,
        feature_weights=rng.choices([0, 1, 1, 2.5], k=n_features) if rng.random() < 0.3 else None,
    ).get_params()


@pytest.mark.parametrize("seed", range(60))
def test_it_equals_a_fold_for_each_row(seed):
    rng = Random(seed)
    table = encode_table(*tie_heavy_table(rng))
    fast, rows = MemoryLeaveOneOut(table), np.arange(table.n_rows)
    folds = [MemoryFold(table, np.delete(rows, row), [row]) for row in rows]
    for _ in range(8):
        features = rng.sample(range(table.n_features), rng.randint(1, table.n_features))
        asked = features, random_params(rng, len(features)), rng.choice([VARIANTS, VARIANTS[:1]])
        for method in ("predict", "predict_proba"):
            expected = np.concatenate([getattr(fold, method)(*asked) for fold in folds], axis=1)
            np.testing.assert_array_equal(getattr(fast, method)(*asked), expected)


@pytest.mark.parametrize(("metric", "weighting"), [*product(METRICS, WEIGHTINGS)])
def test_it_equals_the_plain_fit(metric, weighting):
    X, y = tie_heavy_table(Random(f"{metric} {weighting}"))
    model = MemoryBasedClassifier(metric=metric, weighting=weighting, k=3, voting="inverse_linear")
    expected = [
        model.fit(np.delete(X, row, 0), np.delete(y, row)).predict(X[[row]])[0]
        for row in range(len(y))
    ]
    table = encode_table(X, y)
    fast = pickle.loads(pickle.dumps(MemoryLeaveOneOut(table)))
    (codes,) = fast.predict(range(X.shape[1]), model.get_params(), ((3, "inverse_linear"),))
    assert table.classes[codes].tolist() == expected


@pytest.mark.skipif(not HAS_TIMBL, reason="needs timbl")
@pytest.mark.parametrize("params", [{}, {"metric": "mvdm", "k": 3}, {"algorithm": "igtree"}])
def test_it_equals_timbl_trained_without_the_row(params):
    rows, _ = tied_split(0, 30, 0, 3)
    table, model = encode_table(rows[:, :-1], rows[:, -1]), MemoryBasedClassifier(**params)
    options = model.fit(rows[:, :-1], rows[:, -1]).timbl_options()
    expected = [run_timbl(np.delete(rows, row, 0), rows[[row]], options)[0] for row in range(30)]
    asked = range(table.n_features), model.get_params(), ((model.k, model.voting),)
    assert table.classes[MemoryLeaveOneOut(table).predict(*asked)[0]].tolist() == expected
