"""The decorators that compile the learners' kernels. Only kernel modules import them.

Every kernel is serial and runs without the GIL. There is no fastmath, because last bits decide
ties. Division by zero is not checked.
"""

import hashlib
import logging
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit, typeof
from numba.core import event
from numba.extending import is_jitted, overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_TITLES = {
    "learners.memory": "the memory-based learner",
    "learners.ripper": "the RIPPER learner",
    "learners.structured": "the tagger or parser",
}

logger = logging.getLogger(__name__)
_notices: dict[str, str] = {}  # By package: what to say when it first compiles.


def kernel(function: Function) -> Function:
    """Compile `function` on first call, and cache it on disk if possible."""
    return _compile(function, _OPTIONS | {"_nrt": True})


def borrowing_kernel(function: Function) -> Function:
    """Like `kernel`, for a function that neither creates nor returns arrays.

    It skips numba's atomic reference counts, and other kernels inline it. The counts, and passing
    every field of a bundle of arrays, can cost more than a short function's work.
    """
    return _compile(function, _OPTIONS | {"_nrt": False, "forceinline": True})


def large_borrowing_kernel(function: Function) -> Function:
    """Like `borrowing_kernel`, for a function whose inlined copies would take long to compile."""
    return _compile(function, _OPTIONS | {"_nrt": False, "forceinline": False})


def inner_kernel(function: Function) -> Function:
    """Like `kernel`, for a function that only kernels call. It has no cache of its own."""
    return cast(Function, register_jitable(_nrt=True, **_OPTIONS)(function))


def inner_borrowing_kernel(function: Function) -> Function:
    """Like `borrowing_kernel`, for a function that only kernels call."""
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


def _compile(function: Function, options: dict[str, Any]) -> Function:
    """Return a caller of the compiled `function` that outlives a damaged or full cache."""
    uncached = njit(**options)(function)
    if not is_jitted(uncached):  # NUMBA_DISABLE_JIT is set.
        return function

    # Numba only watches a function's own file, not those of its callees and constants. It names
    # cache files after the function, so a digest in that name makes it notice every change.
    name, folder = function.__qualname__, Path(function.__code__.co_filename).parent
    function.__qualname__ = f"{name}_{_digest_sources(folder)}"
    try:
        compiled, reason = njit(cache=True, **options)(function), "this happens once"
    except RuntimeError:
        compiled, reason = uncached, "set NUMBA_CACHE_DIR to a writable folder to keep the result"
    package = _package_of(function)
    if package in _TITLES:
        _notices.setdefault(package, f"Compiling {_TITLES[package]}; {reason}.")

    @wraps(function)
    def call(*arguments: object) -> object:
        nonlocal compiled
        try:
            return compiled(*arguments)
        except Exception as error:  # Unpickling a damaged cache can raise anything.
            if tuple(map(typeof, arguments)) in compiled.signatures:
                if not isinstance(error, OSError):
                    raise  # The kernel itself failed, and may have changed its arguments.
                _say_unsaved(compiled.stats.cache_path, error.strerror)
            elif not _clear_cache(function):
                compiled = uncached
        try:
            return compiled(*arguments)
        except OSError as error:  # No kernel raises this: it was compiled, but not saved.
            _say_unsaved(compiled.stats.cache_path, error.strerror)
            return compiled(*arguments)

    call.__qualname__ = name  # Pickle finds a function by this.
    # Other kernels compile the function into themselves, so only `call` reads the cache.
    overload(call, jit_options=cast(Any, options), strict=False)(lambda *arguments: function)

    return cast(Function, call)


def _clear_cache(function: Callable[..., object]) -> bool:
    """Empty the cache of `function`, and return whether that was possible."""
    unused = njit(cache=True)(function)
    try:
        unused.recompile()  # This empties the cache, and then has nothing to compile.
    except OSError as error:
        _say_unsaved(unused.stats.cache_path, error.strerror)
        return False
    return True


@cache
def _say_unsaved(folder: str, cause: str | None) -> None:
    logger.warning(f"Cannot keep the compiled code in {folder}: {cause}.")


@cache
def _digest_sources(folder: Path) -> str:
    """Return a digest of the modules in `folder`, and of all the learners' modules."""
    modules = "[_a-z]*.py"  # Not an editor's lock files.
    paths = sorted({*folder.glob(modules), *Path(__file__).parent.rglob(modules)})
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def _package_of(function: Callable[..., object]) -> str:
    return (function.__module__ or "").rpartition(".")[0]


class _Announcer(event.Listener):
    """Says once for each learner that it compiles. Loading from the cache raises no event."""

    def on_start(self, started: event.Event) -> None:
        package = _package_of(started.data["dispatcher"].py_func)
        if _notices.get(package):
            # A warning, because Python shows those on standard error without any set-up.
            logger.warning(_notices[package])
            _notices[package] = ""

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
