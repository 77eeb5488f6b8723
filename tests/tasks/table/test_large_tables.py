"""`auto` on a large table. Here a thousand rows count as large, so that the tests are quick."""

import json
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss, root_mean_squared_error

from gaopt import GaoptError, GeneticSearchCV, load_run
from gaopt.datasets.python_rows import as_dataset
from gaopt.extend import make_task
from gaopt.search.jobs import Job
from gaopt.search.keeping_clock import KeepingClock
from gaopt.search.strategies import long_training
from gaopt.search.strategies.base import Timekeeper
from gaopt.search.strategies.long_training import LongTraining
from gaopt.space.candidate import Fit
from gaopt.studies.searcher import Searcher
from gaopt.tasks import entrants
from gaopt.tasks.table.learners import auto
from gaopt.tasks.table.pipelines.decoder import Decoder
from gaopt.tasks.table.scoring import large_tables

LINE = "evolve --data rows.csv --learner auto --scoring neg_log_loss --time 60"
LINE += " --jobs 1 --out run --json"


@pytest.fixture(autouse=True)
def _small_is_large(monkeypatch):
    for name, value in {"FEW_ROWS": 0, "MANY_ROWS": 500, "NETWORK_ROWS": 2000}.items():
        monkeypatch.setattr(auto, name, value)


@pytest.fixture
def hurried(monkeypatch):
    """No time is left to train the team again. Lists the rows of any training after the search."""
    monkeypatch.setattr(KeepingClock, "_retraining_seconds", lambda *_: 1e9)
    monkeypatch.setattr(Searcher, "at_least_default", lambda searcher, tuned: tuned)
    trainings, train = [], Decoder.train

    def counted(decoder, pipeline, *more, **named):
        if "Dummy" not in type(pipeline[-1]).__name__:
            trainings.append(len(decoder.data))
        return train(decoder, pipeline, *more, **named)

    monkeypatch.setattr(Decoder, "train", counted)
    return trainings


def rows(classes=2):
    """With a column of symbols. No `classes` stands for a quantity."""
    X, y = make_classification(1000, 6, n_informative=4, n_classes=classes or 2, random_state=0)
    frame = pd.DataFrame(X).add_prefix("x")
    frame["x0"] = pd.cut(frame["x0"], 7, labels=list("gcafbed")).astype(str)
    return frame, np.array(list("pqr"))[y] if classes else 1000 + 50 * y + 20 * X[:, 1]


def task_of(X, y, **options):
    return make_task(as_dataset(X, y), learner="auto", **options)


@pytest.mark.parametrize("has_extras", [True, False])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_kept_model_has_its_score_and_is_what_its_parameters_train(
    hurried, monkeypatch, classes, has_extras
):
    if not has_extras:
        monkeypatch.setattr(entrants, "find_spec", lambda name: None)
    (X, y), weights = rows(classes), np.random.default_rng(0).integers(1, 4, 1000)
    scoring = "neg_log_loss" if classes else "neg_root_mean_squared_error"
    search = GeneticSearchCV("auto", time=60, budget=3, ensemble=1, scoring=scoring, random_state=0)
    with pytest.warns(UserWarning) if not has_extras else np.errstate():
        search.fit(X, y, sample_weight=weights)
    assert not hurried
    kind = {"task": "classify" if classes else "regress"}
    ((train, test),) = task_of(X, y, seed=0, **kind).folds
    again = clone(search.best_estimator_).fit(X.iloc[train], y[train], sample_weight=weights[train])
    ask, loss = ("predict_proba", log_loss) if classes else ("predict", root_mean_squared_error)
    answers = getattr(search, ask)(X.iloc[test])
    assert answers == pytest.approx(getattr(again, ask)(X.iloc[test]))
    assert -loss(y[test], answers, sample_weight=weights[test]) == pytest.approx(search.best_score_)


def test_a_run_stores_the_tested_model_with_its_rows_and_resumes(gaopt, hurried, reports):
    X, y = rows()
    X.assign(label=y).to_csv("rows.csv", index=False)
    result = gaopt(LINE, "--budget", 3).json
    assert not hurried and result["trained_rows"] == 720 and "720 rows" in result["notes"][-1]
    tested = pd.read_csv("run/predictions.csv")["row"] - 1
    run = load_run("run")
    answers = run.predict_proba(X.iloc[tested])
    assert -log_loss(y[tested], answers) == pytest.approx(result["test_score"])
    assert run.model.predict_proba(X.iloc[tested]) == pytest.approx(answers)
    before = Path("run/journal.jsonl").read_text().splitlines()[1:4]
    assert gaopt(LINE, "--budget", 5).json["fits"] == 5
    lines = Path("run/journal.jsonl").read_text().splitlines()
    assert lines[1:4] == before and all(map(json.loads, lines))


