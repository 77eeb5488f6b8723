from random import Random

import pytest

from gaopt import Choice, GaoptError, Integer
from gaopt.space.candidate import Candidate, Fit, best_fit
from gaopt.space.features import FeatureSpace, parse_features
from gaopt.space.space import Space

ONE_COLUMN = FeatureSpace((), (0,))
KERNELS = {"degree": Integer(2, 3, when={"kernel": "poly"}), "kernel": Choice(["linear", "poly"])}


def test_chromosomes_that_differ_only_in_an_inactive_gene_are_one_candidate():
    space = Space(ONE_COLUMN, KERNELS)
    linear = {space.decode([], {"kernel": "linear", "degree": degree}) for degree in (2, 3)}
    assert linear == {Candidate((0,), {"kernel": "linear"})}
    assert len(list(space.grid([]))) == 3


def test_values_that_python_calls_equal_are_different_candidates():
    assert len({Candidate((0,), {"a": value}) for value in (1, 1.0, True, "1", [1])}) == 5


def test_a_condition_on_an_absent_gene_is_refused():
    with pytest.raises(GaoptError, match="conditional on kernel"):
        Space(ONE_COLUMN, {"degree": KERNELS["degree"]})


@pytest.mark.parametrize("seed", range(20))
def test_repair_leaves_at_least_one_column_and_at_most_the_cap(seed):
    rng = Random(seed)
    features = FeatureSpace(((0,), (1, 2, 3), (4,), (5, 6)), cap=2)
    for density in (0, 0.5, 1):
        bits = features.repair([rng.random() < density for _ in range(4)], rng)
        assert 1 <= len(features.columns(bits)) <= 2


def test_ties_go_to_fewer_features_and_failures_never_win():
    wide, narrow = Fit(Candidate((0, 1)), 0.1 + 0.2), Fit(Candidate((0,)), 0.3)
    assert best_fit([Fit.failure(Candidate((1,)), "broken"), wide, narrow]) is narrow


def test_features_are_given_by_number_range_or_name():
    names = ["a", "b", "c", "d", "w-1"]
    assert parse_features("w-1,1,3-4", names) == (0, 2, 3, 4)
    for wrong in ("0", "6", "3-2", "e", ""):
        with pytest.raises(GaoptError):
            parse_features(wrong, names)
