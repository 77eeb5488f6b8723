"""The quick models on whose residuals formulas evolve, and by which they are judged."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from gaopt.columns.encodings import DENSE, ORDINAL, Encoding
from gaopt.columns.frames import Cells
from gaopt.columns.operations.symbolic import OneHot
from gaopt.columns.typed import Floats, Numbers

RATE, LEAVES, LEAF_ROWS, PENALTY, BINS = 0.15, 12, 15, 3.0, 127
MOST_TREES, PATIENCE = 200, 10
Answering = Callable[[Numbers], Floats]  # `[row, class]` probabilities, or a column of quantities.


class Lesson(NamedTuple):
    """`y` holds quantities, or classes that are numbered from 0 without gaps."""

    X: Numbers
    y: Cells
    weights: Floats


class Reference(NamedTuple):
    """`train` gets rows to learn from and rows to stop by, the number of classes or else 0, and the
    places of the columns that are categories."""

    train: Callable[[Lesson, Lesson, int, Sequence[int]], Answering]
    encoding: Encoding
    is_linear: bool = False


def _lightgbm(rows: Lesson, check: Lesson, classes: int, categories: Sequence[int]) -> Answering:
    import lightgbm

    params: dict[str, object] = {"objective": "binary" if classes else "regression"}
    if classes > 2:
        params = {"objective": "multiclass", "num_class": classes}
    params |= {"learning_rate": RATE, "num_leaves": LEAVES, "min_data_in_leaf": LEAF_ROWS}
    params |= {"lambda_l2": PENALTY, "max_bin": BINS, "min_data_per_group": 20}
    params |= {"num_threads": 1, "verbosity": -1, "force_col_wise": True}
    seen = lightgbm.Dataset(rows.X, rows.y, weight=rows.weights, categorical_feature=[*categories])
    booster = lightgbm.train(
        params,
        seen,
        MOST_TREES,
        [seen.create_valid(check.X, check.y, weight=check.weights)],
        callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
    )

    def answers(X: Numbers) -> Floats:
        given = np.asarray(booster.predict(X, num_threads=1)).reshape(len(X), -1)
        return np.hstack([1 - given, given]) if classes == 2 else given

    return answers


def _boosting(rows: Lesson, check: Lesson, classes: int, categories: Sequence[int]) -> Answering:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    model = (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(
        learning_rate=RATE,
        max_iter=MOST_TREES,
        max_leaf_nodes=LEAVES,
        min_samples_leaf=LEAF_ROWS,
        l2_regularization=PENALTY,
        categorical_features=[*categories] or None,
        early_stopping=True,
        n_iter_no_change=PATIENCE,
        random_state=0,
    )
    # It cannot bin an empty column, and with weights it bins many distinct values very slowly.
    edges = [np.unique(column[~np.isnan(column)]) for column in rows.X.T]
    edges = [own[:: len(own) // BINS + 1] if len(own) > 2 * BINS else own for own in edges]

    def binned(X: Numbers) -> Numbers:
        pairs = zip(edges, X.T, strict=True)
        bins = np.column_stack([np.searchsorted(own, column) for own, column in pairs])
        return np.where(np.isnan(X) & [len(own) > 0 for own in edges], np.nan, bins)

    checks = {"X_val": binned(check.X), "y_val": check.y, "sample_weight_val": check.weights}
    model.fit(binned(rows.X), rows.y, rows.weights, **checks)
    if classes:
        return lambda X: model.predict_proba(binned(X))
    return lambda X: model.predict(binned(X))[:, np.newaxis]


def _linear(rows: Lesson, check: Lesson, classes: int, categories: Sequence[int]) -> Answering:
    from sklearn.linear_model import LogisticRegression, Ridge

    model = (LogisticRegression() if classes else Ridge()).fit(rows.X, rows.y, rows.weights)
    return model.predict_proba if classes else lambda X: model.predict(X)[:, np.newaxis]


LIGHTGBM = Reference(_lightgbm, ORDINAL)
BOOSTING = Reference(_boosting, ORDINAL)
LINEAR = Reference(_linear, replace(DENSE, symbols=partial(OneHot.of, most=20)), is_linear=True)
