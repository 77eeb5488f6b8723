"""One setting applied to training rows and queries: what the classifier and the folds share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from learners.interruption import run_stoppable
from learners.memory.boxes import build_boxes
from learners.memory.layout import BOXES, SCAN, TALLY, TRIE, Levels, Queries
from learners.memory.planning import Shape, choose_search
from learners.memory.settings import (
    GAIN_RATIO,
    IB1,
    IGTREE,
    JENSEN_SHANNON,
    MVDM,
    NUMERIC,
    MemorySettings,
    check_feature_metrics,
    check_feature_weights,
    check_settings,
)
from learners.memory.statistics import Statistics, starts_of
from learners.table import Codes, Floats, Indices

CACHED_DISTANCES = 2**19  # For each metric and batch: 4 MB.
LONG_SEARCH = 10**8  # Cells to compare; fewer take too short a time to need interrupting.

_NO_SHARES = np.empty((0, 0, 0))
_NO_VOTERS = np.empty((0, 0))


class Model(NamedTuple):
    """Checked settings, and each level's feature, metric and weight."""

    settings: MemorySettings
    features: tuple[int, ...]
    metrics: tuple[int, ...]
    weights: tuple[float, ...]


def build_model(
    statistics: Statistics, features: Sequence[int], params: Mapping[str, Any]
) -> Model:
    """Give each of `features` its metric and weight, and put them in TiMBL's order."""
    settings = check_settings(params)
    n_columns = len(statistics.table_codes)
    if len(features) == 0 or min(features) < 0 or max(features) >= n_columns:
        raise ValueError(
            f"features must be one or more columns from 0 to {n_columns - 1}; got {features!r}."
        )
    metrics = check_feature_metrics(params["feature_metrics"], len(features))
    multipliers = check_feature_weights(params["feature_weights"], len(features))
    levels = []
    for position, feature in enumerate(features):
        metric = metrics[position]
        if metric is None and statistics.holds_numbers[feature]:
            metric = NUMERIC
        if metric is None or (metric == NUMERIC and not statistics.can_be_numeric[feature]):
            metric = settings.metric
        weights = statistics.weights(feature, settings.n_bins if metric == NUMERIC else 0)
        priority = weight = weights[settings.weighting] * multipliers[position]
        if settings.algorithm == IB1:
            priority = weights[GAIN_RATIO] / len(statistics.table_codes[feature])
        levels.append((-priority, position, feature, metric, weight))
    _, _, *by_level = zip(*sorted(levels), strict=True)
    return Model(settings, *by_level)


class QueryColumn(NamedTuple):
    """One feature of the rows to classify."""

    codes: Codes  # By row; the other fields are by these codes.
    known: Codes  # The value's code in training, or -1.
    numbers: Floats


class Batch:
    """Rows to classify under any number of models, also from several threads at once.

    Threads need no lock: two that fill the same part of the cache write the same numbers.
    """

    def __init__(
        self, statistics: Statistics, columns: Sequence[QueryColumn], n_classes: int
    ) -> None:
        self._training = statistics.training
        self._n_classes = n_classes
        self._cached: set[tuple[int, int]] = set()
        lengths = [len(column.known) for column in columns]
        features = np.repeat(np.arange(len(columns), dtype=np.int64), lengths)
        known = np.concatenate([column.known for column in columns])
        uses = np.concatenate([np.bincount(c.codes, minlength=len(c.known)) for c in columns])
        by_use = np.argsort(-uses, kind="stable").astype(np.int64)
        cache_start, cache_size = _plan_cache(
            by_use[known[by_use] >= 0], np.diff(self._training.value_start)[features]
        )
        self._queries = Queries(
            codes=np.array([column.codes for column in columns], dtype=np.int32),
            value_start=starts_of(lengths),
            features=features,
            known=known,
            numbers=np.concatenate([column.numbers for column in columns]),
            repeated=by_use[: np.count_nonzero(uses > 1)],
            cache_start=cache_start,
            cache=np.empty((JENSEN_SHANNON - MVDM + 1, cache_size)),
        )
        self._n_queries = self._queries.codes.shape[1]
        self._n_values = [len(seen) for seen in statistics.table_codes]
        self._shape = Shape(
            len(self._training.labels), len(self._training.class_counts), self._n_queries
        )

    def predict(self, model: Model, variants: Indices) -> Codes:
        """Return class indices of shape (n_variants, n_queries)."""
        return self._classify(model, variants, _NO_SHARES, _NO_VOTERS)

    def predict_proba(self, model: Model, variants: Indices) -> Floats:
        """Return shares of the vote, of shape (n_variants, n_queries, n_classes)."""
        shares = np.zeros((len(variants), self._n_queries, self._n_classes))
        self._classify(model, variants, shares, _NO_VOTERS)
        return shares

    def voter_distances(self, model: Model, variant: Indices) -> Floats:
        """Return distances of shape (n_queries, n_rows), with NaN where a row has no vote."""
        voters = np.empty((self._n_queries, len(self._training.labels)))
        self._classify(model, variant, _NO_SHARES, voters)
        return voters

    def _classify(self, model: Model, variants: Indices, shares: Floats, voters: Floats) -> Codes:
        from learners.memory.classify_kernels import classify

        if model.settings.algorithm != IGTREE:
            self._fill_cache(model)
        levels = Levels(
            np.array(model.features, np.int64),
            np.array(model.metrics, np.int64),
            np.array(model.weights, np.float64),
        )
        winners = np.empty((len(variants), self._n_queries), dtype=np.int32)
        search = choose_search(
            model.settings.algorithm,
            model.metrics,
            [self._n_values[feature] for feature in model.features],
            self._shape,
            max(variants[:, 0].tolist()),
        )
        boxes = None
        if search == BOXES:
            fewest = model.settings.min_value_count
            boxes = build_boxes(self._training, self._queries, levels, fewest)
        searches = (search if search in (SCAN, TALLY) else None, TRIE if search == TRIE else None)
        task = (self._training, self._queries, levels, model.settings, variants)
        is_long = self._shape.n_rows * self._n_queries * len(model.features) > LONG_SEARCH
        run_stoppable(classify, *task, *searches, boxes, winners, shares, voters, is_long=is_long)
        return winners

    def _fill_cache(self, model: Model) -> None:
        for feature, metric in zip(model.features, model.metrics, strict=True):
            if MVDM <= metric <= JENSEN_SHANNON and (feature, metric) not in self._cached:
                from learners.memory.metric_kernels import fill_cache

                fill_cache(self._training, self._queries, int(feature), metric)
                self._cached.add((feature, metric))


def _plan_cache(wanted: Indices, lengths: Indices) -> tuple[Indices, int]:
    """Give the `wanted` values, in turn, a place for their distances, while there is room."""
    ends = np.cumsum(lengths[wanted])
    fits = ends <= CACHED_DISTANCES
    cache_start = np.full(len(lengths), -1, dtype=np.int64)
    cache_start[wanted[fits]] = (ends - lengths[wanted])[fits]
    return cache_start, int(ends[fits].max(initial=0))
