"""Scoring on the one split of a large table, where a trained model is too dear to throw away."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import sklearn
from joblib import cpu_count, effective_n_jobs
from sklearn.pipeline import Pipeline

from gaopt.columns.frames import Cells
from gaopt.columns.operation import Plan
from gaopt.columns.typed import Floats
from gaopt.registry import resolve
from gaopt.search.clock import Afterwork, Clock
from gaopt.search.fitting import OutOfFold
from gaopt.search.jobs import Job, Outcome
from gaopt.search.keeping_clock import KeepingClock
from gaopt.search.options import FitOptions
from gaopt.search.quiet import ignoring
from gaopt.space.candidate import FULL_SECONDS, Candidate, Fit
from gaopt.space.space import Params
from gaopt.tasks.table.learners.growers import Grower, Plot, useful_threads
from gaopt.tasks.table.learners.sweeps import NoSweepError, Rows, from_means
from gaopt.tasks.table.pipelines.sampling import Sample, learner_params, sampled_rows
from gaopt.tasks.table.pipelines.standard import StandardPipeline, lesson_for
from gaopt.tasks.table.pipelines.steps import Prepare
from gaopt.tasks.table.requests import for_rows
from gaopt.tasks.table.scoring.objective import TableObjective

MOST_MODELS, MOST_PLOTS = 20, 2


class Prepared(NamedTuple):
    """A fitted first step, and what it makes of the split."""

    step: Prepare
    plot: Plot


class Trained(NamedTuple):
    """What a fit leaves besides its score."""

    pipeline: Pipeline
    reached: Params  # The number of trees that it kept, if it chose one.
    seconds: float  # What the learner would take for all the trees that it was allowed.


@dataclass
class Store:
    """What stays in the process that made it. It travels empty."""

    models: dict[Candidate, Pipeline] = field(default_factory=dict)
    fits: dict[Candidate, Fit] = field(default_factory=dict)  # Those of the models.
    prepared: OrderedDict[tuple[Plan, Sample | None], Prepared] = field(default_factory=OrderedDict)

    def keep(self, fit: Fit, model: Pipeline) -> None:
        """The worst model makes way, once there are too many."""
        self.fits[fit.candidate], self.models[fit.candidate] = fit, model
        if len(self.models) > MOST_MODELS:
            worst = min(self.fits.values(), key=lambda each: each.rank).candidate
            del self.fits[worst], self.models[worst]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Store, ()


class LargeObjective(TableObjective):
    """One fit at a time, a booster's on all the cores. It keeps the best models to deliver."""

    def __init__(self, *arguments: Any, may_deliver: bool) -> None:
        super().__init__(*arguments, is_preset=True)
        self._may_deliver, self._store = may_deliver, Store()
        self._deadline, self._trained = math.inf, list[Trained]()  # Of the job under way.

    def take_cores(self, options: FitOptions) -> FitOptions:
        self._costs.threads = min(effective_n_jobs(options.jobs), cpu_count())
        return replace(options, jobs=1)

    def clock(self, seconds: float | None, jobs: int, afterwork: Afterwork, blends: bool) -> Clock:
        kept = self._store.models if self._may_deliver else None
        return KeepingClock(seconds, self._costs, afterwork, blends, kept)

    def kept_models(self) -> dict[Candidate, Pipeline]:
        """The best of those that this process has trained on the split."""
        return self._store.models

    def run(self, job: Job, predictions: Cells | None = None) -> Outcome:
        """A variant is a ceiling. Without one, a booster gets the very trees of its candidate."""
        self._deadline, self._trained = job.deadline or math.inf, []
        outcome = super().run(job, predictions)
        if not outcome.fit.usable:
            return outcome
        fit, trained = outcome.fit, self._trained.pop()
        # The first fit of a table prepares it too, which says nothing about later ones.
        measures = {**fit.measures, FULL_SECONDS: [trained.seconds]}
        fit = replace(fit, candidate=fit.candidate.updated(trained.reached), measures=measures)
        if self._may_deliver:
            self._store.keep(fit, trained.pipeline)
        return replace(outcome, fit=fit)

    def fold_tallies(
        self, candidate: Candidate, variants: Sequence[Params], kept: OutOfFold
    ) -> Iterator[Floats]:
        path, (variant,), ((train, test),) = self._plain_path, variants, self.folds
        started = time.perf_counter()
        with sklearn.config_context(**path.config), ignoring(Warning):
            candidate = self._in_fold(candidate, 0).updated(variant)
            pipeline = self._decoder.build(candidate)
            plot = self._prepare(pipeline)
            rows, answers = plot.rows, self._train(pipeline, plot, candidate, variant)
            model, X = pipeline, rows.test
            if path.reads_pipeline:
                X = self._request.rows(self._data.X, test, train)
            elif answers is None:
                model = rows.for_scorer(pipeline[-1])
            else:
                model = rows.for_scorer(from_means(pipeline[-1], answers))
            if self._request.is_timed:
                kept.note({"fit_time": time.perf_counter() - started})
            tally = path.score(model, X, test, kept)
        yield np.array([tally])

    def _train(
        self, pipeline: Pipeline, plot: Plot, candidate: Candidate, variant: Params
    ) -> Floats | None:
        """Fit the last step. Return its answers for the scored rows, if they came for free."""
        model = pipeline[-1]
        rows, learner = plot.rows, self._decoder.lineup.sort_genes(candidate)[0].learner
        if (
            variant
            and learner.large
            and learner.large.grower
            and not self._request.has_learners_params
        ):
            grow: Grower = resolve(learner.large.grower)
            with suppress(NoSweepError):
                grown = grow(model, plot, self._deadline, useful_threads(self._costs.threads))
                ((gene, ceiling),) = variant.items()
                seconds = grown.seconds_for_a_tree * ceiling
                self._trained.append(Trained(pipeline, {gene: grown.trees}, seconds))
                return grown.answers
        started = time.time()
        model.fit(rows.X, rows.y, **rows.params)  # No learner of a preset writes into its rows.
        self._trained.append(Trained(pipeline, {}, time.time() - started))
        return None

    def _prepare(self, pipeline: Pipeline) -> Plot:
        """Fit all but the pipeline's learner, or take that from an earlier fit."""
        (train, test), y, held = self.folds[0], self._data.y, self._store.prepared
        key = pipeline[0].plan, getattr(pipeline, "sample", None)
        if key not in held:
            for other_sample in [each for each in held if each[0] == key[0]]:
                del held[other_sample]
            while len(held) >= MOST_PLOTS:
                held.popitem(last=False)
            train = train[sampled_rows(pipeline, y[train])]
            decoder, step = self._decoder, pipeline[0]
            X, unseen = step.fit_split(decoder.table, decoder.target, (train, test))
            params = for_rows(learner_params(pipeline, self._request.fit), train, len(y))
            lesson = lesson_for(pipeline, y[train], params)
            rows = Rows(X, lesson.y, lesson.params, unseen, lesson.units)
            held[key] = Prepared(step, Plot(rows, self._loss(rows)))
        held.move_to_end(key)
        pipeline.steps[0] = pipeline.steps[0][0], held[key].step
        if isinstance(pipeline, StandardPipeline):
            pipeline.units_ = held[key].plot.rows.units
        return held[key].plot

    def _loss(self, rows: Rows) -> Callable[[Floats], float]:
        """What a booster itself minimises, on the scored rows."""
        test = self.folds[0][1]
        y = self._data.y[test]
        weights = for_rows(self._request.score, test, len(self._data)).get("sample_weight")
        if self._is_quantity:
            return partial(_squared_error, rows.units.standard(y) if rows.units else y, weights)
        return partial(_log_loss, y[:, np.newaxis] == np.unique(rows.y), weights)


def _squared_error(y: Floats, weights: Any, answers: Floats) -> float:
    return float(np.average((answers - y) ** 2, weights=weights))


def _log_loss(is_true: Cells, weights: Any, answers: Floats) -> float:
    right = np.einsum("ij,ij->i", answers, is_true)
    return float(-np.average(np.log(np.maximum(right, 1e-15)), weights=weights))
