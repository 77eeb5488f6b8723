"""A column operation that needs the target, written as a contributor would."""

from dataclasses import dataclass

import numpy as np

from gaopt.columns.operation import Operation


@dataclass(frozen=True)
class ToyTargetMean(Operation):
    """Each symbol's mean target, or its share of the last class. An unseen symbol gets -1."""

    uses_target = True

    def fit(self, columns, target):
        values, cells = target.values, columns[0].cells()
        y = values if target.is_quantity else values == target.classes[-1]
        return {"means": {symbol: float(y[cells == symbol].mean()) for symbol in set(cells)}}

    def apply(self, state, columns):
        means = [state["means"].get(symbol, -1.0) for symbol in columns[0].cells()]
        return np.array(means)[:, np.newaxis]
