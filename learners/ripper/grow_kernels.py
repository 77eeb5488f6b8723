"""One rule: growing it condition by condition, and pruning it back."""

import numpy as np

from learners.jit import borrowing_kernel
from learners.ripper.bit_kernels import (
    apply_condition,
    assign,
    count_by_class,
    count_common,
    count_listed,
    list_rows,
)
from learners.ripper.layout import NO_BIT_SET, NO_CONDITION, Bits, Index, RuleSearch, as_int
from learners.table import Codes, Floats

# Up to this many covered negatives per word, visiting them beats intersecting bit sets.
_SPARSE_ROWS_PER_WORD = 2


@borrowing_kernel
def _gain(log2: Floats, positives: int, negatives: int, purity_before: float) -> float:
    purity = log2[np.uint64(positives + 1)] - log2[np.uint64(positives + negatives + 1)]
    return positives * (purity - purity_before)


@borrowing_kernel
def _better(gain: float, condition: int, best_gain: float, best: int) -> tuple[float, int]:
    """Ties go to the lower condition, so the order of counting does not matter."""
    if gain > best_gain or (gain == best_gain and condition < best):
        return gain, condition
    return best_gain, best


@borrowing_kernel
def _best_threshold(
    index: Index, search: RuleSearch, feature: int, n_positives: int, n_negatives: int
) -> tuple[float, int]:
    """Return the gain and the number of the best condition on a numeric feature."""
    values, log2 = index.values[feature], index.log2
    positive_counts, negative_counts = search.positive_counts, search.negative_counts
    purity = log2[n_positives + 1] - log2[n_positives + n_negatives + 1]
    for row in search.positive_rows[:n_positives]:
        positive_counts[values[row]] += 1
    for row in search.negative_rows[:n_negatives]:
        negative_counts[values[row]] += 1
    missing = index.value_starts[feature + 1] - 1
    known_positives = n_positives - positive_counts[missing]
    known_negatives = n_negatives - negative_counts[missing]
    positive_counts[missing] = negative_counts[missing] = 0

    best_gain, best = 0.0, as_int(NO_CONDITION)
    positives_below = negatives_below = 0
    for value in range(index.value_starts[feature], missing):
        positives, negatives = positive_counts[value], negative_counts[value]
        if positives:  # Any other threshold only lets more negatives in.
            gain = _gain(log2, positives_below + positives, negatives_below + negatives, purity)
            best_gain, best = _better(gain, 2 * value, best_gain, best)
            gain = _gain(
                log2, known_positives - positives_below, known_negatives - negatives_below, purity
            )
            best_gain, best = _better(gain, 2 * value + 1, best_gain, best)
        positives_below += positives
        negatives_below += negatives
        positive_counts[value] = negative_counts[value] = 0
    return best_gain, best


