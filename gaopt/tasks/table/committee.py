"""A vote among good candidates that differ. It evens out the luck behind any single winner."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_regressor
from sklearn.ensemble import VotingClassifier, VotingRegressor

from gaopt.space.candidate import Candidate, Fit

SHORTLIST = 300
SPACING = 3  # Members differ in at least this many features, where the space allows.


def choose_members(fits: Sequence[Fit], size: int) -> list[Candidate]:
    """Up to `size` candidates, the winner first."""
    ranked = sorted((fit for fit in fits if fit.usable), key=lambda fit: fit.rank, reverse=True)
    for spacing in range(SPACING, -1, -1):
        members: list[Candidate] = []
        for fit in ranked[:SHORTLIST]:
            columns = set(fit.candidate.features)
            if len(members) < size and all(
                len(columns ^ {*m.features}) >= spacing for m in members
            ):
                members.append(fit.candidate)
        if len(members) >= min(size, 3):  # Two cannot outvote the winner.
            break
    return members


class Committee(VotingClassifier):
    """A hard vote, whose probabilities are the shares of the vote."""

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        ballots = np.eye(len(self.classes_))[self.transform(X)]
        return np.average(ballots, axis=1, weights=self.weights)


def combine(models: Sequence[Any]) -> Any:
    if len(models) == 1:
        return models[0]
    named = [(f"member{place}", model) for place, model in enumerate(models, 1)]
    if is_regressor(models[0]):
        return VotingRegressor(named)
    # Ties go to the side of the better members.
    return Committee(named, weights=[1 + 0.001 / place for place in range(1, len(models) + 1)])
