"""Each head answers as its estimator does, also on rows that neither has seen, and once stored."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn import dummy, ensemble, linear_model, naive_bayes, neural_network, svm, tree
from sklearn.base import clone, is_classifier
from xgboost import XGBClassifier, XGBRegressor

from gaopt import MemoryBasedClassifier, RipperClassifier
from gaopt.models.heads import trees
from gaopt.models.heads.bagged import bagged_head
from gaopt.models.packing import pack, unpack
from gaopt.registry import resolve
from gaopt.tasks.entrants import recognise
from tests import oracle

pytestmark = pytest.mark.filterwarnings("ignore")
BOOSTING = {"max_iter": 8, "min_samples_leaf": 3, "categorical_features": [1, 3]}
TAKE_HOLES = [
    tree.DecisionTreeClassifier(),
    tree.DecisionTreeRegressor(max_depth=5),
    ensemble.RandomForestClassifier(7, min_samples_leaf=2, class_weight="balanced"),
    ensemble.ExtraTreesRegressor(7),
    ensemble.HistGradientBoostingClassifier(**BOOSTING),
    ensemble.HistGradientBoostingRegressor(**BOOSTING),
    ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=5),
    LGBMClassifier(n_estimators=5, verbosity=-1, n_jobs=1),
    LGBMRegressor(n_estimators=5, verbosity=-1, n_jobs=1),
    XGBClassifier(n_estimators=5, n_jobs=1),
    XGBRegressor(n_estimators=5, n_jobs=1),
    RipperClassifier(),
    dummy.DummyClassifier(),
    dummy.DummyRegressor(),
]
TAKE_SPARSE = [
    ensemble.RandomForestRegressor(5),
    linear_model.LogisticRegression(),
    linear_model.Perceptron(),
    linear_model.Ridge(),
    naive_bayes.MultinomialNB(),
    neural_network.MLPClassifier((6, 4), "tanh", max_iter=20),
    neural_network.MLPClassifier((6,), "logistic", max_iter=20),
    *(svm.SVC(kernel=kernel) for kernel in ("rbf", "linear", "poly", "sigmoid")),
    svm.SVR(),
    svm.SVR(kernel="linear"),
]


def drawn(seed, n_classes, has_holes):
    rng = np.random.default_rng(seed)
    X = rng.random((400, 5)) * (rng.random((400, 5)) < 0.8)
    X[:, [1, 3]] = rng.choice([0, 1, 2, 5, 40], (400, 2))
    signal = X[:, 0] + X[:, 2] + (X[:, 1] == 2) + rng.random(400) / 2
    X[350:, 1] = 7  # An unseen category.
    if has_holes:
        X[rng.random(X.shape) < 0.1] = np.nan
    classes = np.argsort(np.argsort(signal)) * n_classes // 400
    return X, classes, signal


def assert_alike(estimator, head, X):
    head = unpack(pack(head))
    if not is_classifier(estimator):
        assert head.scores(X)[:, 0] == pytest.approx(estimator.predict(X), abs=1e-6)
        return
    assert estimator.classes_[head.choose(X)].tolist() == estimator.predict(X).tolist()
    assert head.gives_probabilities == hasattr(estimator, "predict_proba")
    if head.gives_probabilities:
        assert head.scores(X) == pytest.approx(estimator.predict_proba(X), abs=1e-6)


def fitted(estimator, X, classes, signal):
    y = classes if is_classifier(estimator) else signal
    seed = {"random_state": 0} if "random_state" in estimator.get_params() else {}
    return clone(estimator).set_params(**seed).fit(X[:200], y[:200])


def head_of(estimator):
    return resolve(recognise(estimator).head)(estimator)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("estimator", TAKE_HOLES, ids=lambda each: type(each).__name__)
def test_with_holes_and_categories(estimator, n_classes):
    X, *targets = drawn(n_classes, n_classes, has_holes=True)
    model = fitted(estimator, X, *targets)
    assert_alike(model, head_of(model), X)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("estimator", TAKE_SPARSE, ids=lambda each: type(each).__name__)
def test_dense_and_sparse(estimator, n_classes, form):
    X, *targets = drawn(n_classes, n_classes, has_holes=False)
    X = form(np.minimum(X, 3))
    model = fitted(estimator, X, *targets)
    assert_alike(model, head_of(model), X)


@pytest.mark.parametrize(
    "bag",
    [
        ensemble.BaggingClassifier(tree.DecisionTreeClassifier(), 4),
        ensemble.BaggingClassifier(linear_model.Perceptron(), 4),
        ensemble.BaggingClassifier(RipperClassifier(), 4),
        ensemble.BaggingRegressor(linear_model.Ridge(), 4),
    ],
)
def test_a_bag_whose_draws_may_lack_a_class(bag):
    X, classes, signal = drawn(0, 3, has_holes=False)
    classes = classes + 1
    classes[0] = 0
    model = fitted(bag, X, classes, signal)
    assert_alike(model, bagged_head(model, head_of), X)


@pytest.mark.parametrize("to_compile", [1, 10**7])
def test_trees_answer_alike_in_batches_of_any_size(monkeypatch, to_compile):
    monkeypatch.setattr(trees, "_WALKS_TO_COMPILE", to_compile)
    X, *targets = drawn(0, 3, has_holes=True)
    model = fitted(TAKE_HOLES[2], X, *targets)
    for walks in (1, 3, 150, 1000):
        monkeypatch.setattr(trees, "_WALKS_AT_ONCE", walks)
        assert_alike(model, head_of(model), X[:160])


def test_a_threshold_parts_neighbouring_numbers_as_scikit_learn_does():
    low = np.float32(1000.001)
    X = np.array([[low], [np.nextafter(low, np.float32(2000))]])
    for rows in (X, np.nextafter(X, np.float32(2000))):  # Their middle rounds up, or down.
        model = tree.DecisionTreeClassifier().fit(rows, [0, 1])
        assert head_of(model).choose(rows.astype(float)).tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(12))
def test_the_memory_based_learner_under_any_setting(seed):
    train, test = oracle.tied_split(seed, 200, 60, 4)
    features, params = oracle.random_setting(seed, 15)
    cells = np.vstack([train, test])[:, features].astype(object)
    cells[:, 0] = [float(value) / 4 for value in cells[:, 0]]
    cells[np.random.default_rng(seed).random(cells.shape) < 0.05] = None
    model = MemoryBasedClassifier(**params).fit(cells[:200], train[:, -1])
    assert_alike(model, head_of(model), cells[200:])


@pytest.mark.parametrize(("field", "value"), list(product(["codes", "labels"], [-1, 10**9])))
def test_stored_rows_that_point_nowhere_are_refused(field, value):
    head = head_of(MemoryBasedClassifier().fit([["a"], ["b"], ["c"]], [0, 1, 1]))
    damaged = getattr(head, field).copy()
    damaged.flat[-1] = value
    with pytest.raises(ValueError, match="do not fit"):
        replace(head, **{field: damaged}).choose([["a"]])
