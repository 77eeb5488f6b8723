"""The decorators that compile the learners' kernels. Only kernel modules import them.

Every kernel is serial and runs without the GIL. There is no fastmath, because last bits decide
ties. Division by zero is not checked.
"""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from learners.compilers import InnerCompiler, OuterCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS = _OPTIONS | {"pipeline_class": InnerCompiler}
_TITLES = {
    "learners.memory": "the memory-based learner",
    "learners.ripper": "the RIPPER learner",
    "learners.structured": "the tagger or parser",
}

logger = logging.getLogger(__name__)
_notices: dict[str, str] = {}  # By package: what to say when it first compiles.


def kernel(function: Function) -> Function:
    """Compile `function` on first call, and cache it on disk if possible."""
    return _compile(function, _nrt=True)


def borrowing_kernel(function: Function) -> Function:
    """Like `kernel`, for a function that neither creates nor returns arrays.

    It skips numba's atomic reference counts, which can cost more than a short function's work.
    """
    return _compile(function, _nrt=False)


def inner_kernel(function: Function) -> Function:
    """Like `kernel`, for a function that only kernels call.

    It gets no entry from Python, which can take longer to compile than the function itself.
    """
    return cast(Function, register_jitable(_nrt=True, **_INNER_OPTIONS)(function))


def inner_borrowing_kernel(function: Function) -> Function:
    """Like `borrowing_kernel`, for a function that only kernels call."""
    return cast(Function, register_jitable(_nrt=False, **_INNER_OPTIONS)(function))


def _compile(function: Function, **options: Any) -> Function:
    # Numba only watches a function's own file, not those of its callees and constants. It names
    # cache files after the function, so a digest in that name makes it notice every change.
    function.__qualname__ += "_" + _digest_sources(Path(function.__code__.co_filename).parent)
    compiled = njit(pipeline_class=OuterCompiler, **_OPTIONS, **options)(function)
    reason = "this happens once"
    try:
        compiled._cache = _DispensableCache(function)  # All that `cache=True` does.
    except RuntimeError:
        reason = "set NUMBA_CACHE_DIR to a writable folder to keep the result"
    package = _package_of(function)
    if package in _TITLES:
        _notices.setdefault(package, f"Compiling {_TITLES[package]}; {reason}.")
    return cast(Function, compiled)


class _DispensableCache(FunctionCache):
    """A cache only saves time, so a damaged one is rebuilt and a full one is done without."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Numba would first import all that it needs to compile. This is all that runs need.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception as error:  # Saving reads the index too.
            _say_unsaved(self.cache_path, getattr(error, "strerror", None) or "It is damaged")


@cache
def _say_unsaved(folder: str, cause: str) -> None:
    logger.warning(f"Cannot keep the compiled code in {folder}: {cause}.")


@cache
def _digest_sources(folder: Path) -> str:
    """Return a digest of the modules in `folder`, and of those that the learners share."""
    paths = sorted([*folder.glob("[a-z]*.py"), *Path(__file__).parent.glob("[a-z]*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def _package_of(function: Callable[..., Any]) -> str:
    return (function.__module__ or "").rpartition(".")[0]


class _Announcer(event.Listener):
    """Says once for each learner that it compiles. Loading from the cache raises no event."""

    def on_start(self, started: Any) -> None:
        package = _package_of(started.data["dispatcher"].py_func)
        if _notices.get(package):
            # A warning, because Python shows those on standard error without any set-up.
            logger.warning(_notices[package])
            _notices[package] = ""

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
