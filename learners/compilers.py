"""Numba's compiler, without the work that a kernel made of many small functions does not need.

Numba optimises and assembles each function alone, and again within each caller on the way up. Here
that happens once, in the kernel that Python calls.
"""

import gc
from types import SimpleNamespace
from typing import Any, ClassVar

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

MOST_INLINED_BLOCKS = 20  # About one loop.


class _Library(JITCodeLibrary):
    callees: frozenset[str] = frozenset()

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        self.callees |= {function.name for function in module.functions if function.is_declaration}


class _Part(_Library):
    """Code that runs only as a part of its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        # Without machine code there is no place for the environment, which kernels never use.
        return SimpleNamespace(set_env=lambda *_: None)


class _Whole(_Library):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr and function.name.startswith("_ZN"):
                # It can then lose its unused arguments: most fields of a bundle of arrays.
                function.linkage = Linkage.internal
                # One huge function takes far longer to optimise than its parts.
                is_large = sum(1 for _ in function.blocks) > MOST_INLINED_BLOCKS
                if is_large and function.name in self.callees:
                    function.add_function_attribute("noinline")
        super()._optimize_final_module()


class InnerCompiler(Compiler):
    """For a function that only kernels call."""

    _results: ClassVar[dict[Any, Any]] = {}

    def compile_extra(self, func: Any) -> Any:
        # Numba asks again for each caller with other options, though the function has its own.
        key = (func, tuple(self.state.args))
        if key not in self._results:
            self.state.library = _Part(self.state.targetctx.codegen(), func.__qualname__)
            self._results[key] = super().compile_extra(func)
        return self._results[key]._replace(metadata={})  # Numba notes each request's times there.


class OuterCompiler(Compiler):
    """For a function that Python calls."""

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Whole(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        collects = gc.isenabled()
        gc.disable()  # Compiling makes millions of objects, and little garbage.
        try:
            return super().compile_extra(func)
        finally:
            if collects:
                gc.enable()
