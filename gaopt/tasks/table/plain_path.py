"""Scoring candidates by fitting their pipelines, as any learner allows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from time import perf_counter
from typing import Any

import numpy as np
import sklearn

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import Fold
from gaopt.datasets.units import Positions
from gaopt.search.fitting import OutOfFold
from gaopt.search.quiet import ignoring
from gaopt.space.candidate import Candidate
from gaopt.space.space import Params
from gaopt.stats.metrics import Floats
from gaopt.tasks.table.committee import shares_of
from gaopt.tasks.table.decoder import Decoder
from gaopt.tasks.table.requests import Request, for_rows
from gaopt.tasks.table.scoring import Scoring


class PlainPath:
    def __init__(
        self,
        data: Dataset,
        folds: Sequence[Fold],
        decoder: Decoder,
        scoring: Scoring,
        sklearn_config: Mapping[str, Any],
    ) -> None:
        self.data, self.folds, self.decoder, self.scoring = data, folds, decoder, scoring
        self._request, self._config = Request.of(data), sklearn_config
        self._more = {
            name: (Scoring(wanted, data.y), params)
            for name, (wanted, params) in self._request.more_scores.items()
        }

    def tallies(
        self, by_fold: Iterable[Candidate], variants: Sequence[Params], kept: OutOfFold
    ) -> Iterator[Floats]:
        X, y, request = self.data.X, self.data.y, self._request
        for candidate, (train, test) in zip(by_fold, self.folds, strict=True):
            # Bad settings are what a search is there to meet.
            with sklearn.config_context(**self._config), ignoring(Warning):
                model, params = self.decoder.build(candidate), for_rows(request.fit, train, len(y))
                model.fit(request.rows(X, train, train), y[train], **params)
                tally = self._score(model, request.rows(X, test, train), test, kept)
            yield tally[np.newaxis]

    def weighted(self, shares: Any, rows: Positions) -> Any:
        """Scaled so that a blend's squared loss counts each row by its weight."""
        if (weights := self._request.score.get("sample_weight")) is None:
            return shares
        return shares * np.sqrt(np.asarray(weights, float))[rows, np.newaxis]

    def _score(self, model: Any, X: Any, test: Positions, kept: OutOfFold) -> Floats:
        y, count, started = self.data.y[test], len(self.data), perf_counter()
        if kept.predictions is not None:
            kept.predictions[test] = model.predict(X)
        if kept.shares is not None:
            kept.shares.append(self.weighted(shares_of(model, X, self.scoring.classes), test))
        tally = self.scoring.tally_model(model, X, y, **for_rows(self._request.score, test, count))
        for name, (scoring, params) in self._more.items():
            score = scoring.score(model, X, y, **for_rows(params, test, count))
            kept.note({f"test_{name}": score})
        if self._request.is_timed:
            kept.note({"score_time": perf_counter() - started})
        return tally
