import json
import random
from collections import Counter
from functools import partial
from itertools import combinations, pairwise

import numpy as np
import pytest
from deap import tools

from gaopt import GaoptError, GeneticSearchCV, evolve
from gaopt.search.measures import diversity, hypervolume
from gaopt.search.strategies.evolution import Evolution
from gaopt.search.strategies.genetic import Genetic
from gaopt.search.strategies.operators import Operators
from gaopt.search.strategies.selection import Individual
from gaopt.space.candidate import Candidate, Fit
from tests.search.strategies import test_genetic as toy
from tests.tables import as_dataset, symbolic_rows

DATA = as_dataset(symbolic_rows(60, seed=0, features=8))
LINE = "evolve --data rows.txt --folds 2 --jobs 1 --population 4 --generations 3 --json"
CHOICES = [
    *({"selection": name} for name in ("roulette", "universal", "random")),
    *({"crossover": name} for name in ("one-point", "two-point")),
    *({"survival": name} for name in ("generational", "elitist")),
    {"selection": partial(tools.selTournament, tournsize=3)},
    {"selection": lambda pool, k: [pool[i] for i in np.random.randint(len(pool), size=k)]},
    {"crossover": tools.cxTwoPoint},
    {"survival": partial(tools.selTournament, tournsize=2)},
    {"survival": tools.selSPEA2, "pareto": True, "mutation_rate": 0.1},
]


def path(seed=0, judge=toy.troubled, **options):
    return toy.evolve(Genetic(toy.make_space(20), Evolution(8, **options), seed), 6, judge=judge)


@pytest.mark.parametrize("options", CHOICES)
def test_an_operator_takes_effect_and_depends_on_the_seed_alone(options):
    random.seed(1)
    first, state = path(**options)[0], random.getstate()
    assert random.Random(1).getstate() == state
    random.seed(2)
    np.random.seed(2)
    usual = {name: options[name] for name in options.keys() & {"pareto", "mutation_rate"}}
    assert path(**options)[0] == first != path(**usual)[0]
    assert len(set(first)) == 48


@pytest.mark.parametrize("selection", ["roulette", "universal"])
def test_a_wheel_picks_by_the_lead_over_the_worst(selection):
    space = toy.make_space(3)
    members = [Individual.of(toy.fit_at(n, s), space) for n, s in ((1, -9), (2, -8), (3, -5))]
    operators = Operators(Evolution(selection=selection), space, random.Random(0))
    picks = Counter(one for _ in range(1500) for one in operators.parents(members))
    shares = [picks[member] / 3000 for member in members]
    assert shares == pytest.approx(np.array([0.2, 1.2, 4.2]) / 5.6, abs=0.025)


@pytest.mark.parametrize(("crossover", "cuts"), [("one-point", 1), ("two-point", 2)])
def test_a_crossover_cuts_as_often_as_its_name_says(crossover, cuts):
    operators = Operators(Evolution(crossover=crossover), toy.make_space(3), random.Random(0))
    children = [operators.cross([0] * 20, [1] * 20) for _ in range(30)]
    assert max(sum(a != b for a, b in pairwise(child)) for child in children) == cuts


@pytest.mark.parametrize(
    ("survival", "sizes"),
    [("best", [1, 2, 3]), ("generational", [4, 5, 6]), ("elitist", [1, 4, 5])],
)
def test_who_survives(survival, sizes):
    strategy = Genetic(toy.make_space(20), Evolution(3, survival=survival), 0)
    for generation in ((1, 2, 3), (4, 5, 6)):
        strategy.ask()
        population = strategy.tell([toy.fit_at(size, -size) for size in generation])
    assert [size for size, _ in toy.points(population)] == sizes


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"selection": tools.selTournament}, "selTournament failed: TypeError"),
        ({"survival": lambda individuals, k: None}, "must return a list"),
        ({"crossover": lambda a, b: (a[::-1], b)}, "one parent's value in each place"),
        ({"selection": "roulette", "tournament": 3}, "tournament is for"),
        ({"survival": "elitist", "lag": 2}, "whole generations"),
        ({"selection": "rulette"}, "roulette"),
        ({"estimator": "auto", "survival": "elitist"}, "takes no survival"),
    ],
)
def test_what_cannot_work_is_refused(options, words):
    with pytest.raises(GaoptError, match=words):
        GeneticSearchCV(**{"estimator": "timbl"} | options, budget=20, cv=2).fit(DATA.X, DATA.y)


