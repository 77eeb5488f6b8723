"""Feature weights. Every sum runs in TiMBL's order, because last bits decide ties."""

import math

from learners.jit import borrowing_kernel
from learners.memory.layout import EPSILON
from learners.table import Indices


@borrowing_kernel
def weigh_feature(
    cell_start: Indices, cell_classes: Indices, cell_counts: Indices, class_counts: Indices
) -> tuple[float, float, float, float, float]:
    """Return one feature's weight under each weighting, in the order of `settings.WEIGHTINGS`."""
    n_values = len(cell_start) - 1
    n_rows = 0
    for count in class_counts:
        n_rows += count
    class_entropy = 0.0
    for count in class_counts:
        class_entropy -= count / n_rows * math.log2(count / n_rows)

    remaining_entropy = split_info = chi_squared = 0.0
    for value in range(n_values):
        cell, end = cell_start[value], cell_start[value + 1]
        value_count = 0
        for other in range(cell, end):
            value_count += cell_counts[other]
        entropy = 0.0
        for label in range(len(class_counts)):
            expected = class_counts[label] * value_count / n_rows
            if cell < end and cell_classes[cell] == label:
                count = cell_counts[cell]
                entropy -= count / value_count * math.log2(count / value_count)
                chi_squared += (expected - count) * (expected - count) / expected
                cell += 1
            else:
                chi_squared += expected
        remaining_entropy += entropy * value_count / n_rows
        split_info -= value_count / n_rows * math.log2(value_count / n_rows)

    info_gain = max(0.0, class_entropy - remaining_entropy)
    gain_ratio = info_gain / split_info if split_info >= EPSILON else 0.0
    freedom = min(n_values, len(class_counts)) - 1
    shared_variance = chi_squared / (n_rows * freedom) if freedom > 0 else 0.0
    return gain_ratio, 1.0, info_gain, chi_squared, shared_variance
