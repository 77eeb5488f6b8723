"""Tallies of predicted codes, for the tests of resampling."""

from gaopt.stats.resampling import Units


def repeats_of(metric, gold, predicted):
    """From `predicted[repeat, row]`."""
    return [metric.tally_each(gold, repeat) for repeat in predicted]


def units_of(metric, gold, predicted, groups=None):
    """From `predicted[system, repeat, row]`."""
    return Units.of([repeats_of(metric, gold, system) for system in predicted], groups)
