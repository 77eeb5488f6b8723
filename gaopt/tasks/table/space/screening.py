"""Choosing among many columns with two genes: a ranking, and how many of its first to keep.

Each fold ranks the columns on its own training rows. A ranking of all rows would have seen the
fold's test rows, and flatter the score.
"""

import threading
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from gaopt.columns.frames import Positions
from gaopt.columns.table import Table
from gaopt.columns.target import Target
from gaopt.datasets.folds import Fold
from gaopt.errors import GaoptError
from gaopt.runs.records import Stability
from gaopt.search.workers.threads import one_thread
from gaopt.space.candidate import Candidate
from gaopt.space.features import Columns, FeatureSpace
from gaopt.space.genes import Choice, Gene, Ordered
from gaopt.space.space import Space
from gaopt.tasks.table.space.rankings import RANKINGS, Signals

GROWTH = 4 / 3  # From one count to the next.
COLUMNS_FOR_A_ROW = 10
QUANTILES = 4  # The rankings take a quantity as so many classes.
_ranking = threading.Lock()


class RankingScreen:
    """Chooses a wide table's columns by two genes: a ranking, and how many to keep."""

    def __init__(
        self, table: Table, target: Target, folds: Sequence[Fold], allowed: FeatureSpace
    ) -> None:
        self._table, self._target, self._folds, self.allowed = table, target, folds, allowed
        self._all = allowed.columns([True] * len(allowed.units))
        self._orders: dict[tuple[str, int | None], Positions] = {}

    def space(self, bitwise: Space) -> Space:
        """`bitwise` with the two genes for its bits. The user may have given either."""
        least = self.allowed.fewest
        most = min(self.allowed.cap or len(self._all), len(self._all))
        given = bitwise.genes.get("keep")
        if given and not any(least <= n <= most for n in given.grid()):
            raise GaoptError(f"keep must be from {least} to {most}, as the features allow.")
        steps = np.geomspace(least, most, 1 + int(np.log(most / least) / np.log(GROWTH)))
        counts = sorted({*steps.round().astype(int).tolist(), most})
        # With far fewer rows than columns, the other rankings could win only by luck.
        is_short = len(self._table) * COLUMNS_FOR_A_ROW < len(self._all)
        rankings = list(RANKINGS)[:1] if is_short else list(RANKINGS)
        genes: dict[str, Gene] = {"ranking": Choice(rankings), "keep": Ordered(counts)}
        if "keep" not in bitwise.genes and len(counts) > 1:  # Keeping all needs no ranking.
            genes["ranking"].when["keep"] = tuple(n for n in counts if n < len(self._all))
        start = bitwise.start | {"keep": bitwise.start.get("keep", most)}
        features = FeatureSpace((), self._all)
        return Space(features, {**genes, **bitwise.genes}, start, bitwise.free, self)

    def promising(self, space: Space) -> list[Candidate]:
        """Each ranking with few, some and many columns, as a wrong count hides a good one."""
        counts = np.array(space.genes["keep"].grid())
        nearest = (int(counts[np.abs(np.log(counts / wanted)).argmin()]) for wanted in (8, 2, 32))
        settings = product(dict.fromkeys(nearest), space.genes["ranking"].grid())
        return [space.decode([], space.start | {"keep": n, "ranking": by}) for n, by in settings]

    def best_within_cap(self) -> list[list[bool]]:
        """For a space with a bit for each unit: the bits of each ranking's first columns."""
        count = self.allowed.cap or len(self._all)
        subsets = dict.fromkeys(self.features({"keep": count, "ranking": by}) for by in RANKINGS)
        return [[unit[0] in subset for unit in self.allowed.units] for subset in subsets]

    def applies(self, params: Mapping[str, Any]) -> bool:
        """Whether these genes choose the features."""
        return "keep" in params

    def features(self, params: Mapping[str, Any], fold: int | None = None) -> Columns:
        """The columns that a fold keeps; without one, those that the final model keeps."""
        if (
            params["keep"] >= len(self._all)
            and not self.allowed.cap
            and self.allowed.affords(self._all)
        ):
            return self._all
        key = params.get("ranking", next(iter(RANKINGS))), fold
        if key not in self._orders:
            with _ranking:  # Two threads would each make it.
                if key not in self._orders:
                    self._orders[key] = self._rank(*key)
        return self.allowed.first(self._orders[key].tolist(), params["keep"])

    def stability(self, candidate: Candidate) -> Stability:
        """How far the folds agree on a candidate's features."""
        kept = [{*self.features(candidate.params, fold)} for fold in range(len(self._folds))]
        shared = [len(a & b) / max(len(a), len(b)) for a, b in combinations(kept, 2)]
        return {
            "overlap": float(np.mean(shared or 1.0)),
            "by_chance": len(candidate.features) / len(self._table.schema.names),
            "folds": [sum(column in each for each in kept) for column in candidate.features],
        }

    def _rank(self, ranking: str, fold: int | None) -> Positions:
        rows = np.arange(len(self._table)) if fold is None else self._folds[fold][0]
        if self._target.weights is not None:
            rows = rows[self._target.weights[rows] > 0]
        y, weights = self._target.values[rows], self._target[rows].weights
        if self._target.is_quantity:
            y = np.searchsorted(np.quantile(y, np.arange(1, QUANTILES) / QUANTILES), y)
        classes = np.unique(y, return_inverse=True)[1]
        with one_thread():  # Last bits, and so ties, must not depend on the number of cores.
            # `_all` is without what a pipeline drops.
            signals = Signals(self._table, self._all, rows, classes, weights)
            merit = RANKINGS[ranking](signals, classes)
        return np.array(self._all)[np.argsort(-merit, kind="stable")]
