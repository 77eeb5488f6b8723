"""One cheap model, tried under the usual split and under a stricter one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaopt.columns.frames import Cells, Positions
from gaopt.columns.typed import Floats
from gaopt.datasets.folds import Fold
from gaopt.search.quiet import ignoring
from gaopt.studies.audit.rows import Column, Rows

TREES, COLUMNS_A_SPLIT = 16, 12
R2 = "an R²"
LEAST_GAP, LEAST_Z = 0.02, 2.5
FEWEST_TESTED = 10


class Setting(NamedTuple):
    """What the model reads, and on which rows it is trained and tested."""

    columns: Sequence[Column]
    folds: Sequence[Fold]
    further: Sequence[Fold] = ()  # They help to tell a gap from noise, but are not in the score.


class Gap(NamedTuple):
    """Two scores of the same model."""

    usual: float
    strict: float
    measure: str

    def shown(self, score: float) -> str:
        return f"{score:z.2f}" if self.measure == R2 else f"{score:.0%}"


class Losses(NamedTuple):
    """Of each tested row, and NaN for the others."""

    scored: Floats  # The squared error, or 1 for a wrong class.
    smooth: Floats  # For classes, the squared error of a probability, which is less noisy.


def measure(rows: Rows, usual: Setting, strict: Setting, clusters: Positions) -> Gap | None:
    """None unless the usual score is the higher, beyond noise. Rows of a cluster err together."""
    usually, strictly = _out_of_fold(rows, usual), _out_of_fold(rows, strict)
    weights, extra = rows.score_weights, strictly.smooth - usually.smooth
    paired = np.flatnonzero(~np.isnan(extra) & (weights > 0))
    if np.count_nonzero(~np.isnan(strictly.scored[paired])) < FEWEST_TESTED:
        return None
    shares = weights[paired] / weights[paired].sum()
    mean = shares @ extra[paired]
    error = np.linalg.norm(np.bincount(clusters[paired], shares * (extra[paired] - mean)))
    gap = Gap(_score(rows, usually.scored), _score(rows, strictly.scored), _score_name(rows))
    return gap if mean > LEAST_Z * error and gap.usual - gap.strict >= LEAST_GAP else None


def _score(rows: Rows, losses: Floats) -> float:
    tested, weights = ~np.isnan(losses), rows.score_weights
    loss = float(np.average(losses[tested], weights=weights[tested]))
    if rows.is_quantity:
        loss /= float(np.cov(rows.target[tested], aweights=weights[tested], ddof=0)) or np.inf
    return 1 - loss


def _score_name(rows: Rows) -> str:
    if rows.is_quantity:
        return R2
    return "an accuracy" if rows.class_weights is None else "a balanced accuracy"


def loss_alone(rows: Rows, column: Column, folds: Sequence[Fold]) -> float:
    """Of copying the target of the training row that is nearest in one column. Luck has 1."""
    loss = by_luck = 0.0
    for train, test in folds:
        ranked = train[np.argsort(column.values[train], kind="stable")]
        places = np.searchsorted(column.values[ranked], column.values[test])
        truth, guess = rows.target[test], rows.target[ranked[np.minimum(places, len(ranked) - 1)]]
        if rows.is_quantity:
            loss += np.mean((truth - guess) ** 2)
            by_luck += 2 * truth.var()
        else:
            loss += np.mean(truth != guess)
            by_luck += 1 - np.sum((np.bincount(truth) / len(truth)) ** 2)
    return float(loss / by_luck) if by_luck else 1.0


def _out_of_fold(rows: Rows, setting: Setting) -> Losses:
    losses = np.full((2, len(rows.data)), np.nan)
    for train, test in [*setting.further, *setting.folds]:
        if len(test) and rows.weights[train].any():
            both, y = np.concatenate([train, test]), rows.target[train]
            X = np.column_stack([_ranks(column, both, y) for column in setting.columns])
            losses[:, test] = _try_forest(rows, X[: len(train)], X[len(train) :], (train, test))
    is_scored = np.isin(np.arange(len(rows.data)), np.hstack([test for _, test in setting.folds]))
    return Losses(np.where(is_scored, losses[0], np.nan), losses[1])


def _try_forest(rows: Rows, X: Floats, unseen: Floats, fold: Fold) -> Losses:
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor  # A slow import.

    y, truth = (rows.target[part] for part in fold)
    weights, tried = rows.weights[fold[0]], min(COLUMNS_A_SPLIT, X.shape[1])
    forest = ExtraTreesRegressor if rows.is_quantity else ExtraTreesClassifier
    model = forest(TREES, max_features=tried, random_state=0, n_jobs=1)
    if rows.is_quantity:
        centre, spread = y.mean(), y.std() or 1.0
        model.fit(X, (y - centre) / spread, weights)
        errors = (centre + spread * model.predict(unseen) - truth) ** 2
        return Losses(errors, errors)
    with ignoring(UserWarning):  # Of many classes.
        votes = model.fit(X, y, weights).predict_proba(unseen)
    if rows.class_weights is not None:
        votes *= rows.class_weights[model.classes_]
    for_truth = (votes * (model.classes_ == truth[:, np.newaxis])).sum(axis=1) / votes.sum(axis=1)
    return Losses(model.classes_[votes.argmax(axis=1)] != truth, (1 - for_truth) ** 2)


def _ranks(column: Column, places: Positions, y: Cells) -> Floats:
    """No unit or outlier shows in ranks. A symbol's is that of its mean among the rows with `y`."""
    codes = column.codes[places]
    if column.is_ordered:
        return codes.astype(float)
    trained, size = codes[: len(y)], codes.max() + 1
    counts = np.bincount(trained, minlength=size)
    if np.count_nonzero(counts) > 0.9 * len(y):  # Nearly all differ, so trees could only overfit.
        return np.zeros(len(places))
    means = np.bincount(trained, y - y.mean(), size) / (counts + 1)
    return np.unique(means, return_inverse=True)[1][codes].astype(float)
