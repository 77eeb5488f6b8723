"""Training rows, indexed once, from which rules are learned for any features and settings."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from learners.ripper.indexing import build_index, number_column
from learners.ripper.layout import AT_MOST, RowSets, Rules, RuleSearch
from learners.ripper.rules import RuleList
from learners.ripper.settings import DECREASING, MDL, RipperSettings, check_settings, draw_seed
from learners.table import Floats, Indices, Table

# Room for nearly any fit. One that outgrows it starts again with more, and learns the same rules.
_FIRST_SLOTS, _FIRST_LENGTH = 512, 32


class TrainingSet:
    """The `train` rows of `table`. Several threads may learn from them at once."""

    def __init__(self, table: Table, train: Indices) -> None:
        self._table = table
        columns = [
            number_column(column, codes[train])
            for column, codes in zip(table.columns, table.codes, strict=True)
        ]
        self.index = index = build_index(table, train, columns)
        self._table_codes = [column.table_codes for column in columns]
        self._operand_of = np.arange(len(index.feature_of), dtype=np.float64)
        for column, start in zip(columns, index.value_starts, strict=False):
            self._operand_of[start : start + len(column.numbers)] = column.numbers
        self._operator_of = np.where(index.is_numeric, AT_MOST, 0).astype(np.int32)
        sizes = np.diff(index.value_starts) - index.is_numeric
        self._largest_size = int(sizes.max(initial=0))
        self._n_conditions = {
            negation: (sizes * (1 + (index.is_numeric | (negation & (sizes > 2))))).tolist()
            for negation in (False, True)
        }
        present = np.flatnonzero(index.class_counts)
        self._rarest_first = present[np.argsort(index.class_counts[present], kind="stable")]

    def cells(self, rows: Indices) -> Floats:
        """Return these rows of the table in the form that a `RuleList` applies to."""
        cells = np.empty((len(rows), self._table.n_features))
        for feature, column in enumerate(self._table.columns):
            cell_of = column.numbers
            if not self.index.is_numeric[feature]:
                cell_of = np.full(len(column.values), np.nan)
                start, end = self.index.value_starts[feature : feature + 2]
                cell_of[self._table_codes[feature]] = np.arange(start, end)
            cells[:, feature] = cell_of[self._table.codes[feature, rows]]
        return cells

    def symbol(self, value: int) -> Hashable:
        """Return the symbol that has this value number."""
        feature = self.index.feature_of[value]
        code = self._table_codes[feature][value - self.index.value_starts[feature]]
        return self._table.columns[feature].values[code]

    def learn(self, features: Sequence[int], params: Mapping[str, Any]) -> RuleList:
        """Learn rules from the 0-based columns `features`; the earlier of them wins a tie."""
        settings, seed = check_settings(params), draw_seed(params["random_state"])
        n_features = self._table.n_features
        if len(features) and not 0 <= min(features) <= max(features) < n_features:
            raise ValueError(
                f"features must be columns from 0 to {n_features - 1}; got {list(features)}."
            )
        n_slots, longest = _FIRST_SLOTS, _FIRST_LENGTH
        while True:
            try:
                return self._learn(features, settings, seed, self._empty_rules(n_slots, longest))
            except OverflowError:
                n_slots, longest = 4 * n_slots, 2 * longest

    def _learn(
        self, features: Sequence[int], settings: RipperSettings, seed: int, rules: Rules
    ) -> RuleList:
        from learners.ripper.cover_kernels import learn_classes

        search, sets = self._scratch_space(features, settings, seed)
        n_conditions = sum(map(self._n_conditions[settings.negation].__getitem__, features))
        class_bits = np.empty(len(self._rarest_first))

        def learn(classes: Indices, is_trial: bool) -> int:
            options = (settings.simplification, n_conditions, settings.optimization_passes)
            return learn_classes(
                self.index, search, sets, rules, classes, *options, is_trial, class_bits
            )

        classes = self._rarest_first
        if settings.class_order == DECREASING:
            classes = classes[::-1].copy()
        elif settings.class_order == MDL:
            learn(classes, is_trial=True)
            classes = classes[np.argsort(class_bits, kind="stable")]
        n_rules = learn(classes, is_trial=False)

        rules.classes[n_rules] = classes[-1]
        lengths = rules.lengths[:n_rules].copy()
        is_used = np.arange(rules.conditions.shape[1]) < lengths[:, None]
        values, sides = np.divmod(rules.conditions[:n_rules][is_used], 2)
        tested = self.index.feature_of[values]
        return RuleList(
            rules.classes[: n_rules + 1].copy(),
            lengths,
            tested,
            self._operator_of[tested] + sides,
            self._operand_of[values],
        )

    def _scratch_space(
        self, features: Sequence[int], settings: RipperSettings, seed: int
    ) -> tuple[RuleSearch, RowSets]:
        n_rows, n_words = self.index.values.shape[1], self.index.class_rows.shape[1]
        bit_sets = np.empty((9, n_words), dtype=np.uint64)
        rows = np.empty((2, n_rows), dtype=np.uint32)
        counts = np.zeros((2, len(self._operand_of)), dtype=np.int32)
        search = RuleSearch(
            np.array(features, dtype=np.int64),
            settings.negation,
            settings.min_coverage,
            positives=bit_sets[0],
            covered=bit_sets[1],
            covered_positives=bit_sets[2],
            covered_negatives=bit_sets[3],
            positive_rows=rows[0],
            negative_rows=rows[1],
            positive_counts=counts[0],
            negative_counts=counts[1],
            # One spare entry lets the kernel write a value before it knows whether it is new.
            seen_values=np.empty(self._largest_size + 1, dtype=np.uint32),
        )
        sets = RowSets(
            remaining=bit_sets[4],
            uncovered=bit_sets[5],
            growing=bit_sets[6],
            pruning=bit_sets[7],
            scratch=bit_sets[8],
            random_state=np.array([seed], dtype=np.uint64),
        )
        return search, sets

    def _empty_rules(self, n_slots: int, longest: int) -> Rules:
        return Rules(
            conditions=np.empty((n_slots, longest), dtype=np.int32),
            lengths=np.empty(n_slots, dtype=np.int64),
            classes=np.empty(n_slots, dtype=np.int32),
            covers=np.empty((n_slots, self.index.class_rows.shape[1]), dtype=np.uint64),
            hits=np.empty(n_slots, dtype=np.int64),
            errors=np.empty(n_slots, dtype=np.int64),
            is_kept=np.empty(n_slots, dtype=np.bool_),
        )
