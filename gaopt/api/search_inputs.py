"""What a search estimator makes of its arguments: the table, the request and the folds."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import model_selection
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.model_selection import check_cv
from sklearn.utils import get_tags

from gaopt.api.scorers import route
from gaopt.columns.frames import AnyTable, Cells, column_values, is_frame
from gaopt.datasets.dataset import Dataset, numeric_columns
from gaopt.datasets.folds import LOO, Fold, LeaveOneOut, make_folds
from gaopt.errors import GaoptError, unknown
from gaopt.studies.audit.audit import audit_folds
from gaopt.tasks.catalog import REGRESS
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.table.requests import Request, Requested
from gaopt.tasks.table.scoring.scorers import Scoring

Columns = str | int | Sequence[str | int]


def is_list_of_texts(X: Any) -> bool:
    """Whether `X` is a flat list of texts or of dicts, as a vectoriser takes them."""
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1
    return is_flat and isinstance(next(iter(X), None), str | Mapping)


def refuse_other_task(entrants: Sequence[Entrant], task: str) -> None:
    """An estimator that is given as an object has a task of its own."""
    is_other = is_classifier if task == REGRESS.name else is_regressor
    for entrant in entrants:
        if is_other(entrant.estimator):
            raise GaoptError(f"{entrant.name} cannot {task}. Leave out task, or pass another.")


def with_text(data: Requested, wanted: Columns, entrants: Sequence[Entrant]) -> Requested:
    """`data`, with these columns as free text, whatever they looked like."""
    names, are_numbers, text = data.feature_names, numeric_columns(data.X), set(data.text)
    for column in np.ravel(np.array(wanted, dtype=object)).tolist():
        is_position = isinstance(column, Integral) and not isinstance(column, bool)
        if is_position and not 0 <= column < len(names):
            raise GaoptError(f"text: no column {column}; positions are 0 to {len(names) - 1}.")
        if not is_position and column not in names:
            raise unknown("column for text:", column, names)
        place = int(column) if is_position else names.index(column)
        if are_numbers[place]:
            raise GaoptError(f"text: the column {names[place]!r} holds no strings.")
        if all(entrant.learner.takes_cells for entrant in entrants):
            raise GaoptError("text has no effect: this estimator gets its columns as they are.")
        text.add(place)
    return replace(
        data,
        text=tuple(sorted(text)),
        dates=tuple(place for place in data.dates if place not in text),
        retyped=tuple(place for place in data.retyped if place not in text),
        notations={place: each for place, each in data.notations.items() if place not in text},
    )


def with_request(
    search: BaseEstimator,
    data: Dataset,
    scores: Mapping[str, object],
    params: Mapping[str, object],
    is_vector: bool,
) -> Requested:
    """`data`, with `params` routed to the learner and to `scores`, of which the first steers."""
    is_kernel = get_tags(search).input_tags.pairwise
    if is_kernel and len(data) != data.X.shape[1]:
        raise GaoptError(f"A precomputed kernel is square, but X has shape {data.X.shape}.")
    scorings = {name: Scoring(wanted, data.y) for name, wanted in scores.items()}
    fit, by_score = route(search, "fit", scorings, {**params})
    own, *others = scores
    more = {name: (scores[name], by_score[name]) for name in others}
    request = Request(fit, by_score[own], is_kernel, is_vector, more, is_timed=True)
    return Requested(**{f.name: getattr(data, f.name) for f in fields(data)}, request=request)


def folds_for(data: Dataset, cv: object, seed: int, classifies: bool) -> Sequence[Fold]:
    """scikit-learn's folds; ours where its would fail on rare classes or ignore groups."""
    if isinstance(cv, str) and cv == LOO:
        return LeaveOneOut(data, is_pooled=False)
    if type(cv) is model_selection.LeaveOneOut:  # It ignores groups.
        return LeaveOneOut(replace(data, groups=None), is_pooled=False)
    if cv is None or isinstance(cv, Integral):
        count = check_cv(cv).get_n_splits()
        is_rare = classifies and np.unique(data.y, return_counts=True)[1].min() < count
        if is_rare or data.groups is not None:
            return make_folds(data, count, "stratified", seed)
    splits = check_cv(cv, data.y, classifier=classifies).split(data.X, data.y, data.groups)
    rows = np.arange(len(data))
    folds = [(rows[train], rows[test]) for train, test in splits]
    if not folds:
        raise ValueError("cv gave no splits. A generator serves one fit only: pass a list.")
    return folds


def doubts_about(data: Requested, folds: Sequence[Fold], is_quantity: bool) -> list[str]:
    """The audit's warnings. Without `folds`, the search shuffles the rows itself."""
    if data.request.is_kernel or data.request.is_vector:
        return []
    weights = data.request.fit.get("sample_weight", ())
    if np.shape(weights) == (len(data),):  # What is wrong with others, the learner will say.
        data = replace(data, weights=np.maximum(np.asarray(weights, dtype=float), 0))
    return list(audit_folds(data, folds, is_quantity).values())


def among_zeros(X: AnyTable, support: NDArray[np.bool_]) -> Cells:
    """A table with the columns of `X` where `support` is true, and zeros elsewhere."""
    cells = np.asarray(X)
    if is_frame(X) and cells.dtype == object:
        columns = [column_values(X, index) for index in range(X.shape[1])]
        cells = np.column_stack(columns).astype(float if all(numeric_columns(X)) else object)
    if cells.shape[1] != support.sum():
        raise ValueError("X has a different shape than during fitting.")
    whole = np.zeros((len(cells), len(support)), dtype=cells.dtype)
    whole[:, support] = cells
    return whole
