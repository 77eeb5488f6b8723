"""Keeping numerical libraries from starting threads of their own."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_sets_blas = Lock()


@cache
def _thread_pools(api: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=api)


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread, so that only `jobs` decides how many cores are busy."""
    with _thread_pools("openmp").limit(limits=1), _one_blas_thread():
        yield


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """Unlike OpenMP's, this limit is the whole process's, so one thread at a time sets it.

    A second would take the first one's limit for the user's own, and restore that for good.
    """
    if not _sets_blas.acquire(blocking=False):
        yield
        return
    try:
        with _thread_pools("blas").limit(limits=1):
            yield
    finally:
        _sets_blas.release()
