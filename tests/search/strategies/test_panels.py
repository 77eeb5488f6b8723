import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV, evolve
from gaopt.search.strategies.base import Briefing
from gaopt.search.strategies.evolution import Evolution
from gaopt.search.strategies.genetic import Genetic
from gaopt.space.candidate import Fit, pareto_front
from gaopt.space.features import feature_space
from tests.search.strategies import test_genetic as toy
from tests.tables import as_dataset, symbolic_rows

DATA = as_dataset(symbolic_rows(60, seed=0, features=6))
PRICES = [5, 0.1, 0.2, 3, 0, 9]
COSTS = dict(zip(DATA.feature_names, PRICES, strict=True))
DATA_FLAGS = "--data rows.txt --folds 2 --jobs 1 --costs costs.csv --json"


def write_costs(text=None):
    lines = "".join(f"f{n},{price}\n" for n, price in enumerate(PRICES, 1))
    Path("costs.csv").write_text("feature,cost\n" + lines if text is None else text)


def rugged(features):
    return sum(np.sin(features)) + Random(str(features)).random()


@pytest.mark.parametrize("options", [{}, {"population": 4}, {"lag": 3}])
@pytest.mark.parametrize("seed", range(3))
def test_a_front_holds_forward_selections_path(seed, options):
    strategy = Genetic(
        toy.make_space(12), Evolution(pareto=True, **options), seed, Briefing(may_climb=True)
    )
    asked, _ = toy.evolve(strategy, 80, judge=lambda one: Fit(one, rugged(one.features)))
    chosen = ()
    for _ in range(8):
        larger = (tuple(sorted((*chosen, n))) for n in range(12) if n not in chosen)
        chosen = max(larger, key=rugged)
        assert chosen in [one.features for one in asked[:72]]
    assert len(asked) == len(set(asked))


def test_a_small_budget_finds_a_small_panel_under_a_penalty_on_size():
    def penalised(model, X, y):
        return model.score(X, y) - 0.01 * model[-1].n_features_in_

    X, y = make_classification(150, 30, random_state=0)
    search = GeneticSearchCV(GaussianNB(), scoring=penalised, budget=12, cv=2, random_state=0)
    assert search.fit(X, y).support_.sum() <= 5


@pytest.mark.parametrize("seed", range(10))
def test_no_move_breaks_a_cap(seed):
    rng = Random(seed)
    costs = tuple(rng.randint(0, 6) for _ in range(12))
    space = feature_space(12, (0,) * (seed % 2), [(2, 3)], 5).priced(costs, 8)
    bits = space.repair([True] * len(space.units), rng)
    for _ in range(30):
        for columns in (space.columns(bits), space.first(rng.sample(range(12), 12), 9)):
            assert 1 <= len(columns) <= 5 and sum(costs[n] for n in columns) <= 8
        bits = space.neighbour(bits, rng)


@pytest.mark.parametrize("kind", [GeneticSearchCV, GreedySearchCV])
def test_no_fit_is_over_the_cap(kind):
    search = kind("timbl", {}, costs=dict(enumerate(PRICES)), max_cost=0.3, cv=2)
    tried = {tuple(one) for one in search.fit(DATA.X, DATA.y).cv_results_["features"]}
    assert set().union(*tried) == {1, 2, 4}
    assert kind is GreedySearchCV or (1, 2, 4) in tried


@pytest.mark.parametrize(
    "command",
    [
        "evolve --budget 40 --vote 5",
        "evolve --budget 40 --ensemble 10",
        "baseline --method random --budget 40 --vote 5",
    ],
)
def test_the_cap_holds_for_the_whole_model(gaopt, table, command):
    write_costs()
    result = gaopt(f"{command} {DATA_FLAGS} --max-cost 5.1 --out run").json
    members = json.loads(Path("run/model.json").read_text())["members"]
    used = {number for member in members for number in member["features"]}
    assert sum(PRICES[number - 1] for number in used) <= 5.1 + 1e-9
    assert result["cost"] == pytest.approx(sum(PRICES[n - 1] for n in result["features"]))
    assert gaopt("evolve --config run/config.toml --max-cost 6 --out run").refused("space")


def test_a_screen_keeps_within_the_cap():
    X, y = make_classification(60, 120, random_state=0)
    costs = {column: 1 + column % 7 for column in range(120)}
    search = GeneticSearchCV(GaussianNB(), costs=costs, max_cost=12, budget=15, cv=2).fit(X, y)
    assert all(sum(map(costs.get, one)) <= 12 for one in search.cv_results_["features"])


def test_a_front_goes_by_cost(tmp_path):
    fits = [toy.fit_at(1, 0.5), toy.fit_at(2, 0.4), toy.fit_at(3, 0.5), toy.fit_at(4, 0.6)]
    prices = {1: 3, 2: 1, 3: 2, 4: 9}
    assert pareto_front(fits, lambda one: prices[len(one.features)]) == fits[1:]
    run = evolve(DATA, costs=COSTS, pareto=True, budget=30, folds=2, out=tmp_path, report=False)
    front = run.result["front"]
    costs = [sum(COSTS[name] for name in point["feature_names"]) for point in front]
    assert [point["cost"] for point in front] == pytest.approx(sorted(costs)) and costs[0] == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("f1,1\n", "no cost is given for 'f2' and 4 more"),
        ("f1,1\nf1,2\n", "twice"),
        ("f1,-1\n", "the cost of 'f1'"),
        ("f1,nan\n", "the cost of 'f1'"),
        ('{"f1": null}', "the cost of 'f1'"),
        ("g1,1\n", "g1"),
        ("f1 1\n", "NAME,COST"),
        ("{", "cannot be read"),
    ],
)
def test_bad_costs_are_refused(gaopt, table, text, words):
    write_costs(text)
    assert gaopt(f"evolve {DATA_FLAGS}").refused(words)


def test_the_summary_shows_the_costs(gaopt, table):
    write_costs()
    shown = gaopt(f"evolve {DATA_FLAGS.removesuffix('--json')} --pareto --budget 9").out
    assert "Cost:" in shown and "count  cost  search score" in shown


def test_a_cap_that_cannot_hold_is_refused(gaopt, table):
    write_costs()
    assert gaopt(f"evolve {DATA_FLAGS} --max-cost 4 --force 1").refused("costs 5")
    assert gaopt(f"baseline --method grid {DATA_FLAGS} --max-cost 4").refused("selects features")
    with pytest.raises(GaoptError, match="give costs too"):
        evolve(DATA, max_cost=3)
