"""The neighbour search for features with many values, which skips boxes that are too far.

The other searches first find the query's distance to every value. This one takes floors from the
coordinates of `boxes`, and measures only the patterns that those cannot rule out.
"""

import numpy as np

from learners.jit import inner_borrowing_kernel, inner_kernel
from learners.memory.array_kernels import empty, zeros
from learners.memory.group_kernels import group_within, tighten
from learners.memory.layout import (
    Boxes,
    BoxWalk,
    Candidates,
    Groups,
    Levels,
    Queries,
    Training,
    as_int,
)
from learners.memory.metric_kernels import number_cost, share_distance
from learners.memory.settings import NUMERIC, OVERLAP

ROUNDING = 2.0**-21  # Eight times that of one step in single precision.
DEEPEST = 64
NO_GAP, WIDEST_GAP = np.float32(0), np.float32(1)


@inner_kernel
def make_walk(boxes: Boxes, n_values: int) -> BoxWalk:
    return BoxWalk(
        empty(DEEPEST, np.int64),
        empty(DEEPEST, np.float64),
        empty(boxes.points.shape[2], np.float32),
        empty(n_values, np.float64),
        zeros(n_values, np.uint32),
    )


@inner_borrowing_kernel
def _measure(
    training: Training,
    queries: Queries,
    levels: Levels,
    min_value_count: int,
    query: int,
    codes: np.ndarray,
    walk: BoxWalk,
) -> float:
    """Return the distance to the pattern with `codes`, from the costs that `update_costs` gives."""
    distance, counts = 0.0, training.value_counts
    for level in range(len(codes)):
        feature, metric = levels.features[level], levels.metrics[level]
        first, cost = training.value_start[feature], levels.weights[level]
        own = queries.value_start[feature] + queries.codes[feature, query]
        code, value = queries.known[own], first + codes[level]
        if first + code == value:
            continue
        if metric == NUMERIC:
            gap = queries.numbers[own] - training.numbers[value]
            cost = number_cost(gap, training.spans[feature], cost)
        elif metric != OVERLAP:
            if training.value_start[feature + 1] - first == 1:
                continue
            if code >= 0 and min(counts[first + code], counts[value]) >= min_value_count:
                if walk.askers[value] != own + 1:
                    walk.askers[value] = own + 1
                    walk.value_distances[value] = share_distance(
                        training, metric, first + code, value
                    )
                cost *= walk.value_distances[value]
        distance += cost
    return distance


@inner_borrowing_kernel
def _floor_box(boxes: Boxes, query: int, node: int) -> float:
    floor = 0.0
    for axis in range(boxes.targets.shape[1]):
        target = boxes.targets[query, axis]
        below, above = boxes.corners[node, 0, axis] - target, target - boxes.corners[node, 1, axis]
        gap = below if below > above else above
        gap = gap if gap > NO_GAP else NO_GAP  # Also if the target is NaN.
        gap = gap if gap < WIDEST_GAP else WIDEST_GAP
        floor += gap * (boxes.weights[0, axis] + gap * boxes.weights[1, axis])
    return floor


@inner_borrowing_kernel
def _floor_points(boxes: Boxes, query: int, leaf: int, floors: np.ndarray) -> None:
    for place in range(len(floors)):
        floors[place] = 0
    for axis in range(boxes.targets.shape[1]):
        target, points = boxes.targets[query, axis], boxes.points[leaf, axis]
        linear, square = boxes.weights[0, axis], boxes.weights[1, axis]
        if target == target:
            for place in range(len(floors)):
                gap = abs(points[place] - target)
                gap = gap if gap < WIDEST_GAP else WIDEST_GAP
                floors[place] += gap * (linear + gap * square)


@inner_borrowing_kernel
def search_boxes(
    training: Training,
    queries: Queries,
    levels: Levels,
    min_value_count: int,
    query: int,
    boxes: Boxes,
    walk: BoxWalk,
    candidates: Candidates,
    groups: Groups,
) -> int:
    """Fill `groups`, and return their number."""
    n_leaves, n_axes, width = boxes.points.shape
    nearest = groups.distances
    # A coordinate's rounding error is relative to its size, and a sum's to the sum.
    stretch = boxes.scale * (1 + (n_axes + 2) * ROUNDING)
    slack = 1e-30 - boxes.unseen_costs[query]
    for axis in range(n_axes):
        size = abs(boxes.targets[query, axis])
        if size > 0:
            weight = boxes.weights[0, axis] + boxes.weights[1, axis]
            slack += (size if size < 4 else 4.0) * weight * ROUNDING
    for group in range(len(nearest)):
        nearest[group] = np.inf
    bound = limit = np.inf
    n_found, n_waiting = as_int(0), 1
    walk.nodes[0], walk.node_floors[0] = 0, 0.0
    while n_waiting:
        n_waiting -= 1
        node = walk.nodes[n_waiting]
        if walk.node_floors[n_waiting] > limit:
            continue
        if node < n_leaves - 1:
            for side in range(2):
                walk.nodes[n_waiting + side] = child = 2 * node + 1 + side
                walk.node_floors[n_waiting + side] = _floor_box(boxes, query, child)
            left, right = walk.node_floors[n_waiting], walk.node_floors[n_waiting + 1]
            if left < right:  # The nearer child goes on top.
                walk.nodes[n_waiting], walk.nodes[n_waiting + 1] = 2 * node + 2, 2 * node + 1
                walk.node_floors[n_waiting], walk.node_floors[n_waiting + 1] = right, left
            n_waiting += 2
            continue
        leaf = node - (n_leaves - 1)
        _floor_points(boxes, query, leaf, walk.floors)
        for place in range(width):
            pattern = leaf * width + place
            if walk.floors[place] > limit or not boxes.patterns.counts[pattern]:
                continue
            codes = boxes.patterns.values[:, pattern]
            distance = _measure(training, queries, levels, min_value_count, query, codes, walk)
            if distance < nearest[-1]:
                bound = tighten(nearest, distance)
                limit = bound * stretch + slack
            candidates.patterns[n_found], candidates.distances[n_found] = pattern, distance
            n_found += not distance > bound
    return group_within(boxes.patterns, candidates, n_found, bound, groups)
