"""Ways in which a result could mislead without a word."""

import json
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.metrics import make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from gaopt import GaoptError, compare, evolve, load_run
from tests.tables import as_dataset, symbolic_rows, write_rows

DATA = as_dataset(symbolic_rows(60, seed=0, features=12))
QUICK = "--data rows.txt --folds 2 --jobs 1"
COSTS = np.zeros(2000)


@pytest.mark.parametrize(
    ("limits", "fits"),
    [
        ({"population": 3}, 90),
        ({"population": 40, "generations": 2}, 80),
        ({"population": 4, "generations": 2, "budget": 50}, 8),
        ({"population": 4, "stagnation": 1}, None),
    ],
)
def test_the_ga_and_random_search_get_equally_many_fits(limits, fits):
    result = compare(DATA, methods=["random", "ga"], outer_folds=2, folds=2, **limits).result
    searches = result["datasets"]["data"]["searches"]
    assert [search["method"] for search in searches] == ["random", "ga"] * 2
    for random, ga in (searches[:2], searches[2:]):
        assert random["fits"] == ga["fits"] == (fits or ga["fits"])


def by_closure(costs):
    return lambda model, X, y: model.score(X, y) - costs[1000]


def by_dict(costs):
    table = {"miss": [costs[1000]]}
    return lambda model, X, y: model.score(X, y) - table["miss"][0]


def by_global(costs):
    COSTS[:] = costs
    return lambda model, X, y: model.score(X, y) - global_cost()


def global_cost():
    return COSTS[1000]


def less_cost(gold, predicted, costs):
    return np.mean(gold == predicted) - costs[1000]


class Costly:
    def __init__(self, costs):
        self.costs = costs

    def __repr__(self):
        return "Costly()"

    def __call__(self, model, X, y):
        return model.score(X, y) - self.costs[1000]


@pytest.mark.parametrize(
    "scorer_of",
    [
        by_closure,
        by_dict,
        by_global,
        Costly,
        lambda costs: Costly(costs).__call__,
        lambda costs: make_scorer(less_cost, costs=costs),
        lambda costs: make_scorer(partial(less_cost, costs=costs)),
    ],
)
def test_a_folder_is_refused_to_a_scorer_that_holds_other_values(scorer_of, tmp_path):
    def run(cost):
        scoring = scorer_of(np.where(np.arange(2000) == 1000, cost, 0.0))
        options = {"methods": "default", "outer_folds": 2, "folds": 2, "out": tmp_path}
        return compare(
            *load_iris(return_X_y=True), learner=GaussianNB(), scoring=scoring, **options
        )

    assert run(0.1).result == run(0.1).result
    with pytest.raises(GaoptError, match="these differ: scoring"):
        run(0.2)


def test_a_scorer_that_keeps_a_log_resumes(tmp_path):
    calls = []

    def scoring(model, X, y):
        calls.append(len(y))
        return model.score(X, y)

    options = {"scoring": scoring, "folds": 2, "budget": 6, "out": tmp_path, "report": False}
    assert evolve(DATA, **options).history == evolve(DATA, **options).history


def test_a_folder_is_refused_to_a_distribution_with_other_values(tmp_path):
    def run(values):
        space = {"min_samples_leaf": stats.rv_discrete(values=(values, [0.5, 0.5]))()}
        options = {"methods": "grid", "outer_folds": 2, "folds": 2, "out": tmp_path}
        compare(DATA, learner=DecisionTreeClassifier(), space=space, **options)

    run([1, 2])
    with pytest.raises(GaoptError, match="these differ: space"):
        run([1, 3])


