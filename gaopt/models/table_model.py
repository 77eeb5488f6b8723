"""A table's model. A row goes through the schema, the plans, the heads, the blend and the rule."""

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
    class_weights: tuple[float, ...] = ()  # The class with the largest weighted probability wins.

    def predict(self, inputs: AnyTable) -> Cells:
        table = Table(self.schema, inputs)
        if not self.labels:
            return self._blended(table)[:, 0]
        if self._is_team or not len(table):
            return self.classes[(self._blended(table) * (self.class_weights or 1)).argmax(axis=1)]
        (member,) = self.members
        chosen = member.head.choose(member.plan.apply(table))
        table.warn_of_surprises()
        return self.classes[chosen]

    def predict_proba(self, inputs: AnyTable) -> Floats:
        """For each row, the probability of each of `classes`."""
        if not self.labels:
            raise GaoptError("A model of a quantity gives no probabilities; only classifiers do.")
        if not self.gives_probabilities:
            raise GaoptError("This model's learner gives no probabilities.")
        return self._blended(Table(self.schema, inputs))

    @property
    def gives_probabilities(self) -> bool:
        return bool(self.labels) and (self._is_team or self.members[0].head.gives_probabilities)

    @property
    def _is_team(self) -> bool:
        """Otherwise its one member decides by itself."""
        return len(self.members) > 1 or bool(self.class_weights)

    @cached_property
    def classes(self) -> Cells:
        return np.array(self.labels, dtype=object if isinstance(self.labels[0], str) else None)

    def _blended(self, table: Table) -> Floats:
        """Each column is read once, and encoded once for all the members that want it alike."""
        total, done = np.zeros((len(table), len(self.labels) or 1)), dict[Fitted, object]()
        if not len(table):
            return total
        for member in self.members:
            matrix = member.plan.apply(table, done)
            if self.votes:
                scores = member.head.choose(matrix)[:, np.newaxis] == np.arange(len(self.labels))
            else:
                scores = member.head.scores(matrix)
            total += member.weight * scores
        table.warn_of_surprises()
        return total / sum(member.weight for member in self.members)
