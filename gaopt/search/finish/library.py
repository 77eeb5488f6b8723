"""The candidates that a blend may take, with their out-of-fold probabilities."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from gaopt.errors import GaoptError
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
from gaopt.search.jobs import Answers, Job, Probabilities
from gaopt.search.workers.pool import Workers
from gaopt.space.candidate import Fit, Rule, Team
from gaopt.space.features import FeatureSpace
from gaopt.stats.metrics import Floats
from gaopt.text import digest

MOST_CANDIDATES, MOST_BYTES = 100, 2**28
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


class Blend(NamedTuple):
    """A team, with its search score unless the scorer needs more than answers to give one."""

    team: Team
    score: float | None = None
    warnings: Sequence[str] = ()


class Library:
    """Holds the best fits in a fifth of its places, and a sample of the others in the rest.

    Weaker candidates err differently, which a blend needs. Answers that came with their fit also
    go into the run's `store`, so that a resumed search need not fit them again.
    """

    def __init__(
        self,
        truth: Truth,
        workers: Workers,
        store: ProbabilityStore | None = None,
        allowed: FeatureSpace | None = None,
    ) -> None:
        self._truth, self._workers, self._store = truth, workers, store
        self._fits_caps = allowed.fits if allowed and allowed.is_capped else None
        size = truth.answers.probabilities.nbytes
        self._places = int(np.clip(MOST_BYTES // size, 5, MOST_CANDIDATES))
        self._fits: dict[str, Fit] = {}
        self._probabilities: dict[str, Probabilities] = {}
        self._members: set[str] = set()  # Of the last blend.

    def add(self, fit: Fit, number: int, answers: Answers | None, is_new: bool) -> None:
        """Offer it a place. `number` counts the search's fits from 1."""
        if not fit.usable:
            return
        key = digest([self._store.name if self._store else "", fit.candidate.to_json(), number])
        self._fits[key] = fit
        if len(self._fits) > self._places:
            # A digest is as good as a lot.
            others = self._best_first()[self._places // 5 :]
            dropped = max(others, key=lambda key: (key not in self._members, key))
            del self._fits[dropped]
            self._probabilities.pop(dropped, None)
            if self._store and is_new:
                self._store.remove(dropped)
        if answers is not None and key in self._fits:
            self._probabilities[key] = answers.probabilities
            if self._store:
                self._store.save(key, answers.probabilities)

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

    def _usable_keys(self) -> list[str]:
        """The better candidate comes first, and so wins a tie."""
        self._fetch_missing()
        known = self._probabilities
        keys = [key for key in self._best_first() if key in known and np.isfinite(known[key]).all()]
        if not keys:
            raise GaoptError("No candidate gives probabilities that an ensemble could blend.")
        return keys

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

    def _best_first(self) -> list[str]:
        return sorted(self._fits, key=lambda key: self._fits[key].rank, reverse=True)

    def _fetch_missing(self) -> None:
        """From the store, or else by fitting again."""
        shape, unstored = self._truth.answers.probabilities.shape, []
        for key in self._fits:
            if key in self._probabilities:
                continue
            if self._store and (stored := self._store.load(key, shape)) is not None:
                self._probabilities[key] = stored
            else:
                unstored.append(key)
        jobs = [Job(self._fits[key].candidate, wants_answers=True) for key in unstored]
        for key, outcome in zip(unstored, list(self._workers.run(jobs)), strict=True):
            if outcome.answers is not None:
                self._probabilities[key] = outcome.answers.probabilities


def _score(mix: Mix) -> float:
    return mix.verdict.score
