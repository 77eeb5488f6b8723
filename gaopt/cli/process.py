"""What a command needs of its process: signals, streams and a harmless working folder."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import current_thread, main_thread

from gaopt.errors import GaoptError
from gaopt.registry import resolve
from gaopt.text import printable

# matplotlib and numba read these from the working folder, and they can name code to run.
_LIBRARY_SETTINGS = ("matplotlibrc", ".numba_config.yaml")


class Terminated(BaseException):
    """Unlike Ctrl-C it asks for no result, and unlike SystemExit it is no learner's failure."""


def _terminate(number: int, _frame: object) -> None:
    raise Terminated(number)


def _plain_warning(message: Warning | str, *_: object) -> str:
    return f"Warning: {printable(message)}\n"


def _is_in_run_folder() -> bool:
    from gaopt.runs import journal

    return os.path.lexists(journal.NAME)


@contextmanager
def prepared() -> Iterator[None]:
    for name in _LIBRARY_SETTINGS:
        if os.path.lexists(name) and _is_in_run_folder():
            raise GaoptError(
                f"The working folder is a run folder with a {name}, which could run code. "
                "Run gaopt from another folder."
            )
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # As standard error does.
    atexit.register(gc.freeze)  # Or Python would search all libraries for garbage as it ends.
    with ExitStack() as undo:
        undo.callback(setattr, warnings, "formatwarning", warnings.formatwarning)
        warnings.formatwarning = _plain_warning  # type: ignore[assignment]
        if current_thread() is main_thread():  # Unwinding is what ends the workers.
            undo.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, _terminate))
        if not os.environ.get("PYTHONSAFEPATH"):  # Workers start with `python -m`.
            os.environ["PYTHONSAFEPATH"] = "1"
            undo.callback(os.environ.pop, "PYTHONSAFEPATH", None)
        # A notebook hands its own down. matplotlib does not even import without that package.
        if backend := os.environ.pop("MPLBACKEND", None):
            undo.callback(os.environ.update, MPLBACKEND=backend)
        yield


@contextmanager
def collector_paused() -> Iterator[None]:
    """For importing libraries, whose objects last: searching them for garbage only takes time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@cache
def preload(target: object) -> None:
    """Import `module:name` and its libraries, and hide their objects from the collector."""
    with collector_paused():
        resolve(target)
        gc.freeze()
