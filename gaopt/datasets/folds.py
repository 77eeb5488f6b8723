"""Cutting rows into folds and hold-outs. Rows of one group always stay together."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.dataset import Dataset, Rows
from gaopt.errors import GaoptError
from gaopt.studies.settings import DEFAULT_HOLDOUT, check_number

Fold = tuple[Rows, Rows]  # Training rows and test rows, each ascending.


def make_folds(data: Dataset, count: int, split: str, seed: int) -> list[Fold]:
    """Cut `data` into folds. A class may have fewer rows than there are folds."""
    place, places = _places(data, split, seed)
    if places < count:
        kind = "rows" if data.groups is None else "groups"
        raise GaoptError(f"Cannot cut {places} {kind} into {count} folds. Ask for fewer folds.")
    fold = place * count // places if split == "blocks" else place % count
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(count)]


def hold_out(data: Dataset, fraction: float, split: str, seed: int) -> Fold:
    """Set a share of the rows aside: the last ones under `blocks`, else evenly spaced ones."""
    place, places = _places(data, split, seed)
    wanted = max(1, round(fraction * places))
    if split == "blocks":
        held = place >= places - wanted
    else:
        held = (place + 1) * wanted // places > place * wanted // places
    if held.all():
        raise GaoptError(f"A hold-out of {fraction} leaves no rows to search on.")
    return np.flatnonzero(~held), np.flatnonzero(held)


def set_aside(
    data: Dataset, holdout: float | None, split: str, seed: int
) -> tuple[Dataset, Dataset | None]:
    """Rows to search on and rows to test on: by default the data's own test rows, if it has any."""
    check_number("holdout", holdout, 0, 0.9)
    if holdout == 0 or (holdout is None and data.test):
        return data, None if holdout == 0 else data.test
    kept, held = hold_out(data, holdout or DEFAULT_HOLDOUT, split, seed)
    return data.take(kept), data.take(held)


def _places(data: Dataset, split: str, seed: int) -> tuple[Rows, int]:
    """Line up the rows (or groups) to be dealt out; return each row's place, and their number."""
    unit = np.arange(len(data)) if data.groups is None else _first_seen_codes(data.groups)
    first_rows = np.unique(unit, return_index=True)[1]
    if split != "stratified":
        return unit, len(first_rows)
    # RandomState's stream is frozen, so a run folder still resumes under a later NumPy.
    shuffled = np.random.RandomState(seed).permutation(len(first_rows))
    classes = _first_seen_codes(data.y)[first_rows]
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    return np.argsort(by_class)[unit], len(first_rows)


def _first_seen_codes(values: NDArray[Any]) -> Rows:
    codes: dict[Any, int] = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values.tolist()])
