"""The step before a pipeline's learner."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Self

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from gaopt.columns.frames import AnyTable, Cells, Positions, is_frame, take_rows
from gaopt.columns.operation import Fitted, Plan
from gaopt.columns.operations.given import LikeTraining
from gaopt.columns.operations.reading import ReadAsGiven
from gaopt.columns.preparing import Cache, prepare
from gaopt.columns.schema import Schema
from gaopt.columns.table import Table
from gaopt.columns.target import Target
from gaopt.datasets.folds import Fold


class Prepare(TransformerMixin, BaseEstimator):
    """A plan as a transformer. It takes all the table's columns, and matches a frame's by name.

    With `frame_library`, the result is a data frame, so that a learner knows its columns' names.
    """

    def __init__(
        self,
        schema: Schema,
        plan: Plan,
        is_quantity: bool = False,
        frame_library: str | None = None,
    ) -> None:
        self.schema, self.plan = schema, plan
        self.is_quantity, self.frame_library = is_quantity, frame_library

    def fit(self, X: AnyTable, y: Cells | None = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: AnyTable, y: Cells | None = None) -> AnyTable:
        """Unlike `fit` and then `transform`, this keeps each row's own label out of its values."""
        table = Table(self.schema, X)
        target = Target(np.zeros(len(table)) if y is None else np.ravel(y), self.is_quantity)
        return self.fit_rows(table, target, np.arange(len(table)))

    def fit_rows(
        self, table: Table, target: Target, rows: Positions, cache: Cache | None = None
    ) -> AnyTable:
        """As `fit_transform`, on some rows of a table that may have been read before."""
        prepared = prepare(self.plan, table, target, rows, cache=cache)
        self._learn(prepared.fitted, table)
        return self._named(prepared.train, self.fitted_)

    def fit_split(self, table: Table, target: Target, fold: Fold) -> tuple[AnyTable, ...]:
        """As `fold`, but this step is then fitted on the training rows."""
        prepared = prepare(self.plan, table, target, *fold)
        self._learn(prepared.fitted, table)
        return tuple(self._named(X, self.fitted_) for X in (prepared.train, prepared.test))

    def fold(self, table: Table, target: Target, fold: Fold, cache: Cache) -> tuple[AnyTable, ...]:
        """What the learner gets of a fold's training and test rows. This step stays unfitted."""
        prepared = prepare(self.plan, table, target, *fold, cache)
        return tuple(self._named(X, prepared.fitted) for X in (prepared.train, prepared.test))

    def transform(self, X: AnyTable) -> AnyTable:
        result = self.fitted_.apply(table := Table(self.schema_, X))
        table.warn_of_surprises()
        return self._named(result, self.fitted_)

    @property
    def n_features_in_(self) -> int:
        """The width of the table that it was fitted on."""
        return len(self.schema_.names)

    def get_feature_names_out(self, input_features: Sequence[object] | None = None) -> Cells:
        """A name for each column that `transform` gives."""
        names = self.schema.names if input_features is None else list(map(str, input_features))
        return np.array(self.fitted_.names(names), dtype=object)

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        used = len(set(self.plan.table_columns()))
        return f"Prepare({used} of {len(self.schema.names)} columns)"

    def _learn(self, fitted: Fitted, table: Table) -> None:
        self.fitted_ = _like_training(fitted, table)
        self.schema_ = table.learned_schema(self.plan.table_columns())

    def _named(self, X: AnyTable, fitted: Fitted) -> AnyTable:
        if self.frame_library is None:
            return X
        names = fitted.names(self.schema.names)
        if len(set(names)) < len(names):
            return X
        columns = dict(zip(names, X.T.tolist(), strict=True))
        return nw.from_dict(columns, backend=import_module(self.frame_library)).to_native()


def _like_training(plan: Fitted, table: Table) -> Fitted:
    """A user's estimator gets a frame unread, so new rows first take its training rows' form."""
    if not isinstance(plan.operation, ReadAsGiven):
        inputs = tuple(_like_training(each, table) for each in plan.inputs)
        return plan if inputs == plan.inputs else replace(plan, inputs=inputs)
    X = table.given(plan.operation.columns)
    if not (is_frame(X) or X.dtype == object):
        return plan
    like = LikeTraining.of(plan.operation)
    return Fitted(like, like.fit([X], None), (plan,))


class Unchanged(TransformerMixin, BaseEstimator):
    """For input that has no columns to choose: a kernel, or with `is_vector` a list of texts."""

    def __init__(self, is_vector: bool) -> None:
        self.is_vector = is_vector

    def fit(self, X: AnyTable, y: Cells | None = None) -> Self:
        return self

    def fit_rows(
        self, table: Table, target: Target, rows: Positions, cache: Cache | None = None
    ) -> AnyTable:
        return self._rows(table, rows, rows)

    def fold(self, table: Table, target: Target, fold: Fold, cache: Cache) -> tuple[AnyTable, ...]:
        return tuple(self._rows(table, rows, fold[0]) for rows in fold)

    def transform(self, X: AnyTable) -> AnyTable:
        return X[:, 0] if self.is_vector and getattr(X, "ndim", 1) == 2 else X

    def _rows(self, table: Table, rows: Positions, train: Positions) -> AnyTable:
        """A kernel's columns stand for the training rows."""
        X = table.given(range(len(table.schema.names)))
        return take_rows(X, rows)[:, 0] if self.is_vector else np.asarray(X)[np.ix_(rows, train)]