def test_with_time_to_spare_or_a_split_by_time_it_learns_from_all_rows(gaopt, monkeypatch):
    X, y = rows()
    X.assign(label=y).to_csv("rows.csv", index=False)
    assert "trained_rows" not in gaopt(LINE, "--budget", 2).json
    monkeypatch.setattr(KeepingClock, "_retraining_seconds", lambda *_: 1e9)
    assert "trained_rows" not in gaopt(LINE, "--budget", 2, "--split", "time", "--out", "b").json


def test_a_column_of_times_alone_makes_it_learn_from_the_latest_rows(gaopt, hurried):
    X, y = rows()
    X.assign(day=np.arange(1000), label=y).to_csv("rows.csv", index=False)
    assert "trained_rows" not in gaopt(LINE, "--budget", 2, "--order", "day").json
    assert 1000 in hurried


def test_the_methods_and_a_refit_say_what_the_kept_model_learned_from(gaopt, hurried, reports):
    X, y = rows()
    X.assign(label=y).to_csv("rows.csv", index=False)
    assert "xgboost" in gaopt(LINE, "--budget", 3).json["versions"]
    methods = Path("run/methods.txt").read_text()
    assert "on one split of 800 rows" in methods and "learned from 720 rows" in methods
    assert "long fits came first" in methods and len(methods) < 4000
    gaopt("refit run --data rows.csv --out next")
    assert "count as new" in json.loads(Path("next/refit.json").read_text())["warnings"][0]


def test_the_table_is_binned_once_and_the_booster_gets_the_cores(hurried, monkeypatch):
    binned, threads, create = [], [], lightgbm.Dataset.create_valid

    def counted(table, *more, params):
        binned.append(table)
        return create(table, *more, params=params)

    monkeypatch.setattr(long_training, "RIVAL_SHARE", 0)
    monkeypatch.setattr(lightgbm.Dataset, "create_valid", counted)
    monkeypatch.setattr(large_tables, "cpu_count", lambda: 2)
    monkeypatch.setattr(large_tables, "useful_threads", lambda wanted: threads.append(wanted) or 1)
    search = GeneticSearchCV("auto", time=60, budget=2, n_jobs=2, random_state=0, construct="off")
    search.fit(*rows())
    assert search.families_[0]["fits"] > 1 and len(binned) == 1 and threads == [2, 2]


def test_a_booster_stops_at_its_deadline_and_says_how_many_trees_it_has():
    task = task_of(*rows())
    space = task.space()
    opening = space.openings[0]
    for deadline, is_cut in ((1.0, True), (None, False)):
        fit = task.objective.run(Job(opening, space.variants(opening), deadline=deadline)).fit
        assert (fit.candidate.params["lightgbm.n_estimators"] == 1) == is_cut
        assert task.cross_validate(fit.candidate).score == fit.score


class Stopwatch(Timekeeper):
    def __init__(self, seconds):
        self.seconds, self.now = seconds, 0.0

    def used(self):
        return self.now


def planned(seconds, network_score=-9.0):
    """The plan's candidates, where 128 leaves are best and a tree takes 0.02 seconds."""
    space, clock = task_of(*rows()).space(), Stopwatch(seconds)
    plan, asked = LongTraining(space, clock, space.openings), []
    while candidate := plan.next():
        asked.append(params := candidate.params)
        score, took = network_score + len(asked) / 1000, 0.2 * params.get("mlp.max_iter", 0)
        if params["learner"] == "lightgbm":
            score, took = (
                -abs(np.log(params["lightgbm.num_leaves"] / 128)),
                params["max_trees"] / 50,
            )
        clock.now += took
        grown = candidate.updated(space.variants(candidate)[0])
        plan.tell(Fit(grown, score, measures={"seconds": [took], "full_seconds": [took]}))
    return asked


def test_the_long_fit_has_the_best_shape_and_a_rate_that_suits_the_time():
    brief, long = planned(20)[-1], planned(100)[-1]
    assert brief["lightgbm.num_leaves"] == long["lightgbm.num_leaves"] == 128
    assert long["max_trees"] > 4 * brief["max_trees"] > 4 * 14 * 50
    assert long["lightgbm.learning_rate"] < brief["lightgbm.learning_rate"] / 3


def test_the_network_is_trained_at_length_only_if_its_opening_promises():
    for score, is_long in ((-9.0, False), (1.0, True)):
        passes = [params.get("mlp.max_iter", 0) for params in planned(60, score)]
        assert (max(passes) > 100) == is_long


def test_once_the_time_is_up_only_the_first_fit_is_made():
    assert len(planned(0.5)) == 1


def test_a_fixed_number_of_trees_holds_and_a_lag_is_refused(gaopt):
    X, y = rows()
    X.assign(label=y).to_csv("rows.csv", index=False)
    result = gaopt(LINE, "--budget", 3, "--set", "lightgbm.n_estimators=77").json
    assert result["params"]["lightgbm.n_estimators"] == 77 and not result["failed_fits"]
    with pytest.raises(GaoptError, match="lag"):
        GeneticSearchCV("auto", budget=2, lag=2).fit(X, y)
