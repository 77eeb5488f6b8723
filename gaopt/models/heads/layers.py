"""Linear models, naive Bayes and networks: products of matrices, and a link."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gaopt.columns.typed import Floats, Matrix
from gaopt.models.heads.head import Estimator, Head, linked, without_holes

_ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda values: values,
    "relu": lambda values: np.maximum(values, 0),
    "tanh": np.tanh,
    "logistic": lambda values: (1 + np.tanh(values / 2)) / 2,
}


@dataclass(frozen=True, eq=False)
class Layers(Head):
    weights: tuple[Floats, ...]  # `[input, output]` for each layer.
    biases: tuple[Floats, ...]
    link: str
    activation: str = "identity"  # Between two layers.
    is_calibrated: bool = True  # If not, it has margins only.

    def scores(self, X: Matrix) -> Floats:
        values = without_holes(X @ self.weights[0] + self.biases[0])
        for weights, biases in zip(self.weights[1:], self.biases[1:], strict=True):
            values = _ACTIVATIONS[self.activation](values) @ weights + biases
        return linked(values, self.link)

    @property
    def gives_probabilities(self) -> bool:
        return self.is_calibrated


def linear_head(estimator: Estimator) -> Layers:
    weights = np.atleast_2d(estimator.coef_).T
    biases = np.zeros(weights.shape[1]) + estimator.intercept_
    if not hasattr(estimator, "classes_"):
        return Layers((weights,), (biases,), "identity")
    link = "logistic" if weights.shape[1] == 1 else "softmax"
    if hasattr(estimator, "predict_proba"):
        return Layers((weights,), (biases,), link)
    # A blend takes the softmax of the margins -m and m, which is the logistic of 2m.
    factor = 2 if link == "logistic" else 1
    return Layers((factor * weights,), (factor * biases,), link, is_calibrated=False)


def naive_bayes_head(estimator: Estimator) -> Layers:
    return Layers((estimator.feature_log_prob_.T,), (estimator.class_log_prior_,), "softmax")


def network_head(estimator: Estimator) -> Layers:
    weights, biases = tuple(estimator.coefs_), tuple(estimator.intercepts_)
    return Layers(weights, biases, estimator.out_activation_, estimator.activation)


@dataclass(frozen=True, eq=False)
class Constant(Head):
    answer: Floats

    def scores(self, X: Matrix) -> Floats:
        return np.tile(self.answer, (X.shape[0], 1))


def constant_head(estimator: Estimator) -> Constant:
    answer = estimator.predict_proba if hasattr(estimator, "classes_") else estimator.predict
    return Constant(np.ravel(answer(np.zeros((1, estimator.n_features_in_)))).astype(np.float64))
