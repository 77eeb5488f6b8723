"""Fitting a plan on training rows. Every search path and every final model comes through here."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaopt.columns.frames import AnyTable, Positions, take_rows
from gaopt.columns.operation import Fitted, Plan, State
from gaopt.columns.table import Table
from gaopt.columns.target import Target
from gaopt.columns.typed import Numbers


class Prepared(NamedTuple):
    fitted: Fitted
    train: AnyTable  # The result for the training rows,
    test: AnyTable  # and for the test rows, if there are any.


# Given an operation, and a way to prepare it for the same rows, it may return an earlier result.
Cache = Callable[[Plan, Callable[[], Prepared]], Prepared]


def prepare(
    plan: Plan,
    table: Table,
    target: Target,
    train: Positions,
    test: Positions | None = None,
    cache: Cache | None = None,
) -> Prepared:
    """Fit `plan` on the `train` rows, and apply it to those and to the `test` rows.

    No test row takes part in any fit, and no training row's values depend on its own label.
    """
    known = target[train]

    def prepared(operation: Plan) -> Prepared:
        if cache is None or operation.is_cheap:
            return afresh(operation)
        return cache(operation, lambda: afresh(operation))

    def afresh(operation: Plan) -> Prepared:
        if not operation.inputs:
            whole = operation.apply({}, [table])
            unseen = None if test is None else take_rows(whole, test)
            return Prepared(Fitted(operation, {}), take_rows(whole, train), unseen)
        fitted, training, testing = zip(*map(prepared, operation.inputs), strict=True)
        if operation.uses_target and operation.is_cross_fitted:
            state = operation.fit(training, known)
            seen: object = _cross_fitted(operation, state, training, known)
        else:
            state, seen = operation.fit_apply(training, known if operation.uses_target else None)
        unseen = None if test is None else operation.apply(state, testing)
        return Prepared(Fitted(operation, state, fitted), seen, unseen)

    return prepared(plan)


def _cross_fitted(
    operation: Plan, state: State, columns: Sequence[AnyTable], target: Target
) -> Numbers:
    """Each row's values from a fit on other rows. They are missing where no rows may serve."""

    def rows_of(rows: Positions) -> list[AnyTable]:
        return [take_rows(column, rows) for column in columns]

    one_row = np.asarray(operation.apply(state, rows_of(np.arange(1))))
    result = np.full((len(target.values), one_row.shape[1]), np.nan)
    for others, own in target.inner_folds():
        result[own] = operation.apply(operation.fit(rows_of(others), target[others]), rows_of(own))
    return result
