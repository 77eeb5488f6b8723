"""Jobs wait in a queue for this machine's workers, and come back in that order."""

import math
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from multiprocessing.pool import AsyncResult, ThreadPool

from gaopt.search.jobs import Job, Outcome
from gaopt.search.workers.isolation import Isolated
from gaopt.search.workers.lanes import current_lanes, wait_until


class OutOfTime(Exception):
    """The search's time is up, and its next fit is not done."""


class Cutoff:
    """The time, as `time.time` counts, after which a search no longer wants its fits."""

    def __init__(self) -> None:
        self.time = math.inf  # It moves while jobs are waiting.

    def has_passed(self) -> bool:
        """Whether to stop waiting."""
        return time.time() > self.time

    def stamp(self, job: Job) -> Job:
        """The job, told of the cutoff. Only for this machine: another's clock may differ."""
        return replace(job, cutoff=self.time)


class JobQueue(ABC):
    """No work starts until a fit is wanted, so a replay starts none."""

    def __init__(self) -> None:
        self.unsent: list[Job] = []

    def add(self, job: Job) -> None:
        """Put a job at the end of the queue."""
        self.unsent.append(job)

    @abstractmethod
    def take(self) -> Outcome:
        """Wait for the outcome of the oldest job. A wait past the cutoff may raise `OutOfTime`."""

    @abstractmethod
    def close(self) -> None:
        """Give up the jobs that are left."""


class Rounds(JobQueue):
    """For joblib, which takes no further jobs until it has finished those that it has."""

    def __init__(self, run: Callable[[Sequence[Job]], Generator[Outcome, None, None]]) -> None:
        super().__init__()
        self._run, self._round, self._left = run, run([]), 0

    def take(self) -> Outcome:
        if not self._left:
            self._round, self._left, self.unsent = self._run(self.unsent), len(self.unsent), []
        outcome = next(self._round)
        self._left -= 1
        if not self._left:
            next(self._round, None)  # Let joblib end by itself; closing it early kills its workers.
        return outcome

    def close(self) -> None:
        self._round.close()


class Pooled(JobQueue):
    """Threads that take jobs at any time. `run` notes the processes that it is using."""

    def __init__(
        self, run: Callable[[Job, set[Isolated]], Outcome], threads: int, cutoff: Cutoff
    ) -> None:
        super().__init__()
        self._cutoff = cutoff
        self._run, self._lanes = run, current_lanes()
        self._pool = self._lanes.pool if self._lanes else ThreadPool(threads)
        self._sent: deque[AsyncResult[Outcome | BaseException | None]] = deque()
        self._in_use: set[Isolated] = set()
        self._is_closed = False

    def take(self) -> Outcome:
        self._sent += [self._pool.apply_async(self._attempt, [one]) for one in self.unsent]
        self.unsent = []
        oldest = self._sent.popleft()

        def is_ready_within(seconds: float) -> bool:
            oldest.wait(seconds)
            return oldest.ready() or self._cutoff.has_passed()

        wait_until(is_ready_within)
        if not oldest.ready():
            raise OutOfTime
        if isinstance(outcome := oldest.get(), BaseException):
            raise outcome
        assert outcome is not None
        return outcome

    def _attempt(self, job: Job) -> Outcome | BaseException | None:
        try:
            return None if self._is_closed else self._run(self._cutoff.stamp(job), self._in_use)
        except BaseException as error:  # The pool would lose a KeyboardInterrupt.
            return error

    def close(self) -> None:
        self._is_closed = True
        if not self._lanes:
            self._pool.terminate()
        for process in list(self._in_use):
            process.close()
