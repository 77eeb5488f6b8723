"""Keeping numerical libraries from starting threads of their own."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """Hold BLAS and OpenMP to one thread, so that only `jobs` decides how many cores are busy."""
    return _thread_pools().limit(limits=1)
