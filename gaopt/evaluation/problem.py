"""Everything that a worker needs to score a candidate."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import sklearn

from gaopt.datasets.dataset import Dataset, take_rows
from gaopt.evaluation.folds import Fold
from gaopt.evaluation.metrics import Accuracy, Codes
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.catalog import import_class
from gaopt.space.decoder import Decoder
from gaopt.space.space import Params
from learners.table import encode_table


class Problem:
    """Rows, folds and a learner. It keeps each fold's statistics from one candidate to the next."""

    def __init__(self, data: Dataset, folds: Sequence[Fold], decoder: Decoder) -> None:
        self.data, self.folds, self.decoder = data, folds, decoder
        self.metric = Accuracy()
        self.classes, self.labels = np.unique(data.y, return_inverse=True)
        self._sklearn_config = sklearn.get_config()  # Worker processes do not inherit it.

    @property
    def is_compiled(self) -> bool:
        return self.decoder.learner.fold_class is not None

    def fit(self, candidate: Candidate, variants: Sequence[Params]) -> Fit:
        """Score `candidate` with each of `variants`. A failure is a result, not an exception."""
        try:
            predictions = self.predictions(candidate, variants)
            tallies = np.array(
                [
                    self.metric.tally(self.labels[test], predicted)
                    for (_, test), predicted in zip(self.folds, predictions, strict=True)
                ]
            )
        except Exception as error:
            return Fit(candidate, error=f"{type(error).__name__}: {error}")
        scores = self.metric.value(tallies.sum(axis=0))
        best = int(np.argmax(scores))
        return Fit(
            candidate.updated(variants[best]),
            float(scores[best]),
            tuple(self.metric.value(tallies[:, best]).tolist()),
            tuple(scores.tolist()),
        )

    def predictions(self, candidate: Candidate, variants: Sequence[Params]) -> Iterator[Codes]:
        """For each fold, indices into `classes` of shape `(variants, test rows)`."""
        if self.is_compiled:
            params = self.decoder.model_params(candidate)
            free = self.decoder.learner.free
            settings = tuple(tuple(v.get(name, params[name]) for name in free) for v in variants)
            for fold in self._compiled_folds:
                yield fold.predict(candidate.features, params, settings)
            return
        for train, test in self.folds:
            with sklearn.config_context(**self._sklearn_config), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                model = self.decoder.build(candidate)
                model.fit(take_rows(self.data.X, train), self.data.y[train])
                predicted = model.predict(take_rows(self.data.X, test))
            yield np.searchsorted(self.classes, predicted)[np.newaxis]

    @cached_property
    def _compiled_folds(self) -> list[Any]:
        table = encode_table(self.data.X, self.data.y)
        fold_class = import_class(str(self.decoder.learner.fold_class))
        return [fold_class(table, train, test) for train, test in self.folds]
