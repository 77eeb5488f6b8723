import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from gaopt import load_dataset
from learners import RipperClassifier
from learners.ripper import training


@parametrize_with_checks([RipperClassifier()])
def test_follows_the_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def diminutive():
    return load_dataset("diminutive")


@pytest.fixture
def letters():
    return np.random.default_rng(0).choice(list("abcdef"), (1500, 4))


def conditions(model):
    rules = model.rules_text().splitlines()[:-1]
    return {frozenset(rule[3:].split(" then ")[0].split(" and ")) for rule in rules}


def test_recovers_planted_nominal_rules_despite_noise(letters):
    y = ((letters[:, 0] == "a") & (letters[:, 1] == "b")) | (letters[:, 3] == "c")
    y[::50] ^= True
    model = RipperClassifier().fit(letters, y)
    assert conditions(model) == {frozenset({"f1 = a", "f2 = b"}), frozenset({"f4 = c"})}


def test_recovers_a_planted_negation_which_unseen_symbols_meet(letters):
    model = RipperClassifier().fit(letters, (letters[:, 0] == "a") & (letters[:, 2] != "d"))
    assert conditions(model) == {frozenset({"f1 = a", "f3 != d"})}
    rows = [["a", "a", "new", "a"], ["a", "a", None, "a"], ["new", "a", "a", "a"]]
    assert model.predict(rows).tolist() == [True, True, False]


def test_recovers_a_planted_interval_which_missing_numbers_miss():
    X = np.random.default_rng(0).integers(0, 20, (1500, 3)) / 2
    X[::17, 1] = np.nan
    model = RipperClassifier().fit(X, (X[:, 1] >= 3) & (X[:, 1] <= 5.5))
    assert conditions(model) == {frozenset({"f2 >= 3", "f2 <= 5.5"})}
    rows = [[0, number, 0] for number in (2.9, 3, 4.123, 5.5, 5.6, np.nan)]
    assert model.predict(rows).tolist() == [False, True, True, True, False, False]


def test_text_names_columns_and_counts_rows():
    words = ["New York"] * 20 + [None] * 30 + ["a"] * 40 + ["b"] * 41
    y = ["city"] * 20 + ["gap"] * 30 + ["word"] * 80 + ["city"]
    model = RipperClassifier().fit(pd.DataFrame({"token": words}), y)
    assert model.rules_text().splitlines() == [
        "if token = 'New York' then city  (20 right, 0 wrong)",
        "if token = <missing> then gap  (30 right, 0 wrong)",
        "else word  (80 right, 1 wrong)",
    ]
    assert model.rules_text(["w"]).startswith("if w = ")
    with pytest.raises(ValueError, match="feature_names"):
        model.rules_text(["one", "two"])


@pytest.mark.parametrize(
    "change",
    [
        {"class_order": "decreasing"},
        {"class_order": "mdl"},
        {"negation": False},
        {"simplification": 4.0},
        {"min_coverage": 20},
        {"optimization_passes": 0},
        {"random_state": 1},
    ],
    ids=str,
)
def test_each_option_changes_the_rules(diminutive, change):
    default = RipperClassifier().fit(diminutive.X, diminutive.y)
    changed = RipperClassifier(**change).fit(diminutive.X, diminutive.y)
    assert changed.rules_text() != default.rules_text()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("class_order", "+freq"),
        ("negation", "no"),
        ("simplification", -1),
        ("min_coverage", 0),
        ("optimization_passes", 1.5),
        ("random_state", -1),
    ],
)
def test_an_invalid_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be .*; got"):
        RipperClassifier(**{name: value}).fit([["a"], ["b"]], [0, 1])


def test_equal_generators_give_equal_rules(diminutive):
    models = [RipperClassifier(random_state=np.random.RandomState(seed)) for seed in (3, 3, 4)]
    first, again, other = (m.fit(diminutive.X, diminutive.y).rules_text() for m in models)
    assert first == again != other


def test_a_fit_that_outgrows_its_arrays_learns_the_same_rules(diminutive, monkeypatch):
    expected = RipperClassifier().fit(diminutive.X, diminutive.y).rules_text()
    monkeypatch.setattr(training, "_FIRST_SLOTS", 1)
    monkeypatch.setattr(training, "_FIRST_LENGTH", 1)
    assert RipperClassifier().fit(diminutive.X, diminutive.y).rules_text() == expected


def test_the_likeliest_class_is_the_prediction_even_for_a_minority_default():
    data = load_dataset("wsd-line")
    model = RipperClassifier(class_order="decreasing").fit(data.X, data.y)
    shares = pickle.loads(pickle.dumps(model)).predict_proba(data.X)
    assert (model.classes_[shares.argmax(axis=1)] == model.predict(data.X)).all()
    assert shares.min() > 0
    np.testing.assert_allclose(shares.sum(axis=1), 1)


@pytest.mark.parametrize("cell", ["same", 1.0, None])
def test_a_constant_column_leaves_only_the_default(cell):
    model = RipperClassifier().fit([[cell]] * 9, list("aaabbbbbb"))
    assert model.rules_text() == "always b  (6 right, 3 wrong)"
