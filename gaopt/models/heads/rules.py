"""An ordered list of if-then rules."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaopt.columns.frames import Cells, Positions
from gaopt.columns.typed import Floats
from gaopt.models.heads.head import Estimator, Head

Condition = tuple[int, str, str | float]  # A column, an operator, and a symbol or a number.
_MARK = re.compile("\0([0-9]+)\0")  # A rule shows any such character of a symbol escaped.
_OPERATORS = {"=": np.equal, "!=": np.not_equal, "<=": np.less_equal, ">=": np.greater_equal}


@dataclass(frozen=True, eq=False)
class Rules(Head):
    """The first rule that a row meets decides. The last has no conditions."""

    conditions: tuple[tuple[Condition, ...], ...]
    probabilities: Floats  # `[rule, class]`
    texts: tuple[str, ...]  # Each rule in words, with a mark in place of each column's name.

    def scores(self, X: Cells) -> Floats:
        return self.probabilities[self.fired(X)]

    def fired(self, X: Cells) -> Positions:
        """The number of the rule that decides each row, from 0."""
        X = np.asarray(X)
        fired, undecided = np.zeros(len(X), dtype=np.intp), np.arange(len(X))
        for number, conditions in enumerate(self.conditions):
            meeting = undecided
            for column, operator, operand in conditions:
                cells = X[meeting, column].astype(object if isinstance(operand, str) else float)
                meeting = meeting[_OPERATORS[operator](cells, operand)]
            fired[meeting] = number
            undecided = np.setdiff1d(undecided, meeting, assume_unique=True)
        return fired

    def masked(self, masks: Mapping[str, str]) -> "Rules":
        conditions, texts = [], []
        for rule, text in zip(self.conditions, self.texts, strict=True):
            rare = [value for *_, value in rule if isinstance(value, str) and value in masks]
            for symbol in rare:
                text = re.sub(f"= '?{re.escape(repr(symbol)[1:-1])}'?", f"= {masks[symbol]}", text)
            hidden = [(at, op, masks[str(v)] if v in rare else v) for at, op, v in rule]
            conditions.append(tuple(hidden))
            texts.append(text)
        return replace(self, conditions=tuple(conditions), texts=tuple(texts))

    def spelled(self, names: Sequence[str]) -> list[str]:
        """Each rule in words, given the names of the columns."""
        return [_MARK.sub(lambda found: names[int(found[1])], text) for text in self.texts]


def rules_head(estimator: Estimator) -> Rules:
    conditions, probabilities = estimator.rule_list()
    marks = [f"\0{column}\0" for column in range(estimator.n_features_in_)]
    texts = tuple(estimator.rules_text(marks).splitlines())
    return Rules(tuple(map(tuple, conditions)), probabilities, texts)
