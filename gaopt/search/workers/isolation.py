"""A process for one fit at a time, which can be ended when that fit hangs."""

import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import cache
from threading import Thread
from typing import Any

import psutil
from joblib.externals.loky import ProcessPoolExecutor

from gaopt.search.jobs import Job, Outcome
from gaopt.space.candidate import Fit, FitState

IDLE_SECONDS = 30


class Isolated:
    """`function(parcel, job)` runs a job; without a job, it only unpacks the parcel."""

    def __init__(self, function: Callable[[Any, Job | None], Outcome | None]) -> None:
        # A Dask worker is a daemon, which may have no children lest they outlive it. Ours do not.
        multiprocessing.current_process().daemon = False
        self._function = function
        self._executor = ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=follow_parent)
        self.is_wrecked = False

    def prepare(self, parcel: object) -> None:
        """Start-up is not a fit's time."""
        self._executor.submit(self._function, parcel, None).result()

    def run(self, parcel: object, job: Job, timeout: float | None) -> Outcome | None:
        """Run a job. None if the process lacks the parcel, of which it got only the name."""
        try:
            return self._executor.submit(self._function, parcel, job).result(timeout)
        except TimeoutError:
            cause, state = f"It ran for more than {timeout:g} seconds.", FitState.TIMED_OUT
        except BrokenExecutor:
            cause, state = "It killed its worker process.", FitState.FAILED
        self.close()
        return Outcome(Fit.failure(job.candidate, cause, state))

    def close(self) -> None:
        """End the process, whatever it is doing."""
        if not self.is_wrecked:
            self.is_wrecked = True
            self._executor.shutdown(kill_workers=True)


@cache
def follow_parent() -> None:
    """End this worker process when the one that started it is gone, however that went."""
    parent = psutil.Process(os.getppid())

    def watch() -> None:
        # Windows gives an orphan no new parent.
        while os.getppid() == parent.pid and parent.is_running():
            time.sleep(0.5)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
