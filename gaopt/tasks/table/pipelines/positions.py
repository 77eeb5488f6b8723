"""Keeping an estimator whose parameters point at columns in step with a selection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, OneToOneFeatureMixin
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from gaopt.columns.frames import AnyTable
from gaopt.errors import GaoptError
from gaopt.models.heads.head import Estimator
from gaopt.registry import resolve

# Parameters of scikit-learn, LightGBM, XGBoost and our own learners, by what they hold.
_ENTRY_EACH = (
    *("categories", "min_categories", "n_bins", "monotonic_cst", "monotone_constraints"),
    *("feature_metrics", "feature_types", "feature_weights"),
)
_SOME_COLUMNS = ("categorical_features", "categorical_feature")
_SETS_OF_COLUMNS = ("interaction_cst", "interaction_constraints")
_POINTERS = (*_ENTRY_EACH, *_SOME_COLUMNS, *_SETS_OF_COLUMNS)


@dataclass(frozen=True)
class Selection:
    """The `kept` ones among the columns that a step was written for."""

    kept: Sequence[int]
    names: Sequence[str]
    moved_by: str | None = None  # An earlier step after which no position is known.

    @cached_property
    def places(self) -> dict[int, int]:
        """From each kept column's position in the whole table to that among the kept."""
        return {column: place for place, column in enumerate(self.kept)}

    def asked(self, columns: Any) -> list[int]:
        """The positions that a name, a position, a list of either, a mask or a slice stands for."""
        names = self.names
        if isinstance(columns, slice):
            start, stop = columns.start, columns.stop
            if isinstance(start, str) or isinstance(stop, str):  # It then includes its end.
                start, stop = start and self._position(start), stop and self._position(stop) + 1
            return list(range(len(names))[start : stop : columns.step])
        listed = np.atleast_1d(sorted(columns) if isinstance(columns, set) else columns)
        if listed.dtype == bool:
            return np.flatnonzero(listed).tolist()
        return [self._position(column) for column in listed.tolist()]

    def narrow(self, columns: Any, owner: str) -> Any:
        """The kept ones among `columns`: by their new position, or where that is unknown, name."""
        if not self.moved_by:
            return [self.places[column] for column in self.asked(columns) if column in self.places]
        listed = np.atleast_1d(columns).tolist()
        if not all(column in self.names for column in listed):
            raise self.refusal(owner)
        return [name for name in listed if self.names.index(name) in self.places]

    def within(self, asked: Sequence[int]) -> "Selection":
        """The selection as a branch sees it that gets only the columns `asked`."""
        kept = [place for place, column in enumerate(asked) if column in self.places]
        return Selection(kept, [self.names[column] for column in asked])

    def refusal(self, owner: str) -> GaoptError:
        """The error for a step, `owner`, whose columns can no longer be followed."""
        return GaoptError(
            f"{owner} points at columns that come out of {self.moved_by}, and those shift when "
            "features are selected. Move it before that step, choose the columns with "
            'make_column_selector or by their dtype, or keep all features with search="params".'
        )

    def _position(self, column: str | int) -> int:
        count = len(self.names)
        if not (column in self.names if isinstance(column, str) else -count <= column < count):
            raise GaoptError(f"The estimator names a column {column!r} that the table lacks.")
        return self.names.index(column) if isinstance(column, str) else column % count


def follow_selection(step: Estimator, selection: Selection) -> None:
    """Rewrite the parameters of `step` and its parts, so that they mean the same columns."""
    if len(selection.kept) == len(selection.names) or not hasattr(step, "get_params"):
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


def narrowed(params: Mapping[str, object], selection: Selection) -> dict[str, object]:
    """New values for those of an estimator's own parameters that point at columns."""
    if len(selection.kept) >= len(selection.names):
        return {}
    changes: dict[str, Any] = {}
    for name in _POINTERS:
        value: Any = params.get(name)
        if isinstance(value, str) or not hasattr(value, "__len__"):
            continue
        if isinstance(value, Mapping):
            unkept = {*selection.names} - {selection.names[column] for column in selection.kept}
            changes[name] = {key: entry for key, entry in value.items() if key not in unkept}
        elif name in _SOME_COLUMNS:
            changes[name] = selection.narrow(value, name) or None
        elif name in _SETS_OF_COLUMNS:
            changes[name] = [kept for one in value if (kept := selection.narrow(one, name))] or None
        elif selection.moved_by:
            raise selection.refusal(name)
        elif len(value) == len(selection.names):  # Or else it was written for the selection.
            entries = list(value)
            changes[name] = [entries[column] for column in selection.kept]
    return changes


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
