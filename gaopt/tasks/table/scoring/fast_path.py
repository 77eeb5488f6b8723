"""Scoring candidates of a compiled learner, without a pipeline."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import Protocol, cast

import numpy as np

from gaopt.columns.encodings import CELLS
from gaopt.columns.frames import Positions
from gaopt.columns.planning import Choices, encoded
from gaopt.columns.preparing import prepare
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import Fold, LeaveOneOut
from gaopt.registry import resolve
from gaopt.search.fitting import OutOfFold
from gaopt.space.candidate import Candidate
from gaopt.space.features import Columns
from gaopt.space.space import Params
from gaopt.stats.metrics import Codes, Floats
from gaopt.tasks.table.pipelines.decoder import Decoder, Recipe
from gaopt.tasks.table.scoring.scorers import Replay, Scoring
from gaopt.tasks.table.scoring.shared_steps import Recent
from learners.table import Table as CodedTable
from learners.table import encode_columns, encode_table

KEPT_CELLS = 2**22  # In all folds together, if each leaves out one row or group.
Settings = tuple[tuple[object, ...], ...]  # For each variant, the values of the free parameters.
_building = threading.Lock()


class CompiledFold(Protocol):
    """What a learner's `fast_path` makes of a table, its training rows and its test rows."""

    def predict(self, features: Columns, params: Params, variants: Settings) -> Codes: ...

    def predict_proba(self, features: Columns, params: Params, variants: Settings) -> Floats: ...


