"""The loop over the rows that are left out: descend, search and vote, as `classify` does."""

import numpy as np

from learners.jit import kernel
from learners.memory.group_kernels import count_classes, form_groups, make_candidates, make_groups
from learners.memory.layout import Training, as_int
from learners.memory.left_out_search_kernels import find_candidates, make_walk
from learners.memory.pattern_kernels import merge_rows
from learners.memory.settings import (
    IB1,
    INVERSE_LINEAR,
    NUMERIC,
    OVERLAP,
    TRIBL,
    TRIBL2,
    MemorySettings,
)
from learners.memory.vote_kernels import (
    ABSENT,
    CLOSE,
    collect_ballots,
    count_votes,
    elect,
    make_ballots,
    replace_nearest,
    scan_scores,
    score_classes,
    write_shares,
)
from learners.table import Codes, Floats, Indices


@kernel
def classify_left_out(
    training: Training,
    rows: Indices,
    features: Indices,
    metrics: Indices,
    weights: Floats,
    spans: Floats,
    settings: MemorySettings,
    variants: Indices,
    winners: Codes,
    shares: Floats,
    stop: np.ndarray,
) -> None:
    """Classify each of `rows` by all other rows. The outputs are those of `classify`.

    The rows agree on the order of the levels, but each has its own `weights` and `spans`.
    """
    n_levels, n_classes = len(features), len(training.class_counts)
    patterns = merge_rows(training, features)
    n_patterns, largest_k, votings = len(patterns.labels), 1, 0
    for variant in range(len(variants)):
        largest_k = max(largest_k, variants[variant, 0])
        votings |= 1 << variants[variant, 1]
    most_groups = min(largest_k + 1, n_patterns)
    groups, candidates = make_groups(most_groups, n_classes), make_candidates(n_patterns)
    ballots = make_ballots(n_patterns, most_groups, n_classes)
    walk = make_walk(patterns, most_groups, len(training.value_counts))
    distances, class_counts = groups.distances, np.empty(n_classes, np.int64)
    node_scores = np.empty(n_classes, np.float64)

    for place in range(len(rows)):
        if stop[0]:
            break
        row = rows[place]
        own = as_int(patterns.of_row[row])
        patterns.counts[own] -= 1
        for label in range(n_classes):
            class_counts[label] = training.class_counts[label] - (label == training.labels[row])
            node_scores[label] = ABSENT
        n_matched = n_levels
        while not patterns.counts[own] and (
            walk.ends[n_matched, own] - walk.starts[n_matched, own] == 1
        ):
            n_matched -= 1
        is_exact, depth = n_matched == n_levels, as_int(0 if settings.algorithm == IB1 else -1)
        if settings.algorithm == TRIBL and settings.tribl_depth <= min(n_matched, n_levels - 1):
            depth = settings.tribl_depth
        if settings.algorithm == TRIBL2 and not is_exact:
            depth = n_matched

        default, is_tied, n_groups = as_int(0), False, as_int(0)
        if is_exact or depth < 0:
            for pattern in range(walk.starts[n_matched, own], walk.ends[n_matched, own]):
                if patterns.counts[pattern]:
                    theirs = patterns.labels[pattern]
                    node_scores[theirs] = max(node_scores[theirs], 0.0) + patterns.counts[pattern]
            default, is_tied = scan_scores(node_scores, class_counts)
        node_decides = depth < 0 or (is_exact and settings.prefer_exact_match)
        node_decides_k1 = is_exact and not (is_tied and settings.algorithm == IB1)

        if not (node_decides or (node_decides_k1 and largest_k == 1)):
            for level in range(n_levels):
                metric, weight, feature = metrics[level], weights[place, level], features[level]
                n_others = training.value_counts[patterns.values[level, own]] - 1
                if OVERLAP < metric < NUMERIC and n_others < settings.min_value_count:
                    n_values = training.value_start[feature + 1] - training.value_start[feature]
                    # TiMBL puts an unseen value at distance 0 from a constant feature.
                    metric, weight = OVERLAP, 0.0 if n_others == 0 and n_values == 2 else weight
                walk.metrics[level], walk.weights[level] = metric, weight
                walk.spans[level] = spans[place, level]
            n_found = find_candidates(
                training, patterns, own, depth, settings.min_value_count, walk, candidates
            )
            n_groups = form_groups(candidates, n_found, groups)
            count_classes(patterns, candidates, n_found, groups)
            collect_ballots(groups, n_groups, ballots)
        patterns.counts[own] += 1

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
                winners[variant, row] = training.class_ids[winner]
                if shares.size:
                    if not by_node:
                        score_classes(distances, n_groups, n_voters, voting, ballots)
                    scores = node_scores if by_node else ballots.scores
                    write_shares(scores, winner, training.class_ids, shares[variant, row])
