"""Running fits on a dask.distributed cluster."""

import logging
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any

import cloudpickle
from joblib import parallel_config

from gaopt.errors import GaoptError
from gaopt.search.jobs import Job, Outcome
from gaopt.search.workers.lanes import standing_aside, wait_until
from gaopt.search.workers.queues import Cutoff, JobQueue, OutOfTime

if TYPE_CHECKING:
    from distributed import Client, Future

BATCH_SECONDS = 1  # Of work in one task, beside which the cost of a task is slight.
UNTIMED_JOBS = 4  # For each worker. The rest wait until a fit has shown how many make a batch.
_tickets = count()  # Dask would start the latest task first, but the oldest holds up a search.
PATIENCE = 5  # Seconds, for the scheduler to answer and again for a worker to appear.


@contextmanager
def use_scheduler(address: str | None) -> Iterator[None]:
    """Run the searches inside this block on that scheduler's workers; without one, locally."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise GaoptError("--scheduler needs Dask. In a clone: pip install '.[dask]'") from error
    # It logs its retries as tracebacks.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GaoptError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise GaoptError(f"The Dask scheduler at {address} has no workers.") from error
        try:
            with parallel_config("dask", client=client):
                yield
        except Exception as error:
            if not isinstance(error, CancelledError) and _answers(client):
                raise
            raise GaoptError(
                f"Lost the Dask scheduler at {address}. The same command resumes the run."
            ) from error


def _answers(client: "Client") -> bool:
    """Ask the scheduler: the client's own status lags behind a broken connection."""
    try:
        return client.status == "running" and client.nthreads() is not None
    except (OSError, RuntimeError, CancelledError):
        return False


