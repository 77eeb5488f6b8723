"""A search estimator as a step of the user's own pipeline: chosen columns, and formulas."""

from collections.abc import Sequence
from typing import NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from gaopt.api.search_inputs import among_zeros
from gaopt.columns.formulas import Formula, formula_plan, in_words
from gaopt.columns.frames import (
    AnyTable,
    Cells,
    as_table,
    is_frame,
    is_pandas,
    is_sparse,
    take_columns,
    wrapped,
)
from gaopt.columns.operations.joining import JoinMatrix
from gaopt.columns.table import Table
from gaopt.columns.target import Target
from gaopt.columns.typed import Numbers
from gaopt.datasets.python_rows import check_rows
from gaopt.space.candidate import Candidate
from gaopt.tasks.table.pipelines.decoder import Decoder
from gaopt.tasks.table.pipelines.steps import Prepare


class Added(NamedTuple):
    """A candidate's formulas."""

    formulas: Sequence[Formula]
    step: Prepare  # Fitted on all the rows.
    is_by_time: bool  # The rows came in the order of their times.


class Transforming(SelectorMixin):
    """For an estimator whose `fit` sets `support_` and `_formulas`."""

    _formulas: Added | None = None  # Those of the best candidate.

    def transform(self, X: AnyTable) -> AnyTable:
        """The selected columns of `X`, as they are, and then the best candidate's formulas."""
        selected = self._selected(X)
        if (added := self._formulas) is None:
            return selected
        return _with_columns(selected, added.step.transform(X), self.get_feature_names_out())

    def fit_transform(self, X: AnyTable, y: ArrayLike, **params: ArrayLike) -> AnyTable:
        """Unlike `fit` and then `transform`, this keeps a row's own label out of its formulas."""
        selected = self.fit(X, y, **params)._selected(X)
        if (added := self._formulas) is None:
            return selected
        given = (params.get(name) for name in ("sample_weight", "groups"))
        weights, groups = (None if each is None else np.ravel(each) for each in given)
        step, rows = added.step, np.arange(len(y := np.ravel(y)))
        times = rows.astype(float) if added.is_by_time else None
        target = Target(y, step.is_quantity, weights, groups, times)
        values = step.fit_rows(Table(step.schema, X), target, rows)
        return _with_columns(selected, values, self.get_feature_names_out())

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Cells:
        """A name for each column that `transform` gives."""
        names = super().get_feature_names_out(input_features).tolist()
        if input_features is None:
            unnamed = [f"x{column}" for column in range(len(self.support_))]
            input_features = getattr(self, "feature_names_in_", unnamed)
        for formula in self._formulas.formulas if self._formulas else ():
            name = in_words(formula, np.asarray(input_features, dtype=str).tolist())
            while name in names:
                name = f"({name})"
            names.append(name)
        return np.array(names, dtype=object)

    def inverse_transform(self, X: AnyTable) -> AnyTable:
        """`X` among columns of zeros. It may hold whatever `transform` gives: strings and holes."""
        if is_sparse(X):
            return super().inverse_transform(X)
        support, X = self.get_support(), check_rows(as_table(X), owner=self)
        if self._formulas and X.shape[1] == len(self.get_feature_names_out()):
            X = take_columns(X, range(support.sum()))
        return among_zeros(X, support)

    def _selected(self, X: AnyTable) -> AnyTable:
        columns = tuple(self.get_support(indices=True).tolist())
        return take_columns(self._checked(X), columns)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def _checked(self, X: AnyTable) -> AnyTable:
        """New rows, if they have the training rows' columns."""
        raise NotImplementedError


def added_by(decoder: Decoder, candidate: Candidate) -> Added | None:
    """What `transform` adds for this candidate; None if it has no formulas."""
    if not (formulas := decoder.recipe(candidate).choices.formulas):
        return None
    plan = JoinMatrix.of(*(formula_plan(formula, decoder.schema) for formula in formulas))
    step = Prepare(decoder.schema, plan, decoder.target.is_quantity)
    step.fit_rows(decoder.table, decoder.target, np.arange(len(decoder.table)))
    return Added(formulas, step.set_output(transform="default"), decoder.target.times is not None)


def _with_columns(X: AnyTable, values: Numbers, names: Cells) -> AnyTable:
    """`X` in its own form, followed by these columns. The `names` are those of both."""
    own, added_names = np.split(names, [X.shape[1]])
    named = dict(zip(added_names, values.T, strict=True))
    if is_pandas(X):
        return X.set_axis(own, axis=1).assign(**named)
    if not is_frame(X):
        return np.hstack([X if X.dtype.kind in "fiub" else X.astype(object), values])
    frame = wrapped(X)
    backend = nw.get_native_namespace(frame)
    added = (nw.new_series(name, column, backend=backend) for name, column in named.items())
    return frame.with_columns(*added).to_native()
