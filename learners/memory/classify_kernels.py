"""The loop over the queries: descend, search and vote, all in one call without the GIL."""

import numpy as np

from learners.jit import borrowing_kernel, kernel
from learners.memory.layout import Found, Levels, Patterns, Queries, Training, as_int
from learners.memory.metric_kernels import update_costs
from learners.memory.pattern_kernels import count_up, descend, merge_rows, sort_rows
from learners.memory.search_kernels import find_neighbors, make_found, sum_heads
from learners.memory.settings import IB1, TRIBL, TRIBL2, Settings
from learners.memory.vote_kernels import accumulate_votes, scan_scores, vote, write_shares
from learners.table import Codes, Floats, Indices

N_VOTINGS = 4


@borrowing_kernel
def _search_depth(settings: Settings, n_matched: int, n_levels: int) -> int:
    """Return the level of the tree below which neighbours are sought, or -1 if the tree decides."""
    if settings.algorithm == IB1:
        return 0
    if settings.algorithm == TRIBL and settings.tribl_depth <= min(n_matched, n_levels - 1):
        return settings.tribl_depth
    if settings.algorithm == TRIBL2 and n_matched < n_levels:
        return n_matched
    return -1


@borrowing_kernel
def _count_groups(
    patterns: Patterns, found: Found, n_found: int, n_groups: int, cells: Indices, counts: Indices
) -> None:
    """Count the classes in each group. The last row of `counts` takes what is beyond them."""
    n_classes = counts.shape[1]
    for group in range(n_groups):
        for label in range(n_classes):
            counts[group, label] = 0
    # Two passes, because a store to an address that takes long to find stalls the next load.
    for place in range(n_found):
        group, pattern = found.slot_groups[found.slots[place]], found.patterns[place]
        cells[place] = group * n_classes + patterns.labels[pattern]
    for place in range(n_found):
        counts.flat[np.uint64(cells[place])] += patterns.counts[found.patterns[place]]


@kernel
def _mark_voters(
    patterns: Patterns,
    found: Found,
    n_found: int,
    groups: tuple[int, int],
    node: tuple[int, int],
    row_distances: Floats,
) -> None:
    """Write each training row's distance if it is in a range of `groups` or in `node`, else NaN."""
    distances = np.empty(len(patterns.heads), np.float64)
    for pattern in range(len(distances)):
        distances[pattern] = 0.0 if node[0] <= pattern < node[1] else np.nan
    for place in range(n_found):
        group = found.slot_groups[found.slots[place]]
        if groups[0] <= group < groups[1]:
            distances[found.patterns[place]] = found.group_distances[group]
    for row in range(len(row_distances)):
        row_distances[row] = distances[patterns.of_row[row]]