@borrowing_kernel
def _best_symbol(
    index: Index,
    search: RuleSearch,
    feature: int,
    n_positives: int,
    n_negatives: int,
    to_beat: float,
) -> tuple[float, int]:
    """Like `_best_threshold` for a nominal feature, but only if its gain exceeds `to_beat`.

    Positives are few and are always counted. Where negatives are many, they are counted only for
    the values that could win.
    """
    values, log2, seen_values = index.values[feature], index.log2, search.seen_values
    positive_counts, negative_counts = search.positive_counts, search.negative_counts
    first, end = index.value_starts[feature], index.value_starts[feature + 1]
    negation = search.negation and end - first > 2
    is_sparse = n_negatives <= _SPARSE_ROWS_PER_WORD * len(search.covered)
    purity = log2[n_positives + 1] - log2[n_positives + n_negatives + 1]

    n_seen = 0
    for row in search.positive_rows[:n_positives]:
        own = values[row]
        seen_values[n_seen] = own
        n_seen += positive_counts[own] == 0
        positive_counts[own] += 1
    if is_sparse:
        for row in search.negative_rows[:n_negatives]:
            own = values[row]
            seen_values[n_seen] = own
            n_seen += positive_counts[own] + negative_counts[own] == 0
            negative_counts[own] += 1

    best_gain, best = to_beat, as_int(NO_CONDITION)
    uncounted = n_negatives
    # After the values seen come those without positives, which only `!=` can use.
    n_candidates = n_seen + (end - first if negation and not is_sparse else 0)
    for turn in range(n_candidates):
        value = as_int(seen_values[turn]) if turn < n_seen else first + turn - n_seen
        positives, negatives = as_int(positive_counts[value]), as_int(negative_counts[value])
        if not is_sparse:
            if turn >= n_seen and positives:
                continue
            start, stop = index.row_starts[value], index.row_starts[value + 1]
            could_win = -purity * positives >= best_gain
            if negation and not could_win:
                fewest_left = n_negatives - min(uncounted, stop - start - positives)
                could_win = _gain(log2, n_positives - positives, fewest_left, purity) >= best_gain
            if not could_win:
                if turn >= n_seen:
                    break  # The values that follow are rarer still.
                continue
            bit_set = index.bit_set_of[value]
            if bit_set == NO_BIT_SET:
                negatives = count_listed(search.covered_negatives, index.rows[start:stop])
            else:
                negatives = count_common(search.covered_negatives, index.bit_sets[bit_set])
            uncounted -= negatives
        gain = _gain(log2, positives, negatives, purity)
        best_gain, best = _better(gain, 2 * value, best_gain, best)
        if negation:
            gain = _gain(log2, n_positives - positives, n_negatives - negatives, purity)
            best_gain, best = _better(gain, 2 * value + 1, best_gain, best)
    for own in seen_values[:n_seen]:
        positive_counts[own] = negative_counts[own] = 0
    return best_gain, best


@borrowing_kernel
def grow(index: Index, search: RuleSearch, growing: Bits, conditions: Codes, length: int) -> int:
    """Extend the first `length` of `conditions` on the `growing` rows. Return the new length.

    Raises OverflowError if `conditions` is too short.
    """
    covered = search.covered
    assign(covered, growing)
    for position in range(length):
        apply_condition(index, as_int(conditions[position]), covered)
    n_positives, n_negatives = count_by_class(covered, covered, search.positives)
    while n_negatives and n_positives >= search.min_coverage:
        for word in range(len(covered)):
            search.covered_positives[word] = covered[word] & search.positives[word]
            search.covered_negatives[word] = covered[word] & ~search.positives[word]
        list_rows(search.covered_positives, search.positive_rows)
        is_sparse = n_negatives <= _SPARSE_ROWS_PER_WORD * len(covered)
        has_listed_negatives = False
        # A condition gains something only if it removes a negative.
        best_gain, best = 0.0, as_int(NO_CONDITION)
        for feature in search.features:
            if not has_listed_negatives and (is_sparse or index.is_numeric[feature]):
                list_rows(search.covered_negatives, search.negative_rows)
                has_listed_negatives = True
            if index.is_numeric[feature]:
                gain, condition = _best_threshold(index, search, feature, n_positives, n_negatives)
            else:
                gain, condition = _best_symbol(
                    index, search, feature, n_positives, n_negatives, best_gain
                )
            if gain > best_gain:
                best_gain, best = gain, condition
        if best == NO_CONDITION:
            break
        apply_condition(index, best, covered)
        n_positives, n_negatives = count_by_class(covered, covered, search.positives)
        if n_positives >= search.min_coverage:
            if length == len(conditions):
                raise OverflowError
            conditions[length] = best
            length += 1
    return length


@borrowing_kernel
def prune(
    index: Index, search: RuleSearch, pruning: Bits, conditions: Codes, for_accuracy: bool
) -> int:
    """Return the length of the shortest best prefix of `conditions` on the `pruning` rows."""
    covered = search.covered
    assign(covered, pruning)
    best_worth, best_length = -np.inf, 0
    for length in range(len(conditions) + 1):
        if length:
            apply_condition(index, as_int(conditions[length - 1]), covered)
        positives, negatives = count_by_class(covered, covered, search.positives)
        # Accuracy is positives - negatives, but for terms that no prefix changes.
        worth = (positives - negatives) / (1 if for_accuracy else positives + negatives + 2)
        if worth > best_worth:
            best_worth, best_length = worth, length
    return best_length
