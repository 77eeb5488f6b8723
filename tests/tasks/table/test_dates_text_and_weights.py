"""Dates, free text, row weights and the two boosters, against scikit-learn by hand."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from gaopt import Dataset, GaoptError, load_run
from gaopt.extend import Candidate, make_task
from tests.interfaces.samples import sample
from tests.real_tables import graded, orders

pytestmark = pytest.mark.filterwarnings("ignore")
CALENDAR = {"dates": "calendar"}


def test_a_date_becomes_the_calendar_that_pandas_gives():
    table = graded().dropna()
    task = make_task(table, target="grade", learner="ripper")
    steps = task.fit([Candidate((0,), CALENDAR)])[:-1]
    year, *rest = steps.transform(task.data.X).astype(float).T
    when = table.when.dt
    assert year == pytest.approx(when.year + when.dayofyear / 365.25, abs=0.01)
    assert np.array_equal(rest, [when.month, when.day, when.weekday + 1, when.hour])
    assert steps.get_feature_names_out(task.feature_names)[3] == "when:weekday"


@pytest.mark.parametrize("learner", ["ridge", "lightgbm", "boosting"])
def test_dates_and_text_each_lower_the_error(learner):
    task = make_task(
        orders(300), target="price", task="regress", text="note", learner=learner, folds=2
    )
    both, no_date, no_text = (
        -task.cross_validate(Candidate(features, CALENDAR)).score
        for features in ((0, 1, 3), (1, 3), (0, 3))
    )
    assert both < 0.85 * min(no_date, no_text)


@pytest.mark.parametrize("learner", ["logistic", "naive-bayes", "ripper", "timbl"])
def test_no_vocabulary_leaks_from_the_test_rows(learner):
    """Among so many words of pure noise, some fit any labels, and a leak would find those."""
    rng = np.random.default_rng(0)
    texts = [" ".join(map("w{}".format, rng.integers(0, 1500, 150))) for _ in range(100)]
    table = pd.DataFrame({"note": texts, "class": ["a", "b"] * 50})
    task = make_task(table, target="class", text="note", learner=learner, folds=2)
    predictions = np.empty(100, dtype=object)
    assert task.cross_validate(task.default, predictions=predictions).score < 0.63
    for train, test in task.folds:
        model = task.train(task.default, task.data.take(train))
        known = model[:-1].get_feature_names_out(["note"])
        seen = {word for row in train for word in texts[row].split()}
        assert {word for name in known for word in name[5:].split()} <= seen
        assert task.predict(model, task.data.take(test)).tolist() == predictions[test].tolist()


def test_weights_count_in_training_and_in_the_score():
    # Powers of 2 scale without rounding, whose last bits would decide a tree's ties.
    data = replace(
        sample("regress", 60), weights=2.0 ** np.random.default_rng(0).integers(0, 6, 60)
    )
    labelled = replace(data, y=data.y > 0)
    ridge, tree = make_pipeline(StandardScaler(), Ridge()), DecisionTreeClassifier(random_state=0)
    for rows, options, model, key, score in (
        (data, {"task": "regress"}, ridge, "ridge__sample_weight", root_mean_squared_error),
        (labelled, {"learner": "tree"}, tree, "sample_weight", accuracy_score),
    ):
        task, predicted = make_task(rows, folds=3, **options), np.empty_like(rows.y)
        for train, test in task.folds:
            weights = rows.weights[train] / rows.weights[train].mean()
            model.fit(rows.X[train], rows.y[train], **{key: weights})
            predicted[test] = model.predict(rows.X[test])
        expected = score(rows.y, predicted, sample_weight=rows.weights)
        assert abs(task.cross_validate(task.default).score) == pytest.approx(expected)
    with pytest.raises(GaoptError, match="timbl takes no row weights"):
        make_task(labelled)
    with pytest.raises(GaoptError, match="takes no row weights"):
        make_task(data, task="regress", scoring="neg_max_error")


@pytest.mark.parametrize("learner", ["lightgbm", "xgboost"])
def test_a_booster_splits_categories_by_set_and_not_by_order(learner):
    """The commonest, third and fifth symbols are one class, which no single threshold finds."""
    symbols = np.repeat([*"abcdef"], [260, 250, 240, 230, 220, 210]).astype(object)
    data = Dataset(symbols[:, np.newaxis], np.where(np.isin(symbols, [*"ace"]), "x", "y"), ("s",))
    task = make_task(data, learner=learner)
    stump = {"n_estimators": 1, "max_depth": 1, "learning_rate": 1.0}
    assert task.test(task.fit([task.default.updated(stump)]), data).score == 1


@pytest.mark.parametrize("learner", ["lightgbm", "xgboost"])
def test_a_missing_extra_is_named(gaopt, table, learner, monkeypatch):
    monkeypatch.setattr("gaopt.tasks.entrants.find_spec", lambda name: None)
    assert gaopt(f"evaluate --data {table} --learner {learner}").refused(f"'.[{learner}]'")


def test_dates_are_calendar_features_unless_they_are_asked_for_as_symbols(gaopt):
    graded().to_csv("t.csv", index=False)
    line = "evolve --data t.csv --learner tree --search params --folds 2 --jobs 1 --json --out"
    assert gaopt(f"{line} old --budget 2 --set dates=symbols").json["params"]["dates"] == "symbols"
    assert gaopt(f"{line} new --budget 2").json["params"]["dates"] == "calendar"
    old, new = (load_run(Path(name)).model[0].get_feature_names_out() for name in ("old", "new"))
    assert "when:year" in new and "when:year" not in old


def test_a_score_for_the_other_task_is_refused():
    with pytest.raises(GaoptError, match="Give --task regress"):
        make_task(sample("classify"), task="classify", scoring="rmse")
    with pytest.raises(GaoptError, match="scores classes"):
        make_task(sample("regress"), task="regress", scoring="accuracy")
