"""Noticing test units that are not unseen after all."""

from collections import Counter

from scipy import stats

from gaopt.datasets.units import Data


def overlap_warnings(train: Data, test: Data | None, unit: str) -> list[str]:
    """Some data repeats itself by nature, so only repeats beyond the training set's own count."""
    if test is None:
        return []
    known = Counter(train.unit_keys())
    repeats = sum(key in known for key in test.unit_keys())
    own_rate = sum(count for count in known.values() if count > 1) / len(train)
    if repeats < len(test) and repeats <= stats.binom.ppf(0.999, len(test), own_rate):
        return []
    return [
        f"{repeats:,} of the {len(test):,} test {unit}s are also training {unit}s of {train.name}. "
        "They are not unseen, so the test score may be too high."
    ]
