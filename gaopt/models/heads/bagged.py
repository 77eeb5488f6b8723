"""Bagging: the mean of heads that learned from different draws of the rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from gaopt.columns.frames import AnyTable, Positions
from gaopt.columns.typed import Floats
from gaopt.models.heads.head import Estimator, Head


@dataclass(frozen=True, eq=False)
class Bagged(Head):
    """Members without probabilities vote."""

    heads: tuple[Head, ...]
    outputs: tuple[Positions, ...]  # Which classes each one knows, as a draw may lack some.
    n_outputs: int

    def scores(self, X: AnyTable) -> Floats:
        total = np.zeros((X.shape[0], self.n_outputs))
        for head, outputs in zip(self.heads, self.outputs, strict=True):
            if self.n_outputs == 1 or head.gives_probabilities:
                total[:, outputs] += head.scores(X)
            else:
                total[np.arange(len(total)), outputs[head.choose(X)]] += 1
        return total / len(self.heads)

    @property
    def holds_rows(self) -> bool:
        return any(head.holds_rows for head in self.heads)

    def masked(self, masks: Mapping[str, str]) -> "Bagged":
        return replace(self, heads=tuple(head.masked(masks) for head in self.heads))


def bagged_head(estimator: Estimator, member_head: Callable[[Estimator], Head]) -> Bagged:
    members = estimator.estimators_
    outputs = tuple(np.asarray(getattr(each, "classes_", [0]), dtype=np.intp) for each in members)
    return Bagged(tuple(map(member_head, members)), outputs, getattr(estimator, "n_classes_", 1))
