"""The neighbour search that walks the patterns as a trie, and skips what is too far.

Distances are summed in level order, so a node's sum is a floor under those of its patterns. The
walk starts at the deepest node that matches the query and widens, which gives an early bound.
"""

import numpy as np

from learners.jit import inner_borrowing_kernel, inner_kernel
from learners.memory.array_kernels import empty, zeros
from learners.memory.group_kernels import group_within, tighten
from learners.memory.layout import (
    ONE,
    Candidates,
    Groups,
    Patterns,
    Trie,
    as_index,
    as_int,
)
from learners.table import Floats, Indices


@inner_kernel
def make_trie(patterns: Patterns, n_levels: int) -> Trie:
    """Return the trie of the first `n_levels` levels, which is all of them or none."""
    shared = patterns.shared[: len(patterns.labels) if n_levels else 0]
    n_nodes = 1
    for n_shared in shared:
        n_nodes += n_levels - n_shared
    # Each level ends with a spare node, where the children of its last real node end.
    values = empty(n_nodes + n_levels + 1, np.uint32)
    children = empty(len(values), np.uint32)
    children[0] = node = 2
    children[1] = 2
    for n_shared in shared:
        children[1] += n_shared == 0
    child = children[1] + 1
    for level in range(n_levels):
        is_last, own = level == n_levels - 1, patterns.values[level]
        child = 0 if is_last else child
        for pattern in range(len(shared)):
            values[as_index(node)], children[as_index(node)] = own[pattern], child
            node += shared[pattern] <= level
            child += shared[pattern] <= level + 1
        children[node] = child
        node, child = node + 1, child + 1
    return Trie(
        values,
        children,
        zeros(n_levels + 2, np.uint32),
        empty(n_levels + 1, np.uint32),
        empty(n_levels + 1, np.uint32),
        empty(n_levels + 1, np.float64),
    )


@inner_borrowing_kernel
def walk_neighbors(
    patterns: Patterns,
    costs: Floats,
    trie: Trie,
    path: Indices,
    depth: int,
    n_matched: int,
    candidates: Candidates,
    groups: Groups,
) -> int:
    """Fill `groups` from the patterns that match on `depth` levels, and return their number."""
    values, children, trail = trie.values, trie.children, trie.trail
    n_levels, nearest = len(patterns.values), groups.distances
    for level in range(n_matched):
        low, high = as_int(children[trail[level]]), as_int(children[trail[level] + 1])
        while high - low > 1:
            middle = (low + high) >> 1
            if values[middle] <= patterns.values[level, path[level + 1, 0]]:
                low = middle
            else:
                high = middle
        trail[level + 1] = low
    trail[n_matched + 1] = 0  # The root, which is no node's child.
    for group in range(len(nearest)):
        nearest[group] = np.inf
    bound, n_found = np.inf, as_index(0)
    if n_matched == n_levels:
        bound = tighten(nearest, 0.0)
        for pattern in range(path[n_levels, 0], path[n_levels, 1]):
            candidates.patterns[n_found], candidates.distances[n_found] = pattern, 0.0
            n_found += ONE

    last = as_index(n_levels - 1)
    for top in range(min(n_matched, n_levels - 1), depth - 1, -1):
        level, visited, partial = as_index(top), as_index(trail[top + 1]), 0.0
        node, end = as_index(children[trail[top]]), as_index(children[trail[top] + ONE])
        while node < end or level > as_index(top):
            if node == end:
                level -= ONE
                node, end = as_index(trie.resumes[level]), as_index(trie.ends[level])
                partial = trie.partials[level]
                continue
            distance = partial + costs[values[node]]
            if distance > bound or node == visited:
                node += ONE
            elif level < last:
                trie.resumes[level], trie.ends[level] = node + ONE, end
                trie.partials[level], partial = partial, distance
                node, end = as_index(children[node]), as_index(children[node + ONE])
                level += ONE
            else:
                if distance < nearest[-1]:
                    bound = tighten(nearest, distance)
                for pattern in range(children[node], children[node + ONE]):
                    candidates.patterns[n_found], candidates.distances[n_found] = pattern, distance
                    n_found += ONE
                node += ONE

    return group_within(patterns, candidates, as_int(n_found), bound, groups)
