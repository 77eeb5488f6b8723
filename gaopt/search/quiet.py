"""Ignoring warnings for a while, from any number of threads."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

_lock, _saved_filters = Lock(), ExitStack()
_n_inside = 0


@contextmanager
def ignoring(*categories: type[Warning]) -> Iterator[None]:
    """The filters belong to the process, so the first to enter saves them and the last restores.

    With a `catch_warnings` each, a thread would save another's filters, and restore those for good.
    """
    global _n_inside
    with _lock:
        if not _n_inside:
            _saved_filters.enter_context(warnings.catch_warnings())
        _n_inside += 1
    try:
        for category in categories:
            warnings.simplefilter("ignore", category)
        yield
    finally:
        with _lock:
            _n_inside -= 1
            if not _n_inside:
                _saved_filters.close()