class FastPath:
    """It keeps each fold's statistics from one candidate to the next."""

    def __init__(
        self, data: Dataset, folds: Sequence[Fold], decoder: Decoder, scoring: Scoring
    ) -> None:
        self.data, self.folds, self.decoder, self.scoring = data, folds, decoder, scoring
        self._compiled: dict[tuple[str, int | None], CompiledFold] = {}
        self._recent = Recent()

    def tallies(
        self, by_fold: Iterable[Candidate], variants: Sequence[Params], kept: OutOfFold
    ) -> Iterator[Floats]:
        """`by_fold` is one candidate for each fold: the same, or the same but for its features."""
        scoring, before = self.scoring, None
        for index, candidate, (train, test) in self._passes(by_fold):
            if candidate is not before:
                before, recipe = candidate, self.decoder.recipe(candidate)
                name, free = recipe.entrant.name, recipe.entrant.learner.free
                params = {**self.decoder.lineup.defaults[name], **recipe.params}
                settings = _free_settings(variants, free, f"{name}.", params)
            fold, features = self._fold(index, train, test, candidate, recipe)
            predicted = fold.predict(features, params, settings)
            if kept.predictions is not None:
                kept.predictions[test] = scoring.classes[predicted[0]]
            if kept.probabilities is not None:
                kept.probabilities.append(fold.predict_proba(features, params, settings[:1]))
            probabilities = cache(partial(fold.predict_proba, features, params, settings))
            if index is None and not cast(LeaveOneOut, self.folds).is_pooled:
                for others, row in self.folds:
                    yield self._tally(others, row, predicted, probabilities, row)
            else:
                yield self._tally(train, test, predicted, probabilities, slice(None))

    def _passes(self, by_fold: Iterable[Candidate]) -> Iterator[tuple[int | None, Candidate, Fold]]:
        """Each fold with its number; or, without a number, one pass that leaves out every row."""
        if isinstance(self.folds, LeaveOneOut) and self.folds.is_by_unit:
            first, *_ = by_fold = list(by_fold)
            recipe, rows = self.decoder.recipe(first), np.arange(len(self.data))
            has_path = recipe.entrant.learner.loo_path and self._is_on_table(recipe)
            if has_path and all(other.features == first.features for other in by_fold):
                return iter([(None, first, (rows, rows))])
        return zip(range(len(self.folds)), by_fold, self.folds, strict=True)

    def _tally(
        self,
        train: Positions,
        test: Positions,
        predicted: Codes,
        probabilities: Callable[[], Floats],
        part: Positions | slice,
    ) -> Floats:
        """Count each variant's answers, of which `part` is for `test`, or have a scorer judge."""
        if self.scoring.label_metric is not None:
            return self.scoring.label_metric.tally(self._table.labels[test], predicted[:, part])
        classes, seen = self.scoring.classes, np.unique(self._table.labels[train])

        def probabilities_of(variant: int) -> Floats:
            return probabilities()[variant, part][:, seen]

        models = (
            Replay(classes[seen], classes[codes], partial(probabilities_of, variant))
            for variant, codes in enumerate(predicted[:, part])
        )
        return np.array([self.scoring.tally_model(m, None, self.data.y[test]) for m in models])

    def _fold(
        self,
        index: int | None,
        train: Positions,
        test: Positions,
        candidate: Candidate,
        recipe: Recipe,
    ) -> tuple[CompiledFold, Columns]:
        """The learner's fast path for one fold, and the candidate's columns in it."""
        learner, key = recipe.entrant.learner, (recipe.entrant.name, index)
        # A fold for each row would take quadratic memory.
        is_kept = (
            index is None
            or not isinstance(self.folds, LeaveOneOut)
            or len(self.folds) * self._table.codes.size <= KEPT_CELLS
        )
        is_shared = is_kept and self._is_on_table(recipe)
        if is_shared and key in self._compiled:  # The usual case, which needs no lock.
            return self._compiled[key], candidate.features
        fold_class = resolve(learner.loo_path if index is None else learner.fast_path)
        if is_shared:
            rows = () if index is None else (train, test)
            with _building:  # Two threads would each build the first folds.
                if key not in self._compiled:
                    self._compiled[key] = fold_class(self._table, *rows)
            return self._compiled[key], candidate.features
        # Other rows or values mean other statistics, which few candidates would share.
        if recipe.sample:
            train = train[recipe.sample.rows(self.data.y[train])]
        if self._learns_nothing(recipe):
            return fold_class(self._table, train, test), candidate.features
        decoder, both = self.decoder, np.concatenate([train, test])
        cache = self._recent.for_rows((index, recipe.sample))
        prepared = prepare(decoder.plan(recipe), decoder.table, decoder.target, train, test, cache)
        codes, columns = encode_columns(np.vstack([prepared.train, prepared.test]))
        table = CodedTable(codes, columns, self._table.classes, self._table.labels[both])
        own_train, own_test = np.split(np.arange(len(both)), [len(train)])
        return fold_class(table, own_train, own_test), tuple(range(len(columns)))

    def _is_on_table(self, recipe: Recipe) -> bool:
        """Whether its folds are those of the shared table, on all their training rows."""
        return not recipe.sample and self._learns_nothing(recipe)

    def _learns_nothing(self, recipe: Recipe) -> bool:
        """Whether its plan only reads columns, which is then alike in every fold."""
        has_cells = recipe.entrant.learner.encoding is None
        return has_cells and not (recipe.represents or recipe.derives or recipe.choices.weights)

    @cached_property
    def _table(self) -> CodedTable:
        """Every column as the learner reads it."""
        decoder, rows = self.decoder, np.arange(len(self.data))
        choices = Choices(tuple(range(len(self.data.feature_names))))
        plan = encoded(decoder.schema, choices, CELLS, stays_sparse=False)
        return encode_table(prepare(plan, decoder.table, decoder.target, rows).train, self.data.y)


def _free_settings(
    variants: Sequence[Params], free: Sequence[str], prefix: str, params: Params
) -> Settings:
    """The values of the `free` parameters in each variant; `params` has those that none varies."""
    keys = [prefix + name if prefix + name in variants[0] else name for name in free]
    columns = [
        [v[key] for v in variants] if key in variants[0] else [params[key]] * len(variants)
        for key in keys
    ]
    return tuple(zip(*columns, strict=True)) or ((),)
