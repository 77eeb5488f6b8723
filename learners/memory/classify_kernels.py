"""The loop over the queries: descend, search and vote, all in one call without the GIL."""

import numpy as np

from learners.jit import inner_borrowing_kernel, kernel
from learners.memory.array_kernels import empty
from learners.memory.box_kernels import make_walk, search_boxes
from learners.memory.group_kernels import make_candidates, make_groups
from learners.memory.layout import (
    EPSILON,
    TALLY,
    Boxes,
    Groups,
    Levels,
    Patterns,
    Queries,
    Training,
    as_int,
)
from learners.memory.metric_kernels import update_costs
from learners.memory.pattern_kernels import count_up, descend, merge_rows, sort_rows
from learners.memory.scan_kernels import make_scan, scan_neighbors, sum_floors
from learners.memory.settings import IB1, IGTREE, INVERSE_LINEAR, TRIBL, TRIBL2, MemorySettings
from learners.memory.tally_kernels import compare_codes, make_tally, tally_neighbors
from learners.memory.trie_kernels import make_trie, walk_neighbors
from learners.memory.vote_kernels import (
    ABSENT,
    CLOSE,
    collect_ballots,
    count_votes,
    elect,
    find_undisputed,
    make_ballots,
    replace_nearest,
    scan_scores,
    score_classes,
    write_shares,
)
from learners.table import Codes, Floats, Indices

RANKS_PER_GROUP = 3


@inner_borrowing_kernel
def _search_depth(settings: MemorySettings, n_matched: int, n_levels: int) -> int:
    """Return the level of the tree below which neighbours are sought, or -1 if the tree decides."""
    if settings.algorithm == IB1:
        return 0
    if settings.algorithm == TRIBL and settings.tribl_depth <= min(n_matched, n_levels - 1):
        return settings.tribl_depth
    if settings.algorithm == TRIBL2 and n_matched < n_levels:
        return n_matched
    return -1


@inner_borrowing_kernel
def _mark_voters(
    patterns: Patterns,
    costs: Floats,
    groups: Groups,
    voting_groups: tuple[int, int],
    searched: Indices,
    node: tuple[int, int],
    row_distances: Floats,
) -> None:
    """Write each training row's distance if it votes, else NaN.

    The voters are the `searched` patterns in `voting_groups`, and those in `node`: three ranges.
    """
    for row in range(len(row_distances)):
        pattern = patterns.of_row[row]
        row_distances[row] = 0.0 if node[0] <= pattern < node[1] else np.nan
        if voting_groups[0] < voting_groups[1] and searched[0] <= pattern < searched[1]:
            distance = 0.0
            for level in range(len(patterns.values)):
                distance += costs[patterns.values[level, pattern]]
            for group in range(voting_groups[1] - 1, voting_groups[0] - 1, -1):
                if distance >= groups.distances[group]:
                    if not distance - groups.distances[group] >= EPSILON:
                        row_distances[row] = groups.distances[group]
                    break


