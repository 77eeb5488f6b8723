"""What is counted once for a set of training rows, whichever features are selected later."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from learners.memory.layout import Training
from learners.table import Codes, Floats, Indices, Table, renumber


def starts_of(lengths: Sequence[int]) -> Indices:
    """Return where each of some runs begins when they are joined, and then the total length."""
    return np.cumsum([0, *lengths], dtype=np.int64)


class Statistics:
    """The counts and feature weights of the `rows` of `table`. Other rows play no part.

    Attributes
    ----------
    training : Training
    table_codes : list of int32 arrays
        For each feature, the table's code of each training value.
    holds_numbers : list of bool
        Whether a feature has no symbols, and so is numeric unless the user says otherwise.
    can_be_numeric : list of bool
        False where TiMBL falls back on the global metric: for a feature that is constant or
        has text that is not a number.
    """

    def __init__(self, table: Table, rows: Indices) -> None:
        labels, class_ids = renumber(table.labels[rows])
        class_counts = np.bincount(labels).astype(np.int64)
        codes = np.empty((table.n_features, len(rows)), dtype=np.int32)
        spans = np.zeros(table.n_features)
        self.table_codes: list[Codes] = []
        self.holds_numbers: list[bool] = []
        self.can_be_numeric: list[bool] = []
        numbers, value_counts, cells_per_value, cell_classes, cell_shares = [], [], [], [], []
        twins = []
        for feature, column in enumerate(table.columns):
            codes[feature], seen = renumber(table.codes[feature, rows])
            own_numbers, is_symbol = column.numbers[seen], column.is_symbol[seen]
            is_number = ~np.isnan(own_numbers)
            if is_number.any():
                spans[feature] = np.ptp(own_numbers[is_number])
            self.table_codes.append(seen)
            self.holds_numbers.append(not is_symbol.any())
            self.can_be_numeric.append(bool(spans[feature] > 0 and is_number[is_symbol].all()))

            cell_start, classes, counts = _count_cells(codes[feature], labels, len(class_ids))
            numbers.append(own_numbers)
            twins.append(_find_twins(cell_start, classes, len(class_ids)))
            value_counts.append(np.add.reduceat(counts, cell_start[:-1]))
            cells_per_value.append(np.diff(cell_start))
            cell_classes.append(classes)
            cell_shares.append(counts / np.repeat(value_counts[-1], cells_per_value[-1]))
        self.training = Training(
            codes=codes,
            labels=labels,
            class_counts=class_counts,
            class_ids=class_ids,
            value_start=starts_of([len(seen) for seen in self.table_codes]),
            value_counts=np.concatenate(value_counts),
            numbers=np.concatenate(numbers),
            spans=spans,
            twins=np.concatenate(twins),
            cell_start=np.cumsum(np.concatenate([[0], *cells_per_value]), dtype=np.int64),
            cell_classes=np.concatenate(cell_classes),
            cell_shares=np.concatenate(cell_shares),
        )
        self._weights: dict[tuple[int, int], tuple[float, ...]] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib may load arrays read-only, for which numba would compile everything again.
        self.__dict__.update(state)
        self.training = Training._make(np.array(array) for array in self.training)

    def weights(self, feature: int, n_bins: int) -> tuple[float, ...]:
        """Return a feature's weight under each weighting. `n_bins` is 0 for a symbolic feature."""
        weights = self._weights.get((feature, n_bins))
        if weights is None:
            from learners.memory.weight_kernels import weigh_feature

            training = self.training
            codes = training.codes[feature]
            if n_bins:
                first, end = training.value_start[feature : feature + 2]
                codes = _bin_numbers(training.numbers[first:end], n_bins)[codes]
            cells = _count_cells(codes, training.labels, len(training.class_counts))
            weights = self._weights[feature, n_bins] = weigh_feature(*cells, training.class_counts)
        return weights


def _count_cells(codes: Codes, labels: Codes, n_classes: int) -> tuple[Indices, Indices, Indices]:
    """Return each value's first cell (and the end), and each cell's class and count."""
    keys = codes.astype(np.int64) * n_classes + labels
    if keys.max() < 4 * len(keys):  # Counting beats sorting while its table is small.
        counts = np.bincount(keys)
        cells = np.flatnonzero(counts)
        counts = counts[cells]
    else:
        cells, counts = np.unique(keys, return_counts=True)
    values, classes = np.divmod(cells, n_classes)
    return np.searchsorted(values, np.arange(values[-1] + 2)), classes, counts


def _find_twins(cell_start: Indices, cell_classes: Indices, n_classes: int) -> Indices:
    """Map each value of a single class, as most words are, to the first such value of its class."""
    twins = np.arange(len(cell_start) - 1, dtype=np.int64)
    pure = np.flatnonzero(np.diff(cell_start) == 1)
    classes = cell_classes[cell_start[pure]]
    first = np.full(n_classes, len(twins))
    np.minimum.at(first, classes, pure)
    twins[pure] = first[classes]
    return twins


def _bin_numbers(numbers: Floats, n_bins: int) -> Codes:
    """Cut the sorted distinct values into runs of near-equal length; NaN gets a bin of its own."""
    n_numbers = int(np.count_nonzero(~np.isnan(numbers)))
    n_bins = min(n_bins, n_numbers)
    size, n_longer = divmod(n_numbers, n_bins)
    sizes = [size + 1] * n_longer + [size] * (n_bins - n_longer) + [len(numbers) - n_numbers]
    bins = np.empty(len(numbers), dtype=np.int32)
    bins[np.argsort(numbers, kind="stable")] = np.repeat(np.arange(n_bins + 1), sizes)
    return bins
