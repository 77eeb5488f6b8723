import hashlib
import math
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gaopt import Choice, GeneticSearchCV, GreedySearchCV, Integer, MemoryBasedClassifier, Real
from gaopt.search.strategies.evolution import Evolution
from gaopt.search.strategies.genetic import Genetic
from gaopt.space.candidate import Candidate, Fit, FitState
from gaopt.space.features import FeatureSpace
from gaopt.space.space import Space

TARGET = {1, 4, 7, 10, 13}
FAILED = {"state": FitState.FAILED, "error": "failed"}
DROPPED = {"state": FitState.DROPPED, "estimate": 99.0}


def make_space(columns, **genes):
    features = FeatureSpace(tuple((column,) for column in range(columns)))
    return Space(features, {"mode": Choice(["a", "b", "c"]), **genes}, {"mode": "b"})


def closeness(candidate):
    return (candidate.params["mode"] == "c") - len(TARGET ^ set(candidate.features))


def scored(candidate):
    return Fit(candidate, closeness(candidate))


def troubled(candidate):
    """A fit that may have failed or been dropped."""
    trouble = {0: FAILED, 1: DROPPED}.get(sum(candidate.features) % 5)
    return Fit(candidate, **trouble) if trouble else scored(candidate)


def evolve(strategy, generations, between=lambda: None, judge=scored):
    asked, populations = [], []
    while len(populations) < generations and (candidates := strategy.ask()):
        between()
        asked += candidates
        populations.append(strategy.tell([judge(c) for c in candidates]))
    return asked, populations


def breed(options, score=lambda candidate: 0.0, **genes):
    """The first two generations, on so many features that a child shows who its parents are."""
    strategy = Genetic(make_space(200, **genes), options, 0)
    parents = strategy.ask()
    strategy.tell([Fit(parent, score(parent)) for parent in parents])
    return parents, strategy.ask()


def distance(one, other):
    return len(set(one.features) ^ set(other.features))


def nearest(child, parents):
    return min(parents, key=lambda parent: distance(child, parent))


def fit_at(size, score=math.nan, **outcome):
    return Fit(Candidate(tuple(range(size))), score, **outcome)


def survivors(fits):
    """The half of `fits` that NSGA-II keeps, when they arrive in two generations."""
    half = len(fits) // 2
    strategy = Genetic(make_space(20), Evolution(half, pareto=True), 0)
    for generation in (fits[:half], fits[half:]):
        strategy.ask()
        population = strategy.tell(generation)
    return population


def points(fits):
    return sorted((len(fit.candidate.features), fit.score) for fit in fits)


@pytest.mark.parametrize("seed", range(5))
def test_it_starts_from_the_default_keeps_its_best_and_finds_a_hidden_optimum(seed):
    asked, populations = evolve(Genetic(make_space(20), Evolution(), seed), 30)
    best = [max(fit.score for fit in population) for population in populations]
    assert asked[0] == Candidate(tuple(range(20)), {"mode": "b"})
    assert len(set(asked)) == len(asked)
    assert best == sorted(best) and best[-1] == 1


@pytest.mark.parametrize("population", [1, 2, 3, 7, 100])
def test_a_small_space_is_used_up_and_then_the_search_ends(population):
    asked, _ = evolve(Genetic(make_space(2), Evolution(population), 0), 1000)
    assert len(asked) == len(set(asked)) == 3 * 3


def test_it_neither_depends_on_nor_disturbs_the_global_random_state():
    reseeded, _ = evolve(Genetic(make_space(9), Evolution(), 0), 4, lambda: random.seed(1))
    before = random.getstate()
    assert evolve(Genetic(make_space(9), Evolution(), 0), 4)[0] == reseeded
    assert random.getstate() == before
    assert evolve(Genetic(make_space(9), Evolution(), 1), 4)[0] != reseeded


def test_another_thread_may_use_the_global_random_at_any_moment(monkeypatch):
    def search():
        return evolve(Genetic(make_space(9), Evolution(), 0), 3)[0]

    def interrupted(*arguments):
        drawn.append(thread.submit(random.random).result())
        return below(*arguments)

    alone, drawn = search(), []
    # A tournament draws each entrant through this, so the other thread runs in the midst of DEAP.
    below = random.Random._randbelow
    monkeypatch.setattr(random.Random, "_randbelow", interrupted)
    random.seed(1)
    with ThreadPoolExecutor(1) as thread:
        assert search() == alone
    undisturbed = random.Random(1)
    assert drawn and drawn == [undisturbed.random() for _ in drawn]


@pytest.mark.parametrize(
    ("options", "digest"),
    [(Evolution(), "03f991e2ba82"), (Evolution(7, 3, 0.5, 0.2), "e636cab4f385")],
)
def test_the_digest_of_the_path_is_that_of_release_1_0(options, digest):
    strategy = Genetic(make_space(20, depth=Integer(1, 9)), options, 0)
    path = [candidate.to_json() for candidate in evolve(strategy, 12, judge=troubled)[0]]
    assert hashlib.sha256(repr(path).encode()).hexdigest()[:12] == digest


