"""Sorting and merging rows on the selected features, and descending the tree that this forms."""

import numpy as np

from learners.jit import inner_borrowing_kernel, inner_kernel
from learners.memory.array_kernels import empty, zeros
from learners.memory.layout import Patterns, Queries, Training, Unsigned
from learners.table import Codes, Indices


@inner_kernel
def _sort_by(keys: Codes, n_keys: int, order: Unsigned) -> Unsigned:
    """Return the rows in `order`, stably sorted by key."""
    places = zeros(n_keys + 1, np.uint32)
    for key in keys:
        places[np.uint32(key + 1)] += 1
    for key in range(n_keys):
        places[key + 1] += places[key]
    result = empty(len(order), np.uint32)
    for row in order:
        own = np.uint32(keys[row])
        result[places[own]] = row
        places[own] += 1
    return result


@inner_kernel
def sort_rows(
    codes: Codes, value_start: Indices, features: Indices, order: Unsigned
) -> tuple[Unsigned, Unsigned]:
    """Sort the rows in `order` by `features`, the first being the most significant.

    Also return, for each sorted row, on how many leading features it equals the row before it.
    """
    keys, n_keys = zeros(len(order), np.int32), 1
    for level in range(len(features) - 1, -1, -1):
        column, keeps = codes[features[level]], n_keys > 1
        for row in range(len(keys)):
            keys[row] = keys[row] * keeps + column[row] * n_keys
        n_keys *= value_start[features[level] + 1] - value_start[features[level]]
        # Features share a key while there are fewer keys than rows.
        above = features[level - 1]
        if level == 0 or n_keys * (value_start[above + 1] - value_start[above]) > len(keys):
            order, n_keys = _sort_by(keys, n_keys, order), 1
    shared = zeros(len(order), np.uint32)
    for level in range(len(features)):
        column = codes[features[level]]
        last = -1
        for place in range(len(order)):
            code = column[order[place]]
            shared[place] += (shared[place] == level) & (code == last)
            last = code
    return order, shared


@inner_kernel
def count_up(length: int) -> Unsigned:
    """Return 0, 1, 2 and so on. This compiles much faster than `np.arange`."""
    numbers = empty(length, np.uint32)
    for number in range(length):
        numbers[number] = number
    return numbers


@inner_kernel
def merge_rows(training: Training, features: Indices) -> Patterns:
    """Return the distinct training rows on `features`. Their values index the arrays by value."""
    n_rows, n_levels = len(training.labels), len(features)
    by_class = _sort_by(training.labels, len(training.class_counts), count_up(n_rows))
    order, shared = sort_rows(training.codes, training.value_start, features, by_class)

    examples = empty(n_rows, np.uint32)
    labels = empty(n_rows, np.uint32)
    counts = empty(n_rows, np.uint32)
    of_row = empty(n_rows, np.uint32)
    n_patterns = 0
    for place in range(n_rows):
        row = order[place]
        if shared[place] < n_levels or training.labels[row] != labels[n_patterns - 1]:
            examples[n_patterns], labels[n_patterns] = row, training.labels[row]
            counts[n_patterns], shared[n_patterns] = 0, shared[place]
            n_patterns += 1
        counts[n_patterns - 1] += 1
        of_row[row] = n_patterns - 1

    values = empty((n_levels, n_patterns), np.uint32)
    for level in range(n_levels):
        column, first = training.codes[features[level]], training.value_start[features[level]]
        for pattern in range(n_patterns):
            values[level, pattern] = first + column[examples[pattern]]
    return Patterns(values, labels[:n_patterns], counts[:n_patterns], shared[:n_patterns], of_row)


@inner_borrowing_kernel
def descend(
    values: Unsigned,
    value_start: Indices,
    queries: Queries,
    features: Indices,
    query: int,
    n_shared: int,
    path: Indices,
) -> int:
    """Return on how many leading levels some pattern equals the query.

    `path[level]` becomes the range of the patterns that match on that many levels. It must already
    hold up to `n_shared`.
    """
    for level in range(n_shared, len(features)):
        feature = features[level]
        code = queries.known[queries.value_start[feature] + queries.codes[feature, query]]
        if code < 0:
            return level
        low = path[level, 0]
        for side in range(2):
            high = path[level, 1]
            while low < high:
                middle = (low + high) >> 1
                if values[level, middle] < value_start[feature] + code + side:
                    low = middle + 1
                else:
                    high = middle
            path[level + 1, side] = low
        if path[level + 1, 0] == low:
            return level
    return len(features)
