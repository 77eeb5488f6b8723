"""How often the 95% intervals cover the truth: `python -m tests.stats.coverage_study`.

Each case is a population of a million rows with two models' answers. The truth is scikit-learn's
score on all of it. Test sets are drawn from it at random, by whole groups if it has any.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn import metrics

from gaopt.stats.errors import ErrorMetric
from gaopt.stats.intervals import estimates, score_interval
from gaopt.stats.metrics import SHARE, Interval, find_metric
from gaopt.stats.scorer_bootstrap import Sample, auc_judge

POPULATION, TRIALS, SEED = 1_000_000, 400, 2024
REFERENCES = {
    "accuracy": metrics.accuracy_score,
    "f1_macro": lambda *sides: metrics.f1_score(*sides, average="macro"),
    "roc_auc": metrics.roc_auc_score,
    "rmse": lambda *sides: -metrics.root_mean_squared_error(*sides),
}


@dataclass(frozen=True)
class Case:
    title: str
    scorings: tuple[str, ...]
    units: int  # Rows, or groups.
    group_size: int = 1
    shares: tuple[float, ...] = (0.5, 0.5)
    signal: float = 2.0  # How far the true class stands out, in deviations of the noise.
    tail: float = 1000  # The noise's degrees of freedom.
    alike: float = 0.4  # The share of the noise that a group has in common.

    def population(self, rng: np.random.Generator, scoring: str, size: int) -> list[np.ndarray]:
        """The truth, and the answers of two related models. A group has one class."""
        count, width = size // self.group_size, 1 if scoring == "rmse" else len(self.shares)
        gold = rng.choice(len(self.shares), count, p=self.shares).repeat(self.group_size)
        noise = rng.standard_t(self.tail, (len(gold), width))
        if self.group_size > 1:
            common = rng.normal(size=(count, width)).repeat(self.group_size, axis=0)
            noise = np.sqrt(1 - self.alike) * noise + np.sqrt(self.alike) * common
        noises = noise, noise + 0.5 * rng.normal(size=noise.shape)
        if scoring == "rmse":
            return [np.zeros(len(gold)), *(each[:, 0] for each in noises)]
        evidence = [self.signal * np.eye(width)[gold] + each for each in noises]
        if scoring == "roc_auc":
            return [gold, *(each[:, 1] - each[:, 0] for each in evidence)]
        return [gold, *((self.signal * e + np.log(self.shares)).argmax(axis=1) for e in evidence)]


CLASSES, ERRORS = ("accuracy", "f1_macro", "roc_auc"), ("rmse",)
CASES = (
    Case("200 rows", CLASSES + ERRORS, 200),
    Case("25 rows", CLASSES + ERRORS, 25),
    Case("200 rows, 3% positive", CLASSES, 200, shares=(0.97, 0.03)),
    Case("50 rows, mostly no error", CLASSES, 50, signal=3.4),
    Case(
        "150 rows, 10 classes, 6 of them rare", CLASSES[:2], 150, shares=(0.22,) * 4 + (0.02,) * 6
    ),
    Case("30 groups of 8", CLASSES + ERRORS, 30, 8),
    Case("6 groups of 25", CLASSES + ERRORS, 6, 25),
    Case("8 groups of 10 near-copies", CLASSES + ERRORS, 8, 10, alike=0.95),
    Case("40 groups of 5, 10% positive", CLASSES, 40, 5, shares=(0.9, 0.1)),
    Case("200 rows, t(5) errors", ERRORS, 200, tail=5),
    Case("200 rows, t(3) errors", ERRORS, 200, tail=3),
)


def intervals(
    scoring: str, sides: list[np.ndarray], groups: np.ndarray | None, n_classes: int, seed: int
) -> tuple[Interval | None, Interval | None]:
    """That of the first model's score, and that of its lead over the second."""
    gold, *models = sides
    if scoring == "roc_auc":
        sample, once = Sample(gold, groups, keeps_shares=True), np.ones(len(gold), int)
        judges = [auc_judge(gold == 1, answers, None) for answers in models]
        a, b = (sample.estimate(judge(once), judge, SHARE, seed) for judge in judges)
        return a.interval(), (a - b).interval()
    metric = find_metric(scoring, range(n_classes)) or ErrorMetric(scoring)
    systems = [[metric.tally_each(gold, answers)] for answers in models]
    a, b = estimates(metric, systems, groups, seed)
    if scoring == "accuracy" and groups is None:  # Wilson's.
        return score_interval(metric, systems[0], groups, seed), (a - b).interval()
    return a.interval(), (a - b).interval()


def measure(
    case: Case, scoring: str, trials: int, seed: int, size: int = POPULATION
) -> Iterator[tuple[float, float, float]]:
    """For the score and then the difference: coverage, mean width, and the share without any."""
    rng = np.random.default_rng(seed)
    sides = case.population(rng, scoring, size)
    first, second = (REFERENCES[scoring](sides[0], answers) for answers in sides[1:])
    groups = np.arange(case.units).repeat(case.group_size) if case.group_size > 1 else None
    found = []
    for trial in range(trials):
        starts = case.group_size * rng.integers(size // case.group_size, size=(case.units, 1))
        rows = (starts + np.arange(case.group_size)).ravel()
        found.append(intervals(scoring, [s[rows] for s in sides], groups, len(case.shares), trial))
    for truth, each in zip((first, first - second), zip(*found, strict=True), strict=True):
        low, high = np.array([ends for ends in each if ends]).T
        yield np.mean((low <= truth) & (truth <= high)), np.mean(high - low), 1 - len(low) / trials


def main(cases: tuple[Case, ...] = CASES, trials: int = TRIALS, seed: int = SEED) -> None:
    print(f"| test set | {' | '.join(REFERENCES)} |\n|---{'|---' * len(REFERENCES)}|")
    for case in cases:
        cells = dict.fromkeys(REFERENCES, "")
        for scoring in case.scorings:
            score, difference = measure(case, scoring, trials, seed)
            cells[scoring] = "; ".join(
                f"{100 * c:.1f} ({w:.2f})" for c, w, _ in (score, difference)
            )
            if score[2]:
                print(f"{case.title}, {scoring}: none in {score[2]:.1%}", file=sys.stderr)
        print(f"| {case.title} | {' | '.join(cells.values())} |", flush=True)


if __name__ == "__main__":
    main()
