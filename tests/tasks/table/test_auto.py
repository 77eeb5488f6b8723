import json
from pathlib import Path
from types import SimpleNamespace

import joblib
import numpy as np
import pytest
from sklearn.datasets import make_classification, make_friedman1
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.neural_network import MLPRegressor

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV, load_run
from gaopt.extend import make_task
from gaopt.search.finish.blending import choose_blend
from gaopt.search.jobs import Job
from gaopt.search.strategies.islands import Islands
from gaopt.tasks import entrants
from gaopt.tasks.table.learners import auto, networks
from gaopt.tasks.table.scoring.objective import TableObjective
from gaopt.tasks.table.space import costs
from gaopt.tasks.table.task import TableTask
from tests.tables import as_dataset, symbolic_rows

LINE = "evolve --data rows.txt --learner auto --folds 2 --jobs 1 --json"
X, Y = make_classification(200, 6, n_informative=3, random_state=0)


@pytest.fixture
def pretended(monkeypatch):
    """No real clock: a fold takes its effort, times `pace`. The models are real, but tiny."""
    clock = SimpleNamespace(now=0.0, pace={})
    clock.time = clock.monotonic = lambda: clock.now
    for module in ("clock", "evaluator", "fitting", "workers.queues"):
        monkeypatch.setattr(f"gaopt.search.{module}.time", clock)
    for module in ("api.estimators", "studies.searcher", "studies.tuning"):
        monkeypatch.setattr(f"gaopt.{module}.monotonic", clock.time)
    real_tallies, real_training = TableObjective.fold_tallies, TableTask.train_as_asked
    clock.trained = []  # The number of rows of each model that was trained after the search.

    def fold_seconds(objective, candidate):
        return objective.costs().effort(candidate) * clock.pace.get(candidate.params["learner"], 5)

    def fold_tallies(objective, candidate, *more):
        for tally in real_tallies(objective, candidate, *more):
            clock.now += fold_seconds(objective, candidate) + 0.05
            clock.rows = len(objective.exam.data)
            yield tally

    def train_as_asked(task, team):
        for one in team.members if task.setup.preset else ():
            share = task.objective.costs().training_share(one) * len(task.data) / clock.rows
            clock.now += fold_seconds(task.objective, one) * len(task.folds) * share
        clock.trained.append(len(task.data))
        return real_training(task, team)

    monkeypatch.setattr(TableObjective, "fold_tallies", fold_tallies)
    monkeypatch.setattr(TableTask, "train_as_asked", train_as_asked)
    return clock


@pytest.mark.parametrize("pace", [{}, {"mlp": 100}], ids=["even", "surprising"])
def test_the_time_covers_the_final_model_to_within_a_tenth(pretended, pace):
    pretended.pace = pace
    search = GeneticSearchCV("auto", time=40, cv=4, random_state=0).fit(X, Y)
    assert 36 <= pretended.now <= 44
    assert search.cv_results_["dropped"].any() or not pace
    assert sum(family["weight"] for family in search.families_) == pytest.approx(1)


def test_a_run_reports_each_learner_resumes_and_extends(gaopt, table, pretended, reports):
    first = gaopt(LINE, "--time", 20, "--out", "run").json
    assert first["learner"] == "auto" and first["stopped"] == "time"
    assert 18 <= pretended.now <= 22 and first["total_seconds"] == pytest.approx(pretended.now)
    families = first["families"]
    assert sum(family["fits"] for family in families) == first["fits"]
    assert max(family["search_score"] or 0 for family in families) == first["search_score"]
    assert "share of time" in Path("run/report.html").read_text()
    journal = Path("run/journal.jsonl").read_text()
    longer = gaopt("evolve --config run/config.toml --time 26 --jobs 1 --out run --json").json
    lines = Path("run/journal.jsonl").read_text()
    assert lines.startswith(journal) and lines.count('{"fit"') == longer["fits"] > first["fits"]


@pytest.mark.parametrize("seconds", [20, 40])
def test_the_time_covers_the_blend_on_all_rows_too(gaopt, table, pretended, seconds):
    """With a large hold-out, that training is by far the longest."""
    result = gaopt(LINE, "--time", seconds, "--holdout", 0.75).json
    assert pretended.trained.count(120) == 1 and result["search_rows"] == 30
    assert 0.8 * seconds <= pretended.now <= 1.1 * seconds


