"""Running fits through joblib or Dask, in order, whatever a candidate does to its worker."""

import multiprocessing
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from functools import cache, cached_property, partial
from typing import Any, Protocol

import cloudpickle
import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import (
    LokyBackend,
    MultiprocessingBackend,
    ThreadingBackend,
    get_active_backend,
)
from threadpoolctl import ThreadpoolController

from gaopt.search.cluster import ClusterLine, OnEveryWorker
from gaopt.search.isolation import Isolated, follow_parent
from gaopt.search.lanes import Lanes, current_lanes
from gaopt.search.lines import Line, Pooled, Request, Rounds
from gaopt.search.options import FitOptions
from gaopt.search.quiet import ignoring
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Params

WORKERS_PER_LANE = 4  # With fewer, one search keeps them busy enough.
LOCAL_BACKENDS = LokyBackend, MultiprocessingBackend, ThreadingBackend
_unpacked: dict[str, "Parcel"] = {}  # In a worker process: the objectives that it is working on.
_idle: list[Isolated] = []


class Objective(Protocol):
    """All that a search knows of its task."""

    def cross_validate(
        self,
        candidate: Candidate,
        variants: Sequence[Params],
        leader: Sequence[float],
        with_shares: bool,
        deadline: float | None,
    ) -> Fit: ...

    def is_compiled(self, candidate: Candidate) -> bool: ...


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    """Hold BLAS and OpenMP to one thread, so that only `jobs` decides how many cores are busy."""
    return _thread_pools().limit(limits=1)


class Parcel:
    """An objective on its way to workers. Each unpacks it once, and keeps its fold statistics."""

    def __init__(self, objective: Objective, caps_threads: bool) -> None:
        self.objective, self.caps_threads = objective, caps_threads
        self.name = uuid.uuid4().hex
        self._room = lanes.count if (lanes := current_lanes()) else 1

    @cached_property
    def _packed(self) -> Any:
        # cloudpickle carries lambdas; as an array, joblib shares a large one through a memory map.
        return np.frombuffer(cloudpickle.dumps((self.objective, self.caps_threads)), dtype=np.uint8)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self.name, self._packed, self._room)


def _unpack(name: str, packed: Any, room: int) -> Parcel:
    """A worker has `room` for as many parcels as there are searches at once."""
    if (parcel := _unpacked.get(name)) is None:
        for oldest in list(_unpacked)[::-1][room - 1 :]:
            _unpacked.pop(oldest, None)
        parcel = Parcel(*cloudpickle.loads(packed.tobytes()))
        parcel.name, parcel._packed, parcel._room = name, packed, room  # Dask workers pass it on.
        _unpacked[name] = parcel
    return parcel


def _fit(given: Parcel | str, request: Request | None) -> Fit | None:
    """A parcel's name will do in a process that has it. Any other returns None."""
    parcel = _unpacked.get(given) if isinstance(given, str) else given
    if parcel is None or request is None:
        return None
    # joblib's own cap on BLAS and OpenMP threads yields to an inherited OMP_NUM_THREADS.
    capped = parcel.caps_threads and not parcel.objective.is_compiled(request[0])
    # Libraries change the warning filters too, and not safely for threads.
    with one_thread() if capped else nullcontext(), ignoring():
        return parcel.objective.cross_validate(*request)


def _fit_apart(
    parcel: Parcel, request: Request, timeout: float | None, in_use: set[Isolated] | None = None
) -> Fit:
    """From a thread or on a cluster, where nobody could end a fit that hangs."""
    in_use = set() if in_use is None else in_use
    in_use.add(process := _ready_process())
    try:
        if (fit := process.fit(parcel.name, request, timeout)) is None:
            process.prepare(parcel)
            fit = process.fit(parcel, request, timeout)
    finally:
        in_use.remove(process)
    if not process.is_wrecked:
        _idle.append(process)
    return fit


def _ready_process() -> Isolated:
    with suppress(IndexError):
        while process := _idle.pop():
            with suppress(RuntimeError):  # Something ended it while it was idle.
                process.prepare("")
                return process
    process = Isolated(_fit)
    process.prepare("")
    return process


