"""Noticing test units that are not unseen after all."""

from collections import Counter
from itertools import combinations

from scipy import stats

from gaopt.datasets.units import Data


def overlap_warnings(
    train: Data, test: Data | None, unit: str, dev: Data | None = None
) -> list[str]:
    parts = {"training": train, "dev": dev, "test": test}
    return [
        f"{repeats:,} of the {len(later):,} {role} {unit}s are also {first} {unit}s of "
        f"{earlier.name}. They are not unseen, so the {role} score may be too high."
        for (first, earlier), (role, later) in combinations(parts.items(), 2)
        if earlier and later and (repeats := _count_repeats(earlier, later))
    ]


def _count_repeats(train: Data, test: Data) -> int:
    """Some data repeats itself by nature, so only repeats beyond the training set's own count."""
    known = Counter(train.unit_keys())
    repeats = sum(key in known for key in test.unit_keys())
    own_rate = sum(count for count in known.values() if count > 1) / len(train)
    is_natural = repeats < len(test) and repeats <= stats.binom.ppf(0.999, len(test), own_rate)
    return 0 if is_natural else repeats
