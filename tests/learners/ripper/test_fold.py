import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gaopt import load_dataset
from learners import RipperClassifier
from learners.ripper.fold import RipperFold
from learners.table import encode_table

DEFAULTS = RipperClassifier().get_params()
ONE_VARIANT = ((),)


def mixed_rows(rng, n_rows):
    X = np.empty((n_rows, 5), dtype=object)
    X[:, 0] = [f"w{word}" for word in rng.zipf(1.3, n_rows)]
    X[:, 1] = rng.normal(size=n_rows).round(2)
    X[:, 2] = rng.choice(list("abc"), n_rows)
    X[:, 3] = rng.integers(0, 5, n_rows)
    X[:, 4] = X[:, 2]  # Ties with its twin.
    y = np.select([X[:, 0] == "w2", X[:, 1] > 0.7, (X[:, 2] != "a") & (X[:, 3] < 2)], [1, 2, 3], 4)
    X[rng.random(X.shape) < 0.05] = None
    return X, np.where(rng.random(n_rows) < 0.1, rng.integers(1, 5, n_rows), y)


@pytest.mark.parametrize("seed", range(24))
def test_the_fast_path_equals_fit_and_predict(seed):
    rng = np.random.default_rng(seed)
    X, y = mixed_rows(rng, 500)
    test, train = np.split(rng.permutation(500), [100])
    y[test[0]] = 0  # A class, and a symbol among numbers, that training never sees.
    X[test[1], 1] = "many"
    features = rng.permutation(5)[: rng.integers(1, 6)].tolist()
    model = RipperClassifier(
        class_order=("increasing", "decreasing", "mdl")[seed % 3],
        negation=seed % 2 == 0,
        simplification=rng.choice([0.5, 1.0]),
        random_state=seed,
    ).fit(X[train][:, features], y[train])

    table = encode_table(X, y)
    fold = pickle.loads(pickle.dumps(RipperFold(table, train, test)))
    (predicted,) = fold.predict(features, model.get_params(), ONE_VARIANT)
    (shares,) = fold.predict_proba(features, model.get_params(), ONE_VARIANT)
    assert table.classes[predicted].tolist() == model.predict(X[test][:, features]).tolist()
    assert shares[:, 1:].tolist() == model.predict_proba(X[test][:, features]).tolist()
    assert not shares[:, 0].any()


def test_threads_share_a_fold():
    table = encode_table(*mixed_rows(np.random.default_rng(0), 3000))
    fold = RipperFold(table, range(2500), range(2500, 3000))

    def predict(seed):
        return fold.predict_proba(range(5), DEFAULTS | {"random_state": seed}, ONE_VARIANT)

    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(predict, range(24))), list(map(predict, range(24))))


@pytest.mark.parametrize("features", [[5], [-1, 0]])
def test_a_column_that_does_not_exist_is_refused(features):
    fold = RipperFold(encode_table(*mixed_rows(np.random.default_rng(0), 20)), range(15), [16])
    with pytest.raises(ValueError, match="from 0 to 4"):
        fold.predict(features, DEFAULTS, ONE_VARIANT)


def interleaved_accuracy(name):
    data = load_dataset(name)
    table, rows = encode_table(data.X, data.y), np.arange(len(data))
    predicted = np.empty_like(rows)
    for part in range(10):
        fold = RipperFold(table, rows[rows % 10 != part], rows[part::10])
        predicted[part::10] = fold.predict(range(table.n_features), DEFAULTS, ONE_VARIANT)[0]
    return 100 * np.mean(predicted == table.labels)


def test_accuracy_on_diminutive_reaches_the_published_one():
    assert interleaved_accuracy("diminutive") >= 96.2


def test_mean_accuracy_on_word_senses_is_near_that_of_the_original_program():
    original = {"line": 20.97, "little": 72.82, "make": 47.07, "then": 66.46, "time": 47.75}
    gaps = [interleaved_accuracy(f"wsd-{word}") - score for word, score in original.items()]
    assert abs(np.mean(gaps)) <= 1.5
