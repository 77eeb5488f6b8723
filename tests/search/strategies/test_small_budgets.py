import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from gaopt import GaoptError, GeneticSearchCV, compare, evolve
from tests.tables import as_dataset, symbolic_rows

DATA = as_dataset(symbolic_rows(60, seed=0, features=12))
LINE = "evolve --data rows.txt --learner tree --folds 2 --jobs 1 --json"


def search(**options):
    return GeneticSearchCV("tree", cv=2, random_state=0, **options).fit(DATA.X, DATA.y)


def sizes(found):
    return [b - a for a, b in pairwise([0, *(step["fits"] for step in found.history_)])]


def test_a_small_budget_moves_parameters_first_and_lets_generations_grow():
    found = search(budget=200)
    counts = found.cv_results_["n_features"]
    assert (counts[:16] == 12).all() and np.mean(counts[16:60]) > 9 and counts.min() < 6
    assert sizes(found)[:4] == [4] * 4 and max(sizes(found)) == 30


@pytest.mark.parametrize(
    "options", [{"population": 30}, {"generations": 9}, {"pareto": True, "mutation_rate": 0.1}]
)
def test_whole_generations_remain_on_request(options):
    assert sizes(search(budget=35, **options)) == [30, 5]


def test_a_thrifty_search_respects_a_cap():
    assert set(search(budget=80, max_features=2).cv_results_["n_features"]) == {1, 2}


def test_a_higher_budget_continues_the_path_that_a_run_began(gaopt, table):
    gaopt(f"{LINE} --budget 9 --out run")
    extended = gaopt(f"{LINE} --generations 5 --out run").json
    assert extended["history"] == gaopt(f"{LINE} --budget 20 --jobs 2").json["history"]


def tried(folder):
    lines = map(json.loads, Path(folder, "journal.jsonl").read_text().splitlines())
    return [(line["fit"]["features"], line["fit"]["params"]) for line in lines if "fit" in line]


def test_a_file_or_a_run_starts_the_search(gaopt, table):
    starts = [{"features": [1, "f2"], "params": {"max_depth": 4}}, {"params": {"max_depth": 2}}]
    Path("good.json").write_text(json.dumps(starts))
    won = gaopt(f"{LINE} --budget 2 --start good.json --out first").json
    assert [(features, params["max_depth"]) for features, params in tried("first")] == [
        ([1, 2], 4),
        ([1, 2, 3, 4, 5, 6], 2),
    ]
    done = gaopt(f"{LINE} --generations 1 --start first --out second")
    assert tried("second")[0] == (won["features"], won["params"]) and done.json["fits"] == 30
    assert not done.json["warnings"]
    assert gaopt("evolve --config second/config.toml --jobs 1 --out second").code == 0
    assert gaopt(f"{LINE} --budget 2 --out first").refused("these differ: start")
    assert "may have seen" in gaopt(f"{LINE} --budget 1 --start first --seed 1").err


def test_python_counts_from_zero_and_takes_a_run(tmp_path):
    found = search(budget=1, start=[{"features": [0, 1], "params": {"criterion": "entropy"}}])
    assert found.get_support(indices=True).tolist() == [0, 1]
    assert found.best_params_["criterion"] == "entropy"
    run = evolve(DATA, learner="tree", folds=2, budget=6, out=tmp_path, report=False)
    again = evolve(
        DATA, learner="tree", folds=2, budget=1, start=run, out=tmp_path / "b", report=False
    )
    assert again.result["search_score"] == run.result["search_score"]


@pytest.mark.parametrize(
    ("start", "words"),
    [
        ({"params": {"max_dept": 2}}, "Did you mean 'max_depth'"),
        ({"params": {"max_depth": 3}}, "max_depth=3 is not among"),
        ({"features": [0, 1, 2, 3]}, "cannot choose"),
        ({"features": []}, "cannot choose"),
        ({"features": ["nope"]}, "Unknown feature"),
        ({"max_depth": 2}, "a candidate is written"),
        ("absent.json", "no JSON file"),
    ],
)
def test_a_start_outside_the_space_is_refused(start, words):
    with pytest.raises(GaoptError, match=words):
        search(budget=1, max_features=3, start=start)


def test_a_comparison_without_the_ga_refuses_starts_and_a_lag():
    with pytest.raises(GaoptError, match="lag is for the GA"):
        compare(DATA, methods="random", lag=5)
    with pytest.raises(GaoptError, match="start is for the GA"):
        compare(DATA, methods="random", start=[{"features": [0]}])
