"""Every registered learner of tables, and `auto`, through changes that should not matter.

A learner that is added later is taken up by itself. If a change matters to it by its definition,
say why in `MATTERS`.
"""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils.validation import has_fit_parameter

from gaopt import GeneticSearchCV
from gaopt.tasks.catalog import LEARNERS
from gaopt.tasks.entrants import find_entrants, is_installed

pytestmark = pytest.mark.filterwarnings("ignore")
ROWS, NEW_ROWS = 120, 40
PAIRS = [
    (name, task)
    for task in ("classify", "regress")
    for name in [*(n for n, one in LEARNERS.items() if is_installed(one)), "auto"]
    if name == "auto" or task in LEARNERS[name].estimators
]
CLASSIFIERS = [name for name, task in PAIRS if task == "classify" and name != "majority"]

_DRAWS_COLUMNS = "it draws columns by chance, and a further one shifts the draws"
_SKIPS_CELLS = "a split may send the cells that are left out to either side, unlike a written 0"
MATTERS = {
    "a_further_constant_column": {
        "tree": "of equally good splits it takes the first, in an order of columns that it draws",
        "forest": _DRAWS_COLUMNS,
        "extra-trees": _DRAWS_COLUMNS,
        "auto": _DRAWS_COLUMNS,
        "mlp": "it draws a first weight for each column, and a further one shifts the draws",
        "svm": "its default gamma goes by the variance of all the cells together",
        "naive-bayes": "it spreads each class's counts over the bins of all columns",
        "ripper": "a rule's description length counts all the conditions that it could have had",
    },
    "zeros_left_out": {"xgboost": _SKIPS_CELLS, "auto": f"for its XGBoost, {_SKIPS_CELLS}"},
    "a_constant_column_that_moves": {
        "naive-bayes": "a bin that no training row had gets the smoothing, by the size of a class",
    },
}


@dataclass(frozen=True, eq=False)
class Problem:
    """The first `ROWS` rows are for training, and `X` has new ones after them."""

    X: object
    y: np.ndarray
    weights: np.ndarray | None = None
    read_back: object = np.asarray  # From its predictions to those of the unchanged problem.


def problem(task):
    """All numbers are whole, so that any type holds them and changes of unit lose little."""
    rng, count = np.random.default_rng(0), ROWS + NEW_ROWS
    X = pd.DataFrame(rng.integers(1, 200, (count, 3)), columns=["a", "b", "c"], dtype=float)
    X["shop"] = rng.choice(["p", "q", "r"], count)
    y = (X.a + X.b / 2 + 60 * (X.shop == "p") + rng.normal(0, 15, count)).round().to_numpy()[:ROWS]
    return Problem(X, y if task == "regress" else np.where(y > 170, "high", "low"))


def estimator_of(name, task):
    return find_entrants(name, task)[0].estimator


def searched(name, task, given, **options):
    if name == "auto":  # Its first three settings, blended. The clock plays no part.
        space, options = None, {"budget": 3, "time": 600} | options
    else:  # Ten trees show as much as a hundred.
        params = estimator_of(name, task).get_params()
        space = {size: [10] for size in ("n_estimators", "max_iter") if params.get(size) == 100}
        if "learning_rate_init" in params:  # So do a network's few long steps.
            space = {"max_iter": [20], "learning_rate_init": [0.03]}
        options = {"budget": 1} | options
    scoring = "r2" if task == "regress" else "accuracy"
    rows = np.arange(ROWS)
    folds = [(rows[::2], rows[1::2]), (rows[1::2], rows[::2])]
    options = {"search": "params", "cv": folds, "random_state": 0, "n_jobs": 1} | options
    search = GeneticSearchCV(name, space or None, scoring=scoring, **options)
    weights = {} if given.weights is None else {"sample_weight": given.weights}
    return search.fit(given.X[:ROWS], given.y, **weights)


def outcome(name, task, given):
    """The score in the search, and the final model's predictions and surest probabilities."""
    search, new = searched(name, task, given), given.X[ROWS:]
    sureness = search.predict_proba(new).max(axis=1) if hasattr(search, "predict_proba") else 1
    return search.best_score_, given.read_back(search.predict(new)), sureness


@cache
def reference(name, task, form):
    return outcome(name, task, form(problem(task)))


# The forms that a problem has before a change.


def plain(given):
    return given


def weighted(given):
    return replace(given, weights=np.random.default_rng(1).integers(1, 4, ROWS).astype(float))


def with_a_constant(given):
    return replace(given, X=given.X.assign(rate=0.1))


def with_zeros(given):
    numbers = given.X[["a", "b", "c"]].to_numpy()
    return replace(given, X=np.where(numbers > 90, numbers, 0))


# The changes.


def weights_that_sum_to_1(given):
    return replace(given, weights=given.weights / given.weights.sum())


def weights_in_the_millions(given):
    return replace(given, weights=given.weights * 1e6)


def a_huge_target(given):
    return replace(given, y=given.y * 2.0**70, read_back=lambda found: found / 2.0**70)


