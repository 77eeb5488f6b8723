"""Running fits through joblib or Dask, in order, whatever a candidate does to its worker."""

import multiprocessing
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing, nullcontext, suppress
from functools import cached_property, partial
from typing import Any

import cloudpickle
import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import (
    LokyBackend,
    MultiprocessingBackend,
    ThreadingBackend,
    get_active_backend,
)
from numpy.typing import NDArray

from gaopt.search.jobs import Job, Objective, Outcome
from gaopt.search.options import FitOptions
from gaopt.search.quiet import ignoring
from gaopt.search.workers.cluster import ClusterQueue, OnEveryWorker
from gaopt.search.workers.isolation import Isolated, follow_parent
from gaopt.search.workers.lanes import Lanes, current_lanes
from gaopt.search.workers.queues import Cutoff, JobQueue, Pooled, Rounds
from gaopt.search.workers.threads import one_thread

WORKERS_PER_LANE = 4  # With fewer, one search keeps them busy enough.
LOCAL_BACKENDS = LokyBackend, MultiprocessingBackend, ThreadingBackend
_unpacked: dict[str, "Parcel"] = {}  # In a worker process: the objectives that it is working on.
_idle: list[Isolated] = []


class Parcel:
    """An objective on its way to workers. Each unpacks it once, and keeps its fold statistics."""

    def __init__(self, objective: Objective, caps_threads: bool) -> None:
        self.objective, self.caps_threads = objective, caps_threads
        self.name = uuid.uuid4().hex
        self._room = lanes.count if (lanes := current_lanes()) else 1

    @cached_property
    def _packed(self) -> NDArray[np.uint8]:
        # cloudpickle carries lambdas; as an array, joblib shares a large one through a memory map.
        return np.frombuffer(cloudpickle.dumps((self.objective, self.caps_threads)), dtype=np.uint8)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self.name, self._packed, self._room)


def _unpack(name: str, packed: NDArray[np.uint8], room: int) -> Parcel:
    """A worker has `room` for as many parcels as there are searches at once."""
    if (parcel := _unpacked.get(name)) is None:
        for oldest in list(_unpacked)[::-1][room - 1 :]:
            _unpacked.pop(oldest, None)
        parcel = Parcel(*cloudpickle.loads(packed.tobytes()))
        parcel.name, parcel._packed, parcel._room = name, packed, room  # Dask workers pass it on.
        _unpacked[name] = parcel
    return parcel


def _fit(given: Parcel | str, job: Job | None) -> Outcome | None:
    """A parcel's name will do in a process that has it. Any other returns None."""
    parcel = _unpacked.get(given) if isinstance(given, str) else given
    if parcel is None or job is None:
        return None
    # joblib's own cap on BLAS and OpenMP threads yields to an inherited OMP_NUM_THREADS.
    capped = parcel.caps_threads and not parcel.objective.is_compiled(job.candidate)
    # Libraries change the warning filters too, and not safely for threads.
    with one_thread() if capped else nullcontext(), ignoring():
        return parcel.objective.run(job)


def _fit_apart(
    parcel: Parcel, job: Job, timeout: float | None, in_use: set[Isolated] | None = None
) -> Outcome:
    """From a thread or on a cluster, where nobody could end a fit that hangs."""
    in_use = set() if in_use is None else in_use
    in_use.add(process := _ready_process())
    try:
        if (outcome := process.run(parcel.name, job, timeout)) is None:
            process.prepare(parcel)
            outcome = process.run(parcel, job, timeout)
    finally:
        in_use.remove(process)
    if not process.is_wrecked:
        _idle.append(process)
    assert outcome is not None
    return outcome


def _ready_process() -> Isolated:
    with suppress(IndexError):
        while process := _idle.pop():
            with suppress(RuntimeError):  # Something ended it while it was idle.
                process.prepare("")
                return process
    process = Isolated(_fit)
    process.prepare("")
    return process


