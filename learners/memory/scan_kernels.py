"""The neighbour search that looks at every pattern, in 16-bit integers.

Only the patterns with the lowest floors are measured exactly, in float64 and in level order, as
TiMBL does.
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
from learners.memory.group_kernels import count_classes, form_groups
from learners.memory.lane_kernels import (
    LANES,
    between,
    lowest_bit,
    whole_blocks,
)
from learners.memory.layout import (
    LEVELS_PER_PASS,
    ONE,
    Candidates,
    Groups,
    Levels,
    Patterns,
    Queries,
    Scan,
    Training,
    as_index,
    as_int,
)
from learners.table import Floats

KEPT_FLOORS = 2**23  # 16 MB.


@inner_kernel
def make_scan(training: Training, queries: Queries, levels: Levels, n_patterns: int) -> Scan:
    """Return the working space, with a row of its own for each value that is often asked for."""
    n_levels, width = len(levels.features), whole_blocks(n_patterns)
    row_of = zeros(len(queries.known), np.uint32)
    n_rows = n_levels + 1  # Each level has a row for its other values; then comes a row of zeros.
    is_selected = zeros(len(queries.codes), np.uint32)
    for feature in levels.features:
        is_selected[feature] = 1
    for value in queries.repeated:
        if is_selected[queries.features[value]] and 0 < (n_rows + 1) * width <= KEPT_FLOORS:
            row_of[value] = n_rows
            n_rows += 1
    rows = empty((n_rows, width), np.uint16)
    sums = empty(((n_levels - 1) // LEVELS_PER_PASS + 2, width), np.uint16)
    for pattern in range(width):
        rows[n_levels, pattern] = 0
        sums[0, pattern] = 0 if pattern < n_patterns else PADDING
    level_rows = empty(n_levels + LEVELS_PER_PASS, np.uint32)
    for level in range(len(level_rows)):
        level_rows[level] = n_levels
    return Scan(
        find_scale(levels.weights),
        rows,
        row_of,
        zeros(n_rows, np.uint32),
        level_rows,
        empty(len(training.value_counts), np.uint16),
        sums,
        empty(width, np.uint16),
    )


@inner_borrowing_kernel
def sum_floors(
    training: Training,
    queries: Queries,
    levels: Levels,
    patterns: Patterns,
    costs: Floats,
    query: int,
    n_shared: int,
    scan: Scan,
) -> None:
    """Set `scan.sums[-1]` to the floors. The last query had the same first `n_shared` values."""
    rows, level_rows, n_levels = scan.rows, scan.level_rows, len(levels.features)
    for level in range(n_shared, n_levels):
        feature = levels.features[level]
        value = queries.value_start[feature] + queries.codes[feature, query]
        own = scan.row_of[value] if scan.row_of[value] else level
        # A feature that is selected twice may have two weights, and only one can keep the row.
        if scan.owners[own] and own != level and scan.owners[own] != level + 1:
            own = level
        level_rows[level] = own
        owner = value + 1 if own == level else level + 1
        if scan.owners[own] == owner:
            continue
        scan.owners[own] = owner
        first, end = training.value_start[feature], training.value_start[feature + 1]
        exact, rounded = costs[first:end], scan.rounded_costs[first:end]
        # The cap keeps sums from overflowing, and a lower floor is still a floor.
        cap = levels.weights[level] * scan.scale if scan.scale else 0.0
        for code in range(len(exact)):
            scaled = exact[code] * scan.scale
            rounded[code] = np.int32(scaled if scaled < cap else cap)
        row, values = rows[own], patterns.values[level]
        for pattern in range(len(values)):
            row[pattern] = scan.rounded_costs[values[pattern]]
        for pattern in range(len(values), len(row)):
            row[pattern] = 0

    for step in range(n_shared // LEVELS_PER_PASS, len(scan.sums) - 1):
        level, before, after = step * LEVELS_PER_PASS, scan.sums[step], scan.sums[step + 1]
        a, b = rows[level_rows[level]], rows[level_rows[level + 1]]
        c, d = rows[level_rows[level + 2]], rows[level_rows[level + 3]]
        for pattern in range(len(after)):
            after[pattern] = before[pattern] + a[pattern] + b[pattern] + c[pattern] + d[pattern]


@inner_borrowing_kernel
def _measure(
    patterns: Patterns, costs: Floats, candidates: Candidates, start: int, end: int
) -> None:
    members, distances = candidates.patterns[start:end], candidates.distances[start:end]
    for place in range(len(members)):
        pattern, distance = members[place], 0.0
        for level in range(len(patterns.values)):
            distance += costs[patterns.values[level, pattern]]
        distances[place] = distance


@inner_borrowing_kernel
def scan_neighbors(
    patterns: Patterns,
    costs: Floats,
    scan: Scan,
    n_wanted: int,
    candidates: Candidates,
    groups: Groups,
) -> tuple[int, int]:
    """Fill `groups` after `sum_floors`, trying the nearest `n_wanted` patterns first.

    Return the number of groups, and a better `n_wanted` for the next query.
    """
    floors, most_groups = scan.sums[-1], len(groups.distances)
    slack = len(patterns.values) + 1  # Each level rounds down by less than 1.
    n_tried, n_candidates = n_wanted, as_int(0)
    done, limit = -1, guess_limit(floors, n_tried, scan.minima) + slack
    while True:
        limit = min(limit, HIGHEST_FLOOR)
        end = as_index(n_candidates)
        for start in range(0, len(floors), LANES):
            bits = between(floors, start, done + 1, limit)
            while bits:
                candidates.patterns[end] = start + lowest_bit(bits)
                end += ONE
                bits &= bits - ONE
        _measure(patterns, costs, candidates, n_candidates, as_int(end))
        done, n_candidates = limit, as_int(end)
        n_groups = form_groups(candidates, n_candidates, groups)
        if done == HIGHEST_FLOOR:
            break
        if n_groups == most_groups:
            # More patterns can only bring the last group nearer, so what lies beyond it is out.
            limit = floor_beyond(groups.distances[-1], scan.scale)
            if limit <= done:
                break
        else:
            n_tried = max(2 * n_tried, n_candidates * (most_groups + 1) // max(1, n_groups))
            limit = max(done, guess_limit(floors, n_tried, scan.minima)) + slack
    count_classes(patterns, candidates, n_candidates, groups)
    return n_groups, adjust_wanted(n_wanted, n_tried, most_groups, len(floors))
