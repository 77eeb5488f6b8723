"""Ways to rank a table's columns without a learner. All take numbers, symbols and sparse input."""

from collections.abc import Callable, Sequence
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import maxabs_scale

from gaopt.columns.frames import AnyTable, Positions
from gaopt.columns.kinds import Kind
from gaopt.columns.operations.calendar import PARTS, CalendarPart
from gaopt.columns.operations.ngrams import Ngrams
from gaopt.columns.operations.symbolic import NumbersAsSymbols
from gaopt.columns.table import Table
from gaopt.columns.target import INNER_FOLDS
from gaopt.columns.typed import Moments, Numbers, Symbols, Texts
from gaopt.stats.metrics import Codes, Floats, ratio

MOST_VALUES = 32  # Of a symbolic column. Rarer ones count as one value.
RELIEF_ROWS, RELIEF_WORK = 1000, 4e9  # Its cost is the rows squared, times the columns.
FEWEST_TO_HALVE = 8


class Signals:
    """A table as numbers of like scale: one signal for a number, and one for each common symbol.

    A date gives its calendar, and a text what its words say about the `classes` of the `rows`.
    """

    def __init__(
        self,
        table: Table,
        columns: Sequence[int],
        rows: Positions,
        classes: Codes,
        weights: Floats | None = None,
    ) -> None:
        shares = np.ones(len(rows)) if weights is None else weights / weights.mean()
        self.weights = shares.astype(np.float32)
        self.is_numeric = np.array([table.schema.kind(c) is Kind.NUMBERS for c in columns])
        self.feature = np.flatnonzero(self.is_numeric)  # Of each signal, as a place in `columns`.
        if table.schema.is_sparse:
            numbers = table.sparse_numbers(columns)[rows]
            self.matrix = maxabs_scale(numbers.astype(np.float32)).tocsc()
            self.matrix.data = np.nan_to_num(self.matrix.data)
            return
        blocks = [_standardised(table.numbers(list(compress(columns, self.is_numeric)))[rows])]
        features = [self.feature]
        for place in np.flatnonzero(~self.is_numeric).tolist():
            column = columns[place]
            if column in table.schema.text:
                own = [_verdicts(table.texts(column)[rows], classes, shares)]
            elif column in table.schema.dates:
                own = _calendar(table.moments(column)[rows])
            else:
                own = [_indicators(table.symbols(column)[rows])]
            blocks += own
            features += [np.full(block.shape[1], place) for block in own]
        self.feature = np.concatenate(features)
        self.matrix = blocks[0]
        if blocks[1:]:
            self.matrix = sparse.hstack([sparse.csc_array(block) for block in blocks], format="csc")

    def by_feature(self, amounts: Floats, signals: Positions | slice = slice(None)) -> Floats:
        """The sum of each feature's amounts, given those of some or all signals."""
        return np.bincount(self.feature[signals], amounts, len(self.is_numeric)).astype(float)


def _standardised(given: Numbers) -> NDArray[np.float32]:
    numbers = given.copy()
    present = np.isfinite(numbers)
    numbers[~present] = 0
    numbers -= ratio(numbers.sum(axis=0), present.sum(axis=0))
    numbers[~present] = 0
    spread = numbers.std(axis=0)
    return (numbers / np.where(spread > 0, spread, 1)).astype(np.float32)


def _indicators(symbols: Symbols) -> sparse.csc_array:
    commonest = islice(symbols.counts().items(), MOST_VALUES)
    code_of = {value: code for code, (value, count) in enumerate(commonest) if count > 1}
    codes = np.array([code_of.get(value, len(code_of)) for value in symbols.values])[symbols.codes]
    # Two rows then lie as far apart, on average, on a bit as on a standardised number.
    heights = np.full(len(codes), np.sqrt(2), dtype=np.float32)
    return sparse.csc_array((heights, (np.arange(len(codes)), codes)))


def _calendar(moments: Moments) -> list[AnyTable]:
    year, *others = (CalendarPart((), part).apply({}, [moments]) for part in PARTS)
    symbols = (NumbersAsSymbols(()).apply({}, [part]) for part in others)
    return [_standardised(year), *map(_indicators, symbols)]


