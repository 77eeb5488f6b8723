"""A table's model. A row goes through the schema, the plans, the heads and the blend."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaopt.columns.frames import AnyTable, Cells
from gaopt.columns.operation import Fitted
from gaopt.columns.schema import Schema
from gaopt.columns.table import Table
from gaopt.columns.typed import Floats
from gaopt.errors import GaoptError
from gaopt.models.heads.head import Head
from gaopt.models.model import Model

Label = str | int | float | bool


def vote_weights(count: int) -> list[float]:
    """About equal. Ties go to the side of the first members, which are the better ones."""
    return [1 + 0.001 / place for place in range(1, count + 1)]


@dataclass(frozen=True, eq=False)
class Member:
    plan: Fitted
    head: Head
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class TableModel(Model[AnyTable, Cells]):
    """It takes an array, a sparse matrix, a data frame, a dict for one row, or a list of dicts."""

    schema: Schema
    members: tuple[Member, ...]
    labels: tuple[Label, ...] = ()  # Its classes, in order. Quantities have none.
    votes: bool = False  # Then the members' choices count, and not their probabilities.

    def predict(self, inputs: AnyTable) -> Cells:
        if not self.labels:
            return self._blended(inputs)[:, 0]
        if len(self.members) > 1:
            return self.classes[self._blended(inputs).argmax(axis=1)]
        ((member, matrix),) = self._prepared(inputs)
        return self.classes[member.head.choose(matrix)]

    def predict_proba(self, inputs: AnyTable) -> Floats:
        """For each row, the probability of each of `classes`."""
        if not self.labels:
            raise GaoptError("A model of a quantity gives no probabilities; only classifiers do.")
        if not self.gives_probabilities:
            raise GaoptError("This model's learner gives no probabilities.")
        return self._blended(inputs)

    @property
    def gives_probabilities(self) -> bool:
        is_team = len(self.members) > 1
        return bool(self.labels) and (is_team or self.members[0].head.gives_probabilities)

    @cached_property
    def classes(self) -> Cells:
        return np.array(self.labels, dtype=object if isinstance(self.labels[0], str) else None)

    def _prepared(self, inputs: AnyTable) -> Iterator[tuple[Member, AnyTable]]:
        """Each column is read once, and encoded once for all the members that want it alike."""
        table, done = Table(self.schema, inputs), dict[Fitted, object]()
        return ((member, member.plan.apply(table, done)) for member in self.members)

    def _blended(self, inputs: AnyTable) -> Floats:
        total: Floats = np.zeros(())
        for member, matrix in self._prepared(inputs):
            if self.votes:
                scores = member.head.choose(matrix)[:, np.newaxis] == np.arange(len(self.labels))
            else:
                scores = member.head.scores(matrix)
            total = total + member.weight * scores
        return total / sum(member.weight for member in self.members)
