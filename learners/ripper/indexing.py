"""Numbering the values of the training rows, and listing the rows of each value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learners.ripper.layout import NO_BIT_SET, Bits, Index
from learners.table import Codes, Column, Floats, Indices, Table, renumber

# A symbol gets a bit set if that takes at most this many words for each of its rows.
_WORDS_PER_ROW = 2


class NumberedColumn(NamedTuple):
    """One column of the training rows, with its values numbered from 0 as `Index` orders them."""

    values: Indices  # By training row.
    is_numeric: bool
    numbers: Floats  # By value, if numeric; the last is NaN.
    table_codes: Codes  # By value, if nominal.

    @property
    def n_values(self) -> int:
        return len(self.numbers if self.is_numeric else self.table_codes)


def number_column(column: Column, codes: Codes) -> NumberedColumn:
    """Number the values in `codes`, in a way that no row outside them affects."""
    own_codes, seen = renumber(codes)
    if column.is_symbol[seen].any():
        common_first = np.argsort(-np.bincount(own_codes), kind="stable")
        values = np.argsort(common_first)[own_codes]
        return NumberedColumn(values, False, np.empty(0), seen[common_first])
    numbers, ranks = np.unique(np.append(column.numbers[seen], np.nan), return_inverse=True)
    return NumberedColumn(ranks[own_codes], True, numbers, seen[:0])


def build_index(table: Table, train: Indices, columns: Sequence[NumberedColumn]) -> Index:
    n_rows, n_words = len(train), -(-len(train) // 64)
    sizes = [column.n_values for column in columns]
    value_starts = np.cumsum([0, *sizes])
    is_numeric = np.array([column.is_numeric for column in columns], dtype=np.bool_)
    feature_of = np.repeat(np.arange(len(columns), dtype=np.int32), sizes)
    values = np.empty((len(columns), n_rows), dtype=np.uint32)
    rows = np.zeros_like(values)
    for feature, column in enumerate(columns):
        values[feature] = column.values + value_starts[feature]
        if not column.is_numeric:
            narrow = column.values.astype(np.min_scalar_type(column.n_values))  # Sorts by radix.
            rows[feature] = np.argsort(narrow, kind="stable")

    counts = np.bincount(values.ravel(), minlength=len(feature_of))
    is_common = (counts * _WORDS_PER_ROW >= n_words) & ~is_numeric[feature_of]
    bit_set_of = np.where(is_common, np.cumsum(is_common) - 1, NO_BIT_SET).astype(np.int32)
    bit_sets = np.zeros((np.count_nonzero(is_common), n_words), dtype=np.uint64)
    for nominal_values in values[~is_numeric]:
        _add_rows(bit_sets, bit_set_of[nominal_values])
    labels = table.labels[train]
    class_rows = np.zeros((len(table.classes), n_words), dtype=np.uint64)
    _add_rows(class_rows, labels)
    return Index(
        values=values,
        is_numeric=is_numeric,
        value_starts=value_starts,
        feature_of=feature_of,
        row_starts=np.append(0, np.cumsum(counts)),
        rows=rows.ravel(),
        bit_set_of=bit_set_of,
        bit_sets=bit_sets,
        class_rows=class_rows,
        class_counts=np.bincount(labels, minlength=len(table.classes)),
        log2=np.log2(np.arange(n_rows + 2).clip(min=1)),
    )


def _add_rows(bit_sets: Bits, set_of_row: Codes) -> None:
    rows = np.flatnonzero(set_of_row != NO_BIT_SET)
    words = set_of_row[rows].astype(np.int64) * bit_sets.shape[1] + (rows >> 6)
    # The bits differ, so adding them sets them; NumPy adds much faster than it ors.
    np.add.at(bit_sets.ravel(), words, np.uint64(1) << (rows & 63).astype(np.uint64))