class OnEveryWorker:
    """A value that travels to each worker once, and stays there as long as this object lives."""

    def __init__(
        self, client: "Client", build: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> None:
        self._client = client
        # As a task rather than scattered data, it outlives the workers that hold it.
        self._value = client.submit(build, *arguments, pure=False, priority=1)
        self._holders: list[Future] = []
        self._counted = -1.0
        self.threads = 1  # Of all workers together.
        self._asked = self._seen = time.monotonic()  # When it looked for a worker, and found one.
        self._has_warned = False

    def is_deserted(self) -> bool:
        """Whether the cluster has been without a worker for a while."""
        if time.monotonic() - self._asked >= 1:
            self._asked = time.monotonic()
            if self._client.nthreads():
                self._seen = self._asked
        return self._asked - self._seen > PATIENCE

    def warn_of_desertion(self) -> None:
        """Tell the user, once."""
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(
                "The Dask cluster has lost all its workers. Until one joins, the fits run on this "
                "machine, one at a time.",
                stacklevel=1,
            )

    def future(self) -> "Future":
        """The value's future, once every worker that has joined holds a copy."""
        if time.monotonic() - self._counted < 1:
            return self._value
        with standing_aside():
            workers = self._client.nthreads()
            if (newcomers := len(workers) - len(self._holders)) > 0:
                # Dask keeps only one copy for each task that waits for it. These wait for ever.
                self._holders += [
                    self._client.submit(id, self._value, workers=["gaopt-nobody"], pure=False)
                    for _ in range(newcomers)
                ]
                self._value.exception()  # Waits for it.
                self._client.replicate([self._value])
        self.threads, self._counted = max(1, sum(workers.values())), time.monotonic()
        return self._value


@dataclass
class Batch:
    """Jobs that travel as one Dask task."""

    jobs: Sequence[Job]
    future: "Future"


def _fit_batch(packed: bytes, parcel: object) -> tuple[bytes, float]:
    """Bytes travel both ways, since Dask would search every list and tuple for its own objects."""
    started = time.perf_counter()
    fit, jobs = cloudpickle.loads(packed)
    outcomes = [fit(parcel, job) for job in jobs]
    return cloudpickle.dumps(outcomes), (time.perf_counter() - started) / len(jobs)


class ClusterQueue(JobQueue):
    """Sends quick fits in batches, as long as that leaves two batches for every worker."""

    def __init__(
        self,
        backend: Any,
        parcel: OnEveryWorker,
        fit: Callable[[Any, Job], Outcome | None],
        at_home: Callable[[Sequence[Job]], Iterable[Outcome]],
        cutoff: Cutoff,
    ) -> None:
        """A batch that kills its workers runs `at_home`, which finds the job to blame.

        So do the batches of a cluster that has lost all its workers.
        """
        super().__init__()
        self._backend, self._client = backend, backend.client
        self._parcel, self._fit, self._at_home = parcel, fit, at_home
        self._cutoff = cutoff
        self._sent: deque[Batch] = deque()
        self._arrived: deque[Outcome] = deque()
        self._n_sent = 0  # Jobs, until their fits are taken.
        self._seconds: float | None = None  # For a fit, lately.

    def take(self) -> Outcome:
        while not self._arrived:
            if self.unsent:
                self._send()
            self._receive()
        self._n_sent -= 1
        return self._arrived.popleft()

    def close(self) -> None:
        self._sent.clear()  # Dask drops the tasks that have lost their futures.

    def _send(self) -> None:
        parcel = self._parcel.future()
        size, n_jobs = self._next_batches()
        if not n_jobs:
            return
        jobs, self.unsent = self.unsent[:n_jobs], self.unsent[n_jobs:]
        parts = [jobs[start : start + size] for start in range(0, n_jobs, size)]
        futures = self._client.map(
            _fit_batch,
            [cloudpickle.dumps((self._fit, part)) for part in parts],
            key=[f"fits-{next(_tickets):09}{uuid.uuid4().hex}" for _ in parts],
            parcel=parcel,
            **{"priority": -next(_tickets), **self._backend.submit_kwargs},
        )
        self._sent += map(Batch, parts, futures)
        self._n_sent += n_jobs

    def _next_batches(self) -> tuple[int, int]:
        """The size of a batch, and how many of the unsent jobs are to go now."""
        waiting, workers = len(self.unsent), self._parcel.threads
        if self._seconds is None:
            return 1, min(waiting, max(0, UNTIMED_JOBS * workers - self._n_sent))
        share = (self._n_sent + waiting) // (2 * workers)
        size = max(1, min(share, int(BATCH_SECONDS / self._seconds)))
        is_short_of_work = len(self._sent) + waiting // size < 2 * workers
        return size, waiting if is_short_of_work else waiting - waiting % size

    def _receive(self) -> None:
        from distributed import KilledWorker

        if not self._sent[0].future.done():
            with self._backend.retrieval_context():  # Within a worker, it frees our thread.
                wait_until(self._is_ready_within)
        if self._client.status != "running":
            raise ConnectionError("The Dask scheduler is gone.")
        if not self._sent[0].future.done():
            if self._cutoff.has_passed():
                raise OutOfTime
            if self._parcel.is_deserted():
                self._parcel.warn_of_desertion()
                self._take_home()
            return
        ready = list(takewhile(lambda batch: batch.future.status == "finished", self._sent))
        ready = ready or [self._sent[0]]
        try:
            with standing_aside():
                answers = self._client.gather([batch.future for batch in ready])
        except KilledWorker:
            self._take_home()
            return
        for packed, seconds in answers:
            self._sent.popleft()
            self._arrived += cloudpickle.loads(packed)
            self._seconds = ((self._seconds or seconds) + seconds) / 2

    def _take_home(self) -> None:
        self._arrived += self._at_home([*map(self._cutoff.stamp, self._sent.popleft().jobs)])

    def _is_ready_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            self._sent[0].future.exception(seconds)
        if self._sent[0].future.done() or self._client.status != "running":
            return True
        return self._cutoff.has_passed() or self._parcel.is_deserted()
