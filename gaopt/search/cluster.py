"""Pointing joblib at a dask.distributed cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from joblib import parallel_config

from gaopt.errors import GaoptError

Item = TypeVar("Item")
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
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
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


def _answers(client: Any) -> bool:
    """Ask the scheduler: the client's own status lags behind a broken connection."""
    try:
        return client.status == "running" and client.nthreads() is not None
    except (OSError, RuntimeError, CancelledError):
        return False


class OnEveryWorker:
    """A value that travels to each worker once, and stays there as long as this object lives."""

    def __init__(self, client: Any, build: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self._client = client
        # As a task rather than scattered data, it outlives the workers that hold it.
        self._value = client.submit(build, *arguments, pure=False)
        self._holders: list[Any] = []

    def future(self) -> Any:
        newcomers = len(self._client.nthreads()) - len(self._holders)
        if newcomers > 0:
            # Dask keeps only one copy for each task that waits for it. These wait for ever.
            self._holders += [
                self._client.submit(id, self._value, workers=["gaopt-nobody"], pure=False)
                for _ in range(newcomers)
            ]
            self._value.exception()  # Waits for it.
            self._client.replicate([self._value])
        return self._value


def watched(results: Iterator[Item], client: Any) -> Iterator[Item]:
    """Pass joblib's results on. It would wait for ever for a task that Dask has given up."""
    arrivals: SimpleQueue[Item | Exception] = SimpleQueue()
    failed_before = _failed_tasks(client)

    def collect() -> None:
        try:
            while True:
                arrivals.put(next(results))
        except Exception as error:  # StopIteration too.
            arrivals.put(error)

    Thread(target=collect, daemon=True).start()
    while True:
        try:
            arrival = arrivals.get(timeout=1)
        except Empty:
            if client.status != "running":
                raise ConnectionError("The Dask scheduler is gone.") from None
            if _failed_tasks(client) - failed_before:
                raise BrokenExecutor("A task killed its workers.") from None
            continue
        if isinstance(arrival, StopIteration):
            return
        if isinstance(arrival, Exception):
            raise arrival
        yield arrival


def _failed_tasks(client: Any) -> set[str]:
    return {key for key, state in dict(client.futures).items() if state.status == "error"}
