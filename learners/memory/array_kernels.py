"""New arrays inside kernels.

Numba compiles `np.empty` and `np.zeros` as functions, once for each shape and type. These two cost
nearly nothing to compile, and start on a cache line, so that no vector of 512 bits straddles two.
"""

from collections.abc import Callable

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from learners.intrinsics import Context, Definition, Signature, Values

CACHE_LINE = 64


def _allocator(is_zeroed: bool) -> Callable[..., np.ndarray]:
    def allocate(typing_context: object, shape: types.Type, dtype: types.NumberClass) -> Definition:
        n_axes = len(shape) if isinstance(shape, types.BaseTuple) else 0
        array_type = types.Array(dtype.instance_type, n_axes or 1, "C")

        def generate(
            context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Values
        ) -> ir.Value:
            lengths = cgutils.unpack_tuple(builder, arguments[0]) if n_axes else arguments[:1]
            item_size = context.get_abi_sizeof(context.get_data_type(array_type.dtype))
            sizes = [cgutils.intp_t(item_size)]  # Of an item, a row and so on, in bytes.
            for length in reversed(lengths):
                sizes.append(builder.mul(sizes[-1], length))
            memory = context.nrt.meminfo_alloc_aligned(builder, sizes[-1], CACHE_LINE)
            data = context.nrt.meminfo_data(builder, memory)
            if is_zeroed:
                cgutils.memset(builder, data, sizes[-1], 0)
            array = context.make_array(array_type)(context, builder)
            data = builder.bitcast(data, array.data.type)
            populate_array(array, data, list(lengths), sizes[-2::-1], sizes[0], memory)
            return array._getvalue()

        shape_type = types.UniTuple(types.intp, n_axes) if n_axes else types.intp
        return array_type(shape_type, dtype), generate

    return intrinsic(allocate)


empty = _allocator(is_zeroed=False)
zeros = _allocator(is_zeroed=True)
