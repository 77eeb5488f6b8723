import random
from collections import Counter

import numpy as np
import pytest

from gaopt import Choice, GeneticSearchCV, GreedySearchCV, MemoryBasedClassifier
from gaopt.search.strategies.genetic import Genetic
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.features import FeatureSpace
from gaopt.space.space import Space
from gaopt.studies.settings import Evolution

TARGET = {1, 4, 7, 10, 13}


def make_space(columns):
    features = FeatureSpace(tuple((column,) for column in range(columns)))
    return Space(features, {"mode": Choice(["a", "b", "c"])}, {"mode": "b"})


def closeness(candidate):
    return (candidate.params["mode"] == "c") - len(TARGET ^ set(candidate.features))


def evolve(strategy, generations, between=lambda: None):
    asked, populations = [], []
    while len(populations) < generations and (candidates := strategy.ask()):
        between()
        asked += candidates
        populations.append(strategy.tell([Fit(c, closeness(c)) for c in candidates]))
    return asked, populations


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