@kernel
def classify(
    training: Training,
    queries: Queries,
    levels: Levels,
    settings: Settings,
    variants: Indices,
    winners: Codes,
    shares: Floats,
    voters: Floats,
) -> None:
    """Classify every query under every variant, a row of k and voting, with one search each.

    `winners` has shape (n_variants, n_queries). Two more outputs are filled unless they are empty:
    `shares` (n_variants, n_queries, n_classes), which must start as zeros, and, if there is just
    one variant, `voters` (n_queries, n_rows), as in `_mark_voters`.
    """
    features, class_counts, class_ids = levels.features, training.class_counts, training.class_ids
    n_levels, n_classes = len(features), len(class_counts)
    patterns = merge_rows(training, features)
    n_patterns = len(patterns.heads)
    # Sorted queries share their costs, partial sums and descent with the query before.
    order = count_up(queries.codes.shape[1])
    order, shared = sort_rows(queries.codes, queries.value_start, features, order)

    largest_k, votings = 1, 0
    for variant in range(len(variants)):
        largest_k = max(largest_k, variants[variant, 0])
        votings |= 1 << variants[variant, 1]
    most_groups = min(largest_k + 1, n_patterns)
    found = make_found(n_patterns, most_groups)
    distances = found.group_distances
    costs = np.empty(len(training.value_counts), np.float64)
    head_sums = np.empty(patterns.head_values.shape, np.float64)
    counts = np.empty((most_groups + 1, n_classes), np.int64)
    cells = np.empty(n_patterns, np.int64)
    totals = np.empty((N_VOTINGS, most_groups, n_classes), np.float64)
    node_totals = np.empty((1, 1, n_classes), np.float64)
    path = np.empty((n_levels + 1, 2), np.int64)
    path[0, 0], path[0, 1] = 0, n_patterns
    searched = as_int(-1)  # The query that `costs` and `head_sums` belong to.
    n_matched = n_summed = n_found = n_groups = as_int(0)
    low = high = default = as_int(0)
    is_tied = False

    for place in range(len(order)):
        query, n_shared = as_int(order[place]), as_int(shared[place])
        if n_shared == n_levels:
            twin = order[place - 1]
            for variant in range(len(variants)):
                winners[variant, query] = winners[variant, twin]
                for label in range(shares.shape[2]):
                    shares[variant, query, label] = shares[variant, twin, label]
            for row in range(voters.shape[1]):
                voters[query, row] = voters[twin, row]
            continue

        n_summed = min(n_summed, n_shared)
        n_matched = descend(
            patterns.values,
            training.value_start,
            queries,
            features,
            query,
            min(n_matched, n_shared),
            path,
        )
        depth = _search_depth(settings, n_matched, n_levels)
        is_exact = n_matched == n_levels
        if (is_exact or depth < 0) and (path[n_matched, 0] != low or path[n_matched, 1] != high):
            low, high = path[n_matched, 0], path[n_matched, 1]
            for label in range(n_classes):
                node_totals[0, 0, label] = 0.0
            for pattern in range(low, high):
                node_totals[0, 0, patterns.labels[pattern]] += patterns.counts[pattern]
            default, is_tied = scan_scores(node_totals, as_int(0), as_int(0), class_counts)
        node_decides = depth < 0 or (is_exact and settings.prefer_exact_match)
        node_decides_k1 = is_exact and not (is_tied and settings.algorithm == IB1)

        if not (node_decides or (node_decides_k1 and largest_k == 1)):
            update_costs(
                training, queries, levels, settings.min_value_count, query, searched, costs
            )
            sum_heads(patterns, costs, n_summed, head_sums)
            searched, n_summed = query, n_levels
            centre = (path[n_matched, 0] + path[n_matched, 1]) // 2
            n_found, n_groups = find_neighbors(
                patterns, costs, head_sums[-1], path[depth, 0], path[depth, 1], centre, found
            )
            _count_groups(patterns, found, n_found, n_groups, cells, counts)

        # With k = 1, exact matches replace the nearest group, so those variants come second.
        for exact_only in range(2 if is_exact else 1):
            by_node = node_decides or (exact_only == 1 and node_decides_k1)
            has_totals = False
            for variant in range(len(variants)):
                k, voting = variants[variant, 0], variants[variant, 1]
                if (is_exact and k == 1) != (exact_only == 1):
                    continue
                winner, scoring, last = default, 0, 0
                if not by_node:
                    if not has_totals:
                        for label in range(n_classes if exact_only else 0):
                            counts[0, label] = node_totals[0, 0, label]
                        accumulate_votes(counts, distances, n_groups, votings, settings, totals)
                        has_totals = True
                    winner, scoring, last = vote(
                        counts, distances, n_groups, k, voting, class_counts, totals
                    )
                winners[variant, query] = class_ids[winner]
                if shares.size:
                    scores = node_totals[0, 0] if by_node else totals[scoring, last]
                    write_shares(scores, winner, class_ids, shares[variant, query])
                if voters.size:
                    node = (low, high if by_node or exact_only else low)
                    groups = (exact_only, 0 if by_node else last + 1)
                    _mark_voters(patterns, found, n_found, groups, node, voters[query])
