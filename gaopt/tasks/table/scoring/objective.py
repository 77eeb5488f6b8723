"""Scoring a table's candidates: on a compiled learner's fast path, or else through pipelines."""

from collections.abc import Callable, Iterator, Sequence
from time import perf_counter

import numpy as np

from gaopt.datasets.folds import LeaveOneOut
from gaopt.registry import resolve
from gaopt.search.finish.library import Truth
from gaopt.search.fitting import OutOfFold
from gaopt.search.jobs import Answers, Job
from gaopt.space.candidate import CLASS_WEIGHT, Candidate, Fit
from gaopt.space.space import Params
from gaopt.stats.metrics import Floats
from gaopt.tasks.objective import CrossValidation, Exam, Learning
from gaopt.tasks.table.requests import Request
from gaopt.tasks.table.scoring.fast_path import FastPath
from gaopt.tasks.table.scoring.judge import TableJudge
from gaopt.tasks.table.scoring.plain_path import SETTING, PlainPath
from gaopt.tasks.table.space.costs import TableCosts

_warm: set[str] = set()  # The fast paths whose kernels this process has loaded.


class TableObjective(CrossValidation):
    """It picks the path for each candidate."""

    def __init__(
        self,
        task: Learning,
        exam: Exam,
        plain_path: PlainPath,
        costs: TableCosts,
        in_fold: Callable[[Candidate, int], Candidate],
        is_quantity: bool,
        *,
        is_preset: bool,
    ) -> None:
        """`in_fold` gives a candidate the features that a fold's own screening keeps.

        A preset's candidates are scored with their decision rules.
        """
        super().__init__(task, exam)
        self._data, self._decoder = plain_path.data, plain_path.decoder
        self._scoring, self._request = plain_path.scoring, Request.of(self._data)
        self._plain_path = plain_path
        self._fast_path = FastPath(self._data, self.folds, self._decoder, self._scoring)
        self._costs, self._in_fold, self._is_quantity = costs, in_fold, is_quantity
        self._is_preset = is_preset
        self._judge = TableJudge(exam, plain_path, self._scoring, self._request.score, is_preset)

    @property
    def ranks_with_rule(self) -> bool:
        """Whether a fit's score may include a decision rule."""
        return self._is_preset and self._judge.takes_rule

    def fold_tallies(
        self, candidate: Candidate, variants: Sequence[Params], kept: OutOfFold
    ) -> Iterator[Floats]:
        by_fold = (self._in_fold(candidate, fold) for fold in range(len(self.folds)))
        path = self._fast_path if self.is_compiled(candidate) else self._plain_path
        started = perf_counter()
        for tally in path.tallies(by_fold, variants, kept):
            if self._request.is_timed:
                scoring_time = kept.measures.get("score_time", [0.0])[-1]
                kept.note({"fit_time": perf_counter() - started - scoring_time})
            yield tally
            started = perf_counter()

    def is_compiled(self, candidate: Candidate) -> bool:
        recipe = self._decoder.recipe(candidate)
        has_path = bool(recipe.entrant.learner.fast_path)
        return has_path and not (recipe.bagging or self._plain_path.is_needed)

    def has_slow_fits(self) -> bool:
        return not self.is_compiled(Candidate(tuple(range(len(self._data.feature_names)))))

    def warm_up(self) -> None:
        for entrant in self._decoder.lineup.entrants.values():
            if (path := entrant.learner.fast_path) and path not in _warm:
                # The last values, such as MVDM, need every kernel.
                params = {name: gene.grid()[-1] for name, gene in entrant.learner.genes.items()}
                type(entrant.estimator)(**params).fit([["a"], ["b"]], [0, 1]).predict([["a"]])
                _warm.add(path)
            if (path := entrant.learner.loo_path) and isinstance(self.folds, LeaveOneOut):
                resolve(path).warm_up()

    def truth(self) -> Truth:
        rows = self._tested_rows()
        y = self._data.y[rows, np.newaxis]
        if self._is_quantity:
            perfect = self._plain_path.blending_units.standard(y)
        else:
            perfect = y == self._scoring.classes
        weights = self._request.score.get("sample_weight")
        return Truth(
            Answers(rows, perfect.astype(np.float32)),
            None if weights is None else np.asarray(weights, float) / np.mean(weights),
            self._judge,
        )

    def costs(self) -> TableCosts:
        return self._costs

    def _needs_answers(self, job: Job) -> bool:
        return job.wants_answers or self.ranks_with_rule

    def _with_rule(self, job: Job, fit: Fit, kept: OutOfFold) -> Fit:
        """Of the settings that one fit scores, that with the best probabilities gets a rule."""
        if not (self.ranks_with_rule and kept.probabilities):
            return fit
        judge, folds = self._judge, kept.probabilities

        def answers_of(place: int) -> Floats:
            return np.concatenate([fold[place] for fold in folds], dtype=np.float32).astype(float)

        losses = [judge.squared_loss(answers_of(place)) for place in range(len(folds[0]))]
        if not np.isfinite(losses).any():
            return fit
        answers = answers_of(best := int(np.nanargmin(losses)))
        if not judge.agrees(answers, fit.scores[best]):
            return fit
        verdict = judge.verdict(answers)
        if verdict.rule is None or round(verdict.score, 12) <= round(fit.score, 12):
            return fit
        kept.note({CLASS_WEIGHT + label: weight for label, weight in verdict.rule.items()})
        if f"{SETTING}{best}" in kept.measures:
            kept.measures[f"{SETTING}{best}"] = list(verdict.fold_scores)
        for name, (scoring, params) in self._plain_path.more.items():
            other = TableJudge(self.exam, self._plain_path, scoring, params)
            if other.scores_labels:
                by_fold = other.verdict_on(answers, verdict.decided).fold_scores
                kept.measures[f"test_{name}"] = list(by_fold)
        scores = (*fit.scores[:best], verdict.score, *fit.scores[best + 1 :])
        candidate = job.candidate.updated(job.variants[best])
        return Fit(candidate, verdict.score, verdict.fold_scores, scores)
