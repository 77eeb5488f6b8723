"""Choosing a blend by its candidates' out-of-fold probabilities."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from gaopt.runs.probabilities import ProbabilityStore
from gaopt.search.finish.blending import choose_blend, squared_loss
from gaopt.search.finish.judging import (
    STEPS,
    Judge,
    Mix,
    Verdict,
    blended,
    clearly_beats,
    climb,
    no_worse_than,
)
from gaopt.search.finish.shelf import Blend, Shelf
from gaopt.search.jobs import Answers, Probabilities
from gaopt.search.workers.pool import Workers
from gaopt.space.candidate import Candidate, Fit, Rule, Team
from gaopt.space.features import FeatureSpace
from gaopt.stats.metrics import Floats

NEWCOMERS = 5  # So many of the best candidates are offered a share of a blend by the user's score.


@dataclass(frozen=True, eq=False)
class Truth:
    """What a perfect candidate would answer, and how much each unit of the data counts."""

    answers: Answers
    weights: Floats | None = None
    judge: Judge | None = None

    def weighted(self, probabilities: Probabilities) -> Probabilities:
        """Scaled so that a squared loss counts each row by its weight."""
        if self.weights is None:
            return probabilities
        scale = np.sqrt(self.weights[self.answers.rows, np.newaxis])
        return (probabilities * scale).astype(np.float32)


class Library(Shelf):
    """Its team is a weighted mean of their answers."""

    def __init__(
        self,
        truth: Truth,
        workers: Workers,
        store: ProbabilityStore | None = None,
        allowed: FeatureSpace | None = None,
    ) -> None:
        super().__init__(truth.answers.probabilities, workers, store)
        self._truth = truth
        self._fits_caps = allowed.fits if allowed and allowed.is_capped else None

    def wants_answers(self, candidate: Candidate) -> bool:
        """A compiled learner would need a second pass, which only the library's members deserve."""
        return not self._workers.objective.is_compiled(candidate)

    def blend(
        self, size: int, cost: Callable[[Fit], float] = lambda _: 0, allowance: float = math.inf
    ) -> Team:
        """The blend of `size` picks with the least squared loss that costs at most the allowance.

        If that is worse out of fold than the best single candidate, it is that candidate alone.
        """
        keys = self._usable_keys()
        return self._team(keys, self._by_squared_loss(keys, size, cost, allowance))

    def scored_blend(
        self,
        size: int,
        cost: Callable[[Fit], float] = lambda _: 0,
        allowance: float = math.inf,
        has_time: Callable[[], bool] = lambda: True,
    ) -> Blend:
        """That blend, adjusted to the user's score, by which it is no worse than any member.

        A scorer may be slow, so other blends are tried only while it `has_time`.
        """
        keys, judge = self._usable_keys(), self._truth.judge
        fits, answers = [self._fits[k] for k in keys], [self._probabilities[k] for k in keys]
        squared = self._by_squared_loss(keys, size, cost, allowance)
        if judge is None or not judge.agrees(answers[0], fits[0].score):
            return Blend(self._team(keys, squared))
        costs, each = np.array([cost(fit) for fit in fits]), np.eye(len(keys))
        allowance = max(allowance, costs[squared > 0].sum())

        @cache
        def alone(place: int) -> Mix:
            own = Verdict(fits[place].score, fits[place].rule, fits[place].fold_scores)
            ruled = judge.verdict(answers[place]) if judge.adds_rule else own
            return Mix(each[place], ruled if ruled.rule and ruled.score > own.score else own)

        def weigh(weights: Floats) -> Mix | None:
            members = np.flatnonzero(weights)
            if len(members) == 1:
                return alone(int(members[0]))
            features = {column for place in members for column in fits[place].candidate.features}
            is_allowed = len(members) <= size and costs[members].sum() <= allowance
            if not is_allowed or (self._fits_caps and not self._fits_caps(features)):
                return None
            verdict = judge.verdict(blended(weights, answers))
            return Mix(weights, verdict) if math.isfinite(verdict.score) else None

        def in_time(weights: Floats) -> Mix | None:
            return weigh(weights) if has_time() else None

        mix = weigh(squared) or alone(0)
        if judge.steers_blend:
            start = max(mix, alone(0), key=_score)
            mix = climb(start, [squared, *each[:NEWCOMERS]], STEPS, in_time)
        rivals = [alone(place) for place in np.flatnonzero(mix.weights).tolist()]
        # The squared error may shun what the score rewards, such as a learner's class weights.
        if clearly_beats(alone(0).verdict, mix.verdict):
            rivals.append(alone(0))
        weights, verdict = no_worse_than(max(rivals, key=_score), mix, in_time)
        warnings = judge.warnings(blended(weights, answers), verdict)
        return Blend(self._team(keys, weights, verdict.rule), verdict.score, warnings)

    def _by_squared_loss(
        self, keys: Sequence[str], size: int, cost: Callable[[Fit], float], allowance: float
    ) -> Floats:
        fits = [self._fits[key] for key in keys]
        answers = [self._truth.weighted(self._probabilities[key]) for key in keys]
        truth = self._truth.weighted(self._truth.answers.probabilities)
        picks = choose_blend(
            answers,
            truth,
            size,
            [cost(fit) for fit in fits],
            allowance,
            [fit.candidate.features for fit in fits],
            self._fits_caps,
        )
        # An allowance can leave only weak candidates. Being late is then the smaller evil.
        if squared_loss(picks, answers, truth) > squared_loss({0: size}, answers, truth):
            picks = Counter({0: size})
        return np.array([picks[place] / size for place in range(len(keys))])

    def _team(self, keys: Sequence[str], weights: Floats, rule: Rule | None = None) -> Team:
        chosen = [place for place in np.argsort(-weights, kind="stable") if weights[place]]
        self._members = {keys[place] for place in chosen}
        members = [self._fits[keys[place]].candidate for place in chosen]
        return Team(members, weights[chosen].tolist(), rule)


def _score(mix: Mix) -> float:
    return mix.verdict.score
