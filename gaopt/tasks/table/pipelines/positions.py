"""Keeping an estimator whose parameters point at columns in step with a selection."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, OneToOneFeatureMixin
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from gaopt.columns.frames import AnyTable
from gaopt.models.heads.head import Estimator
from gaopt.registry import resolve
from gaopt.tasks.table.pipelines.pointers import narrowed
from gaopt.tasks.table.pipelines.selection import Selection


def follow_selection(step: Estimator, selection: Selection) -> None:
    """Rewrite the parameters of `step` and its parts, so that they mean the same columns."""
    if selection.changes_nothing or not hasattr(step, "get_params"):
        return
    if isinstance(step, Pipeline):
        _follow_steps(step, selection)
    elif _has_branches(step):
        _follow_branches(step, selection)
    else:
        params = step.get_params(deep=False)
        if changes := narrowed(params, selection):
            step.set_params(**changes)
        several = params.get("transformer_list") or params.get("estimators") or ()
        named = [part[-1] if isinstance(part, tuple) else part for part in several]
        for part in (params.get("estimator"), params.get("regressor"), *named):
            follow_selection(part, selection)


def columns_read(step: Estimator, names: Sequence[str], X: AnyTable | None = None) -> set[int]:
    """All columns but those that `step` is known to drop. `X` is what it gets, if known."""
    everything = set(range(len(names)))
    if isinstance(step, Pipeline):
        for _, part in step.steps:
            if not _keeps_columns(part):
                return columns_read(part, names, X)
            if not _acts_by_column(part):
                break
            X = None
    elif isinstance(step, FeatureUnion):
        parts = (part for _, part in step.transformer_list if part != "drop")
        return set().union(*(columns_read(part, names, X) for part in parts))
    elif _has_branches(step):
        read, rest, whole = set[int](), set(everything), Selection((), names)
        for _, part, columns in step.transformers:
            if callable(columns) and X is None:
                return everything
            asked = whole.asked(columns(X) if callable(columns) else columns)
            rest -= set(asked)
            read |= set() if part == "drop" else set(asked)
        return read if step.remainder == "drop" else read | rest
    return everything


def _follow_steps(pipeline: Pipeline, selection: Selection) -> None:
    for name, step in pipeline.steps:
        is_unaffected = not selection.moved_by and (
            columns_read(step, selection.names) <= selection.places.keys()
        )
        follow_selection(step, selection)
        if is_unaffected or isinstance(step, ClassNamePrefixFeaturesOutMixin):
            return  # Later steps get the columns they always got, or components, as of PCA.
        if not _keeps_columns(step):
            selection = replace(selection, moved_by=selection.moved_by or f"the step {name!r}")


def _has_branches(step: Estimator) -> bool:
    kind = "sklearn.compose:ColumnTransformer"  # Slow to import, and few estimators need it.
    return hasattr(step, "transformers") and isinstance(step, resolve(kind))


def _follow_branches(step: Estimator, selection: Selection) -> None:
    branches, rest = [], set(range(len(selection.names)))
    for name, part, columns in step.transformers:
        if not callable(columns):
            kept = selection.narrow(columns, f"The ColumnTransformer's {name!r}")
            asked = selection.asked(columns)
            rest -= set(asked)
            if kept:
                follow_selection(part, selection.within(asked))
            # A lone column is handed over as a vector, which is what a text vectoriser needs.
            columns = kept[0] if kept and np.isscalar(columns) else kept
        branches.append((name, part, columns))
    if not any(callable(columns) for *_, columns in branches):
        remainder = replace(selection.within(sorted(rest)), moved_by=selection.moved_by)
        follow_selection(step.remainder, remainder)
    step.transformers = branches


def _keeps_columns(step: Estimator) -> bool:
    """Whether each column comes out in the place where it went in."""
    from sklearn.impute import KNNImputer, SimpleImputer

    if isinstance(step, Pipeline):
        return all(_keeps_columns(part) for _, part in step.steps)
    if isinstance(step, FunctionTransformer):
        is_elementwise = step.func is None or isinstance(step.func, np.ufunc)
        return is_elementwise or step.feature_names_out == "one-to-one"
    if isinstance(step, SimpleImputer | KNNImputer):
        return not step.add_indicator
    return step is None or isinstance(step, str | OneToOneFeatureMixin)


def _acts_by_column(step: Estimator) -> bool:
    """A column that is dropped later still counts where it shapes others, as in a row's norm."""
    module, name = type(step).__module__, type(step).__name__
    is_known = module.startswith("sklearn.") and name.endswith(("Scaler", "SimpleImputer"))
    return is_known or step is None or isinstance(step, str)
