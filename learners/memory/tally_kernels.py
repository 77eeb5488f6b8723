"""The neighbour search for the overlap metric on few features.

A distance then depends only on which levels differ. That set is a bit mask, a table gives the rank
of its distance, and every pattern is tallied by rank and class. Ties cost nothing extra.
"""

import numpy as np

from learners.jit import borrowing_kernel, kernel
from learners.memory.lane_kernels import LANES, above, lowest_bit, whole_blocks
from learners.memory.layout import (
    EPSILON,
    LEVELS_PER_PASS,
    ONE,
    Groups,
    Levels,
    Patterns,
    Queries,
    Tally,
    Training,
    as_index,
    as_int,
)
from learners.table import Floats


@kernel
def _rank_masks(weights: Floats) -> tuple[Floats, np.ndarray]:
    """Return the distinct distances in ascending order, and each mask's place among them."""
    n_masks = 1 << len(weights)
    sums, masks = np.empty(n_masks, np.float64), np.empty(n_masks, np.uint32)
    sums[0], masks[0] = 0.0, 0
    for level in range(len(weights)):
        # Merge the sorted sums with and without this weight, from the back so as to work in place.
        plain = added = (1 << level) - 1
        while added >= 0:
            place, total = plain + added + 1, sums[added] + weights[level]
            if plain > added and sums[plain] > total:
                sums[place], masks[place] = sums[plain], masks[plain]
                plain -= 1
            else:
                sums[place], masks[place] = total, masks[added] + (1 << level)
                added -= 1
    ranks, rank = np.empty(n_masks, np.uint16), 0
    for place in range(n_masks):
        rank += sums[place] != sums[rank]
        sums[rank], ranks[masks[place]] = sums[place], rank
    return sums[: rank + 1], ranks


@kernel
def make_tally(
    training: Training, levels: Levels, patterns: Patterns, n_levels: int, shift: int
) -> Tally:
    """Return the working space for the first `n_levels` levels, which is all of them or none."""
    n_patterns = len(patterns.labels) if n_levels else 0
    n_passes = (n_levels + LEVELS_PER_PASS - 1) // LEVELS_PER_PASS
    codes = np.zeros((n_passes * LEVELS_PER_PASS, whole_blocks(n_patterns)), np.uint16)
    for level in range(n_levels):
        row, values = codes[level], patterns.values[level]
        first = training.value_start[levels.features[level]]
        for pattern in range(n_patterns):
            row[pattern] = values[pattern] - first
    distances, ranks = _rank_masks(levels.weights[:n_levels])
    return Tally(
        codes,
        np.zeros(len(codes), np.uint32),
        np.zeros((n_passes + 1, codes.shape[1]), np.uint16),
        ranks,
        distances,
        np.zeros(whole_blocks(len(distances)), np.uint32),
        np.zeros(len(distances) << shift, np.uint32),
    )


@borrowing_kernel
def compare_codes(
    queries: Queries, levels: Levels, query: int, n_shared: int, tally: Tally
) -> None:
    """Set `tally.masks[-1]`. The last query had the same first `n_shared` values."""
    codes, own = tally.codes, tally.query_codes
    for level in range(n_shared, len(levels.features)):
        feature = levels.features[level]
        own[level] = queries.known[queries.value_start[feature] + queries.codes[feature, query]]
    for step in range(n_shared // LEVELS_PER_PASS, len(tally.masks) - 1):
        level, before, after = step * LEVELS_PER_PASS, tally.masks[step], tally.masks[step + 1]
        a, b, c, d = codes[level], codes[level + 1], codes[level + 2], codes[level + 3]
        own_a, own_b = np.uint16(own[level]), np.uint16(own[level + 1])
        own_c, own_d = np.uint16(own[level + 2]), np.uint16(own[level + 3])
        bit = np.uint16(1 << level)
        for pattern in range(len(after)):
            differing = (a[pattern] != own_a) + 2 * (b[pattern] != own_b)
            differing += 4 * (c[pattern] != own_c) + 8 * (d[pattern] != own_d)
            after[pattern] = before[pattern] + differing * bit


@borrowing_kernel
def tally_neighbors(patterns: Patterns, tally: Tally, groups: Groups) -> int:
    """Fill `groups` after `compare_codes`, and return their number."""
    masks, ranks, is_seen, counts = tally.masks[-1], tally.ranks, tally.is_seen, tally.counts
    labels, sizes, shift = patterns.labels, patterns.counts, as_index(groups.shift & 31)

    def locate(pattern: int) -> int:
        place = as_index(pattern)
        return (as_index(ranks[masks[place]]) << shift) + labels[place]

    def add(cell: int, pattern: int) -> None:
        counts[cell] += sizes[as_index(pattern)]
        is_seen[cell >> shift] = 1

    # A store to an address that takes long to find stalls the next load, so find eight at a time.
    for p in range(0, len(labels) - 7, 8):
        a, b, c, d = locate(p), locate(p + 1), locate(p + 2), locate(p + 3)
        e, f, g, h = locate(p + 4), locate(p + 5), locate(p + 6), locate(p + 7)
        add(a, p)
        add(b, p + 1)
        add(c, p + 2)
        add(d, p + 3)
        add(e, p + 4)
        add(f, p + 5)
        add(g, p + 6)
        add(h, p + 7)
    for p in range(len(labels) & -8, len(labels)):
        add(locate(p), p)

    n_groups, opening, width = 0, 0.0, ONE << shift
    for start in range(0, len(is_seen), LANES):
        bits = above(is_seen, start, 0)
        while bits:
            rank = as_index(start + lowest_bit(bits))
            bits &= bits - ONE
            if n_groups == 0 or tally.distances[rank] - opening >= EPSILON:
                opening = tally.distances[rank]
                if n_groups < len(groups.distances):
                    groups.distances[n_groups] = opening
                n_groups += 1
            source, target = rank << shift, as_index(n_groups - 1) << shift
            if n_groups <= len(groups.distances):
                for label in range(width):
                    groups.counts[target + label] += counts[source + label]
            for label in range(width):
                counts[source + label] = 0
    for place in range(len(is_seen)):
        is_seen[place] = 0
    return as_int(min(n_groups, len(groups.distances)))
