"""The neighbour search for the overlap metric on few features.

A distance then depends only on which levels differ. That set is a bit mask, a table gives the rank
of its distance, and patterns are tallied by rank and class. Ties cost nothing extra.
"""

import numpy as np

from learners.jit import inner_borrowing_kernel, inner_kernel
from learners.memory.array_kernels import empty, zeros
from learners.memory.floor_kernels import (
    HIGHEST_FLOOR,
    PADDING,
    adjust_wanted,
    find_scale,
    floor_beyond,
    guess_limit,
)
from learners.memory.lane_kernels import LANES, above, between, lowest_bit, whole_blocks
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
    Unsigned,
    as_index,
    as_int,
)
from learners.table import Floats

MASKS, FLOORS = range(2)


@inner_kernel
def _rank_masks(weights: Floats) -> tuple[Floats, Unsigned]:
    """Return the distinct distances in ascending order, and each mask's place among them."""
    n_masks = 1 << len(weights)
    sums, masks = empty(n_masks, np.float64), empty(n_masks, np.uint32)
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
    ranks, rank = empty(n_masks, np.uint32), 0
    for place in range(n_masks):
        rank += sums[place] != sums[rank]
        sums[rank], ranks[masks[place]] = sums[place], rank
    return sums[: rank + 1], ranks


@inner_kernel
def make_tally(
    training: Training, levels: Levels, patterns: Patterns, n_levels: int, shift: int
) -> Tally:
    """Return the working space for the first `n_levels` levels, which is all of them or none."""
    n_patterns = len(patterns.labels) if n_levels else 0
    n_passes = (n_levels + LEVELS_PER_PASS - 1) // LEVELS_PER_PASS
    codes = zeros((n_passes * LEVELS_PER_PASS, whole_blocks(n_patterns)), np.uint16)
    for level in range(n_levels):
        row, values = codes[level], patterns.values[level]
        first = training.value_start[levels.features[level]]
        for pattern in range(n_patterns):
            row[pattern] = values[pattern] - first
    distances, ranks = _rank_masks(levels.weights[:n_levels])
    amounts = zeros((2, len(codes)), np.uint16)
    scale = find_scale(levels.weights)
    for level in range(n_levels):
        amounts[MASKS, level] = 1 << level
        amounts[FLOORS, level] = as_int(levels.weights[level] * scale) if scale else 0
    return Tally(
        scale,
        codes,
        zeros(len(codes), np.uint32),
        amounts,
        zeros((2, n_passes + 1, codes.shape[1]), np.uint16),
        empty(codes.shape[1], np.uint16),
        ranks,
        distances,
        zeros(whole_blocks(len(distances)), np.uint16),
        zeros((len(distances) << shift) + LANES, np.uint32),
    )


