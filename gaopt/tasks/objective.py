"""What workers get: a task's way of scoring a candidate on its folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Protocol

import numpy as np

from gaopt.columns.frames import Cells, Positions
from gaopt.datasets.folds import Fold, LeaveOneOut, tested_units
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.runs.probabilities import ProbabilityStore
from gaopt.search.clock import Afterwork, Clock, Costs
from gaopt.search.finish.library import Library, Truth
from gaopt.search.finish.shelf import Shelf
from gaopt.search.fitting import OutOfFold, Pace, fit_from_tallies
from gaopt.search.jobs import Answers, Job, Outcome
from gaopt.search.options import FitOptions
from gaopt.search.workers.pool import Workers
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.features import FeatureSpace
from gaopt.space.space import Params
from gaopt.stats.metrics import Floats, Metric


class Learning(Protocol):
    """The three methods that every task has. Models and predictions take any form."""

    def train(self, candidate: Candidate, data: Any) -> Any: ...

    def predict(self, model: Any, inputs: Any) -> Any: ...

    def tally(self, data: Any, predictions: Any) -> Any: ...


@dataclass(frozen=True, eq=False)
class Exam:
    """The units that candidates are scored on, and how."""

    data: Data
    folds: Sequence[Fold]
    metric: Metric
    scoring_name: str
    is_pooled: bool  # The score counts every unit alike; or else every fold.


class CrossValidation:
    """Trains, predicts and tallies in each fold. A task that has a faster way has a subclass."""

    def __init__(self, task: Learning, exam: Exam) -> None:
        self.task, self.exam, self.folds = task, exam, exam.folds

    def run(self, job: Job, predictions: Cells | None = None) -> Outcome:
        """Score a candidate. A failure is an outcome, not an exception.

        An array given as `predictions` receives each unit's prediction by the first variant.
        """
        exam, kept = self.exam, OutOfFold(predictions, [] if self._needs_answers(job) else None)
        tallies = self.fold_tallies(job.candidate, job.variants, kept)
        if isinstance(self.folds, LeaveOneOut) and self.folds.is_pooled:
            tallies = _as_one_fold(tallies)
        pace = Pace(len(self.folds), job.deadline)
        fit = fit_from_tallies(job, tallies, exam.metric, exam.scoring_name, exam.is_pooled, pace)
        if fit.usable:
            fit = self._with_rule(job, fit, kept)
        measures = (kept.measures if fit.usable else {}) | pace.measures()
        return Outcome(replace(fit, measures=measures), self._answers(job, fit, kept))

    def fold_tallies(
        self, candidate: Candidate, variants: Sequence[Params], kept: OutOfFold
    ) -> Iterator[Floats]:
        """Yield each fold's summed tallies, as `[variant, count]`."""
        task, data = self.task, self.exam.data
        for train, test in self.folds:
            model = task.train(candidate, data.take(train))
            yield self._fold_tally(test, task.predict(model, data.take(test)), kept)

    def is_compiled(self, candidate: Candidate) -> bool:
        """Whether its fit releases the GIL, so that threads can stand in for processes."""
        return False

    def has_slow_fits(self) -> bool:
        """Whether a search should expect to afford few."""
        return True

    def warm_up(self) -> None:
        """Load or compile code, so that no clock counts that."""

    def reseeded(self, candidate: Candidate) -> list[Candidate]:
        """The same with other training seeds, where luck with the seed could pick the winner."""
        return []

    def truth(self) -> Truth:
        """What a perfect candidate would answer, which a blend aims at."""
        raise GaoptError("This task gives no probabilities that an ensemble could blend.")

    def shelf(
        self, workers: Workers, store: ProbabilityStore | None, allowed: FeatureSpace
    ) -> Shelf:
        """What keeps its candidates' answers, and makes an ensemble of them."""
        return Library(self.truth(), workers, store, allowed)

    def costs(self) -> Costs:
        """What a search needs to plan its time."""
        raise GaoptError("This task cannot tell what its fits cost, so no search can plan them.")

    def take_cores(self, options: FitOptions) -> FitOptions:
        """The options for its workers. One whose learners use the cores leaves them one job."""
        return options

    def clock(self, seconds: float | None, jobs: int, afterwork: Afterwork, blends: bool) -> Clock:
        """For a search that plans its time."""
        return Clock(seconds, self.costs(), jobs, afterwork, blends)

    def _needs_answers(self, job: Job) -> bool:
        return job.wants_answers

    def _with_rule(self, job: Job, fit: Fit, kept: OutOfFold) -> Fit:
        """The fit as it scores with its decision rule, which goes among the measures."""
        return fit

    def _tested_rows(self) -> Positions:
        return np.concatenate(tested_units(self.folds))

    def _answers(self, job: Job, fit: Fit, kept: OutOfFold) -> Answers | None:
        if not (job.wants_answers and kept.probabilities and fit.usable):
            return None
        best = [*map(job.candidate.updated, job.variants)].index(fit.candidate)
        if best >= len(kept.probabilities[0]):  # A fast path keeps only the first variant's.
            return None
        own = [fold[best] for fold in kept.probabilities]
        return Answers(self._tested_rows(), np.concatenate(own, dtype=np.float32))

    def _fold_tally(self, test: Positions, predicted: Any, kept: OutOfFold) -> Floats:
        for position, prediction in zip(test, predicted, strict=True):
            if kept.predictions is not None:
                kept.predictions[position] = prediction
        tallies = checked_tallies(self.task, self.exam.data.take(test), predicted)
        return tallies.sum(axis=0)[np.newaxis]


def checked_tallies(task: Learning, data: Data, predictions: object) -> Floats:
    """The task's tallies as `[unit, count]`. Another shape is refused."""
    tallies = np.asarray(task.tally(data, predictions), dtype=float)
    if tallies.ndim != 2 or len(tallies) != len(data):
        raise GaoptError(f"Expected {len(data)} tallies, one a unit; got {tallies.shape}.")
    return tallies


def _as_one_fold(tallies: Iterator[Floats]) -> Iterator[Floats]:
    """Their sum, so that a fit does not keep a score for each unit."""
    yield reduce(np.add, tallies)
