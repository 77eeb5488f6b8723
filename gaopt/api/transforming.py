"""A search estimator as a step of the user's own pipeline: chosen columns, and formulas."""

from collections.abc import Sequence

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from gaopt.api.search_inputs import among_zeros
from gaopt.columns.formulas import formula_plan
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


class Transforming(SelectorMixin):
    """For an estimator whose `fit` sets `support_` and `_formulas`."""

    _formulas: Prepare | None = None  # Those of the best candidate.

    def transform(self, X: AnyTable) -> AnyTable:
        """The selected columns of `X`, as they are, and then the best candidate's formulas."""
        selected = self._selected(X)
        if (step := self._formulas) is None:
            return selected
        return _with_columns(selected, step.transform(X), step.get_feature_names_out().tolist())

    def fit_transform(self, X: AnyTable, y: ArrayLike, **params: ArrayLike) -> AnyTable:
        """Unlike `fit` and then `transform`, this keeps a row's own label out of its formulas."""
        selected = self.fit(X, y, **params)._selected(X)
        if (step := self._formulas) is None:
            return selected
        given = (params.get(name) for name in ("sample_weight", "groups"))
        weights, groups = (None if each is None else np.ravel(each) for each in given)
        target = Target(np.ravel(y), step.is_quantity, weights, groups)
        values = step.fit_rows(Table(step.schema, X), target, np.arange(len(target.values)))
        return _with_columns(selected, values, step.get_feature_names_out().tolist())

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Cells:
        """A name for each column that `transform` gives."""
        names = super().get_feature_names_out(input_features)
        return np.append(names, self._formulas.get_feature_names_out()) if self._formulas else names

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


def formula_step(decoder: Decoder, candidate: Candidate) -> Prepare | None:
    """What computes its formulas, fitted on all the rows. None if it has none."""
    if not (formulas := decoder.recipe(candidate).choices.formulas):
        return None
    plan = JoinMatrix.of(*(formula_plan(formula, decoder.schema) for formula in formulas))
    step = Prepare(decoder.schema, plan, decoder.target.is_quantity)
    step.fit_rows(decoder.table, decoder.target, np.arange(len(decoder.table)))
    return step.set_output(transform="default")


def _with_columns(X: AnyTable, values: Numbers, names: Sequence[str]) -> AnyTable:
    """`X` in its own form, followed by these columns."""
    named = dict(zip(names, values.T, strict=True))
    if is_pandas(X):
        return X.assign(**named)
    if not is_frame(X):
        return np.hstack([X if X.dtype.kind in "fiub" else X.astype(object), values])
    frame = wrapped(X)
    backend = nw.get_native_namespace(frame)
    added = (nw.new_series(name, column, backend=backend) for name, column in named.items())
    return frame.with_columns(*added).to_native()