def _verdicts(texts: Texts, classes: Codes, weights: Floats) -> NDArray[np.float32]:
    """For each class but one, how much a text resembles those of other rows of that class."""
    ngrams = sparse.csr_array(Ngrams((), weighs=True).fit_apply([texts], None)[1])
    members = _one_hot(classes)[:, : np.clip(classes.max(), 1, MOST_VALUES)]
    part = np.random.RandomState(0).permutation(len(texts)) % INNER_FOLDS
    verdicts = np.zeros(members.shape)
    for number in np.unique(part):
        own, others = part == number, part != number
        excess = members[others] - np.average(members[others], 0, weights[others])
        verdicts[own] = ngrams[own] @ (ngrams[others].T @ (excess * weights[others, np.newaxis]))
    return _standardised(verdicts)


def univariate(signals: Signals, classes: Codes) -> Floats:
    """Each column alone: analysis of variance for numbers, and chi-squared for symbols."""
    Z, members = signals.matrix, _one_hot(classes) * signals.weights[:, np.newaxis]
    shares = signals.weights.astype(np.float64) / len(classes)
    sizes, mean = members.sum(axis=0), Z.T @ shares
    between = ((Z.T @ members - np.outer(mean, sizes)) ** 2 / sizes).sum(axis=1)
    square = (Z.power(2) if sparse.issparse(Z) else Z**2).T @ shares
    spread = square - mean**2 * signals.is_numeric[signals.feature]
    statistic = signals.by_feature(ratio(between, spread))
    values = signals.by_feature(np.ones(len(mean)))
    freedom = np.maximum(values - 1, 1) * max(len(sizes) - 1, 1)
    # Wilson and Hilferty's normal deviate, which unlike a p-value never underflows.
    return (np.cbrt(statistic / freedom) - 1 + 2 / (9 * freedom)) * np.sqrt(4.5 * freedom)


def linear(signals: Signals, classes: Codes) -> Floats:
    """Ridge regression's weights, which see columns that correct each other."""
    from sklearn.linear_model import Ridge

    def weights(Z: AnyTable) -> Floats:
        ridge = Ridge(alpha=0.1 * Z.shape[0]).fit(Z, _one_hot(classes), signals.weights)
        return (np.atleast_2d(ridge.coef_) ** 2).sum(axis=0)

    return _by_halving(signals, weights)


def relief(signals: Signals, classes: Codes) -> Floats:
    """ReliefF (Kononenko 1994) on squared differences. It sees columns that act only together."""
    shuffled = np.random.RandomState(0).permutation(len(classes))

    def weights(Z: AnyTable) -> Floats:
        rows = shuffled[: min(RELIEF_ROWS, int(np.sqrt(RELIEF_WORK / Z.shape[1])))]
        Z = Z[rows].toarray() if sparse.issparse(Z) else Z[rows]
        squares = Z * Z
        distances = squares.sum(axis=1) - 2 * Z @ Z.T  # Less a constant in each row.
        np.fill_diagonal(distances, np.inf)
        alike = classes[rows, np.newaxis] == classes[rows]
        pull = _nearest(distances, ~alike) - _nearest(distances, alike)
        pull *= np.outer(signals.weights[rows], signals.weights[rows])
        return (pull.sum(axis=0) + pull.sum(axis=1)) @ squares - 2 * ((pull @ Z) * Z).sum(axis=0)

    return _by_halving(signals, weights)


def _nearest(distances: NDArray[np.float32], allowed: NDArray[np.bool_]) -> NDArray[np.float32]:
    """For each row, equal shares on its nearest rows among the allowed ones."""
    distances = np.where(allowed, distances, np.inf)
    last = min(max(3, len(distances) // 20), len(distances)) - 1
    near = (distances <= np.partition(distances, last)[:, [last]]) & np.isfinite(distances)
    return (near / np.maximum(near.sum(axis=1, keepdims=True), 1)).astype(np.float32)


def _by_halving(signals: Signals, weights: Callable[[AnyTable], Floats]) -> Floats:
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
