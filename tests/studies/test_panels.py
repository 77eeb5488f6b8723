"""A comparison's panels: their scores by size or cost, and how stable they are."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import gaopt
from gaopt import Dataset
from gaopt.errors import GaoptError
from gaopt.studies.comparison.fronts import rung_of
from gaopt.studies.comparison.stability import Menu

QUICK = {"learner": "naive-bayes", "space": {}, "folds": 2, "jobs": 1}


def table(rows, seed, **more):
    y = np.arange(rows) % 2
    X = np.random.default_rng(seed).normal(size=(rows, 4)) + [2, 2, 0, 0] * y[:, np.newaxis]
    return Dataset(X, y, tuple("abcd"), **more)


def agreement(subsets, width, units=None):
    menu = Menu([f"x{n}" for n in range(1, width + 1)], units or [(n,) for n in range(width)])
    return menu.agreement([{"features": list(subset)} for subset in subsets])


@pytest.mark.parametrize("seed", range(20))
def test_stability_is_the_overlap_of_pairs_beyond_chance(seed):
    rng = np.random.default_rng(seed)
    subsets = [set(rng.choice(9, rng.integers(1, 9), replace=False) + 1) for _ in range(5)]
    size = np.mean([len(subset) for subset in subsets])
    overlap = np.mean([len(a & b) for a, b in combinations(subsets, 2)])
    chance = size**2 / 9
    assert agreement(subsets, 9)["index"] == pytest.approx((overlap - chance) / (size - chance))


def test_forced_and_linked_features_do_not_raise_the_stability():
    found = agreement([{1, 2, 3}, {1, 4}], 4, units=[(1, 2), (3,)])
    assert found["index"] == agreement([{1}, {2}], 2)["index"] == -1
    assert found["agreed"] == {"x1": 2}


@pytest.mark.parametrize(
    ("subsets", "why"), [([{1}], "one search"), ([{1, 2}] * 2, "all"), ([set()] * 2, "forced")]
)
def test_an_undefined_stability_says_why(subsets, why):
    found = agreement(subsets, 2)
    assert found["index"] is None and why in found["undefined"]


def test_a_cost_is_rounded_up_to_its_rung():
    costs = (0, 0.3, 0.31, 7, 11, 1000, 1001)
    assert [rung_of(cost) for cost in costs] == [0, 0.3, 0.4, 7, 12, 1000, 1200]


def test_a_panel_scores_as_its_features_do_on_the_test_rows():
    data = replace(table(200, 0), test=table(600, 1))
    options = QUICK | {"learner": GaussianNB()}
    found = gaopt.compare(data, methods=["forward", "backward"], pareto=True, **options)
    fronts = found.pareto()
    for panel in fronts["panels"]:
        columns = ["abcd".index(name) for name in panel["stability"]["agreed"]]
        train, test = (np.asarray(part.X, float)[:, columns] for part in (data, data.test))
        assert len(columns) == panel["at_most"]
        assert panel["test_score"] == GaussianNB().fit(train, data.y).score(test, data.test.y)
    assert set(fronts["smallest_tie"]["stability"]["agreed"]) == {"a", "b"}
    assert "same test scores" in found.verdict


@pytest.mark.parametrize(("method", "scale"), [("forward", [9, 0, 0, 0]), ("backward", [1.5] * 4)])
def test_a_greedy_method_goes_on_where_no_step_helps(method, scale):
    y = np.arange(400) % 2
    X = np.random.default_rng(0).normal(size=(400, 4)) + scale * y[:, np.newaxis]
    data = Dataset(X, y, tuple("abcd"), test=table(40, 1))
    usual, for_front = (
        gaopt.compare(data, methods=[method], pareto=pareto, **QUICK).methods[method]["fits"]
        for pareto in (False, True)
    )
    assert usual < for_front == 4 + 3 + 2 + 1


def test_panels_by_cost_are_stored_reported_and_drawn(tmp_path):
    costs = {"a": 10, "b": 0.5, "c": 1, "d": 1}
    options = QUICK | {"methods": ["default", "forward", "random", "ga"], "outer_folds": 2}
    found, again = (
        gaopt.compare(table(200, 0), pareto=True, costs=costs, out=tmp_path, **options)
        for _ in range(2)
    )
    assert found.result == again.result
    assert list(found.stability()) == ["forward", "random", "ga"]
    cheapest = found.pareto()["panels"][0]
    assert (cheapest["at_most"], cheapest["stability"]["agreed"]) == (0.5, {"b": 2})
    assert "Nogueira" in repr(found)
    assert gaopt.load_run(tmp_path).plot("panels").get_xlabel() == "cost, at most"


def test_too_few_groups_give_no_tie():
    data = replace(
        table(80, 0, groups=np.arange(80) // 4), test=table(40, 1, groups=99 + np.arange(40) // 20)
    )
    found = gaopt.compare(data, methods=["forward"], pareto=True, **QUICK)
    assert found.pareto()["smallest_tie"] is None and "Not tested: which panels" in found.verdict


@pytest.mark.parametrize("options", [{"methods": ["default", "grid"]}, {"search": "params"}])
def test_a_front_needs_features_to_choose(options):
    with pytest.raises(GaoptError, match="pareto"):
        gaopt.compare(table(40, 0), pareto=True, learner="tree", **options)
