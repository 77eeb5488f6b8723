"""The bundles of arrays that the kernels exchange.

Classes and values are numbered by first appearance in the training rows, as TiMBL's sums and ties
follow that order. Arrays "by value" hold all features' values, one feature after another.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from learners.table import Codes, Floats, Indices

EPSILON = 2.0**-52  # TiMBL's absolute tolerance, for distances and votes alike.
LEVELS_PER_PASS = 4  # The vectorised loops over all patterns take this many levels at a time.
SCAN, TALLY, TRIE, BOXES = range(4)  # The neighbour searches; all find the same groups.

# Numba tests every signed index for being negative; hot loops avoid that with these.
Unsigned = NDArray[np.uint32]
Shorts = NDArray[np.uint16]
Singles = NDArray[np.float32]
as_index = cast(Callable[[object], int], np.uint64)
ONE = as_index(1)  # Numba adds a signed 1 to an unsigned index as floats.

# Numba compiles a callee again for each integer type and literal; this gives them all one type.
as_int = cast(Callable[[object], int], np.int64)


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
    twins: Indices  # By value: the code of an earlier value with the same shares, or its own.
    cell_start: Indices  # By value: its first cell; one more at the end.
    cell_classes: Indices
    cell_shares: Floats  # P(class | value)


class Queries(NamedTuple):
    """Rows to classify. They have value codes of their own, so unseen values stay apart."""

    codes: Codes  # (n_features, n_queries)
    value_start: Indices
    features: Indices  # By value.
    known: Codes  # By value: its code in training, or -1.
    numbers: Floats
    repeated: Indices  # The values of more than one query, the most frequent first.
    cache_start: Indices  # By value: where its distances begin in `cache`, or -1.
    cache: Floats  # Value distances, a row for each of MVDM, Jeffrey and Jensen-Shannon.


class Levels(NamedTuple):
    """The selected features, in the order in which distances are summed and trees descend."""

    features: Indices
    metrics: Indices
    weights: Floats


class Patterns(NamedTuple):
    """The training rows, sorted by level; rows with equal values and class are merged.

    Rows that agree on the first levels are adjacent, so a node of the tree is a range.
    """

    values: Unsigned  # (n_levels, n_patterns)
    labels: Unsigned
    counts: Unsigned
    shared: Unsigned  # On how many leading levels each pattern equals the one before.
    of_row: Unsigned  # The pattern of each training row.


class Groups(NamedTuple):
    """What a neighbour search finds: the nearest distances, and the classes at each."""

    distances: Floats
    counts: Unsigned  # At (group << shift) + class. One more group takes what lies beyond.
    shift: int


class Candidates(NamedTuple):
    """Patterns that may be neighbours, and room to group them. A slot is one exact distance."""

    patterns: Unsigned
    distances: Floats
    slots: Unsigned
    slot_distances: Floats
    slot_groups: Unsigned
    rough_keys: Unsigned  # By slot.
    ranking: Unsigned  # The slots, nearest first.
    hash_table: Unsigned  # A slot plus 1, or 0.


class Scan(NamedTuple):
    """The working space of `scan_kernels`. A row has one query value's cost for each pattern."""

    scale: float  # From costs to floors.
    rows: Shorts
    row_of: Unsigned  # By query value: the row kept for it, or 0.
    owners: Unsigned  # By row, plus 1: the level that filled a kept row, the value of any other.
    level_rows: Unsigned  # The rows of the current query.
    rounded_costs: Shorts  # By value.
    sums: Shorts  # (n_passes + 1, n_patterns): the floors after each pass.
    minima: Shorts


class Tally(NamedTuple):
    """The working space of `tally_kernels`."""

    scale: float  # From weights to floors.
    codes: Shorts  # (n_levels, n_patterns)
    query_codes: Unsigned
    amounts: Shorts  # (2, n_levels): what a differing level adds to the mask and to the floor.
    sums: Shorts  # (2, n_passes + 1, n_patterns): the masks and the floors after each pass.
    minima: Shorts
    ranks: Unsigned  # By mask.
    distances: Floats  # By rank.
    is_seen: Shorts  # By rank.
    counts: Unsigned  # At (rank << shift) + class.


class Trie(NamedTuple):
    """The nodes of `trie_kernels`, level after level, and by level the state of a walk."""

    values: Unsigned
    children: Unsigned  # A node's first child; on the last level, its first pattern.
    trail: Unsigned  # The nodes that match the query.
    resumes: Unsigned
    ends: Unsigned
    partials: Floats


class Boxes(NamedTuple):
    """A k-d tree, made by `boxes`. Node n has the children 2n + 1 and 2n + 2."""

    patterns: Patterns  # Only codes, labels and counts, leaf after leaf. A filler's count is 0.
    points: Singles  # (n_leaves, n_axes, leaf width)
    corners: Singles  # (n_nodes, 2, n_axes)
    targets: Singles  # (n_queries, n_axes); NaN for the shares of an unseen value.
    weights: Singles  # (2, n_axes): of a gap, and of its square.
    unseen_costs: Floats  # By query: the floor of the axes that are NaN.
    scale: float  # From distances to floors.


class BoxWalk(NamedTuple):
    """The working space of `box_kernels`."""

    nodes: Indices  # A stack of those still to visit.
    node_floors: Floats
    floors: Singles  # Of one leaf.
    value_distances: Floats  # By value.
    askers: Unsigned  # By value: the query value that its distance belongs to, plus 1.


class Ballots(NamedTuple):
    """The votes for one query. A ballot is the count of one class in one group."""

    groups: Unsigned
    labels: Unsigned
    counts: Floats
    starts: Unsigned  # By group: its first ballot; one more at the end.
    weights: Floats  # (n_votings, n_groups)
    leaders: Indices  # (n_votings, n_groups)
    scores: Floats  # By class.
