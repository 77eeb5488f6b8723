"""The decorator that compiles the learners' kernels. Only kernel modules import it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first call: serial, without the GIL, and cached on disk if possible.

    There is no fastmath, because last bits decide ties. Division by zero is not checked.
    """
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # No cache folder is writable, so every process compiles anew.
        return cast(Function, njit(**options)(function))
