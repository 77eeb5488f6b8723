"""The decorators that compile the learners' kernels. Only kernel modules import them."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first call: serial, without the GIL, and cached on disk if possible.

    There is no fastmath, because last bits decide ties. Division by zero is not checked.
    The cache only notices changes to the function's own file, not to the kernels that it calls.
    """
    return _compile(function, _nrt=True)


def borrowing_kernel(function: Function) -> Function:
    """Like `kernel`, for a function that neither creates nor returns arrays.

    It skips numba's atomic reference counts, which can cost more than a short function's work.
    """
    return _compile(function, _nrt=False)


def _compile(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # No cache folder is writable, so every process compiles anew.
        return cast(Function, njit(**options)(function))
