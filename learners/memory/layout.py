"""The bundles of arrays that the kernels exchange.

Classes and values are numbered by first appearance in the training rows, as TiMBL's sums and ties
follow that order. Arrays "by value" hold all features' values, one feature after another.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from learners.table import Codes, Floats, Indices

EPSILON = 2.0**-52  # TiMBL's absolute tolerance, for distances and votes alike.

# Numba tests every signed index for being negative; hot loops avoid that with these.
Unsigned = NDArray[np.uint32]

# Numba compiles a callee again for each integer type and literal; this gives them all one type.
as_int = cast(Callable[[Any], int], np.int64)


class Training(NamedTuple):
    """The training rows and their counts. A cell is a value and a class that occur together."""

    codes: Codes  # (n_features, n_rows)
    labels: Codes
    class_counts: Indices
    class_ids: Codes  # Each class's index in the table's sorted classes.
    value_start: Indices  # Where each feature begins in the arrays by value; one more at the end.
    value_counts: Indices
    numbers: Floats  # By value; NaN if it is not a number.
    spans: Floats  # By feature: the largest number minus the smallest.
    cell_start: Indices  # By value: its first cell; one more at the end.
    cell_classes: Indices
    cell_shares: Floats  # P(class | value)


class Queries(NamedTuple):
    """Rows to classify. They have value codes of their own, so unseen values stay apart."""

    codes: Codes  # (n_features, n_queries)
    value_start: Indices
    known: Codes  # By value: its code in training, or -1.
    numbers: Floats
    cache_start: Indices  # By value: where its distances begin in `cache`, or -1.
    cache: Floats  # Value distances, a row for each of MVDM, Jeffrey and Jensen-Shannon.


class Levels(NamedTuple):
    """The selected features, in the order in which distances are summed and trees descend."""

    features: Indices
    metrics: Indices
    weights: Floats


class Patterns(NamedTuple):
    """The training rows, sorted by level; rows with equal values and class are merged.

    Rows that agree on the first levels are adjacent, so a node of the tree is a range. The head is
    the first few levels, on which there are far fewer distinct prefixes than patterns.
    """

    values: Unsigned  # (n_levels, n_patterns)
    labels: Unsigned
    counts: Unsigned
    of_row: Unsigned  # The pattern of each training row.
    head_values: Unsigned  # (n_head_levels, n_heads)
    heads: Unsigned  # The head of each pattern.


class Found(NamedTuple):
    """Working space and result of one neighbour search. A slot is one exact distance."""

    patterns: Unsigned  # The patterns that were within the bound when they were met,
    slots: Unsigned  # and the slot of each.
    slot_distances: Floats
    slot_groups: Unsigned  # len(group_distances) for a slot beyond the last group.
    group_distances: Floats
    ranking: Unsigned  # The slots within the bound, nearest first.
    recent_slots: Unsigned  # By hash of a distance: a guess at its slot.
    chunk_patterns: Unsigned
    chunk_distances: Floats
