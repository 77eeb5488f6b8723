"""Cutting units into folds and hold-outs. Units of one group always stay together."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.units import Data, Positions
from gaopt.errors import GaoptError

SPLITS = ("stratified", "interleaved", "blocks")
DEFAULT_HOLDOUT = 0.2
Fold = tuple[Positions, Positions]  # Training units and test units, each ascending.


def make_folds(data: Data, count: int, split: str, seed: int, unit: str = "row") -> list[Fold]:
    """Cut `data` into folds. A class may have fewer rows than there are folds."""
    place, places = _places(data, split, seed)
    if places < count:
        kind = f"{unit}s" if data.groups is None else "groups"
        raise GaoptError(f"Cannot cut {places} {kind} into {count} folds. Ask for fewer folds.")
    fold = place * count // places if split == "blocks" else place % count
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(count)]


def hold_out(data: Data, fraction: float, split: str, seed: int) -> Fold:
    """Set a share of the units aside: the last ones under `blocks`, else evenly spaced ones."""
    place, places = _places(data, split, seed)
    wanted = max(1, round(fraction * places))
    if split == "blocks":
        held = place >= places - wanted
    else:
        held = (place + 1) * wanted // places > place * wanted // places
    if held.all():
        raise GaoptError(f"A hold-out of {fraction} leaves nothing to search on.")
    return np.flatnonzero(~held), np.flatnonzero(held)


def set_aside(data: Data, holdout: float | None, split: str, seed: int) -> tuple[Data, Data | None]:
    """Units to search on and units to test on: by default the data's own, if it has any."""
    if holdout == 0 or (holdout is None and data.test):
        return data, None if holdout == 0 else data.test
    kept, held = hold_out(data, holdout or DEFAULT_HOLDOUT, split, seed)
    return data.take(kept), data.take(held)


def _places(data: Data, split: str, seed: int) -> tuple[Positions, int]:
    """Line up the units (or groups) to be dealt out; return each unit's place, and their number."""
    group = np.arange(len(data)) if data.groups is None else _first_seen_codes(data.groups)
    firsts = np.unique(group, return_index=True)[1]
    if split != "stratified":
        return group, len(firsts)
    # RandomState's stream is frozen, so a run folder still resumes under a later NumPy.
    shuffled = np.random.RandomState(seed).permutation(len(firsts))
    classes = _first_seen_codes(data.strata)[firsts]
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    return np.argsort(by_class)[group], len(firsts)


def _first_seen_codes(values: NDArray[Any]) -> Positions:
    codes: dict[Any, int] = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values.tolist()])