@pytest.mark.parametrize("more", ["", "--lag 2", "--pareto"])
def test_rates_of_zero_end_the_search_after_its_first_generation(gaopt, table, more):
    result = gaopt(f"{LINE} --crossover-rate 0 --mutation-rate 0 {more}").json
    assert (result["fits"], result["stopped"]) == (4, "converged")


def test_without_mutation_no_new_feature_appears():
    strategy = Genetic(toy.make_space(40), Evolution(3, mutation_rate=0), 0)
    asked, _ = toy.evolve(strategy, 1000)
    shared = set.intersection(*(set(candidate.features) for candidate in asked[:3]))
    assert shared and len(asked) > 3 and all(shared <= set(one.features) for one in asked)


def test_a_search_seed_changes_the_path_and_nothing_else(gaopt, table):
    usual, same, other = (
        gaopt(f"{LINE} --seed 3 {more}").json for more in ("", "--search-seed 3", "--search-seed 0")
    )
    assert usual["history"] == same["history"] != other["history"]
    for key in ("default_search_score", "default_score", "seed"):
        assert usual[key] == other[key]


def test_a_folder_tells_the_settings_and_tells_functions_apart(tmp_path):
    def run(size):
        selection = lambda pool, k: tools.selTournament(pool, k, size)  # noqa: E731
        return evolve(DATA, selection=selection, budget=9, folds=2, out=tmp_path, report=False)

    assert run(2).result["limits"]["budget"] == 9
    header = json.loads((tmp_path / "journal.jsonl").read_text().splitlines()[0])
    wanted = {"selection": "<lambda>", "first_population": 4, "search_seed": 0, "feature_bits": 8}
    assert header["thrifty"] and wanted.items() <= header["settings"].items()
    with pytest.raises(GaoptError, match="these differ: selection"):
        run(3)


def test_cv_results_name_the_generation():
    found = GeneticSearchCV("timbl", population=4, budget=10, cv=2).fit(DATA.X, DATA.y)
    assert found.cv_results_["generation"].tolist() == [1] * 4 + [2] * 4 + [3] * 2


@pytest.mark.parametrize("seed", range(5))
def test_diversity_is_the_mean_distance_of_two_members(seed):
    rng = random.Random(seed)
    genes = [{name: rng.randint(1, 2) for name in rng.sample("abc", 2)} for _ in range(9)]
    members = [Candidate(tuple(sorted(rng.sample(range(7), 3))), own) for own in genes]
    rows = [
        [*(n in one.features for n in range(7)), *map(one.params.get, "abc")] for one in members
    ]
    distances = [a != b for pair in combinations(rows, 2) for a, b in zip(*pair, strict=True)]
    assert diversity(members, 7) == pytest.approx(np.mean(distances))


@pytest.mark.parametrize("shift", [0, -5])
def test_hypervolume_is_the_mean_of_the_best_score_within_each_size(shift):
    rng = random.Random(0)
    fits = [toy.fit_at(rng.randint(1, 10), rng.random() + shift) for _ in range(25)]
    floor = min(0, *(fit.score for fit in fits[:5]))
    within = [[f.score for f in fits if len(f.candidate.features) <= n] for n in range(10)]
    naive = np.mean([max([floor, *scores]) - floor for scores in within])
    failed = Fit.failure(Candidate((0,)), "failed")
    assert hypervolume([*fits, failed], 5, toy.make_space(10)) == pytest.approx(naive)
