"""From candidate patterns and their exact distances to the class counts of the nearest groups.

In order of distance, a pattern opens a group if it is at least EPSILON beyond the first pattern of
the group before.
"""

import numpy as np

from learners.jit import inner_borrowing_kernel, inner_kernel
from learners.memory.array_kernels import empty, zeros
from learners.memory.lane_kernels import LANES, above, count_bits, whole_blocks
from learners.memory.layout import EPSILON, ONE, Candidates, Groups, Patterns, as_index, as_int
from learners.table import Floats

HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
HASH_SHIFT = np.uint64(32)
MOST_RANKED_BY_COUNTING = 256  # A power of 2.
MOST_UNMERGED = 128  # So few candidates are ranked sooner than their equal distances are merged.


@inner_kernel
def make_groups(n_groups: int, n_classes: int) -> Groups:
    """Return room for up to `n_groups` groups."""
    shift = 0
    while 1 << shift < n_classes:
        shift += 1
    counts = zeros(whole_blocks((n_groups + 1) << shift), np.uint32)
    return Groups(empty(n_groups, np.float64), counts, shift)


@inner_kernel
def make_candidates(n_patterns: int) -> Candidates:
    return Candidates(
        empty(n_patterns, np.uint32),
        empty(n_patterns, np.float64),
        empty(n_patterns, np.uint32),
        empty(n_patterns, np.float64),
        empty(n_patterns, np.uint32),
        empty(MOST_RANKED_BY_COUNTING, np.uint32),
        empty(n_patterns, np.uint32),
        empty(8 * n_patterns, np.uint32),
    )


@inner_borrowing_kernel
def _assign_slots(candidates: Candidates, n_candidates: int) -> int:
    """Give each distance a slot, and return how many there are. Equal ones may share one."""
    table, slot_distances = candidates.hash_table, candidates.slot_distances
    if n_candidates <= MOST_UNMERGED:
        for place in range(n_candidates):
            candidates.slots[place], slot_distances[place] = place, candidates.distances[place]
        return n_candidates
    bits, slot_bits = candidates.distances.view(np.uint64), slot_distances.view(np.uint64)
    size = 1
    while size < 4 * n_candidates:
        size *= 2
    for key in range(size):
        table[key] = 0
    wrap, n_slots = as_index(size - 1), as_index(0)
    for place in range(n_candidates):
        own = bits[place]
        key = ((own ^ own >> HASH_SHIFT) * HASH_FACTOR) >> HASH_SHIFT & wrap
        while table[key] and slot_bits[table[key] - ONE] != own:
            key = (key + ONE) & wrap
        entry = as_index(table[key])
        slot_bits[n_slots] = own
        n_slots += as_index(entry == 0)
        entry = entry if entry else n_slots
        table[key], candidates.slots[place] = entry, entry - ONE
    return as_int(n_slots)


@inner_borrowing_kernel
def _rank_roughly(candidates: Candidates, n_slots: int) -> None:
    """Rank in single precision, by counting: quadratic, but vectorised and without branches."""
    keys = candidates.rough_keys
    for slot in range(whole_blocks(n_slots)):
        keys[slot] = 0
    for slot in range(n_slots):  # Its number takes the last bits, so that no two keys are equal.
        bits = np.float32(candidates.slot_distances[slot]).view(np.uint32)
        keys[slot] = bits & -MOST_RANKED_BY_COUNTING | slot
    for slot in range(n_slots):
        rank = n_slots - 1
        for start in range(0, n_slots, LANES):
            rank -= count_bits(above(keys, start, keys[slot]))
        candidates.ranking[as_index(rank)] = slot


@inner_borrowing_kernel
def _rank_slots(candidates: Candidates, n_slots: int) -> None:
    # Distances are not negative, so they sort as their bits do; and bits order even a NaN.
    keys, ranking = candidates.slot_distances.view(np.int64), candidates.ranking
    if n_slots <= MOST_RANKED_BY_COUNTING:
        _rank_roughly(candidates, n_slots)
        gap = 2  # The last pass puts the rest right.
    else:
        for slot in range(n_slots):
            ranking[slot] = slot
        gap = n_slots
    while gap > 1:  # Shell sort, which needs no room and compiles quickly.
        gap = max(1, gap * 4 // 11)
        for place in range(gap, n_slots):
            moved, hole = ranking[place], place
            while hole >= gap and keys[ranking[hole - gap]] > keys[moved]:
                ranking[hole] = ranking[hole - gap]
                hole -= gap
            ranking[hole] = moved


@inner_borrowing_kernel
def form_groups(candidates: Candidates, n_candidates: int, groups: Groups) -> int:
    """Find the distances of the nearest groups among the candidates, and return their number."""
    n_slots = _assign_slots(candidates, n_candidates)
    _rank_slots(candidates, n_slots)
    for slot in range(n_slots):
        candidates.slot_groups[slot] = len(groups.distances)
    n_groups, opening = 0, 0.0
    for rank in range(n_slots):
        distance = candidates.slot_distances[candidates.ranking[rank]]
        if rank == 0 or distance - opening >= EPSILON:
            if n_groups == len(groups.distances):
                break
            groups.distances[n_groups] = opening = distance
            n_groups += 1
        candidates.slot_groups[candidates.ranking[rank]] = n_groups - 1
    return n_groups


@inner_borrowing_kernel
def count_classes(
    patterns: Patterns, candidates: Candidates, n_candidates: int, groups: Groups
) -> None:
    """Add the candidates to the counts of the groups that `form_groups` gave them."""
    members, cells = candidates.patterns, candidates.slots
    # Two passes, because a store to an address that takes long to find stalls the next load.
    for place in range(n_candidates):
        group = candidates.slot_groups[cells[place]]
        cells[place] = (as_int(group) << groups.shift) + patterns.labels[members[place]]
    for place in range(n_candidates):
        groups.counts[cells[place]] += patterns.counts[members[place]]


@inner_borrowing_kernel
def tighten(nearest: Floats, distance: float) -> float:
    """Note `distance` among the `nearest` that are EPSILON apart, and return the new bound.

    So many distances that far apart fall in as many groups, and what lies beyond them is out.
    """
    place = 0
    for other in nearest:
        place += distance - other >= EPSILON
    if place < len(nearest) and nearest[place] - distance >= EPSILON:
        for later in range(len(nearest) - 1, place, -1):
            nearest[later] = nearest[later - 1]
        nearest[place] = distance
    return nearest[-1] + EPSILON


@inner_borrowing_kernel
def group_within(
    patterns: Patterns, candidates: Candidates, n_found: int, bound: float, groups: Groups
) -> int:
    """Fill `groups` from the candidates that are within `bound`, and return their number."""
    n_kept = as_int(0)
    for place in range(n_found):
        distance = candidates.distances[place]
        candidates.patterns[n_kept] = candidates.patterns[place]
        candidates.distances[n_kept] = distance
        n_kept += not distance > bound
    n_groups = form_groups(candidates, n_kept, groups)
    count_classes(patterns, candidates, n_kept, groups)
    return n_groups