@pytest.mark.parametrize(("rate", "least", "most"), [(0, 0, 0), (0.5, 10, 30), (1, 35, 40)])
def test_crossover_mixes_two_parents_at_its_rate(rate, least, most):
    parents, children = breed(Evolution(40, 1, crossover_rate=rate))
    mixed = [child for child in children if distance(child, nearest(child, parents)) > 20]
    assert least <= len(mixed) <= most


def test_mutation_flips_bits_at_its_rate():
    parents, children = breed(Evolution(crossover_rate=0, mutation_rate=0.1))
    flips = [distance(child, nearest(child, parents)) for child in children]
    assert np.mean(flips) / 200 == pytest.approx(0.1, abs=0.02)


def test_mutation_changes_genes_at_its_rate():
    genes = {f"gene{number}": Real(0, 1) for number in range(20)}
    parents, children = breed(Evolution(crossover_rate=0, mutation_rate=0.1), **genes)
    pairs = [(child.params, nearest(child, parents).params) for child in children]
    changed = [child[name] != parent[name] for child, parent in pairs for name in genes]
    assert np.mean(changed) == pytest.approx(0.1, abs=0.04)


@pytest.mark.parametrize("pareto", [False, True])
@pytest.mark.parametrize("tournament", [1, 2, 5])
def test_larger_tournaments_pick_better_parents(tournament, pareto):
    def score(candidate):  # Without ties, and the better of two dominates the other.
        return -len(candidate.features) - random.Random(str(candidate.features)).random()

    parents, children = breed(Evolution(100, tournament, crossover_rate=0, pareto=pareto), score)
    parents.sort(key=score, reverse=True)
    place = np.mean([parents.index(nearest(child, parents)) for child in children]) / 100
    assert place == pytest.approx(1 / (tournament + 1), abs=0.08)


@pytest.mark.parametrize("pareto", [False, True])
def test_parents_outlive_children_that_are_worse(pareto):
    strategy = Genetic(make_space(20), Evolution(3, pareto=pareto), 0)
    parents = [fit_at(size, size / 10) for size in (1, 2, 3)]
    for generation in (parents, [fit_at(size, 0.0) for size in (4, 5, 6)]):
        strategy.ask()
        population = strategy.tell(generation)
    assert points(population) == points(parents)


def test_nsga2_keeps_the_front_rather_than_the_best_scores():
    front = [fit_at(1, 0.1), fit_at(3, 0.5), fit_at(5, 0.9)]
    dominated = [fit_at(6, 0.8), fit_at(7, 0.85), fit_at(8, 0.9)]
    assert points(survivors(dominated + front)) == points(front)


def test_nsga2_keeps_the_ends_of_a_front_and_its_loneliest_point():
    front = [fit_at(size, size / 20) for size in (1, 2, 3, 10, 19, 20)]
    for order in (front, front[::-1], front[2:] + front[:2]):
        assert [size for size, _ in points(survivors(order))] == [1, 10, 20]


def test_nsga2_prefers_the_ends_of_a_front_as_parents():
    options = Evolution(10, 50, crossover_rate=0, pareto=True)
    parents, children = breed(options, lambda candidate: len(candidate.features))
    sizes = [len(parent.features) for parent in parents]
    assert {len(nearest(child, parents).features) for child in children} == {min(sizes), max(sizes)}


def test_nsga2_gives_a_single_place_to_the_best_score():
    pair = [fit_at(1, 0.1), fit_at(9, 0.9)]
    assert survivors(pair) == survivors(pair[::-1]) == [pair[1]]


def test_nsga2_does_not_let_equals_crowd_out_other_points():
    fits = [fit_at(1, 0.1), fit_at(1, 0.1), fit_at(9, 0.9), fit_at(9, 0.9), fit_at(9, 0.9)]
    assert points(survivors([*fits, fit_at(5, 0.5)])) == [(1, 0.1), (5, 0.5), (9, 0.9)]


def test_nsga2_fills_the_places_left_with_equals_then_dropped_then_failed_fits():
    usable, dropped, failed = fit_at(9, -5.0), fit_at(1, **DROPPED), fit_at(1, **FAILED)
    fits = [fit_at(1), fit_at(1, -math.inf), failed, failed, failed, dropped, usable, usable]
    assert survivors(fits) == [usable, usable, dropped, failed]


@pytest.mark.parametrize("judge", [troubled, lambda candidate: Fit(candidate, **FAILED)])
@pytest.mark.parametrize("population", [1, 2, 3, 5, 7, 8])
def test_nsga2_takes_any_population_size_whatever_fails(population, judge):
    strategy = Genetic(make_space(20), Evolution(population, pareto=True), 0)
    assert [len(fits) for fits in evolve(strategy, 10, judge=judge)[1]] == [population] * 10


def test_it_finds_three_features_that_only_work_together_where_forward_selection_does_not():
    found = Counter()
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, hidden = rng.integers(0, 2, (300, 20)), sorted(rng.choice(20, 3, replace=False))
        y = X[:, hidden].sum(axis=1) % 2
        for kind in (GeneticSearchCV, GreedySearchCV):
            search = kind(MemoryBasedClassifier(), cv=3, random_state=seed).fit(X.astype(str), y)
            found[kind] += search.get_support(indices=True).tolist() == hidden
    assert found[GeneticSearchCV] >= 9 and found[GreedySearchCV] <= 3, found
