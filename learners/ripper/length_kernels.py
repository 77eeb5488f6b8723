"""Description lengths in bits, of rules and of the rows that they get wrong."""

import math

from learners.jit import borrowing_kernel
from learners.ripper.layout import Coding


@borrowing_kernel
def _log2(number: float) -> float:
    return math.log2(number) if number > 0 else 0.0


@borrowing_kernel
def _subset_bits(size: int, n_chosen: int, n_expected: float) -> float:
    """The cost of naming `n_chosen` of `size` things to someone who expects `n_expected`."""
    if size == 0:
        return 0.0
    chance = n_expected / size
    return -n_chosen * _log2(chance) - (size - n_chosen) * _log2(1 - chance)


@borrowing_kernel
def rule_bits(coding: Coding, length: int) -> float:
    """The cost of a rule with `length` conditions, halved because conditions are redundant."""
    bits = _log2(float(length))
    if length > 2:
        bits += 2 * _log2(bits)
    bits += _subset_bits(coding.n_conditions, length, float(length))
    return coding.simplification * 0.5 * bits


@borrowing_kernel
def exception_bits(coding: Coding, hits: int, errors: int) -> float:
    """The cost of correcting rules that cover `hits` positives and `errors` negatives."""
    covered = hits + errors
    uncovered, missed = coding.n_rows - covered, coding.n_positives - hits
    expected_errors, expected_missed = float(errors), float(missed)
    if covered >= uncovered:
        expected_errors = coding.class_share * (errors + missed)
    else:
        expected_missed = (1 - coding.class_share) * (errors + missed)
    return (
        _log2(coding.n_rows + 1.0)
        + _subset_bits(covered, errors, expected_errors)
        + _subset_bits(uncovered, missed, expected_missed)
    )
