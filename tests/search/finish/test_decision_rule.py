import json
import shutil
import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.linear_model import QuantileRegressor
from sklearn.model_selection import KFold, cross_val_predict

from gaopt import GeneticSearchCV, compare, load_run
from gaopt.extend import make_task
from gaopt.runs.migrations import RELEASE_1_1
from gaopt.runs.records import rule_in_words
from gaopt.search.finish.rules import RuleSearch
from gaopt.stats.metrics import find_metric
from gaopt.studies.corrections import is_corrected
from tests.paths import STORED_RUNS
from tests.tables import as_dataset, symbolic_rows

BLEND = "evolve --data loans.csv --target y --learner logistic --folds 3 --budget 5 --ensemble 4"
LINE = f"{BLEND} --jobs 1 --json --scoring"
QUICK = {"budget": 5, "ensemble": 4, "cv": KFold(3), "random_state": 0, "n_jobs": 1}


def loans(count, seed=0, offset=-2.8):
    """About one row in twelve is bad, and hardly any is more likely bad than good."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(count, 3)).round(3), columns=list("abc"))
    risk = 1 / (1 + np.exp(-offset - 0.8 * X["a"] - 0.5 * X["b"]))
    return X, np.where(rng.random(count) < risk, "bad", "good"), risk.to_numpy()


X, Y, _ = loans(900)
NEW, NEW_Y, _ = loans(4000, seed=1)


@pytest.fixture
def files(gaopt):
    X.assign(y=Y).to_csv("loans.csv", index=False)
    NEW[:300].to_csv("new.csv", index=False)


def learn(scoring, risk, y):
    gold, metric = (y == "bad").astype(int), find_metric(scoring, ["good", "bad"])
    parts, ones = np.arange(len(y)) % 10, np.ones(len(y))

    def tally(decided):
        return metric.tally_parts(gold, decided, ones, parts, 2)

    search = RuleSearch([np.array([0.0, 1.0])], 60, parts, tally, metric, np.bincount(gold).min())
    return search.learn(np.column_stack([1 - risk, risk]))


def test_on_true_probabilities_the_rule_is_that_of_decision_theory():
    _, y, risk = loans(40_000)
    assert learn("cost:bad=8", risk, y).weights == pytest.approx([1, 8], rel=0.15)
    odds = (y == "good").sum() / (y == "bad").sum()
    assert learn("recall_macro", risk, y).weights == pytest.approx([1, odds], rel=0.15)


def test_where_the_plain_rule_is_right_it_mostly_stays():
    drawn = [loans(400, seed, offset=0) for seed in range(40)]
    assert sum(learn("cost:bad=1", risk, y) is not None for _, y, risk in drawn) <= 10  # A sixth.


def test_a_row_is_scored_by_a_rule_that_its_own_part_did_not_choose():
    _, y, risk = loans(600)
    own = np.arange(600) % 10 == 0
    shuffled = y.copy()
    shuffled[own] = np.where(risk[own] > 0.06, "bad", "good")
    shuffled[own & (np.cumsum(own & (shuffled == "bad")) > 15)] = "good"
    first, second = (learn("f1:bad", risk, labels) for labels in (y, shuffled))
    assert first.weights[1] != second.weights[1]
    assert (first.decided[own] == second.decided[own]).all()


def test_a_cost_is_the_mean_price_of_the_errors():
    rng = np.random.default_rng(0)
    gold, predicted, weights = rng.integers(0, 3, 50), rng.integers(0, 3, 50), rng.random(50)
    metric = find_metric("cost:b=5,c=0.5", list("abc"))
    confusion = metrics.confusion_matrix(gold, predicted, sample_weight=weights)
    wanted = (confusion.sum(axis=1) - confusion.diagonal()) @ [1, 5, 0.5] / weights.sum()
    assert metric.value(weights @ metric.tally_each(gold, predicted)) == pytest.approx(-wanted)
    by_part = metric.tally_parts(gold, predicted, weights, np.arange(50) % 4, 3)
    assert metric.value(by_part.sum(axis=0)) == pytest.approx(-wanted)
    each = metric.tally_each(gold, predicted).sum(axis=0)
    assert metric.tally(gold, predicted[np.newaxis])[0] == pytest.approx(each)


@pytest.mark.parametrize("cost", ["bad", "bad=0", "bad=nan", "bad=x", "bad=2,bad=3", "ugly=2", ""])
def test_a_bad_cost_is_refused(gaopt, files, cost):
    assert gaopt(f"{LINE} cost:{cost}").refused("ugly" if "ugly" in cost else "cost:bad=5")


def test_every_form_of_the_model_follows_the_rule(gaopt, files):
    result = gaopt(f"{LINE} cost:bad=12 --set class_weight=None --out run").json
    assert 0 < result["test_score"] < result["majority_score"] and not result["warnings"]
    assert 0 < result["model_search_score"] < result["search_score"]
    assert rule_in_words(result["decision_rule"]).startswith("predicts bad if its probability")
    run, new = load_run("run"), NEW[:300]
    bad, good = result["decision_rule"]["weights"]
    wanted = np.where(run.predict_proba(new)[:, 0] > good / (bad + good), "bad", "good").tolist()
    assert wanted.count("bad") > 30
    gaopt("export run --out model.joblib")
    gaopt("export run --slim --out slim")
    gaopt("refit run --data loans.csv --out again")
    models = [run, run.model, clone(run.model).fit(X, Y), joblib.load("model.joblib")]
    for model in (*models, load_run("slim"), load_run("slim").model, load_run("again")):
        assert model.predict(new).tolist() == wanted
    assert gaopt("predict run new.csv").out.split() == wanted
    assert ((run.model.decision_function(new) > 0) == (np.array(wanted) == "good")).all()


@pytest.mark.parametrize("test", ["--holdout 0.3", "--test test.csv"])
def test_the_rule_and_the_blend_never_see_the_test_rows(gaopt, files, test):
    NEW[:300].assign(y=NEW_Y[:300]).to_csv("test.csv", index=False)
    line = f"{LINE} f1:bad --split blocks {test}"
    first = gaopt(line).json
    spoilt = X.assign(y=Y)
    spoilt.loc[630:, ["a", "y"]] = spoilt.loc[630:].assign(a=lambda t: -t["a"], y=Y[:270])
    spoilt[630:].to_csv("test.csv", index=False)
    if "holdout" in test:
        spoilt.to_csv("loans.csv", index=False)
    second = gaopt(line).json
    assert first["decision_rule"] and first["test_score"] != second["test_score"]
    for key in ("decision_rule", "ensemble", "model_search_score"):
        assert first[key] == second[key]


def profit(model, X, y):
    return np.mean((model.predict(X) == "good") * np.where(y == "good", 1, -12) * (3 + X["c"]))


F2 = metrics.make_scorer(metrics.fbeta_score, beta=2, pos_label="bad")


@pytest.mark.parametrize("scoring", ["f1:bad", "balanced_accuracy", F2, profit])
def test_the_search_score_foretells_the_final_model_on_new_rows(scoring):
    space = {"C": [0.1, 1.0, 10.0]}
    search = GeneticSearchCV("logistic", space, scoring=scoring, **QUICK).fit(X, Y)
    plain = GeneticSearchCV("logistic", space, scoring=scoring, **QUICK | {"ensemble": 1}).fit(X, Y)
    assert search.cv_results_["params"] == plain.cv_results_["params"]
    assert plain.best_score_ == plain.cv_results_["mean_test_score"].max()
    score = search.score(NEW, NEW_Y)
    assert score > plain.score(NEW, NEW_Y) + 0.1
    assert search.best_score_ == pytest.approx(score, rel=0.25)


def test_a_scorer_that_looks_into_the_model_gets_a_plain_blend():
    def sparing(model, X, y):
        return F2(model, X, y) - 0.01 * getattr(model, "n_features_in_", 0)

    search = GeneticSearchCV("logistic", scoring=sparing, **QUICK).fit(X, Y)
    assert getattr(search.best_estimator_, "rule", None) is None


def test_auto_ranks_with_the_rule_and_a_finished_search_recalls_it(tmp_path, monkeypatch):
    monkeypatch.setattr("gaopt.report.publish.write_report", lambda folder: None)
    scores = {"f1": "f1:bad", "recall": "recall:bad"}
    for size in (1, 3):
        options = QUICK | {"budget": 2, "ensemble": size, "out": tmp_path / str(size)}
        first, again = (
            GeneticSearchCV("auto", scoring=scores, refit="f1", **options).fit(X, Y) for _ in "12"
        )
        assert first.cv_results_["mean_test_f1"].max() > 0.15
        assert first.cv_results_["mean_test_recall"][first.best_index_] > 0.2
        assert first.best_score_ == again.best_score_ >= first.cv_results_["mean_test_f1"].min()
        assert first.best_estimator_.rule == again.best_estimator_.rule
        assert (first.predict(NEW) == load_run(options["out"]).predict(NEW)).all()
        assert first.score(NEW, NEW_Y) > 0.15


@pytest.mark.parametrize(
    "options", ["--groups g", "--order g", "--dev dev.csv", "--folds loo --groups g"]
)
def test_it_works_with_other_splits(gaopt, files, options):
    groups = {"g": np.arange(900) // 30} if " g" in options else {}
    X.assign(y=Y, **groups).to_csv("loans.csv", index=False)
    NEW[:900].assign(y=NEW_Y[:900]).to_csv("dev.csv", index=False)
    line = LINE.replace("--folds 3", "") if "dev" in options else LINE
    result = gaopt(f"{line} recall_macro --budget 2 {options}").json
    assert result["decision_rule"] and result["model_search_score"] > 0.58


def test_row_weights_count_in_the_rule():
    """They make the classes equal, for which the learner's own choice is right."""
    weights = np.where(Y == "bad", 11.0, 1.0)
    search = GeneticSearchCV("logistic", scoring="cost:good=4", **QUICK)
    rule = search.fit(X, Y, sample_weight=weights).best_estimator_.rule
    assert rule["bad"] == 1 and 2 < rule["good"] < 8


