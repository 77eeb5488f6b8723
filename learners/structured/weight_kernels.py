"""From atoms to hashed features, and from those to scores and updates."""

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from learners.intrinsics import Context, Definition, Signature, Values
from learners.jit import borrowing_kernel, inner_borrowing_kernel
from learners.structured.layout import BLOCK, HEAVIEST, MOST_ATOMS, Hashes, Scores, Table, Templates
from learners.table import Indices

_ODD = np.uint64(0x9E3779B97F4A7C15)
_ODDS = np.array([pow(int(_ODD), n + 2, 2**64) for n in range(MOST_ATOMS)], dtype=np.uint64)
_HALF, _LOW_HALF, _TOP_BYTE = np.uint64(32), np.uint64(2**32 - 1), np.uint64(56)


@inner_borrowing_kernel
def mix(key: np.uint64, value: np.uint64) -> np.uint64:
    key = (key ^ value) * _ODD
    return key ^ (key >> _HALF)


@borrowing_kernel
def join_atoms(
    templates: Templates,
    first: int,
    end: int,
    atoms: Hashes,
    dropout: int,
    noise: int,
    keys: Hashes,
) -> int:
    """Write the keys of the templates `first` to `end` that dropout spares; return their number."""
    count, luck = np.uint64(0), mix(np.uint64(noise), _ODD)
    for template in range(np.uint64(first), np.uint64(end)):
        key = templates.seeds[template]
        is_kept = np.int64(((key ^ luck) * _ODD) >> _TOP_BYTE) >= dropout
        for member in range(MOST_ATOMS):  # A fixed count, without branches, is the quickest.
            key += atoms[templates.members[template, member]] * _ODDS[member]
        keys[count] = mix(key, key >> _HALF)
        count += np.uint64(is_kept)
    return np.int64(count)  # type: ignore[return-value]


@inner_borrowing_kernel
def _slot_of(slots: Hashes, key: np.uint64) -> np.uint64:
    """The slot that holds `key`, or the free one that would."""
    mask = np.uint64(len(slots) - 1)
    slot = key & mask
    while slots[slot] and (slots[slot] ^ key) >> _HALF:
        slot = (slot + np.uint64(1)) & mask
    return slot


@borrowing_kernel
def index_keys(table: Table) -> None:
    for row in range(table.used[0]):
        key = table.keys[row]
        table.slots[_slot_of(table.slots, key)] = key & ~_LOW_HALF | np.uint64(row + 1)


@intrinsic
def _add_block(
    _context: object,
    scores: types.Array,
    weights: types.Array,
    rows: types.Array,
    first: types.Integer,
) -> Definition:
    """Add the `BLOCK` weights from `first` on of each of `rows`, as one vector.

    Numba's own loops would vectorise only far longer rows.
    """

    def generate(
        context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Values
    ) -> None:
        scores, weights, rows = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in range(3)
        )
        narrow, wide, real = (
            ir.VectorType(kind, BLOCK) for kind in (ir.IntType(16), ir.IntType(32), ir.FloatType())
        )
        total = cgutils.alloca_once_value(builder, wide(None))
        width = builder.extract_value(weights.shape, 1)
        with cgutils.for_range(builder, rows.nitems) as loop:
            row = builder.load(builder.gep(rows.data, [loop.index]))
            cell = builder.gep(weights.data, [builder.add(builder.mul(row, width), arguments[3])])
            block = builder.load(builder.bitcast(cell, narrow.as_pointer()), align=2)
            builder.store(builder.add(builder.load(total), builder.sext(block, wide)), total)
        target = builder.bitcast(builder.gep(scores.data, [arguments[3]]), real.as_pointer())
        gain = builder.sitofp(builder.load(total), real)
        builder.store(builder.fadd(builder.load(target, align=4), gain), target, align=4)

    return types.void(scores, weights, rows, types.intp), generate


@inner_borrowing_kernel
def add_scores(table: Table, keys: Hashes, rows: Indices, scores: Scores) -> None:
    """The memory of `scores` must be as wide as the table. `rows` is working space."""
    slots, found = table.slots, np.uint64(0)
    mask = np.uint64(len(slots) - 1)
    for index in range(len(keys)):  # Without a branch, so that the cache misses overlap.
        rows[index] = slots[keys[index] & mask]
    for index in range(len(keys)):
        held = np.uint64(rows[index])
        if min(held, (held ^ keys[index]) >> _HALF):  # Another feature has this slot.
            held = slots[_slot_of(slots, keys[index])]
        rows[found] = np.int64(held & _LOW_HALF) - 1
        found += np.uint64(held != 0)
    for first in range(0, table.weights.shape[1], BLOCK):
        _add_block(scores, table.weights, rows[:found], first)  # type: ignore[call-arg, arg-type]


@inner_borrowing_kernel
def claim_rows(table: Table, keys: Hashes, rows: Indices) -> int:
    """Find or make the features' `rows`, and return their number. A full table makes none."""
    found = 0
    for key in keys:
        slot = _slot_of(table.slots, key)
        if not table.slots[slot]:
            if table.used[0] == len(table.keys):
                continue
            table.keys[table.used[0]] = key
            table.used[0] += 1
            table.slots[slot] = key & ~_LOW_HALF | np.uint64(table.used[0])
        rows[found] = np.int64(table.slots[slot] & _LOW_HALF) - 1
        found += 1
    return found


@inner_borrowing_kernel
def update(table: Table, rows: Indices, label: int, change: int, share: float) -> None:
    for row in rows:
        if abs(table.weights[row, label] + change) <= HEAVIEST:
            table.weights[row, label] += change
            table.means[row, label] += change * share


@inner_borrowing_kernel
def lacks_room(table: Table, rows: int) -> bool:
    return table.used[0] + rows > len(table.keys)
