from collections import Counter

import numpy as np
import pytest

from gaopt.datasets.folds import hold_out, make_folds
from tests.tables import as_dataset, symbolic_rows


@pytest.mark.parametrize("split", ["stratified", "interleaved", "blocks"])
@pytest.mark.parametrize("grouped", [False, True])
def test_folds_partition_the_rows_and_keep_groups_whole(split, grouped):
    groups = np.random.default_rng(0).integers(0, 20, 103) if grouped else np.arange(103)
    data = as_dataset(symbolic_rows(103, 0), groups=groups if grouped else None)
    folds = make_folds(data, 7, split, seed=1)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(103))
    for train, test in [*folds, hold_out(data, 0.2, split, seed=1)]:
        assert len(test) and len(train) + len(test) == 103
        assert not set(groups[train]) & set(groups[test])


def test_interleaved_and_block_folds_follow_the_row_order():
    data = as_dataset(symbolic_rows(9, 0))
    assert make_folds(data, 3, "interleaved", 0)[1][1].tolist() == [1, 4, 7]
    assert make_folds(data, 3, "blocks", 0)[1][1].tolist() == [3, 4, 5]
    assert hold_out(data, 0.2, "blocks", 0)[1].tolist() == [7, 8]


def test_stratified_folds_share_out_every_class_even_one_smaller_than_the_folds():
    data = as_dataset([["a", label] for label in "X" * 50 + "Y" * 23 + "Z" * 2])
    counts = [Counter(data.y[test]) for _, test in make_folds(data, 10, "stratified", 3)]
    for label in "XYZ":
        assert np.ptp([count[label] for count in counts]) <= 1
