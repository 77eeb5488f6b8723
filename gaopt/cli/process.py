"""What a command needs of its process: signals, streams and a harmless working folder."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import current_thread, main_thread

from gaopt.errors import GaoptError
from gaopt.runs import journal
from gaopt.text import printable

# matplotlib and numba read these from the working folder, and they can name code to run.
_LIBRARY_SETTINGS = ("matplotlibrc", ".numba_config.yaml")


class Terminated(BaseException):
    """Unlike Ctrl-C it asks for no result, and unlike SystemExit it is no learner's failure."""


def _terminate(number: int, _frame: object) -> None:
    raise Terminated(number)


def _plain_warning(message: Warning | str, *_: object) -> str:
    return f"Warning: {printable(message)}\n"


@contextmanager
def prepared() -> Iterator[None]:
    for name in _LIBRARY_SETTINGS:
        if os.path.lexists(name) and os.path.lexists(journal.NAME):
            raise GaoptError(
                f"The working folder is a run folder with a {name}, which could run code. "
                "Run gaopt from another folder."
            )
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # As standard error does.
    with ExitStack() as undo:
        undo.callback(setattr, warnings, "formatwarning", warnings.formatwarning)
        warnings.formatwarning = _plain_warning  # type: ignore[assignment]
        if current_thread() is main_thread():  # Unwinding is what ends the workers.
            undo.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, _terminate))
        if not os.environ.get("PYTHONSAFEPATH"):  # Workers start with `python -m`.
            os.environ["PYTHONSAFEPATH"] = "1"
            undo.callback(os.environ.pop, "PYTHONSAFEPATH", None)
        yield