def lanes_for(searches: int, n_jobs: int | None) -> Lanes:
    """As many lanes as there are workers for."""
    backend, workers = get_active_backend()[0], effective_n_jobs(n_jobs)
    can_share = isinstance(backend, LOCAL_BACKENDS) or _is_dask(backend)
    return Lanes(max(1, min(searches, workers // WORKERS_PER_LANE)) if can_share else 1, workers)


def _is_dask(backend: object) -> bool:
    return hasattr(backend, "client")


class Workers:
    """Compiled learners release the GIL and run in threads; the others run in processes."""

    def __init__(self, objective: Objective, options: FitOptions) -> None:
        self.objective, self._n_jobs, self._timeout = objective, options.jobs, options.fit_timeout
        self._on_cluster: OnEveryWorker | None = None
        self._parcel = Parcel(
            objective, caps_threads=effective_n_jobs(self._n_jobs) > 1 or self._n_jobs == 1
        )

    def run(self, jobs: Sequence[Job]) -> Generator[Outcome, None, None]:
        """Yield one outcome for each job, in their order."""
        with closing(self.queue()) as queue:
            for job in jobs:
                queue.add(job)
            for _ in jobs:
                yield queue.take()

    def queue(self, overlaps: bool = False, cutoff: Cutoff | None = None) -> JobQueue:
        """With `overlaps`, jobs will join it while others are running."""
        backend = get_active_backend()[0]
        # joblib can neither take further jobs nor stop waiting for one.
        needs_pool = overlaps or cutoff or current_lanes()
        cutoff = cutoff or Cutoff()
        # joblib refuses to count the workers of a cluster that has lost them all.
        if _is_dask(backend) and (self._on_cluster or effective_n_jobs(self._n_jobs) > 1):
            if self._on_cluster is None:
                self._on_cluster = OnEveryWorker(backend.client, *self._parcel.__reduce__())
            fit = partial(_fit_apart, timeout=self._timeout) if self._timeout else _fit
            return ClusterQueue(backend, self._on_cluster, fit, self._each_alone, cutoff)
        n_jobs = effective_n_jobs(self._n_jobs)
        if n_jobs > 1 and isinstance(backend, LOCAL_BACKENDS) and needs_pool:
            has_processes = bool(self._timeout) or not isinstance(backend, ThreadingBackend)
            if has_processes:
                self._parcel.__reduce__()  # Packs it, before any thread changes the objective.
            return Pooled(partial(self._fit_in_pool, has_processes), n_jobs, cutoff)
        return Rounds(partial(self._round, cutoff))

    def _fit_in_pool(self, has_processes: bool, job: Job, in_use: set[Isolated]) -> Outcome:
        if self._timeout or (has_processes and not self.objective.is_compiled(job.candidate)):
            return _fit_apart(self._parcel, job, self._timeout, in_use)
        outcome = _fit(self._parcel, job)
        assert outcome is not None
        return outcome

    def _round(self, cutoff: Cutoff, jobs: Sequence[Job]) -> Generator[Outcome, None, None]:
        done = 0
        while done < len(jobs):
            # joblib ignores a timeout when there is one job.
            if not self._timeout or effective_n_jobs(self._n_jobs) > 1:
                try:
                    for outcome in self._together(jobs[done:], cutoff):
                        done += 1
                        yield outcome
                except (BrokenExecutor, multiprocessing.TimeoutError, TimeoutError):
                    pass  # joblib cannot say which job it was; running them alone will.
            for outcome in self._alone(jobs[done:], cutoff):
                done += 1
                yield outcome

    def _together(self, jobs: Sequence[Job], cutoff: Cutoff) -> Iterator[Outcome]:
        are_compiled = (self.objective.is_compiled(job.candidate) for job in jobs)
        threads = not self._timeout and all(are_compiled)
        parcel = self._parcel
        backend, n_jobs = get_active_backend()[0], effective_n_jobs(self._n_jobs)
        settings: dict[str, Any] = {
            "n_jobs": self._n_jobs,
            "prefer": "threads" if threads else None,
        }
        # The multiprocessing backend hands over no fit until it has all; loky does the same job.
        if n_jobs > 1 and not backend.supports_return_generator:
            backend = LokyBackend()
            settings = {"n_jobs": n_jobs, "backend": backend}
        calls = (delayed(_fit)(parcel, cutoff.stamp(job)) for job in jobs)
        if isinstance(backend, LokyBackend):
            settings |= {"timeout": self._timeout, "initializer": follow_parent}
        elif self._timeout:
            calls = (delayed(_fit_apart)(parcel, cutoff.stamp(one), self._timeout) for one in jobs)
        batch_size = 1 if self._timeout else "auto"
        results = Parallel(return_as="generator", batch_size=batch_size, **settings)(calls)
        try:
            for outcome in results:  # noqa: UP028 - `yield from` would close it outside the filter.
                yield outcome
        finally:
            with ignoring(Warning):  # joblib warns when a time limit cuts a batch short.
                results.close()

    def _each_alone(self, jobs: Sequence[Job]) -> list[Outcome]:
        return [_fit_apart(self._parcel, job, self._timeout) for job in jobs]

    def _alone(self, jobs: Sequence[Job], cutoff: Cutoff) -> Iterator[Outcome]:
        """Run jobs one by one in a process of their own, up to the first that wrecks it."""
        if not jobs:
            return
        with closing(Isolated(_fit)) as process:
            process.prepare(self._parcel)
            for job in jobs:
                outcome = process.run(self._parcel, cutoff.stamp(job), self._timeout)
                assert outcome is not None
                yield outcome
                if process.is_wrecked:
                    return
