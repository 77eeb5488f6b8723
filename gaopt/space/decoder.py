"""From a candidate to the scikit-learn pipeline that it stands for."""

import warnings
from collections.abc import Mapping
from typing import Any

from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError
from gaopt.space.candidate import Candidate
from gaopt.space.catalog import Learner
from gaopt.space.encoding import Encode
from gaopt.space.steps import SelectColumns


class Decoder:
    """Builds models. A parameter that a candidate leaves out keeps the learner's default."""

    def __init__(self, learner: Learner, numeric: tuple[bool, ...], seed: int) -> None:
        self.learner, self._numeric = learner, numeric
        self._defaults = learner.estimator.get_params()
        unseeded = (
            name
            for name, value in self._defaults.items()
            if name.rpartition("__")[2] == "random_state" and value is None
        )
        self._seeds = dict.fromkeys(unseeded, seed)

    def build(self, candidate: Candidate) -> Pipeline:
        """An unfitted pipeline that takes the whole table."""
        model = clone(self.learner.estimator).set_params(**{**self._seeds, **candidate.params})
        steps = [("select", SelectColumns(candidate.features))]
        numeric = tuple(self._numeric[column] for column in candidate.features)
        if self.learner.encoding:
            steps.append(("encode", Encode(self.learner.encoding, numeric)))
        if self.learner.encoding == "ordinal":
            model.set_params(categorical_features=[not is_numeric for is_numeric in numeric])
        return Pipeline([*steps, ("model", model)])

    def model_params(self, candidate: Candidate) -> Mapping[str, Any]:
        """All parameters of the pipeline's last step, without the cost of building it."""
        return {**self._defaults, **self._seeds, **candidate.params}


def fit_quietly(model: Any, data: Dataset) -> Any:
    """Fit a final model. Its failure is bad input, such as a parameter out of range."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            return model.fit(data.X, data.y)
    except Exception as error:  # The learner may be anybody's code.
        raise GaoptError(f"The learner failed: {type(error).__name__}: {error}") from error
