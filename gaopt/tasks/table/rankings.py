"""Ways to rank a table's columns without a learner. All take numbers, symbols and sparse input."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import maxabs_scale

from gaopt.datasets.dataset import column_values, take_columns
from gaopt.stats.metrics import Codes, Floats, ratio

MOST_VALUES = 32  # Of a symbolic column. Rarer ones count as one value.
RELIEF_ROWS, RELIEF_WORK = 1000, 4e9  # Its cost is the rows squared, times the columns.
FEWEST_TO_HALVE = 8


class Signals:
    """A table as numbers of like scale: one signal for a number, and one for each common symbol."""

    def __init__(self, X: Any, numeric: Sequence[bool]) -> None:
        self.is_numeric = np.array(numeric)
        self.feature = np.flatnonzero(self.is_numeric)  # Of each signal.
        if sparse.issparse(X):
            self.matrix = maxabs_scale(X.astype(np.float32)).tocsc()
            self.matrix.data = np.nan_to_num(self.matrix.data)
            return
        blocks = [_standardised(take_columns(X, tuple(self.feature.tolist())))]
        features = [self.feature]
        for column in np.flatnonzero(~self.is_numeric).tolist():
            blocks.append(_indicators(column_values(X, column)))
            features.append(np.full(blocks[-1].shape[1], column))
        self.feature = np.concatenate(features)
        self.matrix = blocks[0]
        if blocks[1:]:
            self.matrix = sparse.hstack([sparse.csc_array(block) for block in blocks], format="csc")

    def by_feature(self, amounts: Floats, signals: Any = slice(None)) -> Floats:
        return np.bincount(self.feature[signals], amounts, len(self.is_numeric)).astype(float)


def _standardised(cells: Any) -> NDArray[np.float32]:
    if hasattr(cells, "iloc"):
        cells = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    numbers = np.array(cells, dtype=np.float64)
    present = np.isfinite(numbers)
    numbers[~present] = 0
    numbers -= ratio(numbers.sum(axis=0), present.sum(axis=0))
    numbers[~present] = 0
    spread = numbers.std(axis=0)
    return (numbers / np.where(spread > 0, spread, 1)).astype(np.float32)


def _indicators(cells: NDArray[Any]) -> Any:
    # A user's pipeline may read, or drop, cells such as lists.
    values = [cell if isinstance(cell, Hashable) else repr(cell) for cell in cells.tolist()]
    values = [None if value != value else value for value in values]
    common = [value for value, count in Counter(values).most_common(MOST_VALUES) if count > 1]
    code_of = {value: code for code, value in enumerate(common)}
    codes = [code_of.get(value, len(common)) for value in values]
    # Two rows then lie as far apart, on average, on a bit as on a standardised number.
    heights = np.full(len(codes), np.sqrt(2), dtype=np.float32)
    return sparse.csc_array((heights, (np.arange(len(codes)), codes)))


def univariate(signals: Signals, classes: Codes) -> Floats:
    """Each column alone: analysis of variance for numbers, and chi-squared for symbols."""
    Z, members = signals.matrix, _one_hot(classes)
    sizes, mean = members.sum(axis=0), np.ravel(Z.mean(axis=0))
    between = ((Z.T @ members - np.outer(mean, sizes)) ** 2 / sizes).sum(axis=1)
    square = np.ravel((Z.power(2) if sparse.issparse(Z) else Z**2).mean(axis=0))
    spread = square - mean**2 * signals.is_numeric[signals.feature]
    statistic = signals.by_feature(ratio(between, spread))
    values = signals.by_feature(np.ones(len(mean)))
    freedom = np.maximum(values - 1, 1) * max(len(sizes) - 1, 1)
    # Wilson and Hilferty's normal deviate, which unlike a p-value never underflows.
    return (np.cbrt(statistic / freedom) - 1 + 2 / (9 * freedom)) * np.sqrt(4.5 * freedom)


def linear(signals: Signals, classes: Codes) -> Floats:
    """Ridge regression's weights, which see columns that correct each other."""
    from sklearn.linear_model import Ridge

    def weights(Z: Any) -> Floats:
        ridge = Ridge(alpha=0.1 * Z.shape[0]).fit(Z, _one_hot(classes))
        return (np.atleast_2d(ridge.coef_) ** 2).sum(axis=0)

    return _by_halving(signals, weights)


def relief(signals: Signals, classes: Codes) -> Floats:
    """ReliefF (Kononenko 1994) on squared differences. It sees columns that act only together."""
    shuffled = np.random.RandomState(0).permutation(len(classes))

    def weights(Z: Any) -> Floats:
        rows = shuffled[: min(RELIEF_ROWS, int(np.sqrt(RELIEF_WORK / Z.shape[1])))]
        Z = Z[rows].toarray() if sparse.issparse(Z) else Z[rows]
        squares = Z * Z
        distances = squares.sum(axis=1) - 2 * Z @ Z.T  # Less a constant in each row.
        np.fill_diagonal(distances, np.inf)
        alike = classes[rows, np.newaxis] == classes[rows]
        pull = _nearest(distances, ~alike) - _nearest(distances, alike)
        return (pull.sum(axis=0) + pull.sum(axis=1)) @ squares - 2 * ((pull @ Z) * Z).sum(axis=0)

    return _by_halving(signals, weights)


def _nearest(distances: NDArray[np.float32], allowed: NDArray[np.bool_]) -> NDArray[np.float32]:
    """For each row, equal shares on its nearest rows among the allowed ones."""
    distances = np.where(allowed, distances, np.inf)
    last = min(max(3, len(distances) // 20), len(distances)) - 1
    near = (distances <= np.partition(distances, last)[:, [last]]) & np.isfinite(distances)
    return (near / np.maximum(near.sum(axis=1, keepdims=True), 1)).astype(np.float32)


def _by_halving(signals: Signals, weights: Callable[[Any], Floats]) -> Floats:
    """Drop the weaker half and weigh again, since noise columns blur the weights of all."""
    merit, left = np.zeros(len(signals.is_numeric)), np.arange(len(signals.is_numeric))
    while True:
        used = np.flatnonzero(np.isin(signals.feature, left))
        weight = signals.by_feature(weights(signals.matrix[:, used]), used)
        left = left[np.argsort(-weight[left], kind="stable")]
        merit[left] = -np.arange(len(left))
        if len(left) <= FEWEST_TO_HALVE:
            return merit
        left = left[: len(left) // 2]


def _one_hot(classes: Codes) -> NDArray[np.float32]:
    return (classes[:, np.newaxis] == np.unique(classes)).astype(np.float32)


RANKINGS = {"univariate": univariate, "linear": linear, "relief": relief}
