"""Several candidates as one model, which evens out the luck behind any single winner."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import clone, is_regressor
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.preprocessing import LabelEncoder
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted


class Committee(VotingClassifier):
    """A hard vote, whose probabilities are the shares of the vote."""

    _members_give_codes = True  # As in the committees that release 1.0 pickled.

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """The members learn the labels themselves, which their `class_weight` may name."""
        self.le_ = LabelEncoder().fit(y)
        self.classes_, self._members_give_codes = self.le_.classes_, False
        return _seat(self, [clone(model).fit(X, y, **params) for _, model in self.estimators])

    def transform(self, X: Any) -> NDArray[Any]:
        return self._votes(X)

    def predict(self, X: Any) -> NDArray[Any]:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        votes = self._votes(X)
        weights = np.ones(votes.shape[1]) if self.weights is None else np.array(self.weights)
        shares = np.zeros((len(votes), len(self.classes_)))
        np.add.at(shares, (np.arange(len(votes))[:, np.newaxis], votes), weights)
        return shares / weights.sum()

    def _votes(self, X: Any) -> NDArray[Any]:
        """For each row and member, the position of its class in `classes_`."""
        check_is_fitted(self)
        votes = np.column_stack([member.predict(X) for member in self.estimators_])
        return votes if self._members_give_codes else np.searchsorted(self.classes_, votes)


class Blend(Committee):
    """A weighted mean of its members' probabilities."""

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        pairs = zip(self.weights, self.estimators_, strict=True)
        return np.sum(
            [weight * probabilities_of(one, X, self.classes_) for weight, one in pairs], axis=0
        )


class Average(VotingRegressor):
    """Its members get any parameters of a fit."""

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        return _seat(self, [clone(model).fit(X, y, **params) for _, model in self.estimators])


def soft_vote(fitted: Sequence[Any], weights: Any, classes: NDArray[Any] | None) -> Any:
    """scikit-learn's own ensemble, of fitted models. Quantities have no classes."""
    if classes is None:
        return _seat(VotingRegressor(_named(fitted), weights=weights), fitted)
    vote = VotingClassifier(_named(fitted), voting="soft", weights=weights)
    vote.le_, vote.classes_ = LabelEncoder().fit(classes), classes
    return _seat(vote, fitted)


def recast(model: Any, kind: type) -> Any:
    """A copy that is of its base class."""
    twin = copy(model)
    twin.__class__ = kind
    return twin


def _named(models: Sequence[Any]) -> list[tuple[str, Any]]:
    return [(f"member{place}", model) for place, model in enumerate(models, 1)]


def _seat(ensemble: Any, fitted: Sequence[Any]) -> Any:
    names = (name for name, _ in ensemble.estimators)
    ensemble.estimators_ = list(fitted)
    ensemble.named_estimators_ = Bunch(**dict(zip(names, fitted, strict=True)))
    return ensemble


def probabilities_of(model: Any, X: Any, classes: NDArray[Any]) -> NDArray[np.float64]:
    """A model's probability of each of `classes`, or the nearest thing that it has."""
    if is_regressor(model):
        return np.reshape(model.predict(X), (-1, 1))
    if hasattr(model, "predict_proba"):
        own = model.predict_proba(X)
    elif hasattr(model, "decision_function") and not has_pairwise_margins(model):
        margins = model.decision_function(X)
        own = softmax(
            np.column_stack([-margins, margins]) if margins.ndim == 1 else margins, axis=1
        )
    else:
        return (np.reshape(model.predict(X), (-1, 1)) == classes).astype(float)
    every = np.zeros((len(own), len(classes)))  # Its training rows may have lacked a class.
    every[:, np.searchsorted(classes, model.classes_)] = own
    return every


def has_pairwise_margins(model: Any) -> bool:
    shapes = (v for k, v in model.get_params().items() if k.endswith("decision_function_shape"))
    return len(model.classes_) > 2 and "ovo" in shapes


def combine(models: Sequence[Any], weights: Sequence[float] | None) -> Any:
    named = _named(models)
    if is_regressor(models[0]):
        return Average(named, weights=weights)
    if weights:
        return Blend(named, weights=list(weights))
    # Ties go to the side of the better members.
    return Committee(named, weights=[1 + 0.001 / place for place in range(1, len(models) + 1)])
