"""The one loop behind every strategy: ask, evaluate, record, tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gaopt.errors import GaoptError
from gaopt.runs.journal import Journal
from gaopt.runs.records import Step
from gaopt.search.agenda import Agenda, Question
from gaopt.search.endings import Ending
from gaopt.search.evaluator import Evaluator
from gaopt.search.jobs import Answers
from gaopt.search.measures import diversity, hypervolume
from gaopt.search.options import Limits
from gaopt.search.strategies.base import Strategy
from gaopt.search.workers.queues import OutOfTime
from gaopt.space.candidate import Fit
from gaopt.space.space import Space

MAX_FAILED_STEPS = 10  # A search that has not had one usable fit by then gives up.
MAX_IDLE_STEPS = 100  # So many steps in a row without a new candidate would spend no budget.


@dataclass
class Search:
    """A search so far."""

    fits: list[Fit] = field(default_factory=list)
    history: list[Step] = field(default_factory=list)
    evaluations: int = 0
    leader: Fit | None = None
    stopped: Ending | None = None
    front_space: Space | None = None  # In a search for a front: it says what candidates cost.
    latest_answers: Answers | None = None  # Those of `fits[-1]`, if they came with it.
    has_bred: bool | None = None  # As its strategy says at the end.
    gave_up_at: float = 0.0  # When it stopped waiting for a slow fit.

    @property
    def has_winner(self) -> bool:
        """Whether any fit is usable."""
        return self.leader is not None and self.leader.usable

    @property
    def best(self) -> Fit:
        """The fit of highest rank. If none is usable, an error says why."""
        if self.leader is None or not self.leader.usable:
            cause = self.fits[0].error if self.fits else "there was none to try."
            raise GaoptError(f"Every candidate failed. The first cause: {cause}")
        return self.leader

    @property
    def seconds(self) -> float:
        """The time at which its last fit arrived, or was given up."""
        return max(self.fits[-1].elapsed if self.fits else 0.0, self.gave_up_at)

    def add(self, fit: Fit, answers: Answers | None = None) -> None:
        """Count a fit that has arrived."""
        self.latest_answers = answers
        self.fits.append(fit)
        self.evaluations += len(fit.scores)
        if self.leader is None or fit.rank > self.leader.rank:
            self.leader = fit


class Observer:
    """Follows a search: the journal, the progress display, a user's callbacks."""

    def on_construction(self) -> None:
        """Formulas are about to be evolved, which comes before the first fit."""

    def on_fit(self, search: Search, is_new: bool) -> None:
        """`search.fits[-1]` has arrived, either computed or replayed from the journal."""

    def on_step(self, search: Search) -> bool | None:
        """`search.history[-1]` is complete. Return true to end the search."""


class Recorder(Observer):
    """Writes a search into its journal."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def on_fit(self, search: Search, is_new: bool) -> None:
        if is_new:
            self._journal.add_fit(search.fits[-1])

    def on_step(self, search: Search) -> None:
        self._journal.add_step(search.history[-1])


def run_search(
    strategy: Strategy,
    evaluator: Evaluator,
    limits: Limits,
    n_features: int,
    observers: Sequence[Observer] = (),
    begun: Search | None = None,
) -> Search:
    """Search until the strategy is done, a limit is reached, or Ctrl-C is pressed.

    The fits and steps of a search that has `begun` count towards the limits.
    """
    search = begun or Search()
    search.front_space = strategy.space if strategy.wants_front else None
    n_inherited = len(search.fits)
    steps_without_gain = failed_steps = idle_steps = 0
    agenda = Agenda(strategy, evaluator, limits.budget and limits.budget - n_inherited)
    blind_steps = (strategy.lag - 1) // strategy.asks_per_step  # Asked for before a gain was told.

    def step() -> Sequence[Fit] | None:
        """The population after one more step; None if the strategy has nothing left to ask."""
        population = None
        horizon = ((limits.generations or math.inf) - len(search.history)) * strategy.asks_per_step
        for told in range(strategy.asks_per_step):
            if search.stopped or not (question := agenda.next(horizon - told)):
                break
            if fits := _evaluate(question, search, evaluator, limits, observers):
                population = strategy.tell(fits) or fits
        return population

    try:
        while not search.stopped:
            leader, fits_before = search.leader, len(search.fits)
            gives_up = failed_steps == MAX_FAILED_STEPS or idle_steps == MAX_IDLE_STEPS
            if gives_up or (population := step()) is None:
                search.stopped = search.stopped or strategy.ending
                break
            idle_steps = idle_steps + 1 if len(search.fits) == fits_before else 0
            if not search.has_winner:
                failed_steps += 1
                continue
            if len(search.fits) == n_inherited:  # The strategy is still catching up.
                continue
            search.history.append(summarise(search, population, n_features))
            areas = {each.get("hypervolume") for each in search.history[-2:]}
            has_gained = search.leader is not leader or len(areas) > 1
            steps_without_gain = 0 if has_gained else steps_without_gain + 1
            if any([observer.on_step(search) for observer in observers]):  # noqa: C419
                search.stopped = Ending.CALLBACK
            elif len(search.history) == limits.generations:
                search.stopped = Ending.GENERATIONS
            elif steps_without_gain - blind_steps == limits.stagnation:
                search.stopped = Ending.STAGNATION
    except KeyboardInterrupt:
        if not search.has_winner:
            raise
        search.stopped = Ending.INTERRUPTED
    finally:
        evaluator.close()
    search.has_bred = strategy.has_bred
    return search


def _evaluate(
    question: Question,
    search: Search,
    evaluator: Evaluator,
    limits: Limits,
    observers: Sequence[Observer],
) -> list[Fit]:
    """Score as many candidates as the limits allow, and return their fits in order."""
    if len(search.fits) + len(question.unseen) == limits.budget:
        search.stopped = Ending.BUDGET
    try:
        for outcome, is_new in evaluator.evaluate(question.unseen):
            search.add(outcome.fit, outcome.answers)
            for observer in observers:
                observer.on_fit(search, is_new)
            if limits.time is not None and search.seconds >= limits.time:
                search.stopped = Ending.TIME
                break
    except OutOfTime:
        search.stopped, search.gave_up_at = Ending.TIME, evaluator.elapsed()
    fits = []
    for candidate in question.candidates:
        if (cached := evaluator.cached(candidate)) is None:
            break
        fits.append(cached)
    return fits


def summarise(search: Search, population: Sequence[Fit], n_features: int) -> Step:
    """The step that the search has just completed."""
    best = search.best
    usable = [fit for fit in population if fit.usable] or [best]
    scores = [fit.score for fit in usable]
    columns = np.concatenate([fit.candidate.features for fit in usable])
    step: Step = {
        "step": len(search.history) + 1,
        "fits": len(search.fits),
        "best": best.score,
        "best_features": len(best.candidate.features),
        "mean": float(np.mean(scores)),
        "std": float(np.std(scores)),
        "feature_share": (np.bincount(columns, minlength=n_features) / len(usable))
        .round(3)
        .tolist(),
        "diversity": diversity([fit.candidate for fit in usable], n_features),
    }
    if search.front_space:
        n_first = (search.history or [step])[0]["fits"]
        step["hypervolume"] = hypervolume(search.fits, n_first, search.front_space)
    return step
