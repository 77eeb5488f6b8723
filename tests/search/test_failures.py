"""When many fits fail, every way to search says so, with the first cause."""

import warnings
from pathlib import Path

import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import FitFailedWarning

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV, compare, evolve, load_run
from gaopt.search.failures import Failures

X, Y = load_iris(return_X_y=True)
SPACE = {"max_depth": [-2, -1, 3]}
SAID = r"2 of 3 fits failed.*The first cause: .*max_depth"
SHARED = {"learner": "tree", "space": SPACE, "folds": 2, "jobs": 1}


@pytest.mark.parametrize(
    ("fits", "failed", "is_many"), [(2, 1, False), (100, 19, False), (10, 2, True)]
)
def test_many_is_a_fifth_and_more_than_one(fits, failed, is_many):
    assert bool(Failures(fits, failed, "why").warnings()) == is_many


@pytest.mark.parametrize("command", ["baseline --method", "compare --outer-folds 2 --methods"])
def test_a_command_says_so_in_its_summary_and_result(gaopt, table, command):
    Path("c.toml").write_text("[space]\nmax_depth = [-2, -1, 3]")
    done = gaopt(f"{command} grid --data rows.txt --learner tree --config c.toml --jobs 1 --out r")
    (warning,) = load_run("r").result["warnings"]
    assert warning.startswith("2 of 3 fits failed") and "max_depth" in warning
    assert warning in done.err and "2 of 3 fits failed" in " ".join(done.out.split())


def test_the_functions_warn(gaopt, table):
    with pytest.warns(UserWarning, match=SAID):
        evolve("rows.txt", method="grid", **SHARED)
    with pytest.warns(UserWarning, match=SAID):
        compare(X, Y, methods=["grid"], outer_folds=2, **SHARED)


@pytest.mark.parametrize("kind", [GeneticSearchCV, GreedySearchCV])
def test_the_estimators_warn(gaopt, kind):
    with pytest.warns(FitFailedWarning, match=SAID):
        kind("tree", SPACE, search="params", cv=2, out="r").fit(X, Y)
    assert len(load_run("r").result["warnings"]) == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error", FitFailedWarning)
        kind("tree", {"max_depth": [2, 3]}, search="params", cv=2).fit(X, Y)


@pytest.mark.parametrize("option", ["population", "tournament"])
def test_a_comparison_without_the_ga_refuses_its_options(gaopt, table, option):
    line = f"compare --data rows.txt --methods random --{option} 5 --out c"
    assert gaopt(line).refused(option, "no method is the GA") and not Path("c").exists()
    with pytest.raises(GaoptError, match="no method is the GA"):
        compare(X, Y, methods=["random"], **{option: 5})
