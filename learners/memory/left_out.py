"""The fast path for leave-one-out: each row's statistics derive from the whole table's counts."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Self

import numpy as np

from learners.interruption import run_stoppable
from learners.memory.classifier import MemoryBasedClassifier
from learners.memory.fold import MemoryFold
from learners.memory.left_out_statistics import WithoutRow, places_without, without_each_row
from learners.memory.model import LONG_SEARCH, build_model
from learners.memory.settings import (
    GAIN_RATIO,
    IB1,
    NUMERIC,
    MemorySettings,
    Variants,
    check_feature_metrics,
    check_feature_weights,
    check_settings,
    check_variants,
)
from learners.memory.statistics import Statistics
from learners.table import Codes, Flags, Floats, Table, encode_table

KEPT_CELLS = 2**22  # Of the tables in the folds that are kept for irregular rows.


class MemoryLeaveOneOut:
    """Predicts every row of `table` exactly as a `MemoryFold` of all the other rows does.

    A few rows are irregular, and get just such a fold: without them the classes appear in another
    order, or a feature changes its kind. Several threads may use one object at once.
    """

    def __init__(self, table: Table) -> None:
        if table.n_rows < 2:
            raise ValueError(f"The table must hold at least two rows; got {table.n_rows}.")
        self._table = table
        self._statistics = Statistics(table, np.arange(table.n_rows))
        training = self._statistics.training
        labels, is_only = training.labels, training.class_counts[training.labels] == 1
        self._changes_classes = is_only | (places_without(labels) != labels)
        self._changes_kind = [self._last_symbols(feature) for feature in range(table.n_features)]
        self._features: dict[tuple[int, int], WithoutRow] = {}
        self._folds: dict[int, MemoryFold] = {}

    def __reduce__(self) -> tuple[type[Self], tuple[Table]]:
        return type(self), (self._table,)

    @classmethod
    @cache
    def warm_up(cls) -> None:
        """Load or compile the kernels."""
        table = encode_table([["a"]] * 4, np.array([0, 1, 0, 1]))
        cls(table).predict([0], MemoryBasedClassifier().get_params(), ((1, "majority"),))

    def predict(
        self, features: Sequence[int], params: Mapping[str, Any], variants: Variants
    ) -> Codes:
        """As `MemoryFold.predict`, of shape (len(variants), n_rows)."""
        winners, irregular = self._classify(features, params, variants, np.empty((0, 0, 0)))
        for row in irregular:
            winners[:, [row]] = self._fold(row).predict(features, params, variants)
        return winners

    def predict_proba(
        self, features: Sequence[int], params: Mapping[str, Any], variants: Variants
    ) -> Floats:
        """As `MemoryFold.predict_proba`, of shape (len(variants), n_rows, n_classes)."""
        shares = np.zeros((len(variants), self._table.n_rows, len(self._table.classes)))
        for row in self._classify(features, params, variants, shares)[1]:
            shares[:, [row]] = self._fold(row).predict_proba(features, params, variants)
        return shares

    def _classify(
        self, features: Sequence[int], params: Mapping[str, Any], variants: Variants, shares: Floats
    ) -> tuple[Codes, list[int]]:
        """Classify the regular rows, and list the others."""
        from learners.memory.left_out_kernels import classify_left_out

        settings, pairs = check_settings(params), check_variants(variants)
        build_model(self._statistics, features, params)  # It checks the features.
        if len(set(features)) < len(features):  # As in `MemoryFold`, each needs its own column.
            copied = MemoryLeaveOneOut(self._table.of_features(features))
            return copied._classify(range(len(features)), params, variants, shares)
        asked = check_feature_metrics(params["feature_metrics"], len(features))
        multipliers = check_feature_weights(params["feature_weights"], len(features))
        metrics = np.array(
            [self._metric(*pair, settings) for pair in zip(features, asked, strict=True)], np.int64
        )
        own = [
            self._feature(feature, settings.n_bins if metric == NUMERIC else 0)
            for feature, metric in zip(features, metrics, strict=True)
        ]
        is_irregular = self._changes_classes.copy()
        for feature, each in zip(features, own, strict=True):
            is_irregular |= each.is_irregular | self._changes_kind[feature]

        weights = np.column_stack([each.weights[settings.weighting] for each in own]) * multipliers
        spans, priorities = np.column_stack([each.spans for each in own]), weights
        if settings.algorithm == IB1:
            priorities = np.column_stack([each.weights[GAIN_RATIO] / each.n_values for each in own])
        orders = np.argsort(-priorities, axis=1, kind="stable")
        rows = np.flatnonzero(~is_irregular)
        rows = rows[np.lexsort(orders[rows].T)]
        cuts = np.flatnonzero(np.diff(orders[rows], axis=0).any(axis=1)) + 1
        winners = np.empty((len(pairs), len(orders)), np.int32)
        for alike in np.split(rows, cuts) if len(rows) else []:  # Their levels are in one order.
            order = orders[alike[0]]
            cells = np.ix_(alike, order)
            levels = np.array(features, np.int64)[order], metrics[order]
            task = self._statistics.training, alike, *levels, weights[cells], spans[cells], settings
            is_long = len(alike) * orders.size > LONG_SEARCH
            run_stoppable(classify_left_out, *task, pairs, winners, shares, is_long=is_long)
        return winners, np.flatnonzero(is_irregular).tolist()

    def _metric(self, feature: int, asked: int | None, settings: MemorySettings) -> int:
        if asked not in (None, NUMERIC):
            return asked
        wants_numeric = asked == NUMERIC or self._statistics.holds_numbers[feature]
        is_numeric = wants_numeric and self._statistics.can_be_numeric[feature]
        return NUMERIC if is_numeric else settings.metric

    def _last_symbols(self, feature: int) -> Flags:
        """Mark the rows without which a feature has no symbols, or only such as read as numbers."""
        column, codes = self._table.columns[feature], self._table.codes[feature]
        symbols = column.is_symbol[codes]
        words = symbols & np.isnan(column.numbers)[codes]
        return (symbols & (symbols.sum() == 1)) | (words & (words.sum() == 1))

    def _feature(self, feature: int, n_bins: int) -> WithoutRow:
        if (feature, n_bins) not in self._features:
            training = self._statistics.training
            self._features[feature, n_bins] = without_each_row(training, feature, n_bins)
        return self._features[feature, n_bins]

    def _fold(self, row: int) -> MemoryFold:
        if row in self._folds:
            return self._folds[row]
        fold = MemoryFold(self._table, np.delete(np.arange(self._table.n_rows), row), [row])
        if len(self._folds) * self._table.codes.size < KEPT_CELLS:
            self._folds[row] = fold
        return fold
