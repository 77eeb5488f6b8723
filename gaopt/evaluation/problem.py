"""Everything that a worker needs to score a candidate."""

import warnings
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
import sklearn

from gaopt.datasets.dataset import Dataset, take_rows
from gaopt.evaluation.folds import Fold
from gaopt.evaluation.metrics import Codes, Floats
from gaopt.evaluation.scoring import Replay, Scoring
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.catalog import import_class
from gaopt.space.decoder import Decoder
from gaopt.space.space import Params
from learners.table import encode_table


class Problem:
    """Rows, folds and a learner. It keeps each fold's statistics from one candidate to the next."""

    def __init__(
        self, data: Dataset, folds: Sequence[Fold], decoder: Decoder, scoring: Scoring
    ) -> None:
        self.data, self.folds, self.decoder, self.scoring = data, folds, decoder, scoring
        self.is_compiled = decoder.learner.fold_class is not None and not scoring.needs_model
        self._sklearn_config = sklearn.get_config()  # Worker processes do not inherit it.

    def fit(self, candidate: Candidate, variants: Sequence[Params], predictions: Any = None) -> Fit:
        """Score `candidate` with each of `variants`. A failure is a result, not an exception.

        An array given as `predictions` receives each row's label under the first variant.
        """
        score_fold = self._score_compiled if self.is_compiled else self._score_plain
        try:
            tallies = np.array(
                [score_fold(i, candidate, variants, predictions) for i in range(len(self.folds))]
            )
        except (Exception, SystemExit) as error:
            return Fit(candidate, error=f"{type(error).__name__}: {error}")
        scores = self.scoring.overall(tallies)
        if not np.isfinite(scores).any():
            return Fit(candidate, error=f"Its {self.scoring.name} is {scores[0]}.")
        scores[~np.isfinite(scores)] = np.nan
        best = int(np.nanargmax(scores.round(12)))
        return Fit(
            candidate.updated(variants[best]),
            float(scores[best]),
            tuple(self.scoring.value(tallies[:, best]).tolist()),
            tuple(scores.tolist()),
        )

    def _score_plain(
        self, index: int, candidate: Candidate, _: Sequence[Params], predictions: Any
    ) -> Floats:
        (train, test), X, y = self.folds[index], self.data.X, self.data.y
        with sklearn.config_context(**self._sklearn_config), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Bad settings are what a search is there to meet.
            model = self.decoder.build(candidate).fit(take_rows(X, train), y[train])
            if predictions is not None:
                predictions[test] = model.predict(take_rows(X, test))
            return self.scoring.tally_model(model, take_rows(X, test), y[test])[np.newaxis]

    def _score_compiled(
        self, index: int, candidate: Candidate, variants: Sequence[Params], predictions: Any
    ) -> Floats:
        (train, test), fold, scoring = self.folds[index], self._compiled[index], self.scoring
        params, free = self.decoder.model_params(candidate), self.decoder.learner.free
        settings = tuple(tuple(v.get(name, params[name]) for name in free) for v in variants)
        predicted = self._scoring_codes[fold.predict(candidate.features, params, settings)]
        if predictions is not None:
            predictions[test] = scoring.classes[predicted[0]]
        if scoring.metric is not None:
            return scoring.metric.tally(self._gold[test], predicted)
        seen = np.unique(self._table.labels[train])
        shares = cache(lambda: fold.predict_proba(candidate.features, params, settings)[..., seen])
        replays = (
            Replay(self._table.classes[seen], scoring.classes[codes], lambda i=i: shares()[i])  # type: ignore[misc]
            for i, codes in enumerate(predicted)
        )
        return np.array([scoring.tally_model(model, None, self.data.y[test]) for model in replays])

    @cached_property
    def _table(self) -> Any:
        return encode_table(self.data.X, self.data.y)

    @cached_property
    def _scoring_codes(self) -> Codes:
        return self.scoring.codes(self._table.classes)

    @cached_property
    def _gold(self) -> Codes:
        return self._scoring_codes[self._table.labels]

    @cached_property
    def _compiled(self) -> list[Any]:
        fold_class = import_class(str(self.decoder.learner.fold_class))
        return [fold_class(self._table, train, test) for train, test in self.folds]
