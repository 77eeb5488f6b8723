"""Units, sizes and scripts that once cost a model its accuracy."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import Ridge

import gaopt
from gaopt import GeneticSearchCV
from gaopt.columns.operations.ngrams import MostTelling
from gaopt.columns.operations.words import words_of
from gaopt.columns.target import Target
from gaopt.errors import GaoptError

pytestmark = pytest.mark.filterwarnings("ignore")
FIT = {"search": "params", "budget": 1, "cv": 2, "random_state": 0, "n_jobs": 1}


def normal(rows, columns):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("c")


def evolve(frame, learner, folder, **options):
    options = {"budget": 1, "folds": 2, "jobs": 1} | options
    return gaopt.evolve(frame, target="y", learner=learner, out=folder / "run", **options)


def test_a_users_own_estimator_gets_its_weights_and_target_untouched():
    X, weights = normal(60, 2), np.full(60, 0.01)
    y = 1000 + 5 * X.c0
    search = GeneticSearchCV(Ridge(), {"alpha": [1.0]}, **FIT).fit(X, y, sample_weight=weights)
    wanted = Ridge().fit(X, y, sample_weight=weights)
    assert search.best_estimator_[-1].coef_ == pytest.approx(wanted.coef_)


def test_the_pipeline_predicts_scores_and_fits_again_in_the_users_units():
    X = normal(60, 2)
    y = (1000 + 5 * X.c0).to_numpy()
    pipeline = GeneticSearchCV("ridge", {"alpha": [1e-9]}, **FIT).fit(X, y).best_estimator_
    assert type(pipeline[-1]) is Ridge
    assert pipeline.predict(X) == pytest.approx(y)
    assert pipeline.score(X, y) == pytest.approx(1)
    assert clone(pipeline).fit(X, -y).predict(X) == pytest.approx(-y)


def test_a_loss_for_counts_gets_the_counts():
    X = normal(200, 2)
    y = np.exp(X.c0).round()
    search = GeneticSearchCV("boosting", {"loss": ["poisson"]}, scoring="r2", **FIT).fit(X, y)
    assert search.predict(X).min() > 0
    assert search.predict(X).mean() == pytest.approx(y.mean(), rel=0.05)


@pytest.mark.parametrize("learner", ["lightgbm", "knn", "auto"])
@pytest.mark.parametrize(("unit", "offset"), [(1e20, 0), (1, 1.7e9)])
def test_a_stored_model_answers_in_the_users_units(tmp_path, learner, unit, offset):
    frame = normal(300, 2)
    options = {"task": "regress", "search": "params", "budget": 2}
    run = evolve(frame.assign(y=frame.c0 * unit + offset), learner, tmp_path, **options)
    assert abs((run.predict(frame) - offset) / unit - frame.c0).mean() < 0.15


def test_a_whole_quantity_is_sampled_as_any_other():
    X, rng = normal(2000, 2), np.random.default_rng(1)
    y = np.round(100 * np.exp(0.3 * X.c0 + 1.2 * rng.normal(size=len(X))))
    search = GeneticSearchCV("ridge", {"train_fraction": [1 / 16]}, scoring="r2", **FIT)
    assert search.fit(X, y.astype(int)).predict(X) == pytest.approx(search.fit(X, y).predict(X))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hindi: दिन, दान!", ["hindi", "दिन", "दान"]),
        ("ভাল ভুল", ["ভাল", "ভুল"]),
        ("ดีมาก", ["ดี", "ม", "า", "ก"]),
        ("新iPhone很好。", ["新", "iphone", "很", "好"]),
        ("Cafe\u0301 caf\u00e9", ["café", "café"]),
        ("می\u200cروم", ["می\u200cروم"]),
    ],
)
def test_words_keep_their_marks_and_need_no_spaces(text, words):
    assert words_of(text) == words


@pytest.mark.parametrize("learner", ["logistic", "boosting", "timbl", "auto"])
def test_a_text_without_words_in_a_folds_training_rows_is_no_failure(tmp_path, learner):
    frame = normal(60, 1).assign(note=["rare", *[""] * 59], y=lambda f: f.c0 > 0)
    run = evolve(frame, learner, tmp_path, text="note", search="params")
    assert run.result["test_score"] > 0.8


def test_a_date_gives_its_day_of_the_month():
    X = pd.DataFrame({"when": pd.date_range("2020-01-01", periods=730)})
    y = X.when.dt.day == 25
    assert GeneticSearchCV("tree", **FIT).fit(X[:500], y[:500]).score(X[500:], y[500:]) == 1


def shops(count, rows):
    rng = np.random.default_rng(0)
    shop = rng.permutation(rows) % count
    X = normal(rows, 1).assign(shop=[f"s{number}" for number in shop])
    return X, (rng.permutation(count) % 2)[shop]


def test_lightgbm_splits_a_small_table_by_a_category():
    X, y = shops(8, 150)
    assert GeneticSearchCV("lightgbm", **FIT).fit(X[:120], y[:120]).score(X[120:], y[120:]) == 1


@pytest.mark.parametrize("learner", ["lightgbm", "xgboost"])
def test_boosters_keep_every_category_that_has_rows_to_learn_from(learner):
    X, y = shops(600, 18_000)
    search = GeneticSearchCV(learner, **FIT).fit(X[:15_000], y[:15_000])
    assert search.score(X[15_000:], y[15_000:]) > 0.99


@pytest.mark.parametrize("learner", ["logistic", "auto"])
@pytest.mark.parametrize("column", ["c0", "c3", "c7"])
def test_a_short_search_under_a_cap_finds_the_deciding_column(learner, column):
    X = normal(200, 8)
    options = FIT | {"search": "both", "budget": 3, "max_features": 1}
    search = GeneticSearchCV(learner, **options).fit(X, X[column] > 0)
    assert search.get_feature_names_out().tolist() == [column]


@pytest.mark.parametrize("ranking", ["univariate", "linear", "relief"])
@pytest.mark.parametrize("slight", [0, 0.001])
def test_screening_counts_rows_by_their_weights(ranking, slight):
    X, counts = normal(600, 100), np.arange(600) % 3 == 0
    y = np.where(counts, X.c5 > 0, X.c9 > 0)
    space = {"ranking": [ranking], "keep": [1]}
    search = GeneticSearchCV("logistic", space, **FIT | {"search": "both"})
    search.fit(X, y, sample_weight=np.where(counts, 1, slight))
    assert search.get_feature_names_out().tolist() == ["c5"]


@pytest.mark.parametrize("ranking", ["univariate", "linear", "relief"])
@pytest.mark.parametrize("deciding", ["when", "note", "c0"])
def test_screening_ranks_dates_and_text_by_what_they_say(ranking, deciding):
    rng, X = np.random.default_rng(1), normal(300, 100)
    X["when"] = pd.date_range("2020-01-01", periods=300)
    X["note"] = [" ".join(f"w{n}" for n in rng.integers(0, 20, 6)) for _ in range(300)]
    has_word = X.note.str.contains(r"\bw[01]\b")
    y = {"when": X.when.dt.weekday > 3, "note": has_word, "c0": X.c0 > 0}[deciding]
    space = {"ranking": [ranking], "keep": [1]}
    search = GeneticSearchCV("logistic", space, **FIT | {"search": "both"}).fit(X, y)
    assert search.get_feature_names_out().tolist() == [deciding]


@pytest.mark.parametrize("is_quantity", [False, True])
def test_the_most_telling_words_are_those_of_rows_repeated_by_their_weights(is_quantity):
    rng = np.random.default_rng(0)
    X = sparse.random(80, 40, 0.3, format="csr", random_state=0)
    y, weights = rng.integers(0, 3, 80).astype(float), rng.integers(0, 5, 80)
    copies, chooser = np.repeat(np.arange(80), weights), MostTelling((), count=8)
    weighted = chooser.fit([X], Target(y, is_quantity, weights / 7))["kept"].tolist()
    assert weighted == chooser.fit([X[copies]], Target(y[copies], is_quantity))["kept"].tolist()
    assert weighted != chooser.fit([X], Target(y, is_quantity))["kept"].tolist()


@pytest.mark.parametrize("learner", ["svm", "xgboost", "tree"])
def test_one_outlier_does_not_set_the_units(learner):
    X = normal(300, 2)
    y = (3 * X.c0).where(X.index > 0, 99_999_999)
    model = GeneticSearchCV(learner, **FIT).fit(X, y)
    assert np.median(abs(model.predict(X) - y)) < 0.2


def test_another_parameter_of_the_fit_leaves_the_weights_and_the_target_standard():
    X, asked = normal(200, 2), {"sample_weight": np.full(200, 1 / 200), "verbose": False}
    for y in (X.c0 > 0, 1.7e9 + X.c0):
        assert GeneticSearchCV("xgboost", **FIT).fit(X, y, **asked).best_score_ > 0.9


def test_a_parameter_that_holds_quantities_is_in_the_users_units():
    X = normal(200, 2)
    y, space = 1000 + 50 * X.c0, {"n_estimators": [10], "base_score": [1000.0]}
    assert GeneticSearchCV("xgboost", space, **FIT).fit(X, y).best_score_ > 0.9
    with pytest.raises(GaoptError, match="would not be encoded"):
        GeneticSearchCV("xgboost", **FIT).fit(X, y, eval_set=[(X, y)])


def test_slices_contributions_and_leaves_of_a_pipeline_in_standard_units():
    X = normal(200, 2)
    model = GeneticSearchCV("lightgbm", **FIT).fit(X, 100 + 5 * X.c0).best_estimator_
    assert model[:].predict(X).tolist() == model.predict(X).tolist()
    assert model.predict(X, pred_contrib=True).sum(axis=1) == pytest.approx(model.predict(X))
    assert model.predict(X, pred_leaf=True).dtype.kind == "i"
