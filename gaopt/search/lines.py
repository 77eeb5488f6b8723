"""Requests wait in a line for this machine's workers, and their fits come back in that order."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Sequence
from multiprocessing.pool import AsyncResult, ThreadPool

from gaopt.search.isolation import Isolated
from gaopt.search.lanes import current_lanes, wait_until
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Params

# For `cross_validate`.
Request = tuple[Candidate, Sequence[Params], Sequence[float], bool, float | None]


class Line(ABC):
    """No work starts until a fit is wanted, so a replay starts none."""

    def __init__(self) -> None:
        self.unsent: list[Request] = []

    def add(self, request: Request) -> None:
        self.unsent.append(request)

    @abstractmethod
    def take(self) -> Fit:
        """Wait for the fit of the oldest request."""

    @abstractmethod
    def close(self) -> None:
        """Give up the requests that are left."""


class Rounds(Line):
    """For joblib, which takes no further requests until it has finished those that it has."""

    def __init__(self, run: Callable[[Sequence[Request]], Generator[Fit, None, None]]) -> None:
        super().__init__()
        self._run, self._round, self._left = run, run([]), 0

    def take(self) -> Fit:
        if not self._left:
            self._round, self._left, self.unsent = self._run(self.unsent), len(self.unsent), []
        fit = next(self._round)
        self._left -= 1
        if not self._left:
            next(self._round, None)  # Let joblib end by itself; closing it early kills its workers.
        return fit

    def close(self) -> None:
        self._round.close()


class Pooled(Line):
    """Threads that take requests at any time. `run` notes the processes that it is using."""

    def __init__(self, run: Callable[[Request, set[Isolated]], Fit], jobs: int) -> None:
        super().__init__()
        self._run, self._lanes = run, current_lanes()
        self._pool = self._lanes.pool if self._lanes else ThreadPool(jobs)
        self._sent: deque[AsyncResult[Fit | BaseException | None]] = deque()
        self._in_use: set[Isolated] = set()
        self._is_closed = False

    def take(self) -> Fit:
        self._sent += [self._pool.apply_async(self._attempt, [one]) for one in self.unsent]
        self.unsent = []
        oldest = self._sent.popleft()

        def is_ready_within(seconds: float) -> bool:
            oldest.wait(seconds)
            return oldest.ready()

        wait_until(is_ready_within)
        if isinstance(outcome := oldest.get(), BaseException):
            raise outcome
        assert outcome is not None
        return outcome

    def _attempt(self, request: Request) -> Fit | BaseException | None:
        try:
            return None if self._is_closed else self._run(request, self._in_use)
        except BaseException as error:  # The pool would lose a KeyboardInterrupt.
            return error

    def close(self) -> None:
        self._is_closed = True
        if not self._lanes:
            self._pool.terminate()
        for process in list(self._in_use):
            process.close()
