"""Everything that a worker needs to score a candidate."""

import warnings
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
import sklearn
from sklearn.pipeline import Pipeline

from gaopt.datasets.dataset import Dataset, take_rows
from gaopt.evaluation.folds import Fold
from gaopt.evaluation.metrics import Codes, Floats
from gaopt.evaluation.scoring import Replay, Scoring
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.catalog import import_class
from gaopt.space.decoder import Decoder, Recipe
from gaopt.space.features import Columns
from gaopt.space.space import Params
from learners.table import encode_table


class Problem:
    """Rows, folds and a learner. It keeps each fold's statistics from one candidate to the next."""

    def __init__(
        self, data: Dataset, folds: Sequence[Fold], decoder: Decoder, scoring: Scoring
    ) -> None:
        self.data, self.folds, self.decoder, self.scoring = data, folds, decoder, scoring
        self._compiled: dict[tuple[str, int], Any] = {}
        self._sklearn_config = sklearn.get_config()  # Worker processes do not inherit it.

    def is_compiled(self, candidate: Candidate) -> bool:
        """Whether `candidate` takes its learner's fast path."""
        recipe = self.decoder.recipe(candidate)
        return bool(
            recipe.learner.fold_class and not recipe.bagging and not self.scoring.needs_model
        )

    def fit(self, candidate: Candidate, variants: Sequence[Params], predictions: Any = None) -> Fit:
        """Score `candidate` with each of `variants`. A failure is a result, not an exception.

        An array given as `predictions` receives each row's label under the first variant.
        """
        score_fold = self._score_compiled if self.is_compiled(candidate) else self._score_plain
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
        (train, test), scoring = self.folds[index], self.scoring
        recipe = self.decoder.recipe(candidate)
        fold, features = self._fold(index, candidate, recipe)
        name, free = recipe.learner.name, recipe.learner.free
        params = {**self.decoder.defaults[name], **recipe.params}
        settings = _free_settings(variants, free, f"{name}.", params)
        predicted = self._scoring_codes[fold.predict(features, params, settings)]
        if predictions is not None:
            predictions[test] = scoring.classes[predicted[0]]
        if scoring.metric is not None:
            return scoring.metric.tally(self._gold[test], predicted)
        seen = np.unique(self._table.labels[train])
        shares = cache(lambda: fold.predict_proba(features, params, settings)[..., seen])
        replays = (
            Replay(self._table.classes[seen], scoring.classes[codes], lambda i=i: shares()[i])  # type: ignore[misc]
            for i, codes in enumerate(predicted)
        )
        return np.array([scoring.tally_model(model, None, self.data.y[test]) for model in replays])

    def _fold(self, index: int, candidate: Candidate, recipe: Recipe) -> tuple[Any, Columns]:
        """The learner's fast path for one fold, and the candidate's columns in it."""
        (train, test), key = self.folds[index], (recipe.learner.name, index)
        fold_class = import_class(str(recipe.learner.fold_class))
        if not recipe.sample and not recipe.represents:
            if key not in self._compiled:
                self._compiled[key] = fold_class(self._table, train, test)
            return self._compiled[key], candidate.features
        # Other rows or values mean other statistics, which few candidates would share.
        if recipe.sample:
            train = train[recipe.sample.rows(self.data.y[train])]
        if not recipe.represents:
            return fold_class(self._table, train, test), candidate.features
        steps = Pipeline(self.decoder.column_steps(candidate, recipe))
        X = steps.fit(take_rows(self.data.X, train)).transform(self.data.X)
        return fold_class(encode_table(X, self.data.y), train, test), tuple(range(X.shape[1]))

    @cached_property
    def _table(self) -> Any:
        return encode_table(self.data.X, self.data.y)

    @cached_property
    def _scoring_codes(self) -> Codes:
        return self.scoring.codes(self._table.classes)

    @cached_property
    def _gold(self) -> Codes:
        return self._scoring_codes[self._table.labels]


def _free_settings(
    variants: Sequence[Params], free: Sequence[str], prefix: str, params: Params
) -> tuple[tuple[Any, ...], ...]:
    """The values of the `free` parameters in each variant; `params` has those that none varies."""
    keys = [prefix + name if prefix + name in variants[0] else name for name in free]
    columns = [
        [v[key] for v in variants] if key in variants[0] else [params[key]] * len(variants)
        for key in keys
    ]
    return tuple(zip(*columns, strict=True)) or ((),)
