"""Scores of predicted quantities, from tallies of their errors."""

import numpy as np

from gaopt.stats.display import ERRORS, reported
from gaopt.stats.metrics import Floats, LabelMetric, Leeway, Tallies, ratio

ERROR_SCORES = (*ERRORS, "r2")


class ErrorMetric(LabelMetric):
    """RMSE and MAE are negated, so that higher is better. Its "codes" are the quantities."""

    def __init__(self, name: str, centre: float = 0.0) -> None:
        """A `centre` near the true values keeps their sum of squares precise."""
        self.name, self._centre = name, centre

    def tally(self, gold: Floats, predicted: Floats) -> Floats:  # type: ignore[override]
        return np.array([self._parts(gold, own).sum(axis=0) for own in predicted])

    def tally_each(self, gold: Floats, predicted: Floats) -> Tallies:  # type: ignore[override]
        return Tallies(self._parts(gold, predicted))

    def value(self, tallies: Floats) -> Floats:
        squared, absolute, total, squares, count = np.moveaxis(tallies, -1, 0)
        squared, absolute = np.maximum([squared, absolute], 0)  # Shuffled sums may round below it.
        if self.name == "r2":
            spread = squares - ratio(total**2, count)
            return np.where(spread <= 1e-12 * squares, squared == 0, 1 - ratio(squared, spread))
        return -np.sqrt(ratio(squared, count)) if self.name == "rmse" else -ratio(absolute, count)

    def leeway(self, tallies: Tallies) -> Leeway:
        """A row without error, or one beyond the largest error by as much as the tail suggests."""
        each = tallies.toarray()
        each = each[each[:, -1] > 0]
        total, weights = each.sum(axis=0), each[:, -1]
        errors = np.sort(each[:, 1] / weights)
        tail = errors[errors > 0][-max(3, round(np.sqrt(len(errors)))) :]
        heaviness = np.log(tail[1:] / tail[0]).mean() if len(tail) > 1 else 0  # Hill's estimate.
        largest = errors[-1] * np.exp(min(heaviness, 1))
        typical = total / total[-1] * (weights @ weights / total[-1])
        worst, best = typical.copy(), typical.copy()
        worst[:2], best[:2] = typical[-1] * np.array([largest**2, largest]), 0
        low, score, high = self.value(total + np.array([worst, 0 * total, best])).tolist()
        return Leeway(score - low, high - score, (-np.inf, 1.0 if self.name == "r2" else 0.0))

    def _parts(self, gold: Floats, predicted: Floats) -> Floats:
        error, true = predicted - gold, gold - self._centre
        return np.column_stack([error**2, abs(error), true, true**2, np.ones(len(gold))])


def error_scores(gold: Floats, predicted: Floats, weights: Floats | None) -> dict[str, float]:
    """All three scores, as they are reported."""
    each = ErrorMetric("r2", float(gold[0])).tally_each(gold, predicted)
    total = each.sum(axis=0) if weights is None else weights @ each
    return {name: reported(float(ErrorMetric(name).value(total)), name) for name in ERROR_SCORES}
