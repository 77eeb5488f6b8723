"""Learning from only some of the training rows."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.pipeline import Pipeline

from gaopt.columns.frames import AnyTable, Cells, Positions, as_table, take_rows
from gaopt.models.heads.head import Estimator
from gaopt.space.space import Params
from gaopt.tasks.table.pipelines.pointers import narrowed_for_fit
from gaopt.tasks.table.pipelines.selection import Selection
from gaopt.tasks.table.requests import Named, for_rows


@dataclass(frozen=True)
class Sample:
    """Keep a `fraction` of the rows, after cutting each class to `class_cap` times the largest."""

    fraction: float
    class_cap: float
    seed: int
    is_quantity: bool | None = None  # In models of release 1.1 it is unknown, and floats are one.

    def rows(self, y: Cells) -> Positions:
        """The positions of the rows to train on, which are the same for the same seed."""
        if not (0 < self.fraction <= 1 and 0 < self.class_cap <= 1):
            raise ValueError("train_fraction and class_cap must be above 0 and at most 1.")
        order = np.random.RandomState(self.seed).permutation(len(y))
        is_quantity = y.dtype.kind == "f" if self.is_quantity is None else self.is_quantity
        if is_quantity and self.class_cap == 1:
            return np.sort(order[: math.ceil(self.fraction * len(y))])
        _, classes, sizes = np.unique(y[order], return_inverse=True, return_counts=True)
        # Rounding up keeps every class, so probabilities keep their columns.
        quotas = np.ceil(self.fraction * np.minimum(sizes, self.class_cap * sizes.max()))
        place_in_class = np.empty(len(y))
        starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
        place_in_class[np.argsort(classes, kind="stable")] = np.arange(len(y)) - starts
        return np.sort(order[place_in_class < quotas[classes]])


class SampledPipeline(Pipeline):
    """It may learn from a `sample` of its training rows. A fit's parameters go to its learner.

    Those that point at columns, or hold further rows, follow the `selection`.
    """

    selection: Selection | None = None  # A pipeline that release 1.1 pickled has none.

    def __init__(
        self,
        steps: list[tuple[str, Estimator]],
        *,
        sample: Sample | None = None,
        selection: Selection | None = None,
        memory: object = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(steps, memory=memory, verbose=verbose)
        self.sample = sample
        self.selection = selection

    def fit(self, X: AnyTable, y: AnyTable = None, **params: object) -> Self:
        y = np.asarray(y)
        rows = self.sample.rows(y) if self.sample else np.arange(len(y))
        prefix = "" if "model" in getattr(self[-1], "named_steps", ()) else "model__"
        own = {name.removeprefix(prefix): value for name, value in params.items()}
        X = take_rows(as_table(X), rows) if self.sample else X
        for _, step in self.steps[:-1]:
            X = step.fit_transform(X, y[rows])
        self.fit_learner(X, y[rows], for_rows(learner_params(self, own), rows, len(y)))
        return self

    def fit_learner(self, X: AnyTable, y: Cells, params: Params) -> None:
        """Fit the last step on rows that have been through the others."""
        self[-1].fit(X, y, **params)


def learner_params(pipeline: Pipeline, params: Named) -> Named:
    """The parameters of a fit, for the columns that a pipeline's learner gets."""
    selection = getattr(pipeline, "selection", None)
    return narrowed_for_fit(params, selection) if selection else params


def sampled_rows(pipeline: Pipeline, y: Cells) -> Positions:
    """The positions among the labels `y` of the rows that a pipeline's learner gets."""
    sample = getattr(pipeline, "sample", None)
    return sample.rows(y) if sample else np.arange(len(y))
