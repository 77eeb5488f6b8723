"""The choices of the strategy behind `--learner auto`, on a clock that the test moves."""

from collections import Counter
from statistics import fmean

import pytest

from gaopt import Choice, Real
from gaopt.extend import Fit
from gaopt.search.methods import ISLANDS
from gaopt.search.strategies.base import Briefing, Timekeeper
from gaopt.space.features import feature_space
from gaopt.space.space import Space

LEARNERS = ["a", "b", "c"]
GENES = {"learner": Choice(LEARNERS), **{f"x{n}": Real(0, 1) for n in range(12)}}
SPACE = Space(feature_space(1, (0,), (), None), GENES)


class FakeClock(Timekeeper):
    """Each learner's fits take a fixed time."""

    def __init__(self, seconds, pace=None):
        self.seconds, self.pace, self.now = seconds, pace or {}, 0.0

    def used(self):
        return self.now

    def fit_seconds(self, candidate):
        return self.pace.get(candidate.params["learner"], 1.0)


def scored(candidate, seconds=1.0):
    score = fmean(value for name, value in candidate.params.items() if name != "learner")
    return Fit(candidate, score, (score,), (score,), measures={"seconds": [seconds]})


def setting(learner, value=0.5):
    return SPACE.decode([], dict.fromkeys(GENES, value) | {"learner": learner})


def search(clock, weights, seed=0):
    briefing = Briefing(
        starts=[*map(setting, LEARNERS)], clock=clock, learner_weights=lambda: weights
    )
    strategy, fits = ISLANDS.strategy(SPACE, ISLANDS.options(), seed, briefing), []
    while asked := strategy.ask():
        fits.append(scored(asked[0], clock.fit_seconds(asked[0])))
        clock.now += fits[-1].seconds
        strategy.tell(fits[-1:])
    return fits


def seconds_by_learner(fits):
    spent = Counter()
    for fit in fits:
        spent[fit.candidate.params["learner"]] += fit.seconds
    return spent


@pytest.mark.parametrize("seed", range(3))
def test_better_members_have_more_children(seed):
    """The members differ in every gene, so a child's values tell whose it is."""
    values = [0.2, 0.4, 0.6, 0.8]
    briefing = Briefing(inherited=[scored(setting("a", value)) for value in values])
    strategy = ISLANDS.strategy(SPACE, ISLANDS.options(crossover_rate=0), seed, briefing)
    mothers = Counter()
    for _ in range(300):
        (child,) = strategy.ask()
        mothers[Counter(child.params.values()).most_common(1)[0][0]] += 1
    assert mothers[0.8] > mothers[0.6] > mothers[0.4] > mothers[0.2]


@pytest.mark.parametrize("pace", [{}, {"a": 4.0, "b": 0.5}], ids=["even", "uneven"])
def test_each_learner_gets_time_by_its_weight_in_the_model(pace):
    spent = seconds_by_learner(search(FakeClock(300, pace), {"a": 0.25, "b": 0.75}))
    assert spent["a"] / 300 == pytest.approx(0.25, abs=0.03)
    assert spent["b"] / 300 == pytest.approx(0.75, abs=0.03)
    assert 1 < spent["c"] < 10  # It is never dropped for good.


def test_it_climbs():
    fits = search(FakeClock(200), {"a": 1.0})
    assert max(fit.score for fit in fits) > 0.75


def test_it_begins_no_fit_that_would_overrun():
    clock = FakeClock(20, {"a": 7.0})
    search(clock, {"a": 1.0})
    assert 19 < clock.now <= 20
