"""Going on with today's search from the fits that an earlier release has made."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from gaopt.runs.records import Step
from gaopt.search.endings import Ending
from gaopt.search.evaluator import Evaluator
from gaopt.search.jobs import Outcome
from gaopt.search.loop import MAX_IDLE_STEPS, Observer, Search, summarise
from gaopt.search.options import Limits
from gaopt.search.strategies.base import Strategy
from gaopt.space.candidate import Candidate, Fit, ranked
from gaopt.space.space import Space

MOST_STARTS = 4  # Of the fits whose features today's space cannot choose.


@dataclass(frozen=True)
class Inheritance:
    """What an earlier release's search has left."""

    fits: Sequence[Fit] = ()  # Those whose scores still hold.
    outdated: Sequence[Candidate] = ()  # A correction has changed their scores.
    steps: Sequence[Step] = ()


def retraces(strategy: Strategy, fits: Sequence[Fit]) -> bool:
    """Whether a fresh strategy asks for just these fits, in order. If so, it simply resumes."""
    space, waiting = strategy.space, deque(fits)
    if not all(map(space.is_scored_by, fits)):
        return False
    known: dict[Candidate, Fit] = {}
    asked: deque[list[Candidate]] = deque()
    idle_asks = 0
    while waiting:
        while len(asked) < strategy.lag and (candidates := strategy.ask()):
            asked.append(candidates)
        if not asked or idle_asks > MAX_IDLE_STEPS * strategy.asks_per_step:
            return False
        keys = [space.fit_key(candidate) for candidate in asked.popleft()]
        unseen = [key for key in dict.fromkeys(keys) if key not in known]
        idle_asks = 0 if unseen else idle_asks + 1
        for key in unseen[: len(waiting)]:
            known[key] = waiting.popleft()
            if space.fit_key(known[key].candidate) != key:
                return False
        if waiting:
            strategy.tell([known[key] for key in keys])
    return True


def take_over(
    inheritance: Inheritance,
    evaluator: Evaluator,
    limits: Limits,
    n_features: int,
    observers: Sequence[Observer],
) -> Search:
    """A search that holds the inherited fits, and new ones for the outdated, within the limits."""
    search, step_start = Search(), 0
    steps = {step["fits"]: step for step in inheritance.steps}
    with ExitStack() as on_failure:
        on_failure.callback(evaluator.close)
        for outcome, is_new in _outcomes(inheritance, evaluator):
            search.add(outcome.fit, outcome.answers)
            for observer in observers:
                observer.on_fit(search, is_new)
            if (step := steps.get(len(search.fits))) and search.has_winner:
                if inheritance.outdated or step["step"] != len(search.history) + 1:
                    step = summarise(search, search.fits[step_start:], n_features)
                search.history.append(step)
                step_start = len(search.fits)
                for observer in observers:
                    observer.on_step(search)
            search.stopped = _limit_reached(search, limits)
            if search.stopped:
                break
        on_failure.pop_all()
    return search


def best_outside(space: Space, fits: Sequence[Fit]) -> list[Candidate]:
    """For the best fits that lie outside the space, their nearest candidates within it."""
    outside = (fit.candidate for fit in ranked(fits) if not space.holds(fit.candidate))
    nearest = dict.fromkeys(map(space.nearest, outside))
    return list(filter(space.holds, nearest))[:MOST_STARTS]


def _outcomes(inheritance: Inheritance, evaluator: Evaluator) -> Iterator[tuple[Outcome, bool]]:
    space = evaluator.space
    for fit in inheritance.fits:
        today = space.nearest(fit.candidate)
        if today.features == fit.candidate.features:  # It only gains genes that do not touch it.
            fit = replace(fit, candidate=today)
        evaluator.inherit(fit)
        yield Outcome(fit), False
    again = filter(space.holds, map(space.nearest, inheritance.outdated))
    yield from evaluator.evaluate(evaluator.unseen(again))


def _limit_reached(search: Search, limits: Limits) -> Ending | None:
    if len(search.history) == limits.generations:
        return Ending.GENERATIONS
    if len(search.fits) == limits.budget:
        return Ending.BUDGET
    if limits.time is not None and search.seconds >= limits.time:
        return Ending.TIME
    return None
