import numpy as np
import pytest

from learners import MemoryBasedClassifier
from tests import oracle
from tests.naive.memory import NaiveMemory


def assert_agrees(X, y, queries, params):
    model = MemoryBasedClassifier(**params).fit(X, y)
    naive = NaiveMemory(X, y, model.get_params())
    assert model.feature_weights_.tolist() == naive.weights
    assert list(model.feature_metrics_) == naive.metrics
    answers = model.predict(queries), model.predict_proba(queries), model.neighbors(queries)
    for query, label, shares, neighbors in zip(queries, *answers, strict=True):
        expected, scores, groups = naive.decide(query)
        assert label == expected == model.classes_[shares.argmax()]
        assert list(zip(neighbors.distances, neighbors.rows, strict=True)) == [
            (distance, row) for distance, rows in groups for row in sorted(rows)
        ]
        assert neighbors.classes.tolist() == [y[row] for row in neighbors.rows]
        if scores[expected] == max(scores.values()):  # Scores below 2**-52 can tie when unequal.
            expected_shares = [scores[name] / scores.total() for name in model.classes_]
            assert shares == pytest.approx(expected_shares, abs=1e-8)


@pytest.mark.parametrize("seed", range(150))
def test_mixed_columns_with_missing_values_and_multipliers(seed):
    rng = np.random.default_rng(seed)
    train, test = oracle.tied_split(seed, rng.choice([4, 30, 90]), 15, rng.choice([1, 3, 12]))
    features, params = oracle.random_setting(seed, 15)
    cells = np.vstack([train, test])[:, features].astype(object)
    for column in np.flatnonzero(rng.random(len(features)) < 0.3):
        cells[:, column] = [float(value) / 4 for value in cells[:, column]]
    cells[rng.random(cells.shape) < rng.choice([0, 0.1])] = None
    if seed % 2:
        params["feature_weights"] = rng.choice([0, 0.5, 1, 3], len(features)).tolist()
    rows = cells.tolist()
    assert_agrees(rows[: len(train)], train[:, -1].tolist(), rows[len(train) :], params)


@pytest.mark.parametrize("metric", ["overlap", "mvdm"])
@pytest.mark.parametrize("k", [1, 7, 400, 10**12])
def test_a_search_over_many_rows_loses_no_neighbor(metric, k):
    train, test = oracle.tied_split(k % 100, 2500, 4, 3)
    params = {"metric": metric, "k": k, "voting": "inverse_linear"}
    assert_agrees(train[:, :-1].tolist(), train[:, -1].tolist(), test[:, :-1].tolist(), params)


@pytest.mark.parametrize(("n_rows", "n_features", "n_classes"), [(20, 2000, 3), (1200, 2, 500)])
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_many_features_or_classes(n_rows, n_features, n_classes):
    rng = np.random.default_rng(0)
    rows = rng.choice(list("abcde"), (n_rows + 2, n_features)).tolist()
    labels = (np.arange(n_rows) % n_classes).tolist()
    assert_agrees(rows[2:], labels, rows[:2], {"metric": "mvdm", "k": 3})
