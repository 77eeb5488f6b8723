"""From atoms to hashed features, and from those to scores and updates."""

import numpy as np

from learners.jit import borrowing_kernel, inner_borrowing_kernel
from learners.structured.layout import Hashes, Scores, Table, Templates
from learners.table import Indices

_ODD = np.uint64(0x9E3779B97F4A7C15)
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
    count, luck = 0, mix(np.uint64(noise), _ODD)
    for template in range(first, end):
        key = templates.seeds[template]
        is_kept = np.int64(((key ^ luck) * _ODD) >> _TOP_BYTE) >= dropout
        for member in range(templates.starts[template], templates.starts[template + 1]):
            key = mix(key, atoms[np.uint64(templates.members[np.uint64(member)])])
        keys[count] = key
        count += int(is_kept)
    return count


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


@inner_borrowing_kernel
def add_scores(table: Table, keys: Hashes, rows: Indices, scores: Scores) -> None:
    """`rows` is working space. All rows are found first, so that their cache misses overlap."""
    found = 0
    for key in keys:
        rows[found] = np.int64(table.slots[_slot_of(table.slots, key)] & _LOW_HALF) - 1
        found += rows[found] >= 0
    for row in rows[:found]:
        weights = table.weights[np.uint64(row)]
        for label in range(len(scores)):
            scores[label] += weights[label]


@inner_borrowing_kernel
def update(table: Table, keys: Hashes, label: int, change: float, share: float) -> None:
    """A full table takes no new feature. Its owner makes room between sentences."""
    for key in keys:
        slot = _slot_of(table.slots, key)
        if not table.slots[slot]:
            if table.used[0] == len(table.keys):
                continue
            table.keys[table.used[0]] = key
            table.used[0] += 1
            table.slots[slot] = key & ~_LOW_HALF | np.uint64(table.used[0])
        row = np.int64(table.slots[slot] & _LOW_HALF) - 1
        table.weights[row, label] += change
        table.means[row, label] += change * share


@inner_borrowing_kernel
def lacks_room(table: Table, rows: int) -> bool:
    return table.used[0] + rows > len(table.keys)
