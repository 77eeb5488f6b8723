"""Scoring candidates by fitting their pipelines, as any learner allows."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from time import perf_counter

import numpy as np
import sklearn

from gaopt.columns.frames import AnyTable, Positions
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import Fold
from gaopt.models.heads.estimators import scores_of
from gaopt.models.heads.head import Estimator
from gaopt.models.heads.units import Units
from gaopt.search.fitting import OutOfFold
from gaopt.search.quiet import ignoring
from gaopt.space.candidate import Candidate
from gaopt.space.space import Params
from gaopt.stats.metrics import Floats
from gaopt.tasks.table.learners.sweeps import NoSweepError, Rows, Settings, sweep_of
from gaopt.tasks.table.pipelines.decoder import Decoder
from gaopt.tasks.table.requests import Request, for_rows
from gaopt.tasks.table.scoring.scorers import Scoring
from gaopt.tasks.table.scoring.shared_steps import SharedSteps, split_learner

SETTING = "setting"  # With its place among a fit's free settings, it names their fold scores.


class PlainPath:
    """Scores candidates by fitting real estimators, which works for every learner and score."""

    def __init__(
        self,
        data: Dataset,
        folds: Sequence[Fold],
        decoder: Decoder,
        scoring: Scoring,
        sklearn_config: Mapping[str, object],
    ) -> None:
        self.data, self.folds, self.decoder, self.scoring = data, folds, decoder, scoring
        self._request, self.config = Request.of(data), sklearn_config
        self.more = {
            name: (Scoring(wanted, data.y), params)
            for name, (wanted, params) in self._request.more_scores.items()
        }
        # A user's function may look at any part of the whole pipeline.
        scorings = [scoring, *(more for more, _ in self.more.values())]
        self._shared = None if any(one.needs_model for one in scorings) else SharedSteps(decoder)

    @property
    def is_needed(self) -> bool:
        """Whether the score or the caller needs a fitted estimator, which no fast path has."""
        return self.scoring.needs_model or self._request.needs_model

    @property
    def reads_pipeline(self) -> bool:
        """Whether a score needs the whole pipeline, and not only its learner's answers."""
        return self._shared is None

    def free_parameters(self, estimator: Estimator) -> list[str]:
        """Those of a learner whose every value one fit can score."""
        _, prefix, last = split_learner(estimator, self._request)
        is_simple = self._shared and not self.more and self._request.fit.keys() <= {"sample_weight"}
        sweep = sweep_of(last) if is_simple else None
        return [prefix + name for name in sweep.free] if sweep else []

    def tallies(
        self, by_fold: Iterable[Candidate], variants: Sequence[Params], kept: OutOfFold
    ) -> Iterator[Floats]:
        """Yield a fold at a time, with one tally for each variant of that fold's candidate."""
        before = None
        for index, (candidate, fold) in enumerate(zip(by_fold, self.folds, strict=True)):
            # Bad settings are what a search is there to meet.
            with sklearn.config_context(**self.config), ignoring(Warning):
                if self._shared is None:
                    tallies = [self._whole(candidate, fold, kept)]
                else:
                    if candidate is not before:
                        before = candidate
                        model = self.decoder.build(candidate.updated(variants[0]))
                        entrant, genes, others = self.decoder.lineup.sort_genes(candidate)
                        ours = entrant.name, Candidate(candidate.features, others)
                    rows = self._shared.rows(model, index, fold, ours, genes)
                    last = split_learner(model[-1], self._request)[-1]
                    tallies = self._variants(last, variants, rows, fold[1], kept)
            yield np.array(tallies)

    def _whole(self, candidate: Candidate, fold: Fold, kept: OutOfFold) -> Floats:
        (train, test), X = fold, self.data.X
        model = self.decoder.train(self.decoder.build(candidate), train)
        return self.score(model, self._request.rows(X, test, train), test, kept)

    def _variants(
        self,
        model: Estimator,
        variants: Sequence[Params],
        rows: Rows,
        test: Positions,
        kept: OutOfFold,
    ) -> list[Floats]:
        if len(variants) == 1:
            return [self.score(rows.for_scorer(rows.fitted(model)), rows.test, test, kept)]
        settings = [{re.split(r"\.|__", key)[-1]: v for key, v in one.items()} for one in variants]

        def answer(fitted: Estimator) -> list[Floats]:
            """Its tally, and its probabilities if they are wanted."""
            own = OutOfFold(probabilities=None if kept.probabilities is None else [])
            return [self.score(fitted, rows.test, test, own), *(own.probabilities or ())]

        answers: list[list[Floats] | Exception] = []
        for trained in _trainings(model, settings, rows):
            try:
                answers.append(answer(rows.for_scorer(trained())))
            except Exception as error:  # One setting may be bad, and the others good.
                answers.append(error)
        if not (sound := [one for one in answers if not isinstance(one, Exception)]):
            raise next(one for one in answers if isinstance(one, Exception))
        blank = [part * np.nan for part in sound[0]]
        filled = [blank if isinstance(one, Exception) else one for one in answers]
        tallies = [one[0] for one in filled]
        if kept.probabilities is not None:
            kept.probabilities.append(np.concatenate([one[1] for one in filled], dtype=np.float32))
        if self._request.is_timed:
            scores = self.scoring.metric.value(np.array(tallies))
            kept.note({f"{SETTING}{place}": score for place, score in enumerate(scores)})
        return tallies

    @cached_property
    def blending_units(self) -> Units:
        """A blend is chosen in single precision, which cannot hold a quantity in just any units."""
        return Units.of(self.data.y)

    def _for_blending(self, model: Estimator, X: AnyTable) -> Floats:
        if self.decoder.target.is_quantity:
            return self.blending_units.standard(scores_of(model, X, None))
        return scores_of(model, X, self.scoring.classes)

    def score(self, model: Estimator, X: AnyTable, test: Positions, kept: OutOfFold) -> Floats:
        """A fitted model's tally. `X` is what it takes of the `test` rows."""
        y, count, started = self.data.y[test], len(self.data), perf_counter()
        if kept.predictions is not None:
            kept.predictions[test] = model.predict(X)
        if kept.probabilities is not None:
            kept.probabilities.append(self._for_blending(model, X)[np.newaxis])
        tally = self.scoring.tally_model(model, X, y, **for_rows(self._request.score, test, count))
        for name, (scoring, params) in self.more.items():
            score = scoring.score(model, X, y, **for_rows(params, test, count))
            kept.note({f"test_{name}": score})
        if self._request.is_timed:
            kept.note({"score_time": perf_counter() - started})
        return tally


def _trainings(model: Estimator, settings: Settings, rows: Rows) -> list[Callable[[], Estimator]]:
    """For each setting, a way to its fitted model. A fault in a sweep is not hidden."""
    if (sweep := sweep_of(model)) and settings[0].keys() <= set(sweep.free):
        with suppress(NoSweepError):
            return [partial(_itself, fitted) for fitted in sweep.run(model, settings, rows)]
    return [partial(rows.fitted, model, **setting) for setting in settings]


def _itself(fitted: Estimator) -> Estimator:
    return fitted
