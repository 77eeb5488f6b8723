"""An estimator itself as a head, and the check that another head may take its place."""

from dataclasses import dataclass

import numpy as np

from gaopt.columns.frames import AnyTable, Cells, Positions
from gaopt.columns.typed import Floats
from gaopt.models.heads.head import Estimator, Head, linked
from gaopt.models.heads.units import Units


@dataclass(frozen=True, eq=False)
class Untrained(Head):
    """What is stored in place of a `Live` head."""

    cause: str  # As it reads after the learner's name.

    def scores(self, X: AnyTable) -> Floats:
        raise ValueError("a member has not been trained")

    @property
    def holds_rows(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Live(Head):
    """It cannot be stored as arrays, so a run trains it again from its rows."""

    estimator: Estimator
    classes: Cells | None  # None for a quantity.
    cause: str = ""  # As in `Untrained`.
    units: Units | None = None  # Those of the estimator's answers, unless they are the user's.

    def scores(self, X: AnyTable) -> Floats:
        scores = scores_of(self.estimator, X, self.classes)
        return self.units.restored(scores) if self.units else scores

    def choose(self, X: AnyTable) -> Positions:
        assert self.classes is not None
        return np.searchsorted(self.classes, np.ravel(self.estimator.predict(X)))

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    @property
    def holds_rows(self) -> bool:
        return True  # For all that we know.

    def agrees_with(self, X: AnyTable, other: Head, other_X: AnyTable) -> bool:
        """Whether both give the same answers for some rows, which each gets in its own form."""
        ours, theirs = self.scores(X), other.scores(other_X)
        tolerance = 1e-6 * (np.ptp(ours) if self.classes is None else 1)
        if ours.shape != theirs.shape or not np.allclose(ours, theirs, 1e-9, tolerance):
            return False
        if self.classes is None:
            return True
        is_same_kind = self.gives_probabilities == other.gives_probabilities
        return is_same_kind and np.array_equal(self.choose(X), other.choose(other_X))


def scores_of(estimator: Estimator, X: AnyTable, classes: Cells | None) -> Floats:
    """Its probability of each of `classes`, or the nearest thing; without classes, its quantity."""
    if classes is None:
        return np.reshape(estimator.predict(X), (-1, 1))
    if hasattr(estimator, "predict_proba"):
        own = estimator.predict_proba(X)
    elif hasattr(estimator, "decision_function") and not _has_pairwise_margins(estimator):
        margins = estimator.decision_function(X)
        own = linked(
            np.column_stack([-margins, margins]) if margins.ndim == 1 else margins, "softmax"
        )
    else:
        return (np.reshape(estimator.predict(X), (-1, 1)) == classes).astype(float)
    scores = np.zeros((len(own), len(classes)))  # Its training rows may have lacked a class.
    scores[:, np.searchsorted(classes, estimator.classes_)] = own
    return scores


def _has_pairwise_margins(estimator: Estimator) -> bool:
    params = estimator.get_params()
    shapes = (value for name, value in params.items() if name.endswith("decision_function_shape"))
    return len(estimator.classes_) > 2 and "ovo" in shapes
