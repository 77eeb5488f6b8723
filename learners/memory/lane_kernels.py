"""Operations on 64 array entries at once, which LLVM does not find in a plain loop.

They are written in LLVM's portable vector types, so they compile for any processor. None checks
bounds: pad arrays to `whole_blocks`.
"""

from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from learners.intrinsics import Context, Definition, Signature, Values
from learners.jit import inner_borrowing_kernel

LANES = 64


@inner_borrowing_kernel
def whole_blocks(length: int) -> int:
    """Round `length` up to a multiple of LANES."""
    return (length + LANES - 1) & -LANES


def _block(
    context: Context,
    builder: ir.IRBuilder,
    array_type: types.Array,
    array: ir.Value,
    start: ir.Value,
) -> ir.Value:
    """Return a pointer to the LANES entries of a contiguous array from `start` on."""
    data = context.make_array(array_type)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(array_type.dtype), LANES)
    return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())


def _repeat(builder: ir.IRBuilder, like: ir.Value, number: ir.Value) -> ir.Value:
    """Return a vector of the type of `like`, with `number` in every lane."""
    first = builder.insert_element(like, number, ir.IntType(32)(0))
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
    return builder.shuffle_vector(first, first, zeros)


def _above(
    typing_context: object, array: types.Array, start: types.Integer, limit: types.Integer
) -> Definition:
    """Return a bit for each of the unsigned `array[start : start + LANES]` that exceeds `limit`."""

    def generate(
        context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Values
    ) -> ir.Value:
        block = builder.load(_block(context, builder, array, *arguments[:2]), align=1)
        limits = _repeat(builder, block, arguments[2])
        return builder.bitcast(builder.icmp_unsigned(">", block, limits), ir.IntType(LANES))

    return types.uint64(array, types.int64, array.dtype), generate


def _between(
    typing_context: object,
    array: types.Array,
    start: types.Integer,
    low: types.Integer,
    high: types.Integer,
) -> Definition:
    """Like `above`, for the entries from `low` up to and including `high`."""

    def generate(
        context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Values
    ) -> ir.Value:
        # One wrapping comparison: LLVM would combine two of them a lane at a time.
        block = builder.load(_block(context, builder, array, *arguments[:2]), align=1)
        offsets = builder.sub(block, _repeat(builder, block, arguments[2]))
        spans = _repeat(builder, block, builder.sub(arguments[3], arguments[2]))
        return builder.bitcast(builder.icmp_unsigned("<=", offsets, spans), ir.IntType(LANES))

    return types.uint64(array, types.int64, array.dtype, array.dtype), generate


def _keep_lower(
    typing_context: object,
    minima: types.Array,
    place: types.Integer,
    array: types.Array,
    start: types.Integer,
) -> Definition:
    """Lower LANES of the unsigned `minima`, from `place` on, to `array`'s, from `start` on."""

    def generate(
        context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Values
    ) -> None:
        target = _block(context, builder, minima, *arguments[:2])
        old = builder.load(target, align=1)
        new = builder.load(_block(context, builder, array, *arguments[2:]), align=1)
        builder.store(builder.select(builder.icmp_unsigned("<", new, old), new, old), target, 1)

    return types.void(minima, types.int64, array, types.int64), generate


def _count_bits(typing_context: object, bits: types.Integer) -> Definition:
    def generate(
        context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Values
    ) -> ir.Value:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


def _lowest_bit(typing_context: object, bits: types.Integer) -> Definition:
    def generate(
        context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Values
    ) -> ir.Value:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.uint64), generate


above: Callable[..., int] = intrinsic(_above)
between: Callable[..., int] = intrinsic(_between)
keep_lower: Callable[..., None] = intrinsic(_keep_lower)
count_bits: Callable[..., int] = intrinsic(_count_bits)
lowest_bit: Callable[..., int] = intrinsic(_lowest_bit)
