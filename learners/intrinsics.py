"""The types of the functions that write LLVM's code for numba. Only kernel modules import them."""

from collections.abc import Callable, Sequence

from llvmlite import ir
from numba.core.base import BaseContext as Context
from numba.core.typing import Signature

__all__ = ["Context", "Definition", "Signature", "Values"]

Values = Sequence[ir.Value]
# An intrinsic's signature, and the function that writes its code.
Definition = tuple[Signature, Callable[[Context, ir.IRBuilder, Signature, Values], ir.Value | None]]
