"""Running fits through joblib, in order, whatever a candidate does to its worker."""

import multiprocessing
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from functools import cache, cached_property
from typing import Any, Protocol

import cloudpickle
import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import LokyBackend, get_active_backend
from threadpoolctl import ThreadpoolController

from gaopt.search.cluster import OnEveryWorker, watched
from gaopt.search.isolation import Isolated, follow_parent
from gaopt.search.options import FitOptions
from gaopt.search.quiet import ignoring
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Params

Request = tuple[Candidate, Sequence[Params], Sequence[float], bool]  # For `cross_validate`.
_unpacked: dict[str, "Parcel"] = {}  # In a worker process: the objective that it is working on.
_idle: list[Isolated] = []


class Objective(Protocol):
    """All that a search knows of its task."""

    def cross_validate(
        self,
        candidate: Candidate,
        variants: Sequence[Params],
        leader: Sequence[float],
        with_shares: bool,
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
        self._name = uuid.uuid4().hex

    @cached_property
    def _packed(self) -> Any:
        # cloudpickle carries lambdas; as an array, joblib shares a large one through a memory map.
        return np.frombuffer(cloudpickle.dumps((self.objective, self.caps_threads)), dtype=np.uint8)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._name, self._packed)


def _unpack(name: str, packed: Any) -> Parcel:
    if name not in _unpacked:
        _unpacked.clear()
        parcel = _unpacked[name] = Parcel(*cloudpickle.loads(packed.tobytes()))
        parcel._name, parcel._packed = name, packed  # Dask workers pass it on to each other.
    return _unpacked[name]


def _fit(parcel: Any, request: Request | None) -> Fit | None:
    if request is None:
        return None
    if not isinstance(parcel, Parcel):  # A cluster shrank to one core, and joblib runs us at home.
        parcel = parcel.result()
    # joblib's own cap on BLAS and OpenMP threads yields to an inherited OMP_NUM_THREADS.
    capped = parcel.caps_threads and not parcel.objective.is_compiled(request[0])
    # Libraries change the warning filters too, and not safely for threads.
    with one_thread() if capped else nullcontext(), ignoring():
        return parcel.objective.cross_validate(*request)


def _fit_in_time(parcel: Any, request: Request, timeout: float) -> Fit:
    """In a thread or on a cluster, where nobody could end a fit that hangs."""
    parcel = parcel if isinstance(parcel, Parcel) else parcel.result()
    try:
        process = _idle.pop()
    except IndexError:
        process = Isolated(_fit)
    process.prepare(parcel)
    fit = process.fit(parcel, request, timeout)
    if not process.is_wrecked:
        _idle.append(process)
    return fit


class Workers:
    """Compiled learners release the GIL and run in threads; the others run in processes."""

    def __init__(self, objective: Objective, options: FitOptions) -> None:
        self.objective, self._jobs, self._timeout = objective, options.jobs, options.fit_timeout
        self._on_cluster: OnEveryWorker | None = None
        self._parcel = Parcel(
            objective, caps_threads=effective_n_jobs(self._jobs) > 1 or self._jobs == 1
        )

    def fits(self, requests: Sequence[Request]) -> Generator[Fit, None, None]:
        """Yield one fit for each request, in the order of the tasks."""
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
        parcel = self._deliver()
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
            calls = (delayed(_fit_in_time)(parcel, one, self._timeout) for one in requests)
        batch_size = 1 if self._timeout else "auto"
        results = Parallel(return_as="generator", batch_size=batch_size, **settings)(calls)
        if parcel is not self._parcel:
            yield from watched(results, parcel.client)
            return
        try:
            for fit in results:  # noqa: UP028 - `yield from` would close it outside the filter.
                yield fit
        finally:
            with ignoring(Warning):  # joblib warns when a time limit cuts a batch short.
                results.close()

    def _deliver(self) -> Any:
        """The parcel; under Dask, a future for it, so that it travels to each worker only once."""
        client = getattr(get_active_backend()[0], "client", None)
        if client is None or effective_n_jobs(self._jobs) == 1:
            return self._parcel
        if self._on_cluster is None:
            self._on_cluster = OnEveryWorker(client, *self._parcel.__reduce__())
        return self._on_cluster.future()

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