def a_tiny_target(given):
    return replace(given, y=given.y / 2.0**30, read_back=lambda found: found * 2.0**30)


def a_target_of_unix_times(given):
    return replace(given, y=given.y + 1.7e9, read_back=lambda found: found - 1.7e9)


def a_target_of_ints(given):
    return replace(given, y=given.y.astype(int))


def huge_and_tiny_columns(given):
    return replace(given, X=given.X.assign(a=given.X.a * 2.0**140, b=given.X.b / 2.0**140))


def a_column_of_unix_times(given):
    return replace(given, X=given.X.assign(a=given.X.a + 1.7e9))


def ints_and_decimals(given):
    return replace(given, X=given.X.assign(a=given.X.a.astype(int), b=given.X.b.map(Decimal)))


def nullable_types(given):
    return replace(given, X=given.X.astype({"a": "Int64", "b": "Float64", "shop": "string"}))


def a_further_constant_column(given):
    return with_a_constant(given)


def a_constant_column_that_moves(given):
    return replace(given, X=given.X.assign(rate=np.repeat([0.1, 1000], [ROWS, NEW_ROWS])))


def labels_spelled_as_numbers(given):
    """In the same order, since that decides a tie between classes."""
    y = np.where(given.y == "high", -7, 30)
    return replace(given, y=y, read_back=lambda found: np.where(found == -7, "high", "low"))


def zeros_left_out(given):
    return replace(given, X=sparse.csr_matrix(given.X))


CHANGES = {
    weights_that_sum_to_1: weighted,
    weights_in_the_millions: weighted,
    a_huge_target: plain,
    a_tiny_target: plain,
    a_target_of_unix_times: plain,
    a_target_of_ints: plain,
    huge_and_tiny_columns: plain,
    a_column_of_unix_times: plain,
    ints_and_decimals: plain,
    nullable_types: plain,
    a_further_constant_column: plain,
    a_constant_column_that_moves: with_a_constant,
    labels_spelled_as_numbers: plain,
    zeros_left_out: with_zeros,
}


def applies(change, name, task):
    if "target" in change.__name__:
        return task == "regress"
    if change is labels_spelled_as_numbers:
        return task == "classify"
    if name == "auto":
        return True
    if CHANGES[change] is weighted:
        return has_fit_parameter(estimator_of(name, task), "sample_weight")
    return change is not zeros_left_out or LEARNERS[name].takes_sparse


CASES = [
    pytest.param(name, task, change, id=f"{name}-{task}-{change.__name__}")
    for name, task in PAIRS
    for change in CHANGES
    if applies(change, name, task)
]


@pytest.mark.parametrize(("name", "task", "change"), CASES)
def test_the_score_and_the_model_stay_the_same(name, task, change):
    if why := MATTERS.get(change.__name__, {}).get(name):
        pytest.skip(f"It matters to {name}: {why}.")
    form = CHANGES[change]
    score, predictions, sureness = outcome(name, task, change(form(problem(task))))
    wanted_score, wanted_predictions, wanted_sureness = reference(name, task, form)
    assert score == pytest.approx(wanted_score, abs=1e-5)
    assert predictions.tolist() == pytest.approx(wanted_predictions.tolist(), abs=1e-3)
    assert sureness == pytest.approx(wanted_sureness, abs=1e-5)


def notes(first, second, new_ending="", noise_columns=0):
    """Only the text tells the classes apart. Its punctuation varies, so it is no category."""
    rng, count = np.random.default_rng(0), ROWS + NEW_ROWS
    X = pd.DataFrame(rng.integers(0, 2, (count, noise_columns))).add_prefix("noise")
    is_first = rng.permutation(count) % 2 == 0
    X["note"] = np.where(is_first, first, second)
    X.loc[ROWS:, "note"] += new_ending
    X["note"] += [" " + " ".join(rng.choice(list(".,;!-"), 8)) for _ in range(count)]
    return Problem(X, is_first[:ROWS]), is_first[ROWS:]


# The two of a pair differ in a vowel sign, or in a run of letters that goes on in the new rows.
SCRIPTS = {
    "Hindi": ("दिन", "दान"),
    "Thai": ("ดี", "ดู", "มาก"),
    "Chinese": ("很好看", "很难看", "啊"),
}


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_script_of_a_text_does_not_matter(name, script):
    given, truth = notes(*SCRIPTS[script])
    search = searched(name, "classify", given)
    assert search.score(given.X[ROWS:], truth) == 1


@pytest.mark.parametrize("columns", [99, 100])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_deciding_text_is_found_among_99_columns_or_100(name, columns):
    """From 100 columns on, a ranking takes the place of a bit for each."""
    given, truth = notes("good", "bad", noise_columns=columns - 1)
    search = searched(name, "classify", given, search="both", max_features=1)
    assert search.get_feature_names_out().tolist() == ["note"]
    assert search.score(given.X[ROWS:], truth) == 1
