"""A learned list of rules: applying it, its class probabilities and its text."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from learners.ripper.layout import AT_MOST
from learners.table import Codes, Floats, Indices

_OPERATORS = ("=", "!=", "<=", ">=")
Condition = tuple[int, str, object]  # A feature, an operator, and a symbol or a number.
_MISSING = "<missing>"
_PLAIN_WORD = re.compile(r"[^\s'\"<]\S*")


class RuleList(NamedTuple):
    """Rules in order. The conditions of all rules lie end to end in the last three arrays.

    Rules apply to rows of cells: a number stands for itself and a symbol is its value number.
    NaN is a missing number or an unseen symbol, and meets only `!=`.
    """

    classes: Codes  # One more than there are rules: the last is the default.
    lengths: Indices
    features: Codes
    operators: Codes
    operands: Floats

    def match(self, cells: Floats) -> Indices:
        """Return the position in `classes` of the rule that decides each row."""
        from learners.ripper.match_kernels import match_rules

        matches = np.empty(len(cells), dtype=np.int64)
        match_rules(cells, self.lengths, self.features, self.operators, self.operands, matches)
        return matches

    def class_counts(self, cells: Floats, labels: Codes, n_classes: int) -> Indices:
        """Return how many rows of each class each rule decides, as (n_rules + 1, n_classes)."""
        pairs = self.match(cells) * n_classes + labels
        return np.bincount(pairs, minlength=len(self.classes) * n_classes).reshape(-1, n_classes)

    def probabilities(self, counts: Indices) -> Floats:
        """Turn `counts` into shares, smoothed by one row that is spread like the training set."""
        shares = counts + counts.sum(axis=0) / counts.sum()
        # The default rule may predict a minority, but the argmax must be the prediction.
        shares[np.arange(len(shares)), self.classes] = shares.max(axis=1) * (1 + 1e-9)
        return shares / shares.cumsum(axis=1)[:, -1:]  # Absent classes cannot reorder this sum.

    def conditions(self, symbols: Mapping[int, object]) -> list[list[Condition]]:
        """Those of each rule, and none for the default. `symbols` go by their value numbers."""
        every = [
            (
                feature,
                _OPERATORS[operator],
                operand if operator >= AT_MOST else symbols[int(operand)],
            )
            for feature, operator, operand in zip(
                self.features.tolist(), self.operators.tolist(), self.operands.tolist(), strict=True
            )
        ]
        spans = zip(self.lengths.tolist(), self.lengths.cumsum().tolist(), strict=True)
        return [*(every[end - length : end] for length, end in spans), []]

    def text(
        self,
        counts: Indices,
        feature_names: Sequence[str],
        symbols: Mapping[int, object],
        labels: Sequence[object],
    ) -> str:
        """Spell the rules, one a line. `symbols` gives the symbol of each value number."""
        heads = []
        for rule in self.conditions(symbols)[:-1]:
            tests = (
                f"{feature_names[at]} {operator} {_spell(value)}" for at, operator, value in rule
            )
            heads.append(f"if {' and '.join(tests) or 'true'} then")
        heads.append("else" if heads else "always")
        return "\n".join(
            f"{head} {_spell(labels[label])}  ({own[label]} right, {own.sum() - own[label]} wrong)"
            for head, label, own in zip(heads, self.classes, counts, strict=True)
        )


def _spell(value: object) -> str:
    if value is None:
        return _MISSING
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    text = str(value)
    return text if _PLAIN_WORD.fullmatch(text) and text.isprintable() else repr(text)
