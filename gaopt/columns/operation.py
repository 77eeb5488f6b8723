"""An operation makes columns from columns. A plan is an operation with all that it is made from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np

from gaopt.columns.frames import AnyTable
from gaopt.columns.table import Table
from gaopt.columns.target import Target

Input = TypeVar("Input")
# What `fit` learns: arrays, numbers, strings, and tuples and dicts of those. A run stores it.
State: TypeAlias = Mapping[str, Any]
Plan: TypeAlias = "Operation[Any]"  # The operations of one plan take different forms of column.


@dataclass(frozen=True)
class Operation(ABC, Generic[Input]):
    """Subclass it as a frozen dataclass. Equal operations share their work, so fields must hash.

    `Input` is the form in which its `inputs` give their columns; see `typed.py`. The last one
    before a learner gives `Numbers`, a sparse matrix or `Indicators`. To use a new one, give it a
    place in an `Encoding`.
    """

    inputs: tuple[Plan, ...]

    uses_target: ClassVar[bool] = False  # Only then does `fit` get the target.
    # If it uses the target, each training row gets its values from a fit on other rows, and the
    # result must be `Numbers`. Switch this off only if the target merely picks among columns.
    # Those other rows may lack a class, so count `target.classes`. In a split by time, the
    # earliest rows get NaN.
    is_cross_fitted: ClassVar[bool] = True
    is_cheap: ClassVar[bool] = False  # Then its result is not worth the memory to keep it.

    @classmethod
    def of(cls, *inputs: Plan, **fields: object) -> Self:
        return cls(inputs, **fields)

    def fit(self, columns: Sequence[Input], target: Target | None) -> State:
        """Learn from the training rows of the inputs."""
        return {}

    @abstractmethod
    def apply(self, state: State, columns: Sequence[Input]) -> object:
        """The result for any rows. Each row's depends on that row alone. The inputs stay whole."""

    def fit_apply(self, columns: Sequence[Input], target: Target | None) -> tuple[State, object]:
        """`fit`, and the result for the training rows. Replace it only where that saves work."""
        state = self.fit(columns, target)
        return state, self.apply(state, columns)

    def names(self, state: State, names: Sequence[str]) -> Sequence[str]:
        """The names of the resulting columns, given those of all the inputs' columns."""
        return names

    def masked(self, state: State, masks: Mapping[str, str], salt: str) -> State:
        """The state for a model that is shipped, in which `masks` replace these rare symbols."""

        def replaced(part: Any) -> Any:
            if isinstance(part, Mapping):
                return {replaced(key): replaced(value) for key, value in part.items()}
            if isinstance(part, tuple | list):
                return tuple(map(replaced, part))
            if isinstance(part, np.ndarray) and part.dtype.kind in "OU":
                return np.array(replaced(part.tolist()), dtype=object)
            return masks.get(part, part) if isinstance(part, str) else part

        return {name: replaced(part) for name, part in state.items()} if masks else state

    def table_columns(self) -> Iterator[int]:
        """The positions in the table of the columns that it is made from."""
        for each in self.inputs:
            yield from each.table_columns()


@dataclass(frozen=True)
class Read(Operation[Table]):
    """Where a plan starts. It takes `columns` from the table itself, and learns nothing."""

    inputs: tuple[Plan, ...] = field(default=(), kw_only=True, repr=False)
    columns: tuple[int, ...]

    is_cheap = True

    def names(self, state: State, names: Sequence[str]) -> Sequence[str]:
        return [names[column] for column in self.columns]

    def table_columns(self) -> Iterator[int]:
        return iter(self.columns)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A plan with all that it has learned."""

    operation: Plan
    state: State
    inputs: tuple["Fitted", ...] = ()

    def apply(self, table: Table, done: dict["Fitted", object] | None = None) -> AnyTable:
        """The result for all rows. Plans that have parts in common share them through `done`."""
        done = {} if done is None else done
        if self in done:
            return done[self]
        columns = [each.apply(table, done) for each in self.inputs] or [table]
        result = self.operation.apply(self.state, columns)
        if not self.operation.is_cheap:
            done[self] = result
        return result

    def names(self, table_names: Sequence[str]) -> Sequence[str]:
        """The names of the resulting columns."""
        if not self.inputs:
            return self.operation.names(self.state, table_names)
        names = [name for each in self.inputs for name in each.names(table_names)]
        return self.operation.names(self.state, names)
