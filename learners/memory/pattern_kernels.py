"""Sorting and merging rows on the selected features, and descending the tree that this forms."""

import numpy as np

from learners.jit import inner_borrowing_kernel, inner_kernel
from learners.memory.layout import Patterns, Queries, Training, Unsigned
from learners.table import Codes, Indices


@inner_kernel
def _sort_by(keys: Codes, n_keys: int, order: Unsigned) -> Unsigned:
    """Return the rows in `order`, stably sorted by key."""
    places = np.empty(n_keys + 1, np.uint32)
    for key in range(n_keys + 1):
        places[key] = 0
    for key in keys:
        places[np.uint32(key + 1)] += 1
    for key in range(n_keys):
        places[key + 1] += places[key]
    result = np.empty(len(order), np.uint32)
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
    for level in range(len(features) - 1, -1, -1):
        feature = features[level]
        order = _sort_by(codes[feature], value_start[feature + 1] - value_start[feature], order)
    shared = np.empty(len(order), np.uint32)
    for place in range(len(order)):
        shared[place] = 0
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
    numbers = np.empty(length, np.uint32)
    for number in range(length):
        numbers[number] = number
    return numbers


@inner_kernel
def merge_rows(training: Training, features: Indices) -> Patterns:
    """Return the distinct training rows on `features`. Their values index the arrays by value."""
    n_rows, n_levels = len(training.labels), len(features)
    by_class = _sort_by(training.labels, len(training.class_counts), count_up(n_rows))
    order, shared = sort_rows(training.codes, training.value_start, features, by_class)

    examples = np.empty(n_rows, np.uint32)
    labels = np.empty(n_rows, np.uint32)
    counts = np.empty(n_rows, np.uint32)
    of_row = np.empty(n_rows, np.uint32)
    n_patterns = 0
    for place in range(n_rows):
        row = order[place]
        if shared[place] < n_levels or training.labels[row] != labels[n_patterns - 1]:
            examples[n_patterns], labels[n_patterns] = row, training.labels[row]
            counts[n_patterns], shared[n_patterns] = 0, shared[place]
            n_patterns += 1
        counts[n_patterns - 1] += 1
        of_row[row] = n_patterns - 1

    values = np.empty((n_levels, n_patterns), np.uint32)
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
