"""Candidates in, fits out, and no model fitted twice."""

import time
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from itertools import filterfalse

from gaopt.errors import GaoptError
from gaopt.search.jobs import Job, Outcome
from gaopt.search.options import FitOptions
from gaopt.search.racing import heat_size
from gaopt.search.workers.pool import Workers
from gaopt.search.workers.queues import Cutoff, JobQueue, OutOfTime
from gaopt.space.candidate import Candidate, Fit, FitState, best_fit
from gaopt.space.space import Space

GRACE = 0.1  # A fit that is under way may outlast a time limit by this share of it.


class Evaluator:
    """The cache in front of the workers.

    Fits in `recorded` come from an earlier, broken-off run. They are handed out as if they were
    new, clock reading included, so a resumed search takes the very path of an unbroken one.
    Fits in `spare` come from a path that the search has left; they only save work.
    """

    def __init__(
        self,
        space: Space,
        workers: Workers,
        options: FitOptions,
        recorded: Iterable[Fit] = (),
        spare: Iterable[Fit] = (),
        wants_answers: Callable[[Candidate], bool] = lambda candidate: False,
        deadline: Callable[[], float | None] = lambda: None,
        seconds: float | None = None,
    ) -> None:
        """Once a fit is usable, one that outlasts the search's `seconds` raises `OutOfTime`."""
        self._deadline, self._seconds, self._cutoff = deadline, seconds, Cutoff()
        self._has_usable_fit = False
        self.space, self._workers, self._wants_answers = space, workers, wants_answers
        self._race, self._timeout = options.race, options.fit_timeout
        # A race might drop, on this path, what it let finish on the other.
        self._spare = {space.fit_key(f.candidate): f for f in spare if f.usable and not self._race}
        self._leader: Fit | None = None
        self._recorded = {space.fit_key(fit.candidate): fit for fit in recorded}
        self._cache: dict[Candidate, Fit] = {}
        self._under_way: set[Candidate] = set()
        self._queue: JobQueue | None = None
        self._started = time.monotonic()

    def cached(self, candidate: Candidate) -> Fit | None:
        """The fit that scored this candidate, if it has arrived."""
        return self._cache.get(self.space.fit_key(candidate))

    def inherit(self, fit: Fit) -> None:
        """Take in a fit of an earlier release's search, and run the clock on from it."""
        self._started = time.monotonic() - fit.elapsed
        if self.space.is_scored_by(fit):
            self._cache[self.space.fit_key(fit.candidate)] = fit

    def unseen(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """One candidate for each distinct fit that has not been begun."""
        by_key = {self.space.fit_key(candidate): candidate for candidate in candidates}
        unseen = [candidate for key, candidate in by_key.items() if not self._is_begun(key)]
        if outside := next(filterfalse(self.space.holds, unseen), None):
            raise GaoptError(f"The strategy asked for {outside}, which lies outside its space.")
        return unseen

    def begin(self, unseen: Sequence[Candidate], overlaps: bool = True) -> None:
        """Put candidates in line for the workers. In a race, they run against today's leader."""
        leader = self._leader.fold_scores if self._leader else ()
        for candidate in unseen:
            self._under_way.add(key := self.space.fit_key(candidate))
            if key not in self._recorded and key not in self._spare:
                self._queue = self._queue or self._new_queue(overlaps)
                variants = self.space.variants(candidate)
                wants_answers = self._wants_answers(candidate)
                self._queue.add(Job(candidate, variants, leader, wants_answers, self._deadline()))

    def evaluate(self, unseen: Sequence[Candidate]) -> Generator[tuple[Outcome, bool], None, None]:
        """Yield each candidate's outcome, and whether it was computed rather than replayed.

        Those that were begun earlier must come in the same order here.
        """
        for index, candidate in enumerate(unseen):
            if not self._is_begun(key := self.space.fit_key(candidate)):
                size = heat_size(len(self._cache)) if self._race else len(unseen)
                self.begin(unseen[index : index + size], overlaps=False)
            yield self._collect(key)

    def close(self) -> None:
        """Give up the fits that are under way."""
        if self._queue:
            self._queue.close()

    def elapsed(self) -> float:
        """The seconds of the search so far, with those before it was resumed."""
        return time.monotonic() - self._started

    def _new_queue(self, overlaps: bool) -> JobQueue:
        return self._workers.queue(overlaps, None if self._seconds is None else self._cutoff)

    def _take(self) -> Outcome:
        assert self._queue
        if self._seconds is not None and self._has_usable_fit:
            self._cutoff.time = time.time() + self._seconds * (1 + GRACE) - self.elapsed()
        outcome = self._queue.take()
        # It stays out of the journal, so that a run with more time makes it in full.
        if outcome.fit.state is FitState.DROPPED and self._cutoff.has_passed():
            raise OutOfTime
        return outcome

    def _is_begun(self, key: Candidate) -> bool:
        return key in self._cache or key in self._under_way

    def _collect(self, key: Candidate) -> tuple[Outcome, bool]:
        fit, answers = self._recorded.pop(key, None), None
        is_new = fit is None
        if fit is None:
            if (fit := self._spare.pop(key, None)) is None:
                outcome = self._take()
                fit, answers = outcome.fit, outcome.answers
            timeout = self._timeout if fit.state is FitState.TIMED_OUT else None
            fit = replace(fit, elapsed=self.elapsed(), timeout=timeout)
        else:
            self._started = time.monotonic() - fit.elapsed
        self._cache[key] = fit
        self._has_usable_fit |= fit.usable
        self._under_way.remove(key)
        if self._race and fit.usable:
            self._leader = best_fit([self._leader or fit, fit])
        return Outcome(fit, answers), is_new
