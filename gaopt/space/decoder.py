"""From a candidate to the scikit-learn pipeline that it stands for."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from gaopt.space.candidate import Candidate
from gaopt.space.catalog import Learner
from gaopt.space.steps import SelectColumns


class Decoder:
    """Builds models. A parameter that a candidate leaves out keeps the learner's default."""

    def __init__(self, learner: Learner, seed: int) -> None:
        self.learner = learner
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
        return Pipeline([("select", SelectColumns(candidate.features)), ("model", model)])

    def model_params(self, candidate: Candidate) -> Mapping[str, Any]:
        """All parameters of the pipeline's last step, without the cost of building it."""
        return {**self._defaults, **self._seeds, **candidate.params}
