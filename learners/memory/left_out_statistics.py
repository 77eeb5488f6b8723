"""What becomes of a feature's statistics when each row in turn is left out."""

from typing import NamedTuple

import numpy as np

from learners.interruption import run_stoppable
from learners.memory.layout import Training
from learners.table import Codes, Flags, Floats, Indices

LONG_WEIGHING = 10**7  # Cases times values.


class WithoutRow(NamedTuple):
    """One feature's statistics. Every field is by the row that is left out."""

    weights: Floats  # (n_weightings, n_rows)
    n_values: Indices
    spans: Floats
    is_irregular: Flags  # The other fields do not hold for such a row.


def without_each_row(training: Training, feature: int, n_bins: int) -> WithoutRow:
    """`n_bins` is 0 for a symbolic feature."""
    from learners.memory.left_out_weight_kernels import weigh_cases

    first, end = training.value_start[feature : feature + 2]
    codes, numbers = training.codes[feature], training.numbers[first:end]
    counts, n_classes = training.value_counts[first:end], len(training.class_counts)
    is_single, places = counts[codes] == 1, places_without(codes)
    spans, is_irregular = np.zeros(len(codes)), np.zeros(len(codes), np.bool_)
    order = np.arange(len(counts), dtype=np.int64)
    if n_bins:
        order = np.argsort(numbers, kind="stable").astype(np.int64)
        ranked = numbers[order[: np.count_nonzero(~np.isnan(numbers))]]
        lowest = np.where(is_single & (codes == order[0]), ranked[1], ranked[0])
        highest = np.where(is_single & (codes == order[len(ranked) - 1]), ranked[-2], ranked[-1])
        spans = highest - lowest
        # Two spellings of one number are binned in their order of appearance.
        is_respelled = np.isin(numbers, ranked[1:][ranked[1:] == ranked[:-1]])
        is_irregular = (spans == 0) | (is_respelled[codes] & (places != codes))
        places = codes

    # Rows with the same value, class and place leave the same counts behind.
    keys = (codes.astype(np.int64) * n_classes + training.labels) * 2 + (places != codes)
    distinct, case_of_row = np.unique(keys, return_inverse=True)
    rows = np.empty_like(distinct)
    rows[case_of_row] = np.arange(len(keys))
    cases = np.column_stack([codes[rows], training.labels[rows], places[rows]]).astype(np.int64)
    weights = np.empty((5, len(cases)))
    is_long = len(cases) * len(counts) > LONG_WEIGHING
    run_stoppable(weigh_cases, training, first, order, n_bins, cases, weights, is_long=is_long)
    return WithoutRow(
        weights[:, case_of_row], len(counts) - is_single.astype(int), spans, is_irregular
    )


def places_without(codes: Codes) -> Codes:
    """For each row, the place in order of first appearance that its value takes without it."""
    highest = np.maximum.accumulate(codes)
    is_first = np.diff(highest, prepend=-1) > 0
    later, places = np.flatnonzero(~is_first), codes.copy()
    seconds = np.full(highest[-1] + 1, len(codes))
    np.minimum.at(seconds, codes[later], later)
    is_repeated = seconds < len(codes)
    places[np.flatnonzero(is_first)[is_repeated]] = highest[seconds[is_repeated]]
    return places
