"""Trying what a search has found on the units that it did not see."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from gaopt.runs.records import FoldWinner
from gaopt.search.failures import Failures
from gaopt.search.methods import Method
from gaopt.space.candidate import Fit, Team
from gaopt.stats.display import reported
from gaopt.stats.metrics import Tallies
from gaopt.studies.comparison.analysis import Outcome
from gaopt.studies.comparison.design import Split
from gaopt.studies.comparison.fronts import points_to_test
from gaopt.studies.constructing import formulas_in
from gaopt.studies.searcher import Searcher, Tuned
from gaopt.tasks.task import Task


@dataclass(frozen=True)
class Examiner:
    """For one search in one split."""

    system: str
    method: Method
    searcher: Searcher
    split: Split
    tuned: Tuned
    journal: str | None
    whole: Task | None  # With outer folds, the task on all units.
    test: str  # The significance test.
    seed: int  # For resampling.

    def outcome(self, with_front: bool) -> Outcome:
        """What its winner did; and, if wanted, the points of its front."""
        delivery, space = self.tuned.delivery, self.searcher.space(self.method)
        winner = self._try(delivery.winner, delivery.team, delivery.score)
        if not with_front or not space.allowed.units:
            return winner
        front = {}
        for fit in points_to_test(self.tuned.search.fits, space.cost):
            is_winner = list(delivery.team.members) == [fit.candidate]
            tried = winner if is_winner else self._try(fit, Team.of(fit))
            front[space.cost(fit.candidate)] = tried
        return replace(winner, front=front)

    def _try(self, fit: Fit, team: Team, score: float | None = None) -> Outcome:
        """`score` is the team's own search score, if it has one."""
        split, search, task = self.split, self.tuned.search, self.searcher.task
        trial, scoring = self.searcher.trial(team, split.test), task.setup.scoring_name
        record: FoldWinner = {
            "system": self.system,
            "learner": task.lineup.name,
            "method": self.method.name,
            "seed": split.seed,
            "fold": split.fold,
            **fit.candidate.to_json(),
            "search_score": reported(fit.score if score is None else score, scoring),
            "test_score": reported(trial.score, scoring),
            "fits": len(search.fits),
            "seconds": search.seconds,
            "journal": self.journal,
            "bred": search.has_bred,
        }
        if made := self.searcher.construction(self.method):
            record["constructed"] = formulas_in(team.members, made)
        scores, estimate = np.array([trial.score]), None
        if trial.rescoring and self.whole is None:
            estimate = trial.rescoring.estimate(self.seed)
            if self.test == "t":
                scores = trial.rescoring.part_scores()
        metric, tallies = trial.metric, trial.tallies
        if metric.by_unit and self.whole is not None:
            # The folds' tallies get pooled, and each fold's own may have other classes or centre.
            metric, tallies = self.whole.metric, self.whole.tally(split.test, trial.predictions)
            if not sparse.issparse(tallies):
                tallies = Tallies(np.asarray(tallies, dtype=float))
        trained, failures = len(split.train), Failures.of(search)
        return Outcome(
            record, split.positions, trained, metric, tallies, scores, estimate, failures
        )
