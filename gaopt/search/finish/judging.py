"""The user's score of out-of-fold answers, and the blend that it prefers."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from gaopt.search.jobs import Probabilities
from gaopt.space.candidate import Rule
from gaopt.stats.metrics import Codes, Floats

Answered = Floats | Probabilities
STEPS = (1 / 2, 1 / 3, 1 / 4, 1 / 5)  # The share of the blend that each round may give away.
RETREAT = (0.15, 0.3, 0.45, 0.6, 0.8)  # The shares that a best member is offered, in turn.
MOST_LEANING = 0.5  # If that leaves it a larger weight, all the members are offered
NUDGES = (0.1, 0.2, 0.1, 0.3, 0.1, 0.2)  # these shares.


class Verdict(NamedTuple):
    """What a model with these answers would score in the search, and under which rule."""

    score: float
    rule: Rule | None = None
    fold_scores: tuple[float, ...] = ()
    decided: Codes | None = None  # The class that was scored for each row.


class Judge(Protocol):
    """Scores answers as the search scores candidates, without training anything."""

    @property
    def steers_blend(self) -> bool:
        """Whether the score is a better guide to a blend's weights than the squared error is."""

    @property
    def adds_rule(self) -> bool:
        """Whether a candidate may get a rule that its fit's score does not include."""

    def verdict(self, answered: Answered) -> Verdict:
        """Its score is NaN if the scorer fails."""

    def agrees(self, answers: Answered, score: float) -> bool:
        """Whether a candidate's answers explain its score. A scorer may look at more than those."""

    def warnings(self, answers: Answered, verdict: Verdict) -> list[str]:
        """What makes such a model useless."""


class Mix(NamedTuple):
    """A weight for each candidate of a library, and the verdict on that blend."""

    weights: Floats
    verdict: Verdict


Weigh = Callable[[Floats], Mix | None]  # None for a blend that is not allowed, or has no score.


def climb(
    start: Mix,
    newcomers: Sequence[Floats],
    shares: Sequence[float],
    weigh: Weigh,
    goal: float = math.inf,
) -> Mix:
    """Give each share in turn to the newcomer that raises the score most, up to the `goal`."""
    best = start
    for share in shares:
        before = best
        for newcomer in newcomers:
            mix = weigh((1 - share) * before.weights + share * newcomer)
            if mix and mix.verdict.score >= goal:
                return mix
            if mix and mix.verdict.score > best.verdict.score + 1e-12:
                best = mix
    return best


def no_worse_than(member: Mix, blend: Mix, weigh: Weigh) -> Mix:
    """The blend, changed as little as it takes to score as well as its best member.

    That member's score is partly luck, so leaning on it is the last resort.
    """
    goal = member.verdict.score
    if blend.verdict.score >= goal:
        return blend
    moved = (weigh((1 - share) * blend.weights + share * member.weights) for share in RETREAT)
    leaning = next((mix for mix in moved if mix and mix.verdict.score >= goal), member)
    if leaning.weights.max() <= MOST_LEANING:
        return leaning
    members = np.eye(len(blend.weights))[blend.weights > 0]
    shifted = climb(blend, list(members), NUDGES, weigh, goal)
    return shifted if shifted.verdict.score >= goal else leaning


def clearly_beats(one: Verdict, other: Verdict) -> bool:
    """By more than two standard errors over the folds, or on the only fold."""
    gaps = np.subtract(one.fold_scores, other.fold_scores)
    error = gaps.std(ddof=1) / np.sqrt(len(gaps)) if len(gaps) > 1 else 0.0
    return bool(one.score - other.score > 2 * error)


def blended(weights: Floats, answers: Sequence[Probabilities]) -> Floats:
    """The weighted mean of the candidates' answers."""
    pairs = zip(weights, answers, strict=True)
    return np.sum([weight * own.astype(float) for weight, own in pairs if weight], axis=0)