def lanes_for(searches: int, jobs: int | None) -> Lanes:
    """As many lanes as there are workers for."""
    backend, workers = get_active_backend()[0], effective_n_jobs(jobs)
    can_share = isinstance(backend, LOCAL_BACKENDS) or _is_dask(backend)
    return Lanes(max(1, min(searches, workers // WORKERS_PER_LANE)) if can_share else 1, workers)


def _is_dask(backend: Any) -> bool:
    return hasattr(backend, "client")


class Workers:
    """Compiled learners release the GIL and run in threads; the others run in processes."""

    def __init__(self, objective: Objective, options: FitOptions) -> None:
        self.objective, self._jobs, self._timeout = objective, options.jobs, options.fit_timeout
        self._on_cluster: OnEveryWorker | None = None
        self._parcel = Parcel(
            objective, caps_threads=effective_n_jobs(self._jobs) > 1 or self._jobs == 1
        )

    def fits(self, requests: Sequence[Request]) -> Generator[Fit, None, None]:
        """Yield one fit for each request, in their order."""
        with closing(self.line()) as line:
            for request in requests:
                line.add(request)
            for _ in requests:
                yield line.take()

    def line(self, overlaps: bool = False) -> Line:
        """With `overlaps`, requests will join it while others are running."""
        backend, jobs = get_active_backend()[0], effective_n_jobs(self._jobs)
        if jobs > 1 and _is_dask(backend):
            if self._on_cluster is None:
                self._on_cluster = OnEveryWorker(backend.client, *self._parcel.__reduce__())
            fit = partial(_fit_apart, timeout=self._timeout) if self._timeout else _fit
            return ClusterLine(backend, self._on_cluster, fit, self._each_alone)
        if jobs > 1 and isinstance(backend, LOCAL_BACKENDS) and (overlaps or current_lanes()):
            has_processes = bool(self._timeout) or not isinstance(backend, ThreadingBackend)
            if has_processes:
                self._parcel.__reduce__()  # Packs it, before any thread changes the objective.
            return Pooled(partial(self._fit_in_pool, has_processes), jobs)
        return Rounds(self._round)

    def _fit_in_pool(self, has_processes: bool, request: Request, in_use: set[Isolated]) -> Any:
        if self._timeout or (has_processes and not self.objective.is_compiled(request[0])):
            return _fit_apart(self._parcel, request, self._timeout, in_use)
        return _fit(self._parcel, request)

    def _round(self, requests: Sequence[Request]) -> Generator[Fit, None, None]:
        done = 0
        while done < len(requests):
            # joblib ignores a timeout when there is one job.
            if not self._timeout or effective_n_jobs(self._jobs) > 1:
                try:
                    for fit in self._together(requests[done:]):
                        done += 1
                        yield fit
                except (BrokenExecutor, multiprocessing.TimeoutError, TimeoutError):
                    pass  # joblib cannot say which request it was; running them alone will.
            for fit in self._alone(requests[done:]):
                done += 1
                yield fit

    def _together(self, requests: Sequence[Request]) -> Iterator[Fit]:
        threads = not self._timeout and all(self.objective.is_compiled(c) for c, *_ in requests)
        parcel = self._parcel
        backend, jobs = get_active_backend()[0], effective_n_jobs(self._jobs)
        settings: dict[str, Any] = {"n_jobs": self._jobs, "prefer": "threads" if threads else None}
        # The multiprocessing backend hands over no fit until it has all; loky does the same job.
        if jobs > 1 and not backend.supports_return_generator:
            backend = LokyBackend()
            settings = {"n_jobs": jobs, "backend": backend}
        calls = (delayed(_fit)(parcel, request) for request in requests)
        if isinstance(backend, LokyBackend):
            settings |= {"timeout": self._timeout, "initializer": follow_parent}
        elif self._timeout:
            calls = (delayed(_fit_apart)(parcel, one, self._timeout) for one in requests)
        batch_size = 1 if self._timeout else "auto"
        results = Parallel(return_as="generator", batch_size=batch_size, **settings)(calls)
        try:
            for fit in results:  # noqa: UP028 - `yield from` would close it outside the filter.
                yield fit
        finally:
            with ignoring(Warning):  # joblib warns when a time limit cuts a batch short.
                results.close()

    def _each_alone(self, requests: Sequence[Request]) -> list[Fit]:
        return [_fit_apart(self._parcel, request, self._timeout) for request in requests]

    def _alone(self, requests: Sequence[Request]) -> Iterator[Fit]:
        """Run requests one by one in a process of their own, up to the first that wrecks it."""
        if not requests:
            return
        with closing(Isolated(_fit)) as process:
            process.prepare(self._parcel)
            for request in requests:
                yield process.fit(self._parcel, request, self._timeout)
                if process.is_wrecked:
                    return
