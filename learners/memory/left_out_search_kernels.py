"""The neighbours of a training row among the others, under that row's own weights."""

import math
from typing import NamedTuple

import numpy as np

from learners.jit import inner_borrowing_kernel, inner_kernel
from learners.memory.group_kernels import tighten
from learners.memory.layout import (
    EPSILON,
    Candidates,
    Patterns,
    Training,
    Unsigned,
    as_index,
    as_int,
)
from learners.memory.settings import JEFFREY, MVDM, NUMERIC, OVERLAP
from learners.table import Floats, Indices


class Walk(NamedTuple):
    """The tree of the sorted patterns, and by level the state of a walk through it."""

    starts: Unsigned  # (n_levels + 1, n_patterns): where the node begins that holds a pattern.
    ends: Unsigned
    metrics: Indices  # Overlap stands in where the row's value is too rare for its metric.
    weights: Floats
    spans: Floats
    partials: Floats
    bounds: Floats  # The least distances so far that are sure to lie in different groups.
    value_distances: Floats  # By value.
    stamps: Indices  # By value: the value, class and metric that its distance was measured from.


@inner_kernel
def make_walk(patterns: Patterns, n_groups: int, n_values: int) -> Walk:
    n_levels, n_patterns = patterns.values.shape
    starts = np.empty((n_levels + 1, n_patterns), np.uint32)
    ends = np.empty((n_levels + 1, n_patterns), np.uint32)
    for level in range(n_levels + 1):
        start, end = 0, n_patterns
        for pattern in range(n_patterns):
            mirrored = n_patterns - 1 - pattern
            start = pattern if patterns.shared[pattern] < level else start
            starts[level, pattern], ends[level, mirrored] = start, end
            end = mirrored if patterns.shared[mirrored] < level else end
    stamps = np.empty(n_values, np.int64)
    for value in range(n_values):
        stamps[value] = -1
    return Walk(
        starts,
        ends,
        np.empty(n_levels, np.int64),
        np.empty(n_levels, np.float64),
        np.empty(n_levels, np.float64),
        np.empty(n_levels + 1, np.float64),
        np.empty(n_groups, np.float64),
        np.empty(n_values, np.float64),
        stamps,
    )


@inner_borrowing_kernel
def _compare_values(training: Training, metric: int, own: int, label: int, other: int) -> float:
    """The distance between two values' class shares, when `own` has lost one row of `label`."""
    starts, classes, shares = training.cell_start, training.cell_classes, training.cell_shares
    mine, theirs, total = starts[own], starts[other], training.value_counts[own]
    forward = backward = 0.0
    while mine < starts[own + 1] or theirs < starts[other + 1]:
        my_class = classes[mine] if mine < starts[own + 1] else len(training.class_counts)
        their_class = classes[theirs] if theirs < starts[other + 1] else len(training.class_counts)
        p = q = 0.0
        if my_class <= their_class:
            p = (int(shares[mine] * total + 0.5) - (my_class == label)) / (total - 1)
            mine += 1
        if their_class <= my_class:
            q = shares[theirs]
            theirs += 1
        if metric == MVDM:
            forward += abs(p - q)
        elif p == 0 or q == 0:
            forward += p
            backward += q
        elif metric == JEFFREY:
            forward += p * math.log2(p / q)
            backward += q * math.log2(q / p)
        else:
            forward += p * math.log2(2 * p / (p + q))
            backward += q * math.log2(2 * q / (p + q))
    return max(0.0, (forward + backward) / 2)


@inner_borrowing_kernel
def find_candidates(
    training: Training,
    patterns: Patterns,
    own: int,
    depth: int,
    min_value_count: int,
    walk: Walk,
    candidates: Candidates,
) -> int:
    """List the patterns that may be in the nearest groups of `own`, and return their number.

    They match it on `depth` levels at least. Those that match on most are tried first.
    """
    values, partials, bounds = patterns.values, walk.partials, walk.bounds
    n_levels, label, n_found = len(values), as_int(patterns.labels[own]), 0
    for group in range(len(bounds)):
        bounds[group] = np.inf
    for top in range(n_levels, depth - 1, -1):
        pattern, end = as_int(walk.starts[top, own]), as_int(walk.ends[top, own])
        level, partials[top] = top, 0.0
        while pattern < end:
            if top < n_levels and pattern == walk.starts[top + 1, own]:
                pattern = as_int(walk.ends[top + 1, own])  # The turn before has seen these.
            else:
                distance, is_near = partials[level], True
                while is_near and level < n_levels:
                    at = as_index(level)
                    mine = as_int(values[at, as_index(own)])
                    value = as_int(values[at, as_index(pattern)])
                    metric, cost = walk.metrics[at], walk.weights[at]
                    if value == mine:
                        cost = 0.0
                    elif metric == NUMERIC:
                        gap = training.numbers[mine] - training.numbers[value]
                        gap = abs(gap / walk.spans[level])
                        cost = cost if math.isnan(gap) else min(gap, 1e300) * cost
                    elif metric != OVERLAP and training.value_counts[value] >= min_value_count:
                        stamp = (mine * len(training.class_counts) + label) * NUMERIC + metric
                        if walk.stamps[value] != stamp:
                            walk.stamps[value] = stamp
                            walk.value_distances[value] = _compare_values(
                                training, metric, mine, label, value
                            )
                        cost *= walk.value_distances[value]
                    level += 1
                    partials[as_index(level)] = distance = distance + cost
                    is_near = not distance - bounds[-1] >= EPSILON
                if is_near and patterns.counts[pattern]:
                    candidates.patterns[n_found], candidates.distances[n_found] = pattern, distance
                    n_found += 1
                    tighten(bounds, distance)
                pattern = pattern + 1 if is_near else as_int(walk.ends[level, as_index(pattern)])
            if pattern < end:
                level = as_int(patterns.shared[as_index(pattern)])
    return n_found
