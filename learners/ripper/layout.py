"""The arrays that the kernels work on.

A set of training rows is a bit set: row r is bit r % 64 of word r // 64. The values of all
features are numbered in one sequence. A condition is the number 2 * value + side, where side 0
means `=` (for numbers `<=`) and side 1 means `!=` (for numbers `>=`).
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from learners.table import Codes, Flags, Floats, Indices

Bits = NDArray[np.uint64]
Unsigned = NDArray[np.uint32]  # As an index it spares numba's test for negative positions.

# numba compiles a kernel anew for every integer width and every constant that it is passed.
# These casts give it one signature, and are plain int and bool to the type checker.
as_int = cast(Callable[[object], int], np.int64)
as_bool = cast(Callable[[object], bool], np.bool_)

EQUAL, UNEQUAL, AT_MOST, AT_LEAST = range(4)
NO_CONDITION = -1
NO_BIT_SET = -1


class Index(NamedTuple):
    """The training rows, by column and by value. Kernels only read it.

    A nominal feature's values run from common to rare. A numeric feature's values ascend, and end
    in one that stands for a missing number.
    """

    values: Unsigned  # (n_features, n_rows)
    is_numeric: Flags  # By feature.
    value_starts: Indices  # Feature f owns the values from entry f up to entry f + 1.
    feature_of: Codes  # By value.
    row_starts: Indices  # Value v owns `rows` from entry v up to entry v + 1.
    rows: Unsigned  # Ascending within each value.
    bit_set_of: Codes  # By value. Only common symbols have one, which keeps memory linear.
    bit_sets: Bits  # (n_common_values, n_words)
    class_rows: Bits  # (n_classes, n_words)
    class_counts: Indices
    log2: Floats  # Of 0 (read as 0) to n_rows + 1.


class RuleSearch(NamedTuple):
    """What the search for conditions may use, and its scratch space."""

    features: Indices
    negation: bool
    min_coverage: int
    positives: Bits  # The rows of the class being learned.
    covered: Bits
    covered_positives: Bits
    covered_negatives: Bits
    positive_rows: Unsigned
    negative_rows: Unsigned
    positive_counts: Codes  # By value; all zero between uses.
    negative_counts: Codes
    seen_values: Unsigned


class Rules(NamedTuple):
    """Slots for rules. The slots after the last rule hold candidates."""

    conditions: Codes  # (n_slots, longest rule)
    lengths: Indices
    classes: Codes
    covers: Bits  # (n_slots, n_words): the rows that meet all conditions.
    hits: Indices  # The positives that the rule is the first to cover.
    errors: Indices  # Likewise the negatives.
    is_kept: Flags


class RowSets(NamedTuple):
    """The sets of rows that covering keeps, and the state of the generator that splits them."""

    remaining: Bits  # Not covered by the rules of earlier classes.
    uncovered: Bits  # Nor by earlier rules of this class.
    growing: Bits
    pruning: Bits
    scratch: Bits
    random_state: Bits  # One word.


class Coding(NamedTuple):
    """What description lengths depend on while one class is learned."""

    simplification: float
    n_conditions: int  # How many different conditions a rule could hold.
    class_share: float  # The expected share of false positives among the errors.
    n_positives: int
    n_rows: int
