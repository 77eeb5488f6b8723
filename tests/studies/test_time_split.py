"""A split by time trains on the past only."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import TimeSeriesSplit

import gaopt
from gaopt import Dataset, GaoptError
from gaopt.datasets.folds import hold_out, make_folds
from gaopt.studies.overlap import overlap_warnings


def timed(times, groups=None):
    """Its only feature is its time."""
    times = np.array(times, dtype=float)
    y = np.random.default_rng(0).normal(size=len(times))
    return Dataset(times[:, np.newaxis], y, ("day",), order=times, groups=groups)


class Witness(DummyRegressor):
    gaps: ClassVar[list[float]] = []

    def fit(self, X, y):
        self.latest_ = X.max()
        return super().fit(X, y)

    def predict(self, X):
        self.gaps.append(X.min() - self.latest_)
        return super().predict(X)


def test_without_times_the_folds_are_scikit_learn_s():
    data = replace(timed(range(47)), order=None)
    for ours, theirs in zip(
        make_folds(data, 4, "time", 0), TimeSeriesSplit(4).split(data.X), strict=True
    ):
        assert all(map(np.array_equal, ours, theirs))


def test_no_model_sees_a_row_as_late_as_one_that_it_is_scored_on():
    data = timed(np.random.default_rng(0).integers(0, 40, 200))
    Witness.gaps.clear()
    options = {"task": "regress", "folds": 3, "outer_folds": 4, "jobs": 1}
    result = gaopt.compare(data, learner=Witness(), methods=["default"], **options).result
    assert len(Witness.gaps) == 4 * (3 + 1)
    assert min(Witness.gaps) > 0
    earliest = make_folds(data, 4, "time", 0)[0][0]
    assert result["datasets"]["data"]["test_rows"] == 200 - len(earliest)
    kept, held = hold_out(data, 0.2, "time", 0)
    assert data.order[kept].max() < data.order[held].min()
    assert abs(len(held) - 40) < 8


def test_a_feature_that_leaks_under_shuffling_gains_nothing(tmp_path):
    rng = np.random.default_rng(0)
    days = rng.permutation(np.repeat(np.arange(60.0), 5))
    data = Dataset(days[:, np.newaxis], rng.normal(size=60)[days.astype(int)], ("day",))
    options = {"task": "regress", "learner": "tree", "method": "default", "report": False}
    shuffled = gaopt.evolve(data, out=tmp_path / "a", **options).result
    honest = gaopt.evolve(replace(data, order=days), out=tmp_path / "b", **options).result
    assert max(shuffled["search_score"], shuffled["test_score"]) < shuffled["majority_score"] / 3
    assert min(honest["search_score"], honest["test_score"]) > 0.9 * honest["majority_score"]
    assert honest["by_time"] and not shuffled["by_time"]


@pytest.mark.parametrize("seed", range(5))
def test_lumpy_times_and_overlapping_groups_stay_whole(seed):
    rng = np.random.default_rng(seed)
    groups = rng.geometric(0.12, 150)
    data = timed(groups // 2 * 10 + rng.integers(0, 9, 150), groups)
    for train, test in make_folds(data, 8, "time", 0):
        assert data.order[train].max() < data.order[test].min()
        assert not set(groups[train]) & set(groups[test])


def test_classes_and_groups_that_come_late_are_pooled():
    y = np.array(["a", "b"] * 30 + ["a", "b", "c"] * 10)
    data = Dataset(y[:, np.newaxis].astype(object), y, ("copy",), groups=np.arange(90) // 3)
    options = {"learner": "tree", "scoring": "recall_macro", "folds": 2, "outer_folds": 2}
    more = {"split": "time", "methods": ["majority", "default"], "jobs": 1}
    assert gaopt.compare(data, **options, **more).methods["default"]["test_score"] == 2 / 3
    options["outer_folds"] = 5
    assert gaopt.compare(data, **options, **more).methods["default"]["test_score"] > 2 / 3


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (timed(range(40)), {"split": "blocks"}, "--order is for --split time"),
        (timed([1, 2, 3, 4] * 10), {}, "needs 11 periods for 10 folds"),
        (timed(range(40), np.arange(40) % 4), {}, "drop --groups"),
        (timed([*range(39), np.nan]), {}, "some are missing"),
        (replace(timed(range(40)), dev=timed(range(40, 50))), {}, "before the dev data"),
    ],
)
def test_what_cannot_be_cut_by_time_is_refused(data, options, words, tmp_path):
    with pytest.raises(GaoptError, match=words):
        gaopt.evolve(data, task="regress", out=tmp_path, **options)


def test_dev_data_needs_test_data_of_its_own(tmp_path):
    data = replace(timed(range(40)), dev=timed(range(40, 50)))
    with pytest.raises(GaoptError, match="before the dev data"):
        gaopt.compare(data, task="regress")
    options = {"task": "regress", "split": "time", "method": "default", "report": False}
    result = gaopt.evolve(data, test=timed(range(50, 55)), out=tmp_path, **options).result
    assert (result["dev_rows"], result["test_rows"]) == (10, 5)
    (only,) = result["warnings"]  # The target is noise.
    assert "no better than always predicting the mean" in only


def test_a_test_file_from_the_past_gets_a_warning():
    (warning,) = overlap_warnings(timed(range(10)), timed([8.5, 9, 10, 11]), "row")
    assert warning.startswith("2 of the 4 test rows are no later than the last training row")
    assert not overlap_warnings(timed(range(10)), timed([10, 11]), "row")