def test_of_several_classes_the_rare_ones_are_raised():
    y, new_y = (np.where(x["c"] + x["b"] > 1, "fine", own) for x, own in ((X, Y), (NEW, NEW_Y)))
    search = GeneticSearchCV("logistic", scoring="recall_macro", **QUICK).fit(X, y)
    rule = search.best_estimator_.rule
    assert rule["bad"] > rule["fine"] > rule["good"] == 1 and search.score(NEW, new_y) > 0.7


def test_a_comparison_tests_each_blend_with_its_rule():
    options = {"methods": "random", "budget": 3, "folds": 3, "outer_folds": 2, "ensemble": 3}
    found = compare(X, Y, learner="logistic", scoring="cost:bad=12", jobs=1, **options).result
    own = found["methods"]["random"]
    assert 0 < own["test_score"] < 0.85 * 12 * np.mean(Y == "bad")
    assert own["search_score"] == pytest.approx(own["test_score"], rel=0.2)


@pytest.mark.parametrize("scoring", ["mae", "roc_auc", "accuracy", "pinball"])
def test_a_blend_scores_as_reported_and_no_worse_than_any_member(scoring):
    noise = np.random.default_rng(0).exponential(size=200)
    x, y, learner, space = X[:200], X["a"][:200] + noise, "tree", None
    score = {"mae": "neg_mean_absolute_error"}.get(scoring, scoring)
    if scoring == "pinball":
        loss = metrics.mean_pinball_loss
        scoring = score = metrics.make_scorer(loss, alpha=0.9, greater_is_better=False)
        learner, space = QuantileRegressor(alpha=0), {"quantile": [0.4, 0.5, 0.6, 0.8, 0.97]}
    elif scoring != "mae":
        y, space = (
            y > 1,
            {"max_depth": [3, 5, 8], "splitter": ["random"], "random_state": [1, 2, 3]},
        )
    options = QUICK | {"budget": 10, "ensemble": 8, "search": "params"}
    search = GeneticSearchCV(learner, space, scoring=scoring, **options).fit(x, y)

    def out_of_fold(model):
        scorer, folds = metrics.get_scorer(score), KFold(3).split(x)
        return np.mean(
            [scorer(clone(model).fit(x.iloc[a], y[a]), x.iloc[b], y[b]) for a, b in folds]
        )

    blend = search.best_estimator_
    assert search.best_score_ == pytest.approx(out_of_fold(blend), rel=1e-4)
    assert len(blend.estimators_) > 1
    assert search.best_score_ >= max(map(out_of_fold, blend.estimators_)) - 1e-6
    if learner != "tree":  # The squared error would aim at the mean.
        assert np.mean(cross_val_predict(blend, x, y, cv=3) > y) > 0.8


