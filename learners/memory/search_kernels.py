"""The neighbour search: which patterns lie at the nearest distances from one query.

Distances are summed in float64 in level order, so they have TiMBL's last bits. The search starts
where the query would sort and works outward in chunks. Near patterns thus give an early bound, and
a pattern is dropped as soon as its partial sum exceeds that bound.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from learners.jit import borrowing_kernel, kernel
from learners.memory.layout import EPSILON, Found, Patterns, Unsigned, as_int
from learners.table import Floats

FIRST_CHUNK = 16
LARGEST_CHUNK = 512
HASH_BITS = 11
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
HASH_SHIFT = np.uint64(64 - HASH_BITS)
ONE = np.uint64(1)


@kernel
def make_found(n_patterns: int, n_groups: int) -> Found:
    """Return the working space for searches of up to `n_groups` groups."""
    recent_slots = np.empty(1 << HASH_BITS, np.uint32)
    for key in range(len(recent_slots)):
        recent_slots[key] = 0
    return Found(
        np.empty(n_patterns, np.uint32),
        np.empty(n_patterns, np.uint32),
        np.empty(n_patterns, np.float64),
        np.empty(n_patterns, np.uint32),
        np.empty(n_groups, np.float64),
        np.empty(n_patterns, np.uint32),
        recent_slots,
        np.empty(LARGEST_CHUNK, np.uint32),
        np.empty(LARGEST_CHUNK, np.float64),
    )


@borrowing_kernel
def sum_heads(patterns: Patterns, costs: Floats, n_shared: int, sums: Floats) -> None:
    """Set `sums[level]` to each head's distance up to that level, from level `n_shared` on."""
    values = patterns.head_values
    for level in range(n_shared, len(values)):
        if level == 0:
            for head in range(values.shape[1]):
                sums[0, head] = costs[values[0, head]]
        else:
            row, above, own = sums[level], sums[level - 1], values[level]
            for head in range(len(row)):
                row[head] = above[head] + costs[own[head]]


@borrowing_kernel
def _keep_near(alive: Unsigned, distances: Floats, n_alive: int, bound: float) -> int:
    """Move the entries that are within `bound` to the front, and count them.

    A branch per entry would be mispredicted, and a store whose address depends on the comparison
    stalls the next load. A bit mask for each 64 entries avoids both.
    """
    if bound == np.inf:
        return n_alive
    n_kept = np.uint64(0)
    for start in range(0, n_alive, 64):
        block = distances[start : min(start + 64, n_alive)]
        mask = np.uint64(0)
        for offset in range(len(block)):
            mask |= np.uint64(block[offset] <= bound) << np.uint64(offset)
        while mask:
            place = np.uint64(start) + trailing_zeros(mask)  # type: ignore[call-arg]
            alive[n_kept], distances[n_kept] = alive[place], distances[place]
            n_kept += ONE
            mask &= mask - ONE
    return as_int(n_kept)


@borrowing_kernel
def _measure_chunk(
    patterns: Patterns,
    costs: Floats,
    head_sums: Floats,
    start: int,
    stop: int,
    bound: float,
    found: Found,
) -> int:
    """Put the patterns from `start` to `stop` that are within `bound` in the chunk; count them."""
    alive, distances = found.chunk_patterns, found.chunk_distances
    values, heads = patterns.values, patterns.heads[start:stop]
    for place in range(len(heads)):
        alive[place] = start + place
    for place in range(len(heads)):
        distances[place] = head_sums[heads[place]]
    n_alive = _keep_near(alive, distances, len(heads), bound)
    last = len(values) - 1
    for level in range(len(patterns.head_values), len(values), 4):
        if n_alive == 0:
            break
        first, second = values[level], values[min(level + 1, last)]
        third, fourth = values[min(level + 2, last)], values[min(level + 3, last)]
        for place in range(n_alive):
            pattern = alive[place]
            distance = distances[place] + costs[first[pattern]]
            if level + 1 <= last:
                distance += costs[second[pattern]]
            if level + 2 <= last:
                distance += costs[third[pattern]]
            if level + 3 <= last:
                distance += costs[fourth[pattern]]
            distances[place] = distance
        n_alive = _keep_near(alive, distances, n_alive, bound)
    return n_alive


@borrowing_kernel
def find_neighbors(
    patterns: Patterns,
    costs: Floats,
    head_sums: Floats,
    low: int,
    high: int,
    centre: int,
    found: Found,
) -> tuple[int, int]:
    """Find the nearest groups among the patterns from `low` to `high`, starting at `centre`.

    Return the number of patterns and of groups in `found`. In order of distance, a pattern opens a
    group if it is at least EPSILON beyond the first pattern of the group before.
    """
    slot_distances, ranking, recent = found.slot_distances, found.ranking, found.recent_slots
    distances, group_distances = found.chunk_distances, found.group_distances
    bits = distances.view(np.uint64)
    n_found = n_slots = n_ranked = n_groups = 0
    bound = np.inf
    left = right = centre
    size = FIRST_CHUNK
    while left > low or right < high:
        if right < high and (left == low or right - centre <= centre - left):
            start, stop = right, min(high, right + size)
            right = stop
        else:
            start, stop = max(low, left - size), left
            left = start
        size = min(size + size // 2, LARGEST_CHUNK)

        n_slots_before = n_slots
        for place in range(_measure_chunk(patterns, costs, head_sums, start, stop, bound, found)):
            distance = distances[place]
            key = (bits[place] * HASH_FACTOR) >> HASH_SHIFT
            slot = recent[key]
            if slot >= n_slots or slot_distances[slot] != distance:
                # After a hash collision a distance gets a second slot, in the same group.
                slot = recent[key] = np.uint32(n_slots)
                slot_distances[slot] = distance
                n_slots += 1
                rank = np.uint64(n_ranked)
                while rank > 0 and slot_distances[ranking[rank - ONE]] > distance:
                    ranking[rank] = ranking[rank - ONE]
                    rank -= ONE
                ranking[rank] = slot
                n_ranked += 1
            found.patterns[np.uint64(n_found)] = found.chunk_patterns[place]
            found.slots[np.uint64(n_found)] = slot
            n_found += 1

        if n_slots > n_slots_before and n_ranked >= len(group_distances):
            # More patterns can only bring the last group nearer, so what lies beyond it is out.
            n_groups, opening = 0, -np.inf
            for position in range(n_ranked):
                distance = slot_distances[ranking[position]]
                if distance - opening >= EPSILON:
                    if n_groups == len(group_distances):
                        if distance > opening + EPSILON:
                            n_ranked = position
                            break
                    else:
                        n_groups, opening = n_groups + 1, distance
            if n_groups == len(group_distances):
                bound = opening + EPSILON

    for position in range(n_slots):
        found.slot_groups[position] = len(group_distances)
    n_groups, opening = 0, -np.inf
    for position in range(n_ranked):
        distance = slot_distances[ranking[position]]
        if distance - opening >= EPSILON:
            if n_groups == len(group_distances):
                break
            group_distances[n_groups] = opening = distance
            n_groups += 1
        found.slot_groups[ranking[position]] = n_groups - 1
    return n_found, n_groups
