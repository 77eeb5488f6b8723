"""Noticing test units that are not unseen after all, or do not lie in the future."""

from collections import Counter
from collections.abc import Collection
from itertools import combinations

from scipy import stats

from gaopt.datasets.folds import TIME, order_of
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.studies.audit.suspects import COPIES, GROUPS


def overlap_warnings(
    train: Data,
    test: Data | None,
    unit: str,
    dev: Data | None = None,
    measured: Collection[tuple[str, str]] = (),
) -> list[str]:
    """Doubts that dev and test units are unseen: they repeat earlier ones, or are no later.

    `measured` are the parts and topics of which an audit has spoken already.
    """
    parts = {"training": train, "dev": dev, "test": test}
    pairs = list(combinations([(role, part) for role, part in parts.items() if part], 2))
    repeated = [
        f"{repeats:,} of the {len(later):,} {role} {unit}s are also {first} {unit}s of "
        f"{earlier.name}. They are not unseen, so the {role} score may be too high."
        for (first, earlier), (role, later) in pairs
        if not (earlier is train and (role, COPIES) in measured)
        and (repeats := _count_repeats(earlier, later))
    ]
    early = [
        f"{count:,} of the {len(later):,} {role} {unit}s are no later than the last {first} "
        f"{unit}, so the {role} score may be too good."
        for (first, earlier), (role, later) in pairs
        if (count := _count_early(earlier, later))
    ]
    shared = [
        f"Some groups have both {first} and {role} {unit}s: {count:,} of the latter are not of "
        f"unseen groups, so the {role} score may be too high. Keep each group in one file."
        for (first, earlier), (role, later) in pairs
        if not (earlier is train and (role, GROUPS) in measured)
        and (count := _count_of_known_groups(earlier, later))
    ]
    return repeated + shared + early


def refuse_dev_in_time(dev: Data | None, split: str) -> None:
    """Where test units are to be cut from the training data."""
    if dev and split == TIME:
        raise GaoptError(
            "Split by time, the test data would come before the dev data that the search chooses "
            "by. Give --test with later data, or drop --dev."
        )


def _count_of_known_groups(train: Data, test: Data) -> int:
    if train.groups is None or test.groups is None:
        return 0
    known = set(train.groups.tolist())
    return sum(group in known for group in test.groups.tolist())


def _count_early(train: Data, test: Data) -> int:
    past, future = order_of(train), order_of(test)
    return 0 if past is None or future is None else int((future <= past.max()).sum())


def _count_repeats(train: Data, test: Data) -> int:
    """Some data repeats itself by nature, so only repeats beyond the training set's own count."""
    known = Counter(train.unit_keys())
    repeats = sum(key in known for key in test.unit_keys())
    own_rate = sum(count for count in known.values() if count > 1) / len(train)
    is_natural = repeats < len(test) and repeats <= stats.binom.ppf(0.999, len(test), own_rate)
    return 0 if is_natural else repeats
