"""Feature weights without one row, summed in the order that training without it would take."""

import math

import numpy as np

from learners.jit import kernel
from learners.memory.layout import Training
from learners.memory.weight_kernels import weigh_feature
from learners.table import Floats, Indices


@kernel
def weigh_cases(
    training: Training,
    first: int,
    order: Indices,
    n_bins: int,
    cases: Indices,
    weights: Floats,
    stop: np.ndarray,
) -> None:
    """Fill `weights[weighting, case]` for the feature whose values begin at `first`.

    A case is the value and class of the row that is left out, and the place that its value moves
    to. With `n_bins`, `order` ranks the values by their numbers, and runs of them are merged.
    """
    n_values, n_classes = len(order), len(training.class_counts)
    starts, counts, numbers = training.cell_start, training.value_counts, training.numbers
    n_cells = starts[first + n_values] - starts[first]
    bin_start = np.empty(n_values + 1, np.int64)
    bin_classes, bin_counts = np.empty(n_cells, np.int64), np.empty(n_cells, np.int64)
    class_counts, pending = np.empty(n_classes, np.int64), np.empty(n_classes, np.int64)
    n_numbers = 0
    for value in range(first, first + n_values):
        n_numbers += not math.isnan(numbers[value])

    for case in range(len(cases)):
        if stop[0]:
            break
        own, own_label, place = cases[case, 0], cases[case, 1], cases[case, 2]
        for label in range(n_classes):
            class_counts[label] = training.class_counts[label] - (label == own_label)
            pending[label] = 0
        is_gone = counts[first + own] == 1
        n_left = n_numbers - (is_gone and not math.isnan(numbers[first + own]))
        n_runs = min(n_bins, n_left)
        n_filled = n_written = n_taken = bin_start[0] = 0
        for rank in range(n_values):
            value = order[own if rank == place else rank + (own <= rank < place)]
            if value == own and is_gone:
                continue
            for cell in range(starts[first + value], starts[first + value + 1]):
                count = training.cell_shares[cell] * counts[first + value]
                pending[training.cell_classes[cell]] += int(count + 0.5)
            pending[own_label] -= value == own
            n_taken += 1
            if n_filled < n_runs:
                if n_taken < n_left // n_runs + (n_filled < n_left % n_runs):
                    continue
            elif n_bins and n_taken < n_values - is_gone - n_left:
                continue  # What is no number shares the last bin.
            for label in range(n_classes):
                if pending[label]:
                    bin_classes[n_written], bin_counts[n_written] = label, pending[label]
                    n_written += 1
                    pending[label] = 0
            n_filled, n_taken = n_filled + 1, 0
            bin_start[n_filled] = n_written
        found = weigh_feature(bin_start[: n_filled + 1], bin_classes, bin_counts, class_counts)
        for weighting in range(len(found)):
            weights[weighting, case] = found[weighting]
