"""Cutting units into folds and hold-outs. Units of one group always stay together."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from gaopt.columns.frames import Cells, Positions
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError

TIME = "time"
LOO = "loo"
SPLITS = ("stratified", "interleaved", "blocks", TIME)
QUANTILES = "quantiles"  # What `stratified` comes to where the strata are quantities.
SHUFFLED = ("stratified", QUANTILES)
N_QUANTILES = 10
DEFAULT_HOLDOUT = 0.2
Fold = tuple[Positions, Positions]  # Training units and test units, each ascending.


class LeaveOneOut(Sequence[Fold]):
    """A fold for each unit, or each group. It is made when asked for, as all would fill memory."""

    def __init__(self, data: Data, unit: str = "row", is_pooled: bool = True) -> None:
        """If it `is_pooled`, nobody asks for the score of each fold."""
        fold, count = _places(data, "interleaved", seed=0)
        if count < 2:
            kind = unit if data.groups is None else "group"
            raise GaoptError(f"Leave-one-out needs more than one {kind}.")
        self.is_by_unit, self.is_pooled = count == len(data), is_pooled
        self._units = np.arange(len(data))
        self.tests: Any = self._units[:, np.newaxis]
        if not self.is_by_unit:
            self.tests = [np.flatnonzero(fold == i) for i in range(count)]

    def __len__(self) -> int:
        return len(self.tests)

    def __getitem__(self, index: Any) -> Any:
        return np.delete(self._units, self.tests[index]), self.tests[index]


def tested_units(folds: Sequence[Fold]) -> Sequence[Positions]:
    return folds.tests if isinstance(folds, LeaveOneOut) else [test for _, test in folds]


def make_folds(data: Data, count: int, split: str, seed: int, unit: str = "row") -> list[Fold]:
    """Cut `data` into folds. A class may have fewer rows than there are folds.

    By `time` there is one block more than there are folds, and the earliest is never tested.
    """
    if split == TIME:
        firsts = len(data) - len(data) // (count + 1) * np.arange(count, 0, -1)
        block = _periods(data, firsts, f"{count} folds", unit)
        return [(np.flatnonzero(block <= i), np.flatnonzero(block == i + 1)) for i in range(count)]
    place, places = _places(data, split, seed)
    if places < count:
        kind = f"{unit}s" if data.groups is None else "groups"
        raise GaoptError(f"Cannot cut {places} {kind} into {count} folds. Ask for fewer folds.")
    fold = place * count // places if split == "blocks" else place % count
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(count)]


def hold_out(data: Data, fraction: float, split: str, seed: int) -> Fold:
    """Set a share aside: the last under `blocks`, the latest by `time`, else evenly spaced ones."""
    if split == TIME:
        first = len(data) - max(1, round(fraction * len(data)))
        block = _periods(data, np.array([first]), "a hold-out", "unit")
        return np.flatnonzero(block == 0), np.flatnonzero(block == 1)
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


def order_of(data: Data) -> Cells | None:
    """Each unit's time, if the data has any."""
    return getattr(data, "order", None)


def _periods(data: Data, firsts: Positions, purpose: str, unit: str) -> Positions:
    """Number the periods that begin nearest to these ranks in time; return each unit's."""
    order = order_of(data)
    times = np.arange(len(data)) if order is None else np.asarray(order)
    if (times != times).any():
        raise GaoptError(f"A split by time needs the time of every {unit}, but some are missing.")
    ranked = np.argsort(times, kind="stable")
    may_follow = times[ranked][1:] > times[ranked][:-1]
    if data.groups is not None:
        group, ranks = first_seen_codes(data.groups)[ranked], np.arange(len(data))
        last = np.zeros(len(data), dtype=int)
        np.maximum.at(last, group, ranks)
        may_follow &= (np.maximum.accumulate(last[group]) == ranks)[:-1]  # No group goes on.
    cuts, steps = np.flatnonzero(may_follow) + 1, np.arange(len(firsts))
    if len(cuts) < len(firsts):
        whole = "Equal times" if data.groups is None else "Equal times, and groups that overlap,"
        advice = "Ask for fewer folds" if len(cuts) else "Choose another --order or --split"
        raise GaoptError(
            f"A split by time needs {len(firsts) + 1} periods for {purpose}, and these "
            f"{len(data):,} {unit}s have {len(cuts) + 1}. {whole} stay together. "
            f"{advice}{'' if data.groups is None else ', or drop --groups'}."
        )
    nearest = np.searchsorted((cuts[1:] + cuts[:-1]) / 2, firsts)
    distinct = np.minimum(np.maximum.accumulate(nearest - steps), len(cuts) - len(firsts)) + steps
    return np.searchsorted(cuts[distinct], np.argsort(ranked), "right")


def _places(data: Data, split: str, seed: int) -> tuple[Positions, int]:
    """Line up the units (or groups) to be dealt out; return each unit's place, and their number."""
    group = firsts = np.arange(len(data))
    if data.groups is not None:
        group = first_seen_codes(data.groups)
        firsts = np.unique(group, return_index=True)[1]
    if split not in SHUFFLED:
        return group, len(firsts)
    # RandomState's stream is frozen, so a run folder still resumes under a later NumPy.
    shuffled = np.random.RandomState(seed).permutation(len(firsts))
    classes = (_quantiles if split == QUANTILES else first_seen_codes)(data.strata)[firsts]
    classes = classes.astype(np.min_scalar_type(classes.max(initial=0)))  # It sorts much faster.
    place = np.empty_like(shuffled)
    place[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(firsts))
    return place[group], len(firsts)


def _quantiles(values: Cells) -> Positions:
    quantities = values.astype(float)
    edges = np.quantile(quantities, np.arange(1, N_QUANTILES) / N_QUANTILES)
    return np.searchsorted(edges, quantities)


def first_seen_codes(values: Cells) -> Positions:
    """Number the distinct values in the order in which they appear."""
    codes: dict[object, int] = defaultdict(itertools.count().__next__)
    return np.fromiter(map(codes.__getitem__, values.tolist()), np.intp, len(values))
