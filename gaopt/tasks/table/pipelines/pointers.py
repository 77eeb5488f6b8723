"""Parameters that point at columns, in every form that their libraries take."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from gaopt.columns.frames import as_table, take_columns
from gaopt.errors import GaoptError
from gaopt.tasks.table.pipelines.selection import Selection

# Those of scikit-learn, LightGBM with its aliases, XGBoost and our own learners, by what they hold.
_MONOTONE = ("monotone_constraints", "monotone_constraint", "monotonic_cst", "mc")
_ENTRY_EACH = (
    *("categories", "min_categories", "n_bins", "feature_metrics", "feature_types"),
    *("feature_weights", "feature_name", "max_bin_by_feature"),
    *("feature_contri", "feature_contrib", "feature_penalty", "fc", "fp"),
    *("cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled"),
    *_MONOTONE,
)
_SOME_COLUMNS = (
    *("categorical_features", "categorical_feature"),
    *("cat_feature", "categorical_column", "cat_column"),
)
_SETS_OF_COLUMNS = ("interaction_cst", "interaction_constraints")
_POINTERS = (*_ENTRY_EACH, *_SOME_COLUMNS, *_SETS_OF_COLUMNS)
_TABLES = ("eval_set", "eval_X", "X_val")  # Parameters of a fit that hold further rows.


def narrowed(params: Mapping[str, object], selection: Selection) -> dict[str, object]:
    """New values for those of an estimator's own parameters that point at columns."""
    if selection.changes_nothing:
        return {}
    changes = {}
    for name in _POINTERS:
        given = params.get(name)
        value = _parsed(name, given) if isinstance(given, str) else given
        if hasattr(value, "__len__"):
            own = _narrowed(name, value, selection)
            changes[name] = _as_text(given, own) if isinstance(given, str) else own
    return changes


def narrowed_for_fit(params: Mapping[str, Any], selection: Selection) -> dict[str, object]:
    """All the parameters of a fit. Those that cannot follow the selection are refused."""
    if selection.changes_nothing:
        return dict(params)
    for key, value in params.items():
        prefix, _, name = key.rpartition("__")
        if name in (*_POINTERS, *_TABLES) and value is not None and (prefix or selection.moved_by):
            raise GaoptError(
                f"The parameter {key} of fit cannot follow the columns, which change on their way "
                "to the learner. Pass a booster itself a table of numbers and categories, or give "
                'a pipeline all features with search="params".'
            )
    own = {name: params[name] for name in _TABLES if params.get(name) is not None}
    tables = {name: _narrowed_tables(value, selection.kept) for name, value in own.items()}
    pointers = {name: value or [] for name, value in narrowed(params, selection).items()}
    return {**params, **pointers, **tables}


def refuse_further_rows(params: Mapping[str, object]) -> None:
    """For a learner whose table we encode: further rows would reach it as they are."""
    for name in _TABLES:
        if params.get(name) is not None:
            raise GaoptError(
                f"The parameter {name} of fit holds rows, which would not be encoded as the "
                "training rows are. Pass a booster itself, with a table of numbers and categories."
            )


def _narrowed(name: str, value: Any, selection: Selection) -> Any:
    if isinstance(value, Mapping):
        if selection.is_encoded:  # The learner gets no names.
            raise selection.refusal(name)
        unkept = {*selection.names} - {selection.names[column] for column in selection.kept}
        return {key: entry for key, entry in value.items() if key not in unkept}
    if name in _SOME_COLUMNS:
        return selection.narrow(value, name) or None
    if name in _SETS_OF_COLUMNS:
        return [kept for one in value if (kept := _narrowed_set(name, one, selection))] or None
    if selection.moved_by:
        raise selection.refusal(name)
    entries = list(value)
    if name == "monotone_constraints":  # XGBoost takes the columns beyond its end for free ones.
        entries += [0] * (len(selection.names) - len(entries))
    if len(entries) != len(selection.names):
        return value  # It was written for the selection.
    kept = [entries[column] for column in selection.kept]
    return tuple(kept) if isinstance(value, tuple) else kept


def _narrowed_set(name: str, columns: Any, selection: Selection) -> Any:
    """XGBoost takes a list of sets only by name, so names stay names."""
    if all(isinstance(column, str) for column in columns):
        kept = {selection.names[column] for column in selection.kept}
        return [column for column in columns if column in kept]
    return selection.narrow(columns, name)


def _parsed(name: str, text: str) -> list[object] | None:
    """The boosters' forms: `(0,-1)`, `0,-1`, `[0,1],[2]`, `[[0,1],[2]]` and `name:a,b`."""
    if text.startswith("name:"):
        return list(text.removeprefix("name:").split(","))
    inner = text.strip().removeprefix("(").removesuffix(")").strip(" ,").replace("+", "")
    try:
        items = json.loads(f"[{inner}]")
    except ValueError:
        return None  # A word such as "auto".
    is_bracketed = inner.startswith("[[" if name in _SETS_OF_COLUMNS else "[")
    return (items[0] if is_bracketed else items) or None


def _as_text(given: str, items: Sequence[object] | None) -> str | None:
    """In the form of `given`."""
    if not items:
        return None
    inner, given = json.dumps(list(items), separators=(",", ":"))[1:-1], given.strip()
    if given.startswith("("):
        return f"({inner})"
    is_nested = isinstance(items[0], list)
    return f"[{inner}]" if given.startswith("[[" if is_nested else "[") else inner


def _narrowed_tables(value: Any, columns: Sequence[int]) -> object:
    """One table, several, or pairs of a table and its labels."""
    if not isinstance(value, list | tuple):
        return take_columns(as_table(value), columns)
    if isinstance(value[0], tuple):
        return [(_narrowed_tables(X, columns), y) for X, y in value]
    is_pair = len(value) == 2 and len(getattr(value[1], "shape", [0])) == 1
    if is_pair:
        return _narrowed_tables(value[0], columns), value[1]
    return type(value)(_narrowed_tables(X, columns) for X in value)