@inner_borrowing_kernel
def compare_codes(
    queries: Queries, levels: Levels, query: int, n_shared: int, is_filtered: bool, tally: Tally
) -> None:
    """Sum the masks, and the floors if `is_filtered`, from the first `n_shared` levels on."""
    codes, own, zero = tally.codes, tally.query_codes, np.uint16(0)
    for level in range(n_shared, len(levels.features)):
        feature = levels.features[level]
        own[level] = queries.known[queries.value_start[feature] + queries.codes[feature, query]]
    for kind in range(1 + is_filtered):
        sums, amounts = tally.sums[kind], tally.amounts[kind]
        for step in range(n_shared // LEVELS_PER_PASS, len(sums) - 1):
            level, before, after = step * LEVELS_PER_PASS, sums[step], sums[step + 1]
            a, b, c, d = codes[level], codes[level + 1], codes[level + 2], codes[level + 3]
            # With every operand 16 bits wide, so are the compiler's vectors.
            own_a, own_b = np.uint16(own[level]), np.uint16(own[level + 1])
            own_c, own_d = np.uint16(own[level + 2]), np.uint16(own[level + 3])
            for_a, for_b = amounts[level], amounts[level + 1]
            for_c, for_d = amounts[level + 2], amounts[level + 3]
            for pattern in range(len(after)):
                after[pattern] = (
                    before[pattern]
                    + (for_a if a[pattern] != own_a else zero)
                    + (for_b if b[pattern] != own_b else zero)
                    + (for_c if c[pattern] != own_c else zero)
                    + (for_d if d[pattern] != own_d else zero)
                )


@inner_borrowing_kernel
def _tally_all(patterns: Patterns, tally: Tally, shift: int) -> None:
    masks, ranks, counts = tally.sums[MASKS, -1], tally.ranks, tally.counts
    labels, sizes, width = patterns.labels, patterns.counts, as_index(1 << shift)
    for pattern in range(len(labels)):
        counts[ranks[masks[pattern]] * width + labels[pattern]] += sizes[pattern]
    for start in range(0, len(tally.distances) << shift, LANES):
        bits = above(counts, start, 0)
        while bits:
            tally.is_seen[as_index((start + lowest_bit(bits)) >> shift)] = 1
            bits &= bits - ONE


@inner_borrowing_kernel
def _find_groups(tally: Tally, groups: Groups) -> int:
    """Set the distances of the nearest groups among the ranks seen, and return their number."""
    n_groups, opening = 0, 0.0
    for start in range(0, len(tally.is_seen), LANES):
        bits = above(tally.is_seen, start, 0)
        while bits:
            distance = tally.distances[as_index(start + lowest_bit(bits))]
            bits &= bits - ONE
            if n_groups == 0 or distance - opening >= EPSILON:
                groups.distances[n_groups] = opening = distance
                n_groups += 1
                if n_groups == len(groups.distances):
                    return n_groups
    return n_groups


@inner_borrowing_kernel
def _empty_into(tally: Tally, n_groups: int, groups: Groups) -> None:
    """Add the tallies to their groups, and leave them zero for the next search."""
    counts, width = tally.counts, 1 << groups.shift
    own_lanes = ~as_index(0) >> as_index(max(0, LANES - width))
    group = 0
    for start in range(0, len(tally.is_seen), LANES):
        ranks = above(tally.is_seen, start, 0)
        while ranks:
            rank = start + lowest_bit(ranks)
            ranks &= ranks - ONE
            if group < n_groups:
                group += tally.distances[rank] - groups.distances[group] >= EPSILON
            for first in range(0, width, LANES):
                source, target = rank * width + first, group * width + first
                labels = above(counts, source, 0) & own_lanes
                while labels:
                    label = lowest_bit(labels)
                    labels &= labels - ONE
                    groups.counts[as_index(target + label)] += counts[as_index(source + label)]
                    counts[as_index(source + label)] = 0
    for rank in range(len(tally.is_seen)):
        tally.is_seen[rank] = 0


@inner_borrowing_kernel
def tally_neighbors(
    patterns: Patterns, tally: Tally, is_filtered: bool, n_wanted: int, groups: Groups
) -> tuple[int, int]:
    """Fill `groups` after `compare_codes`. Return what `scan_neighbors` does.

    If `is_filtered`, only the patterns with the lowest floors are tallied, as in that search.
    """
    masks, floors = tally.sums[MASKS, -1], tally.sums[FLOORS, -1]
    ranks, is_seen, counts = tally.ranks, tally.is_seen, tally.counts
    labels, sizes, shift = patterns.labels, patterns.counts, as_index(groups.shift & 31)

    n_tried, done, limit, n_groups = n_wanted, -1, HIGHEST_FLOOR, 0
    if is_filtered:
        for pattern in range(len(labels), len(floors)):
            floors[pattern] = PADDING
        limit = guess_limit(floors, n_tried, tally.minima) + len(tally.codes)
    while done < limit:
        if done < 0 and limit >= HIGHEST_FLOOR:
            _tally_all(patterns, tally, groups.shift)
        else:
            for start in range(0, len(labels), LANES):
                bits = between(floors, start, done + 1, min(limit, HIGHEST_FLOOR))
                while bits:
                    pattern = as_index(start + lowest_bit(bits))
                    bits &= bits - ONE
                    rank = as_index(ranks[masks[pattern]])
                    counts[(rank << shift) + labels[pattern]] += sizes[pattern]
                    is_seen[rank] = 1
        done, n_groups = limit, _find_groups(tally, groups)
        if done < HIGHEST_FLOOR and n_groups == len(groups.distances):
            limit = floor_beyond(groups.distances[-1], tally.scale)
        elif done < HIGHEST_FLOOR:
            n_tried *= 2
            limit = max(done, guess_limit(floors, n_tried, tally.minima)) + len(tally.codes)
    _empty_into(tally, n_groups, groups)
    return n_groups, adjust_wanted(n_wanted, n_tried, len(groups.distances), len(floors))
