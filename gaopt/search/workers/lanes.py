"""Several searches side by side, on the same workers."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from contextvars import ContextVar, copy_context
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import TypeVar

import sklearn
from joblib import parallel_config
from joblib.parallel import get_active_backend

Result = TypeVar("Result")
POLL = 0.1  # Seconds between two looks at whether to stop.


class Lanes:
    """A thread for each search. They take turns, and change only while one waits for workers.

    So the driver uses one core, and nothing that it runs has to be safe for threads.
    """

    def __init__(self, count: int, workers: int) -> None:
        self.count, self._workers = count, workers
        self.turn, self.is_stopped = threading.Lock(), False

    @cached_property
    def pool(self) -> ThreadPool:
        """The local workers."""
        return ThreadPool(self._workers)

    def run(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """The first error, or Ctrl-C, stops every job."""
        if self.count == 1:
            return [job() for job in jobs]
        (backend, n_jobs), settings = get_active_backend(), sklearn.get_config()
        errors: list[BaseException] = []

        def in_lane(job: Callable[[], Result]) -> Result:
            _current.set(self)
            # Both libraries keep their settings for each thread.
            with (
                self.turn,
                parallel_config(backend, n_jobs=n_jobs),
                sklearn.config_context(**settings),
            ):
                try:
                    self.check()
                    return job()
                except BaseException as error:
                    errors.append(error)
                    self.is_stopped = True
                    raise

        with closing(self), ThreadPoolExecutor(self.count) as threads, backend.retrieval_context():
            try:
                running = [threads.submit(copy_context().run, in_lane, job) for job in jobs]
                while wait(running, POLL).not_done:  # Windows cannot break an endless wait.
                    pass
            finally:
                self.is_stopped = True
        if errors:
            raise errors[0]
        return [each.result() for each in running]

    def check(self) -> None:
        """Stop this lane if the others are stopping."""
        if self.is_stopped:
            raise KeyboardInterrupt

    def close(self) -> None:
        """End the local workers."""
        if "pool" in vars(self):
            self.pool.terminate()


_current: ContextVar[Lanes | None] = ContextVar("lanes", default=None)


def current_lanes() -> Lanes | None:
    """The lanes that this thread is one of, if any."""
    return _current.get()


@contextmanager
def standing_aside() -> Iterator[None]:
    """Let the other lanes run while this one waits."""
    if (lanes := current_lanes()) is None:
        yield
        return
    lanes.turn.release()
    try:
        yield
    finally:
        lanes.turn.acquire()
    lanes.check()


def wait_until(is_ready_within: Callable[[float], bool]) -> None:
    """Wait, and let the other lanes run meanwhile."""
    lanes = current_lanes()
    with standing_aside():
        while not (is_ready_within(POLL) or (lanes and lanes.is_stopped)):
            pass
