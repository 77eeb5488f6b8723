"""Several candidates as one model, which evens out the luck behind any single winner."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_regressor
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.preprocessing import LabelEncoder
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from gaopt.columns.frames import AnyTable, Cells
from gaopt.models.heads.estimators import scores_of
from gaopt.models.heads.head import Estimator
from gaopt.models.table_model import vote_weights
from gaopt.space.candidate import Rule, Team, class_weights


class Committee(VotingClassifier):
    """A hard vote, whose probabilities are the shares of the vote."""

    _members_give_codes = True  # As in the committees that release 1.0 pickled.

    def fit(self, X: AnyTable, y: Cells, **params: object) -> Self:
        """The members learn the labels themselves, which their `class_weight` may name."""
        return self.seated([clone(model).fit(X, y, **params) for _, model in self.estimators], y)

    def seated(self, fitted: Sequence[Estimator], y: Cells) -> Self:
        """Become a fitted vote of members that were already trained on the labels `y`."""
        self.le_ = LabelEncoder().fit(y)
        self.classes_, self._members_give_codes = self.le_.classes_, False
        return _seat(self, fitted)

    def transform(self, X: AnyTable) -> Cells:
        return self._votes(X)

    def predict(self, X: AnyTable) -> Cells:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: AnyTable) -> NDArray[np.float64]:
        votes = self._votes(X)
        weights = np.ones(votes.shape[1]) if self.weights is None else np.array(self.weights)
        probabilities = np.zeros((len(votes), len(self.classes_)))
        np.add.at(probabilities, (np.arange(len(votes))[:, np.newaxis], votes), weights)
        return probabilities / weights.sum()

    def _votes(self, X: AnyTable) -> Cells:
        """For each row and member, the position of its class in `classes_`."""
        check_is_fitted(self)
        votes = np.column_stack([member.predict(X) for member in self.estimators_])
        return votes if self._members_give_codes else np.searchsorted(self.classes_, votes)


class Blend(Committee):
    """A weighted mean of its members' probabilities.

    A `rule` maps classes, as text, to weights. It predicts the class whose probability times its
    weight is the largest. The probabilities stay as they are.
    """

    rule: Rule | None = None  # For blends that were pickled without it.

    def __init__(
        self,
        estimators: Sequence[tuple[str, Estimator]],
        *,
        voting: str = "hard",
        weights: Sequence[float] | None = None,
        n_jobs: int | None = None,
        flatten_transform: bool = True,
        verbose: bool = False,
        rule: Rule | None = None,
    ) -> None:
        super().__init__(
            estimators,
            voting=voting,
            weights=weights,
            n_jobs=n_jobs,
            flatten_transform=flatten_transform,
            verbose=verbose,
        )
        self.rule = rule

    def predict(self, X: AnyTable) -> Cells:
        winners = self._merits(X).argmax(axis=1)
        return self.classes_[winners]

    def decision_function(self, X: AnyTable) -> NDArray[np.float64]:
        """The logarithm of each weighted probability; of two classes, the second one's log odds."""
        logs = np.log(np.maximum(self._merits(X), np.finfo(float).tiny))
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs

    def predict_proba(self, X: AnyTable) -> NDArray[np.float64]:
        check_is_fitted(self)
        pairs = zip(self.weights, self.estimators_, strict=True)
        return np.sum([weight * scores_of(one, X, self.classes_) for weight, one in pairs], axis=0)

    def _merits(self, X: AnyTable) -> NDArray[np.float64]:
        probabilities = self.predict_proba(X)
        return probabilities * (class_weights(self.rule, self.classes_.tolist()) or 1)


class Average(VotingRegressor):
    """Its members get any parameters of a fit."""

    def fit(self, X: AnyTable, y: Cells, **params: object) -> Self:
        return _seat(self, [clone(model).fit(X, y, **params) for _, model in self.estimators])


def _named(models: Sequence[Estimator]) -> list[tuple[str, Estimator]]:
    return [(f"member{place}", model) for place, model in enumerate(models, 1)]


def _seat(ensemble: Estimator, fitted: Sequence[Estimator]) -> Estimator:
    names = (name for name, _ in ensemble.estimators)
    ensemble.estimators_ = list(fitted)
    ensemble.named_estimators_ = Bunch(**dict(zip(names, fitted, strict=True)))
    return ensemble


def combine(fitted: Sequence[Estimator], team: Team, y: Cells) -> Estimator:
    """The ensemble of models that have been fitted to the labels `y`."""
    named, weights = _named(fitted), team.weights
    if is_regressor(fitted[0]):
        return _seat(Average(named, weights=weights), fitted)
    if weights or team.rule:
        return Blend(named, weights=list(weights or [1.0]), rule=team.rule).seated(fitted, y)
    return Committee(named, weights=vote_weights(len(fitted))).seated(fitted, y)