def test_its_strategy_is_told_the_weights_of_the_blend_that_is_foreseen(pretended, monkeypatch):
    told, real_tell = [], Islands.tell

    def tell(strategy, fits):
        told.append(strategy.briefing.learner_weights())
        return real_tell(strategy, fits)

    monkeypatch.setattr(Islands, "tell", tell)
    search = GeneticSearchCV("auto", budget=6, cv=2, random_state=0).fit(X, Y)
    assert told[-1] == {one["learner"]: one["weight"] for one in search.families_ if one["weight"]}


def test_its_folder_bears_the_name_of_the_ga_and_nobody_can_ask_for_its_method(gaopt, table):
    result = gaopt(LINE, "--budget", 1).json
    header = json.loads(Path(result["run_dir"], "journal.jsonl").read_text().partition("\n")[0])
    assert result["method"] == header["identity"]["method"] == "ga"
    assert "-auto-ga-" in result["run_dir"]
    assert gaopt(f"baseline --data {table} --method islands").refused("islands")
    assert gaopt(f"compare --data {table} --methods islands").refused("islands")


def test_its_blend_is_stored_and_exported(gaopt, table):
    result = gaopt(LINE, "--budget", 8, "--out", "run").json
    assert len({member["params"]["learner"] for member in result["ensemble"]}) > 1
    assert gaopt("export run --out model.joblib").code == 0
    rows = np.array([row[:-1] for row in symbolic_rows(30, seed=1)], dtype=object)
    exported = joblib.load("model.joblib").predict_proba(rows)
    assert np.allclose(exported, load_run("run").predict_proba(rows))


def test_every_score_is_that_of_the_model_which_its_parameters_name():
    search = GeneticSearchCV("auto", budget=4, cv=2, scoring="neg_log_loss", random_state=0)
    results = search.fit(X, Y).cv_results_
    sizes = [(p["lightgbm.n_estimators"], p["max_trees"]) for p in results["params"][1:4]]
    assert all(size <= most for size, most in sizes) and len(set(sizes)) == 3
    plain = cross_val_score(
        search.pareto_front_[-1]["estimator"], X, Y, cv=2, scoring="neg_log_loss"
    )
    assert plain.mean() == pytest.approx(search.best_score_)


def test_a_large_table_begins_on_a_sample_and_ends_on_all_rows(pretended, monkeypatch):
    monkeypatch.setattr(costs, "FEWEST_ROWS", 20)
    monkeypatch.setattr(costs, "FEWEST_CELLS", 0)
    split = ShuffleSplit(1, test_size=0.2, random_state=0)
    search = GeneticSearchCV("auto", time=4, cv=split, random_state=0).fit(
        *make_friedman1(450, random_state=0)
    )
    assert search.n_splits_ == 1 and search.cv_results_["params"][0]["train_fraction"] == 1 / 16
    assert search.best_params_["train_fraction"] == 1


def test_the_first_fit_is_the_cheapest_as_no_deadline_holds_for_it(pretended):
    search = GeneticSearchCV("auto", time=1, cv=2, random_state=0).fit(X, np.arange(200) % 20)
    assert search.cv_results_["params"][0]["learner"] == "logistic" and pretended.now <= 1.1


def test_a_learner_that_is_too_slow_on_all_columns_tries_those_of_the_leader(pretended):
    wide = np.hstack([X, np.random.default_rng(0).normal(size=(200, 2500))])
    search = GeneticSearchCV("auto", time=20, budget=14, cv=2, random_state=0).fit(wide, Y)
    assert {family["learner"]: family["fits"] for family in search.families_}["xgboost"]


def test_without_the_extras_it_boosts_with_scikit_learn_and_says_so(gaopt, table, monkeypatch):
    monkeypatch.setattr(entrants, "find_spec", lambda name: None)
    result = gaopt(LINE, "--budget", 3).json
    fits = {family["learner"]: family["fits"] for family in result["families"]}
    assert fits["boosting"] and not result["failed_fits"] and "lightgbm" not in fits
    assert "lightgbm and xgboost" in result["notes"][0]


def test_the_portfolio_lies_within_the_genes():
    stored = json.loads((Path(auto.__file__).parent / "portfolio.json").read_text())
    for task, settings in stored.items():
        genes = {one.name: one.learner.genes for one in entrants.find_entrants("auto", task)}
        for setting in settings:
            own = genes[setting.pop("learner")]
            assert {name: own[name].nearest(value) for name, value in setting.items()} == setting


