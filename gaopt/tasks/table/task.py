"""Everything that a worker needs to score a candidate."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import sklearn
from sklearn.pipeline import Pipeline

from gaopt.datasets.dataset import Dataset, take_rows
from gaopt.datasets.folds import Fold
from gaopt.search.racing import is_hopeless
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.features import Columns
from gaopt.space.space import Params
from gaopt.stats.metrics import Codes, Floats
from gaopt.tasks.table.catalog import import_class
from gaopt.tasks.table.decoder import Decoder, Recipe
from gaopt.tasks.table.scoring import Replay, Scoring
from learners.table import encode_table

_building = threading.Lock()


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
        return self._is_fast(self.decoder.recipe(candidate))

    def fit(
        self,
        candidate: Candidate,
        variants: Sequence[Params],
        leader: Sequence[float] = (),
        predictions: Any = None,
    ) -> Fit:
        """Score `candidate` with each of `variants`. A failure is a result, not an exception.

        With a `leader`'s fold scores, a hopeless candidate is dropped early. An array given as
        `predictions` receives each row's label under the first variant.
        """
        by_fold = []
        try:
            recipe = self.decoder.recipe(candidate)
            tally_folds = self._fast_tallies if self._is_fast(recipe) else self._plain_tallies
            for tally in tally_folds(candidate, recipe, variants, predictions):
                by_fold.append(tally)
                if leader and len(by_fold) < len(self.folds):
                    so_far = self.scoring.value(np.array(by_fold))
                    if is_hopeless(so_far, leader):
                        return _dropped(candidate, variants, so_far, leader)
        except (Exception, SystemExit) as error:
            return Fit(candidate, error=f"{type(error).__name__}: {error}")
        tallies = np.array(by_fold)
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

    def _is_fast(self, recipe: Recipe) -> bool:
        return bool(recipe.learner.fold_class) and not (recipe.bagging or self.scoring.needs_model)

    def _plain_tallies(
        self, candidate: Candidate, _: Recipe, _variants: Sequence[Params], predictions: Any
    ) -> Iterator[Floats]:
        X, y, unfitted = self.data.X, self.data.y, self.decoder.build(candidate)
        for train, test in self.folds:
            with sklearn.config_context(**self._sklearn_config), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # Bad settings are what a search is there to meet.
                model = sklearn.clone(unfitted).fit(take_rows(X, train), y[train])
                if predictions is not None:
                    predictions[test] = model.predict(take_rows(X, test))
                tally = self.scoring.tally_model(model, take_rows(X, test), y[test])
            yield tally[np.newaxis]

    def _fast_tallies(
        self, candidate: Candidate, recipe: Recipe, variants: Sequence[Params], predictions: Any
    ) -> Iterator[Floats]:
        name, scoring = recipe.learner.name, self.scoring
        params = {**self.decoder.defaults[name], **recipe.params}
        settings = _free_settings(variants, recipe.learner.free, f"{name}.", params)
        for index, (_, test) in enumerate(self.folds):
            fold, features = self._fold(index, candidate, recipe)
            predicted = fold.predict(features, params, settings)
            if predictions is not None:
                predictions[test] = scoring.classes[predicted[0]]
            if scoring.metric is not None:
                yield scoring.metric.tally(self._table.labels[test], predicted)
            else:
                shares = cache(partial(fold.predict_proba, features, params, settings))
                yield self._replay(index, predicted, shares)

    def _replay(self, index: int, predicted: Codes, shares: Callable[[], Floats]) -> Floats:
        """Have a scikit-learn scorer judge each variant's answers."""
        (train, test), classes = self.folds[index], self.scoring.classes
        seen = np.unique(self._table.labels[train])

        def shares_of(variant: int) -> Floats:
            return shares()[variant][:, seen]

        models = (
            Replay(classes[seen], classes[codes], partial(shares_of, variant))
            for variant, codes in enumerate(predicted)
        )
        return np.array([self.scoring.tally_model(m, None, self.data.y[test]) for m in models])

    def _fold(self, index: int, candidate: Candidate, recipe: Recipe) -> tuple[Any, Columns]:
        """The learner's fast path for one fold, and the candidate's columns in it."""
        (train, test), key = self.folds[index], (recipe.learner.name, index)
        is_shared = not recipe.sample and not recipe.represents
        if is_shared and key in self._compiled:  # The usual case, which needs no lock.
            return self._compiled[key], candidate.features
        fold_class = import_class(str(recipe.learner.fold_class))
        if is_shared:
            with _building:  # Two threads would each build the first folds.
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


def _dropped(
    candidate: Candidate, variants: Sequence[Params], scores: Floats, leader: Sequence[float]
) -> Fit:
    best = int(scores.mean(axis=0).argmax())
    gap = np.mean(leader[: len(scores)]) - scores[:, best].mean()
    return Fit(
        candidate.updated(variants[best]),
        fold_scores=tuple(scores[:, best].tolist()),
        estimate=float(np.mean(leader) - gap),
    )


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