@pytest.mark.parametrize(
    "command",
    [
        "evolve --budget 1 --folds 2",
        "evaluate",
        "compare --methods majority,default --folds 2",
        "learning-curve --sizes 20 --budget 1 --learner majority",
    ],
)
def test_test_rows_that_repeat_training_rows_get_a_warning(gaopt, command):
    rows, others = (symbolic_rows(60, seed, features=12) for seed in (0, 1))
    line = f"{command} --data {write_rows(Path('rows.txt'), rows)} --jobs 1 --json --test"
    done = gaopt(line, write_rows(Path("test.txt"), rows[:5] + others[5:]))
    assert "5 of the 60 test rows are also training rows" in done.err
    assert done.json["warnings"][0] in done.err
    assert "unseen rows" not in gaopt(line.replace("--json", ""), "test.txt").out
    assert gaopt(line, write_rows(Path("test.txt"), others)).json["warnings"] == []


def test_repeats_that_few_symbols_make_likely_get_none():
    train, test = (as_dataset(symbolic_rows(200, seed, features=3)) for seed in (0, 1))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        compare(as_dataset(symbolic_rows(200, 0, features=3), test=test), methods="default")
    assert len(set(train.unit_keys()) & set(test.unit_keys())) > 20


def test_the_default_learner_has_what_the_user_fixed(gaopt, table):
    write_rows(Path("test.txt"), symbolic_rows(80, seed=1))
    shared = f"{QUICK} --learner tree --set max_depth=1 --json"
    result = gaopt(f"evolve {shared} --test test.txt --budget 3").json
    assert result["default_search_score"] == gaopt(f"evaluate {shared}").json["score"]
    assert result["default_score"] == gaopt(f"evaluate {shared} --test test.txt").json["score"]


@pytest.mark.parametrize(
    ("command", "high", "low"),
    [
        ("evolve --folds 2 --population 5", "--budget 20", "--budget 4"),
        ("evolve --folds 2 --population 5", "--generations 3", "--generations 1"),
        ("evolve --folds 2 --population 5", "--budget 20", "--time 0"),
        ("compare --folds 2 --methods ga --outer-folds 2", "--budget 9", "--budget 3"),
        ("learning-curve --sizes 20", "--budget 5", "--budget 2"),
    ],
)
def test_a_lower_limit_takes_effect_and_leaves_the_longer_result(gaopt, table, command, high, low):
    line = f"{command} --data rows.txt --jobs 1 --json"
    gaopt(f"{line} {high} --out run")
    kept = {path: path.read_bytes() for path in Path("run").glob("*.*") if path.suffix != ".jsonl"}
    done = gaopt(f"{line} {low} --out run")
    assert kept == {path: path.read_bytes() for path in kept} and "keeps the result" in done.err
    shorter, fresh = load_run(done.json["run_dir"]), gaopt(f"{line} {low} --out fresh").json
    for key in ("history", "points", "verdict"):
        assert shorter.result.get(key) == fresh.get(key)


@pytest.mark.parametrize(
    ("timeout", "retried"), [("--fit-timeout 60", True), ("", True), ("--fit-timeout 30", False)]
)
def test_a_fit_that_timed_out_is_tried_again_with_more_time(gaopt, table, timeout, retried):
    line = f"evolve {QUICK} --learner tree --population 4 --budget 12 --out run --json"
    unbroken, journal = gaopt(line).json, Path("run/journal.jsonl")
    lines = journal.read_text().splitlines()
    fit = {key: json.loads(lines[2])["fit"][key] for key in ("features", "params", "elapsed")}
    lines[2] = json.dumps({"fit": fit | {"error": "It ran for more than 30 seconds."}})
    journal.write_text("\n".join([*lines, ""]))
    again = gaopt(f"{line} {timeout}").json
    assert again["failed_fits"] == (not retried)
    if retried:
        assert again["history"] == unbroken["history"]
        assert journal.read_text().count('{"fit"') == 12


def test_a_journal_says_how_long_a_fit_had(gaopt, table):
    slow = "--learner tests.troublemakers:Troublemaker --set trouble=hang --search params"
    assert gaopt(f"evolve {QUICK} {slow} --fit-timeout 0.2 --out run").refused("0.2 seconds")
    fit = json.loads(Path("run/journal.jsonl").read_text().splitlines()[1])["fit"]
    assert (fit["state"], fit["timeout"]) == ("timed-out", 0.2)