def test_it_takes_weights_groups_a_cap_on_features_and_two_jobs():
    search = GeneticSearchCV("auto", budget=6, max_features=3, force=[5], n_jobs=2, ensemble=1)
    search.fit(X, Y, groups=np.arange(200) // 4, sample_weight=1 + np.arange(200) % 2)
    assert (
        search.support_.sum() <= 3 and search.support_[5] and not any(search.cv_results_["error"])
    )
    assert hasattr(search.best_estimator_, "steps")


@pytest.mark.parametrize(
    "line",
    [
        *(f"evolve --learner auto {more}" for more in ("--race", "--pareto", "--vote 3")),
        *(f"evolve --learner auto {more}" for more in ("--genes bagging", "--search features")),
        "evolve --learner auto,tree",
        *(f"{name} --learner auto" for name in ("evaluate", "compare", "learning-curve")),
        "baseline --method random --learner auto",
    ],
)
def test_what_cannot_take_effect_is_refused(gaopt, table, line):
    assert gaopt(line, "--data", table).refused("auto")


def test_python_refuses_the_same():
    for search in (GreedySearchCV("auto"), GeneticSearchCV("auto", {"C": [1]})):
        with pytest.raises(GaoptError, match="auto"):
            search.fit(X, Y)


def test_a_blend_takes_only_the_members_that_there_is_time_to_train():
    rng = np.random.default_rng(0)
    truth = np.zeros((500, 1), np.float32)
    library = list(rng.normal(size=(4, 500, 1)).astype(np.float32))
    assert len(choose_blend(library, truth, 12)) == 4
    assert set(choose_blend(library, truth, 12, [9, 1, 9, 1], 3)) == {1, 3}
    assert set(choose_blend(library, truth, 12, [9, 2, 9, 9], 1)) == {1}


def test_a_fit_carries_the_probabilities_of_its_best_free_setting():
    task = make_task(as_dataset(symbolic_rows(90, seed=0, noise=0.4)), learner="knn", folds=3)
    variants = [{"n_neighbors": k} for k in (59, 7, 1)]
    swept = task.objective.run(Job(task.default, variants, wants_answers=True))
    assert swept.fit.candidate.params == {"n_neighbors": 7}
    alone = task.objective.run(Job(swept.fit.candidate, wants_answers=True))
    assert np.allclose(swept.answers.probabilities, alone.answers.probabilities)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_network_learns_a_target_on_any_scale():
    y, settings = 1e6 + 1e4 * X[:, 0], {"max_iter": 20, "random_state": 0}
    theirs = MLPRegressor(**settings).fit(X, (y - y.mean()) / y.std()).predict(X)
    ours = networks.MLPRegressor(**settings).fit(X, y).predict(X)
    assert np.allclose((ours - y.mean()) / y.std(), theirs)


def test_a_default_learner_that_is_too_slow_is_left_out(gaopt, table, pretended):
    pretended.pace = {"lightgbm": 30}
    result = gaopt(LINE, "--time", 20).json
    assert pretended.now <= 22 and result["default_score"] is None
    assert "default learner" in result["notes"][-1]


def test_without_time_for_a_blend_the_model_is_the_best_candidate(gaopt, table, pretended):
    gaopt(LINE, "--time", 20, "--out", "run")
    for seconds in 1, 2, 3:
        result = gaopt(LINE, "--time", seconds, "--out", "run").json
        members = result["ensemble"] or [result]
        assert len(members) > 1 or members[0]["params"] == result["params"]


@pytest.mark.parametrize("learner", ["auto", "timbl"])
def test_a_cap_on_features_holds_for_the_whole_blend(gaopt, table, learner):
    line = f"evolve --data {table} --learner {learner} --folds 2 --jobs 1 --json --ensemble 25"
    members = gaopt(line, "--max-features", 2, "--budget", 14).json["ensemble"]
    assert len({feature for member in members for feature in member["features"]}) <= 2


def test_a_default_learner_with_the_better_search_score_is_delivered(gaopt):
    """The one fit that the budget allows is a small booster, which underfits these rows."""
    X, y = make_friedman1(1500, 5, random_state=0)
    np.savetxt("rows.txt", np.column_stack([X, y]), fmt="%.4f")
    result = gaopt(LINE, "--task", "regress", "--budget", 1, "--out", "run").json
    assert result["history"][-1]["best"] > result["default_search_score"]
    assert result["search_score"] == result["default_search_score"]
    assert result["test_score"] == result["default_score"]
    assert load_run("run").predict(X[:5]) == pytest.approx(y[:5], abs=2)