@kernel
def classify(
    training: Training,
    queries: Queries,
    levels: Levels,
    settings: MemorySettings,
    variants: Indices,
    flat_search: int | None,
    trie_search: int | None,
    boxes: Boxes | None,
    winners: Codes,
    shares: Floats,
    voters: Floats,
    stop: np.ndarray,
) -> None:
    """Classify every query under every variant, a row of k and voting, with one search each.

    `winners` has shape (n_variants, n_queries). Two more outputs are filled unless they are empty:
    `shares` (n_variants, n_queries, n_classes), which must start as zeros, and, if there is just
    one variant, `voters` (n_queries, n_rows), as in `_mark_voters`. Another thread may set
    `stop[0]`, which leaves the outputs unfinished.

    Two of `flat_search` (SCAN or TALLY), `trie_search` and `boxes` are None. Numba then does not
    compile their searches.
    """
    features, class_counts, class_ids = levels.features, training.class_counts, training.class_ids
    n_levels, n_classes = len(features), len(class_counts)
    patterns = merge_rows(training, features)
    n_patterns = len(patterns.labels)
    # Sorted queries share their costs, partial sums and descent with the query before.
    order = count_up(queries.codes.shape[1])
    order, shared = sort_rows(queries.codes, queries.value_start, features, order)

    largest_k, votings, needs_path = 1, 0, trie_search is not None or settings.prefer_exact_match
    for variant in range(len(variants)):
        largest_k = max(largest_k, variants[variant, 0])
        votings |= 1 << variants[variant, 1]
        needs_path |= variants[variant, 0] == 1
    most_groups = min(largest_k + 1, n_patterns)
    groups = make_groups(most_groups, n_classes)
    distances = groups.distances
    ballots = make_ballots(n_patterns, most_groups, n_classes)
    tallies, needs_costs = False, boxes is None or voters.size > 0
    if flat_search is not None:
        # The one that is not used gets empty working space.
        tallies = flat_search == TALLY
        needs_costs = not tallies or voters.size > 0
        scan = make_scan(training, queries, levels, 0 if tallies else n_patterns)
        tally = make_tally(training, levels, patterns, n_levels if tallies else 0, groups.shift)
        # Filtering pays only if the groups take a small share of the possible distances.
        is_filtered = RANKS_PER_GROUP * most_groups < len(tally.distances)
    if trie_search is not None:
        trie = make_trie(patterns, 0 if settings.algorithm == IGTREE else n_levels)
    if boxes is not None:
        walk = make_walk(boxes, len(training.value_counts))
    candidates = make_candidates(0 if tallies else n_patterns)
    costs = empty(len(training.value_counts), np.float64)
    node_scores = empty(n_classes, np.float64)
    path = empty((n_levels + 1, 2), np.int64)
    path[0, 0], path[0, 1] = 0, n_patterns
    searched = as_int(-1)  # The query that `costs` and the partial sums belong to.
    n_matched = n_summed = n_groups = as_int(0)
    n_wanted = most_groups + most_groups // 2
    low = high = default = as_int(0)
    is_tied = False

    for place in range(len(order)):
        if stop[0]:
            break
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
        if needs_path:
            n_matched = min(n_matched, n_shared)
            n_matched = descend(
                patterns.values, training.value_start, queries, features, query, n_matched, path
            )
        depth = _search_depth(settings, n_matched, n_levels)
        is_exact = n_matched == n_levels
        if (is_exact or depth < 0) and (path[n_matched, 0] != low or path[n_matched, 1] != high):
            low, high = path[n_matched, 0], path[n_matched, 1]
            for label in range(n_classes):
                node_scores[label] = ABSENT
            for pattern in range(low, high):
                own = patterns.labels[pattern]
                node_scores[own] = max(node_scores[own], 0.0) + patterns.counts[pattern]
            default, is_tied = scan_scores(node_scores, class_counts)
        node_decides = depth < 0 or (is_exact and settings.prefer_exact_match)
        node_decides_k1 = is_exact and not (is_tied and settings.algorithm == IB1)

        if not (node_decides or (node_decides_k1 and largest_k == 1)):
            fewest = settings.min_value_count
            if needs_costs:
                update_costs(training, queries, levels, fewest, query, searched, costs)
            if flat_search is not None:
                if tallies:
                    compare_codes(queries, levels, query, n_summed, is_filtered, tally)
                    n_groups, n_wanted = tally_neighbors(
                        patterns, tally, is_filtered, n_wanted, groups
                    )
                else:
                    sum_floors(training, queries, levels, patterns, costs, query, n_summed, scan)
                    n_groups, n_wanted = scan_neighbors(
                        patterns, costs, scan, n_wanted, candidates, groups
                    )
            if boxes is not None:
                n_groups = search_boxes(
                    training, queries, levels, fewest, query, boxes, walk, candidates, groups
                )
            if trie_search is not None:
                n_groups = walk_neighbors(
                    patterns, costs, trie, path, depth, n_matched, candidates, groups
                )
            searched, n_summed = query, n_levels
            collect_ballots(groups, n_groups, ballots)
            if not (shares.size or voters.size):
                n_voting = min(largest_k, n_groups)
                winner = find_undisputed(distances, n_voting, votings, settings, ballots)
                if winner != CLOSE and (not is_exact or (default == winner and not is_tied)):
                    for variant in range(len(variants)):
                        winners[variant, query] = class_ids[winner]
                    continue

        # With k = 1, exact matches replace the nearest group, so those variants come second.
        for exact_only in range(2 if is_exact else 1):
            by_node = node_decides or (exact_only == 1 and node_decides_k1)
            is_counted = False
            for variant in range(len(variants)):
                k, voting = variants[variant, 0], variants[variant, 1]
                if (is_exact and k == 1) != (exact_only == 1):
                    continue
                winner, n_voters = default, as_int(0)
                if not by_node:
                    if not is_counted:
                        if exact_only:
                            replace_nearest(node_scores, ballots)
                        n_counted = min(n_groups, 2) if exact_only else n_groups
                        count_votes(distances, n_counted, votings, settings, ballots)
                        is_counted = True
                    winner, n_voters = ballots.leaders[voting, min(k, n_groups) - 1], k
                    if winner == CLOSE or voting == INVERSE_LINEAR:
                        winner, n_voters = elect(
                            distances, n_groups, k, voting, class_counts, ballots
                        )
                winners[variant, query] = class_ids[winner]
                if shares.size:
                    if not by_node:
                        score_classes(distances, n_groups, n_voters, voting, ballots)
                    scores = node_scores if by_node else ballots.scores
                    write_shares(scores, winner, class_ids, shares[variant, query])
                if voters.size:
                    node = (low, high if by_node or exact_only else low)
                    voted = (exact_only, min(n_voters, n_groups))
                    _mark_voters(patterns, costs, groups, voted, path[depth], node, voters[query])
