"""What holds for the strategy of every method."""

import pickle
import random

import numpy as np
import pytest

from gaopt import Bit, Choice, GaoptError, Ordered
from gaopt.extend import Fit
from gaopt.search.methods import GA
from gaopt.space.candidate import FitState
from gaopt.space.features import feature_space
from gaopt.space.space import Space
from tests.interfaces.samples import ALL_METHODS

GENES = {"on": Bit(), "depth": Ordered([1, 2, 3], when={"on": True}), "k": Choice([1, 3])}
VARIANTS = {method.name: (method, method.options()) for method in ALL_METHODS}
VARIANTS["ga-pareto"] = GA, GA.options(pareto=True, population=8)
VARIANTS["ga-steady"] = GA, GA.options(lag=1, population=2)


@pytest.fixture(params=VARIANTS)
def start(request):
    method, options = VARIANTS[request.param]
    return lambda space, seed=0: method.strategy(space, options, seed)


def space_of(count=5, forced=(), links=(), cap=None):
    return Space(feature_space(count, forced, links, cap), GENES, free=["k"])


def scored(candidate):
    """Odd features help, and the best value of the free gene is 3."""
    score = sum(0.1 if f % 2 else -0.01 for f in candidate.features) + candidate.params["on"] / 4
    return Fit(candidate.updated({"k": 3}), score, (score,), (score,))


def troubled(candidate):
    kind = sum(candidate.features) % 4
    if kind == 0:
        return Fit(candidate, fold_scores=(0.1,), state=FitState.DROPPED, estimate=0.1)
    if kind == 1:
        return scored(candidate)
    return Fit.failure(candidate, "no", FitState.FAILED if kind == 2 else FitState.TIMED_OUT)


def hopeless(candidate):
    return Fit.failure(candidate, "no")


def drive(strategy, answer=scored, steps=4):
    """The candidates of each step."""
    asked, told = [], []
    while len(asked) < steps and (candidates := strategy.ask()):
        asked.append(candidates)
        told += (fits := [answer(candidate) for candidate in candidates])
        assert set(strategy.tell(fits) or ()) <= set(told)
    assert asked
    return asked


@pytest.mark.parametrize("answer", [scored, troubled, hopeless])
def test_the_same_seed_and_answers_give_the_same_questions(start, answer):
    first = drive(start(space_of(), 7), answer)
    assert drive(start(space_of(), 7), answer) == first


def test_two_searches_at_once_do_not_disturb_each_other(start):
    alone, one = drive(start(space_of(), 1)), start(space_of(), 1)
    for candidates in alone:
        drive(start(space_of(), 2), steps=2)
        assert one.ask() == candidates
        one.tell([scored(candidate) for candidate in candidates])


def test_global_random_states_are_left_alone(start):
    before = pickle.dumps((random.getstate(), np.random.get_state()))
    drive(start(space_of()))
    assert pickle.dumps((random.getstate(), np.random.get_state())) == before


@pytest.mark.parametrize("answer", [scored, troubled, hopeless])
def test_candidates_lie_in_the_space(start, answer):
    space = space_of(6, forced=(4,), links=[(0, 1)])
    for step in drive(start(space), answer):
        for candidate in step:
            assert space.decode(*space.encode(candidate)) == candidate
            assert all(value in GENES[name].grid() for name, value in candidate.params.items())


def test_a_cap_is_honoured_or_refused_at_once(start):
    try:
        strategy = start(space_of(cap=2))
    except GaoptError as error:
        assert "cap" in str(error)
    else:
        assert {len(c.features) for step in drive(strategy) for c in step} <= {1, 2}


def test_a_step_may_be_cut_short(start):
    strategy = start(space_of())
    first = scored(strategy.ask()[0])
    assert list(strategy.tell([first]) or [first]) == [first]


@pytest.mark.parametrize("answer", [scored, hopeless])
@pytest.mark.parametrize("forced", [(), (0, 1)], ids=["selecting", "nothing-to-select"])
def test_it_ends_when_the_space_is_used_up(start, answer, forced):
    assert len(drive(start(space_of(2, forced)), answer, steps=30)) < 30
