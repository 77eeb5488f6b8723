"""Learning a decision rule, which is a weight for each class, from out-of-fold probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from gaopt.stats.metrics import Codes, Floats, Metric

FARTHEST = 12.0  # The logarithm of the largest weight.
SMOOTHING = 0.8  # The factor in Silverman's rule for a kernel's width.
NOISE = 1.0  # The standard errors by which a rule must beat the plain one.


class Learned(NamedTuple):
    weights: Floats  # Learned on all rows. The least is 1.
    decided: Codes  # Each row's class, by the rule that the other parts would have learned.


def decide(probabilities: Floats, weights: Floats) -> Codes:
    """Each row's class under a rule."""
    if len(weights) == 2:  # Many times as fast.
        return (probabilities[:, 1] * weights[1] > probabilities[:, 0] * weights[0]).astype(np.intp)
    return (probabilities * weights).argmax(axis=1)


@dataclass(frozen=True, eq=False)
class RuleSearch:
    """It tries rules along a few lines only, since a free weight for each class would fit noise."""

    lines: Sequence[Floats]  # Each has a number from 0 to 1 for each class: how far it is raised.
    steps: int  # Along a line.
    parts: Codes  # Each row's, counted from 0.
    tally: Callable[[Codes], Floats]  # From each row's class to `[part, count]`.
    metric: Metric
    n_rarest: int  # The rows of the rarest class, which decide how noisy a score is.

    def learn(self, probabilities: Floats) -> Learned | None:
        """The best rule, if on rows that did not choose it it beats the plain one beyond noise."""
        menus = [self._along(line, probabilities) for line in self.lines]
        rules, tallies, merits = (np.concatenate(each) for each in zip(*menus, strict=True))
        *without_part, on_all = merits.argmax(axis=0)
        plain = self.tally(probabilities.argmax(axis=1))
        if not self._beats(tallies[without_part, np.arange(len(plain))], plain):
            return None
        decided = np.zeros(len(probabilities), np.intp)
        for part, chosen in enumerate(without_part):
            rows = self.parts == part
            decided[rows] = decide(probabilities[rows], rules[chosen])
        return Learned(rules[on_all] / rules[on_all].min(), decided)

    def _along(self, line: Floats, probabilities: Floats) -> tuple[Floats, Floats, Floats]:
        """Rules, their tallies, and their merits: without each part, and last on all rows.

        A merit is a score averaged with its neighbours', as the highest peak is mostly luck.
        """
        logs, is_raised = np.log(np.maximum(probabilities, np.exp(-FARTHEST))), line == 1
        tipping_points = logs[:, ~is_raised].max(axis=1) - logs[:, is_raised].max(axis=1)
        low, lower, upper, high = np.quantile(tipping_points, [0, 0.16, 0.84, 0.99])
        distances, step = np.linspace(low - 0.1, high + 0.1, self.steps, retstep=True)
        rules = np.exp(np.outer(distances, line))
        tallies = np.array([self.tally(decide(probabilities, rule)) for rule in rules])
        total = tallies.sum(axis=1, keepdims=True)
        scores = self.metric.value(np.concatenate([total - tallies, total], axis=1))
        # A forest's zeros lie far out, and say nothing about the spread of the rest.
        width = SMOOTHING * min((upper - lower) / 2, 2) * self.n_rarest**-0.2
        merits = gaussian_filter1d(scores, max(width / step, 0.1), axis=0, mode="nearest")
        return rules, tallies, np.nan_to_num(merits, nan=-np.inf)

    def _beats(self, ruled: Floats, plain: Floats) -> bool:
        """By more than the jackknife's standard error over the parts."""
        value, totals = self.metric.value, (ruled.sum(axis=0), plain.sum(axis=0))
        gaps = value(totals[0] - ruled) - value(totals[1] - plain)
        error = gaps.std() * np.sqrt(len(gaps) - 1)
        return bool(value(totals[0]) - value(totals[1]) > NOISE * error + 1e-12)
