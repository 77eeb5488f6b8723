"""How much of a model's residuals a formula explains. No model is trained for that."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from gaopt.columns.formulas import ARITHMETIC, TARGET, Formula, as_code, columns_in, formula_plan
from gaopt.columns.operations.constructed import Arithmetic
from gaopt.columns.preparing import prepare
from gaopt.columns.typed import Floats, Numbers
from gaopt.tasks.table.construction.bench import Attempt, Bench

ROWS_FOR_A_BIN, BINS, EDGE_ROWS = 80, (6, 32), 512
SIZE_SHARE, SIZE_COST = 0.025, 0.5  # What each column in a formula takes off its merit.
LEAST_SIZE = 3  # A penalty keeps a linear model from using a direction in which rows vary less.
STRAY_SHARE = 0.01  # Of a divisor's values may have the other sign, as slips or as stand-ins.
KEPT_CELLS = 4_000_000
UNFIT = -math.inf


class Values:
    """Formulas' values in the bench's `scored` rows. The latest are remembered."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        remembering = lru_cache(KEPT_CELLS // len(bench.scored))
        self._computed, self._prepared = remembering(self._compute), remembering(self._prepare)

    def __call__(self, formula: Formula) -> Numbers | None:
        """None if a divisor has both signs. Its zero is then arbitrary, as that of Celsius is."""
        is_arithmetic = isinstance(formula, tuple) and formula[0] in ARITHMETIC
        return self._computed(formula) if is_arithmetic else self._prepared(formula)

    def _prepare(self, formula: Formula) -> Numbers:
        bench = self._bench
        (plan,) = formula_plan(formula, bench.table.schema).inputs
        return prepare(plan, bench.table, bench.target, bench.evolving).train[bench.scored]

    def _compute(self, formula: Formula) -> Numbers | None:
        assert isinstance(formula, tuple)
        operator, left, right = formula[0], self(formula[1]), self(formula[2])
        if left is None or right is None:
            return None
        if operator == "/" and min((right < 0).mean(), (right > 0).mean()) > STRAY_SHARE:
            return None
        operation = Arithmetic((), operator)
        return operation.apply(operation.fit([left, right], None), [left, right])


class Fitness:
    """A z-score for what a formula adds to an attempt's model, less a little for its size.

    For a booster, the residuals are summed in bins of the formula's values. For a linear model, the
    formula must follow them in a straight line, beyond what the model's own columns do.
    """

    def __init__(self, bench: Bench, values: Values, attempt: Attempt) -> None:
        rows, answers = bench.evolving[bench.scored], attempt.answers
        weights = bench.weights[rows, np.newaxis]
        residuals = weights * (bench.truth[rows] - answers)
        residuals -= weights * residuals.sum(axis=0) / weights.sum()
        spreads = np.ones_like(answers) if bench.target.is_quantity else answers * (1 - answers)
        variances = weights**2 * spreads + 1e-12
        variances *= (residuals**2).sum(axis=0) / variances.sum(axis=0) + 1e-12
        told = slice(1, None) if answers.shape[1] == 2 else slice(None)  # One mirrors the other.
        self._residuals, self._variances = residuals.T[told].copy(), variances.T[told].copy()
        bins = int(np.clip(len(rows) // ROWS_FOR_A_BIN, *BINS))
        self._edge_rows = np.linspace(0, len(rows) - 1, min(EDGE_ROWS, len(rows))).astype(np.intp)
        # The outer bins are narrower, as values lie further apart there.
        shares = np.arange(1, bins) / bins
        shares = (shares + np.sin(shares * np.pi / 2) ** 2) / 2
        self._edges = (shares * len(self._edge_rows)).astype(np.intp)
        self._labels = bench.labels
        self._values, self.merits = values, dict[Formula, float]()
        self._z: Callable[[Floats], float] = self._by_bins
        if bench.reference.is_linear:
            own = (bench.block(each).evolving[bench.scored] for each in attempt.features)
            X = np.column_stack([np.ones(len(rows)), *own])
            basis, sizes, _ = np.linalg.svd(X, full_matrices=False)
            self._basis, self._z = basis[:, sizes > LEAST_SIZE].T.copy(), self._by_slope

    def __call__(self, formula: Formula | None) -> float:
        if formula is None or isinstance(formula, int):
            return UNFIT
        if formula not in self.merits:
            self.merits[formula] = UNFIT
            values = self._values(formula)
            if values is None or self._points_away(formula, values):
                return UNFIT
            if math.isfinite(z := self.z(values)):
                size = len([*columns_in(formula)]) + as_code(formula).count('["z') / 2
                # Rounded, so that a change of units does not decide between equals.
                self.merits[formula] = round(z - size * (SIZE_SHARE * abs(z) + SIZE_COST), 6)
        return self.merits[formula]

    def z(self, values: Numbers) -> float:
        """For any one column."""
        return self._z(values[:, 0])

    def _points_away(self, formula: Formula, values: Numbers) -> bool:
        """A target mean is low where its own, left-out fold is high. That says nothing."""
        if isinstance(formula, int) or formula[0] != TARGET:
            return False
        centred = np.nan_to_num(values[:, 0] - np.nanmean(values))
        return bool(centred @ self._residuals[self._labels.index(formula[1])] <= 0)

    def _by_bins(self, values: Floats) -> float:
        edges = np.sort(values[self._edge_rows])[self._edges]
        # Missing values sort last, and get a bin of their own.
        bins = np.searchsorted(np.append(edges[~np.isnan(edges)], np.inf), values)
        statistic, freedom = 0.0, 0
        for residuals, variances in zip(self._residuals, self._variances, strict=True):
            sums, spreads = np.bincount(bins, residuals), np.bincount(bins, variances)
            statistic += (sums**2 / (spreads + spreads.sum() / len(values))).sum()
            freedom += int(np.count_nonzero(spreads)) - 1
        return _as_z(statistic, freedom)

    def _by_slope(self, values: Floats) -> float:
        if (is_missing := np.isnan(values)).all():
            return UNFIT
        centred = np.where(is_missing, 0, values - values[~is_missing].mean())
        along = self._basis @ centred
        if is_missing.any():  # Else a formula could win by marking the rows that it lacks.
            absent = self._basis[:, is_missing]
            along = np.linalg.solve((1 + 1e-9) * np.eye(len(along)) - absent @ absent.T, along)
        new = np.where(is_missing, 0, centred - along @ self._basis)
        if not new @ new > 1e-9 * (centred @ centred):
            return UNFIT
        statistics = (self._residuals @ new) ** 2 / (self._variances @ new**2)
        return _as_z(statistics.sum(), len(statistics))


def _as_z(statistic: float, freedom: int) -> float:
    return float(statistic - freedom) / math.sqrt(2 * freedom) if freedom else UNFIT