def test_a_blend_keeps_the_class_weights_that_a_score_without_a_rule_rewards():
    space = {"C": [0.1, 1.0], "class_weight": [None, "balanced"]}
    search = GeneticSearchCV("logistic", space, scoring="recall:bad", search="params", **QUICK)
    assert search.fit(X, Y).score(NEW, NEW_Y) > 0.5


def test_a_useless_model_gets_plain_warnings(gaopt, files):
    plain = gaopt(f"{LINE} accuracy --ensemble 1 --set C=0.001")
    assert "never predicts the class bad on the test rows" in plain.err
    assert "no better than always predicting the majority class" in plain.json["warnings"][1]
    with pytest.warns(UserWarning, match="in the search's folds"):
        search = GeneticSearchCV("logistic", {"C": [0.001]}, **QUICK).fit(X, Y)
    assert len(search.warnings_) == 2
    with pytest.warns(UserWarning, match="always predicting the mean"):
        GeneticSearchCV("tree", {"max_depth": [30]}, scoring="mae", **QUICK).fit(X[["a"]], X["c"])
    with warnings.catch_warnings(action="error"):
        GeneticSearchCV("logistic", scoring="f1:bad", **QUICK).fit(X, Y)


@pytest.mark.parametrize(
    ("learner", "scoring", "is_outdated"),
    [("auto", "f1_macro", True), ("auto", "accuracy", False), ("forest", "f1_macro", False)],
)
def test_autos_fits_from_before_the_rule_are_scored_again(learner, scoring, is_outdated):
    task = make_task(as_dataset(symbolic_rows(60, seed=0)), learner=learner, scoring=scoring)
    space = task.space()
    candidate = space.decode(space.encode(task.default)[0], space.start | {"learner": "forest"})
    assert is_corrected(candidate, RELEASE_1_1, task, space) == is_outdated


@pytest.mark.parametrize("name", ["ruled", "slim"])
def test_a_stored_model_with_a_rule_predicts_as_it_did(gaopt, tmp_path, name):
    """Never regenerate this folder."""
    stored = STORED_RUNS / "1.2-rule"
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    wanted = Path("ruled.predicted").read_text().split()
    assert json.loads(Path(name, "model.json").read_text())["rule"]["bad"] > 2
    assert gaopt("predict", name, "new.csv").out.split() == wanted
    assert load_run(name).model.predict(pd.read_csv("new.csv")).tolist() == wanted
