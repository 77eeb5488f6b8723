"""From the outcomes of all searches to scores, intervals and p-values. Only test units count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import sparse

from gaopt.columns.frames import Positions
from gaopt.datasets.units import Data
from gaopt.runs.records import (
    DatasetFindings,
    Diagnosis,
    FoldWinner,
    Interval,
    OverallFindings,
    Pair,
    SystemSummary,
    UntestedPair,
)
from gaopt.search.failures import Failures
from gaopt.search.methods import METHODS
from gaopt.stats import significance
from gaopt.stats.display import direction, is_fraction, reported, reported_gap, reported_interval
from gaopt.stats.intervals import (
    Estimate,
    estimates,
    score_interval,
    t_interval,
    too_few_groups,
    why_untested,
)
from gaopt.stats.metrics import UNBOUNDED, Floats, Metric, Tallies
from gaopt.stats.resampling import Units
from gaopt.stats.scorer_bootstrap import Sample
from gaopt.studies.comparison.design import Design
from gaopt.tasks.options import Setup

Summaries = Mapping[str, SystemSummary]


@dataclass(frozen=True)
class Outcome:
    """One search, and what its winner did on the outer test units."""

    winner: FoldWinner
    positions: Positions
    n_trained: int
    metric: Metric
    tallies: Tallies
    scores: Floats  # The test score; or, for a t-test on one test set, that of each part.
    estimate: Estimate | None  # Under a scorer with one test set.
    failures: Failures
    front: Mapping[float, "Outcome"] = field(default_factory=dict)  # By size or cost.


class Evidence:
    """Each system's tallies `[seed][unit]` and scores `[seed, fold or part]` on a data set."""

    def __init__(
        self, data: Data, systems: Mapping[str, Sequence[Outcome]], design: Design, scoring: str
    ) -> None:
        self.outcomes, self.design, self._whole = systems, design, data
        outcomes = [outcome for own in systems.values() for outcome in own]
        self._metric, self._seeds, self._scoring = outcomes[0].metric, design.seeds, scoring
        # A split by time never tests the earliest units.
        self.tested = np.unique(np.concatenate([outcome.positions for outcome in outcomes]))
        groups = design.tested(data).groups
        self.groups = None if groups is None else groups[self.tested]
        self._is_nested = design.folds_of(data) is not None
        self._data = design.tested(data)
        overlap = sum(len(o.positions) for o in outcomes) / sum(o.n_trained for o in outcomes)
        self._overlap = overlap if design.folds_of(data) else 0.0
        self._tallies = {
            name: [self._pool(name, seed) for seed in self._seeds]
            for name in self.outcomes
            if self._metric.by_unit
        }

    def about(self, systems: Mapping[str, Sequence[Outcome]]) -> "Evidence":
        """The evidence on other systems, which were tested on the same units."""
        return Evidence(self._whole, systems, self.design, self._scoring)

    def summary(self, name: str) -> SystemSummary:
        """One system's scores, interval and work, over all seeds and folds."""
        winners = [outcome.winner for outcome in self.outcomes[name]]
        scoring = self._scoring
        interval: Interval
        if self._metric.by_unit:
            repeats = self._tallies[name]
            score = float(self._metric.value(sparse.vstack(repeats).sum(axis=0)))
            interval = score_interval(self._metric, repeats, self.groups, self._seeds[0])
        else:
            score = direction(scoring) * _mean([winner["test_score"] for winner in winners])
            interval = self._estimate(name, score).interval()
            if self._is_nested and not too_few_groups(self.groups):
                folds, bounds = self._scores(name), self._metric.bounds
                interval = t_interval(score, folds, self._overlap, bounds) or interval
        score = reported(score, scoring)
        search_score = _mean([winner["search_score"] for winner in winners])
        return {
            "learner": winners[0]["learner"],
            "method": winners[0]["method"],
            "search_score": search_score,
            "test_score": score,
            "interval": reported_interval(interval, scoring),
            "optimism": direction(scoring) * (search_score - score),
            "n_features": _mean([len(winner["features"]) for winner in winners]),
            "fits": sum(winner["fits"] for winner in winners),
            "seconds": sum(winner["seconds"] for winner in winners),
        }

    def gap(self, test: str, a: str, b: str) -> Interval:
        """The interval of a's score less b's, on the evidence that the test goes by."""
        if too_few_groups(self.groups):
            return None
        if self._metric.by_unit:
            first, second = self._counted[a], self._counted[b]
        else:
            first, second = (self._estimate(n, float(self._scores(n).mean())) for n in (a, b))
        gap = first - second
        if test in ("mcnemar", "randomisation", "bootstrap"):
            return gap.interval()
        differences = self._scores(a) - self._scores(b)
        overlap = 0.0 if test == "t" else self._overlap
        bounds = gap.leeway.bounds or UNBOUNDED
        return t_interval(gap.value, differences, overlap, bounds) or gap.interval()

    def p_value(self, test: str, a: str, b: str) -> float | None:
        """For the difference between two systems, before any correction. None if it cannot run."""
        if too_few_groups(self.groups) or len(self.tested) < 2:
            return None
        if test == "bootstrap":
            first, second = (self._estimate(n, float(self._scores(n).mean())) for n in (a, b))
            return (first - second).p_value()
        if test == "mcnemar":
            return significance.mcnemar(*(self._tallies[n][0].toarray()[:, 0] > 0 for n in (a, b)))
        if test == "randomisation":
            units = Units.of([self._tallies[a], self._tallies[b]], self.groups)
            return significance.randomisation(self._metric, units, self._seeds[0])
        differences = self._scores(a) - self._scores(b)
        if not np.isfinite(differences).all():
            return None  # Too few test units to score in parts.
        if test == "5x2cv-t":
            return significance.five_by_two_t(differences)
        if test == "5x2cv-f":
            return significance.five_by_two_f(differences)
        return significance.paired_t(differences, self._overlap if test == "corrected-t" else 0.0)

    @cached_property
    def _counted(self) -> dict[str, Estimate]:
        """Each system's counted score, all on the same resamples."""
        systems = list(self._tallies.values())
        found = estimates(self._metric, systems, self.groups, self._seeds[0])
        return dict(zip(self._tallies, found, strict=True))

    def _estimate(self, name: str, score: float) -> Estimate:
        """Under a scorer. Outer folds are not resampled: this is for when they all score alike."""
        if resampled := [o.estimate for o in self.outcomes[name] if o.estimate]:
            return Estimate.mean_of(resampled)
        sample = Sample(self._data.strata[self.tested], self.groups)
        leeway = sample.leeway(score, self._metric.bounds)
        count = 0 if too_few_groups(self.groups) else len(self.tested)
        return Estimate(score, np.array([score]), leeway, count)

    def _pool(self, name: str, seed: int) -> Tallies:
        """The tallies of one seed's outer folds, back in the order of the units."""
        own = [outcome for outcome in self.outcomes[name] if outcome.winner["seed"] == seed]
        order = np.argsort(np.concatenate([outcome.positions for outcome in own]))
        return sparse.vstack([outcome.tallies for outcome in own], format="csr")[order]

    def _scores(self, name: str) -> Floats:
        scores = np.reshape([o.scores for o in self.outcomes[name]], (len(self._seeds), -1))
        # Seeds that are scored on the very same units are no further observations.
        first, *others = (o.positions for o in self.outcomes[name] if o.winner["fold"] == 1)
        return (
            scores.mean(axis=0) if all(np.array_equal(first, each) for each in others) else scores
        )


def analyse(
    data: Data,
    features: Sequence[str],
    outcomes: Sequence[Outcome],
    evidence: Evidence,
    test: str,
    setup: Setup,
) -> DatasetFindings:
    """How the methods' winners compare on one data set."""
    scoring = setup.scoring_name
    methods = {name: evidence.summary(name) for name in evidence.outcomes}
    p_values = {pair: evidence.p_value(test, *pair) for pair in _rivals(methods)}
    tested = {pair: p_value for pair, p_value in p_values.items() if p_value is not None}
    gaps = {pair: reported_gap(evidence.gap(test, *pair), scoring) for pair in tested}
    reason = why_untested(evidence.groups, setup.task_type.unit)
    untested: list[UntestedPair] = [
        {"a": a, "b": b, "difference": _difference(methods, a, b), "not_tested": reason}
        for a, b in p_values
        if (a, b) not in tested
    ]
    return {
        "rows": len(data),
        "test_rows": len(evidence.tested),
        "outer_folds": evidence.design.folds_of(data),
        "feature_names": list(features),
        "significance_test": test,
        "methods": methods,
        "pairs": _pairs(methods, tested, gaps),
        "untested_pairs": untested,
        "diagnosis": diagnose(methods, scoring),
        "searches": [outcome.winner for outcome in outcomes],
    }


def across_datasets(datasets: Mapping[str, DatasetFindings], scoring: str) -> OverallFindings:
    """The figures of the one data set; or means over several, tested with a set as the unit."""
    first, *others = datasets.values()
    test, methods, pairs = first["significance_test"], first["methods"], first["pairs"]
    friedman, untested = None, first.get("untested_pairs", [])
    if others:
        each = {name: [one["methods"][name] for one in datasets.values()] for name in methods}
        scores = {name: np.array([one["test_score"] for one in each[name]]) for name in each}
        test, methods = "wilcoxon", {name: _overall(each[name]) for name in each}
        gaps = {(a, b): scores[a] - scores[b] for a, b in _rivals(methods)}
        p_values = {pair: significance.wilcoxon(gap) for pair, gap in gaps.items()}
        bounds = (-1.0, 1.0) if is_fraction(scoring) else UNBOUNDED
        intervals = {pair: t_interval(gap.mean(), gap, bounds=bounds) for pair, gap in gaps.items()}
        pairs, untested = _pairs(methods, p_values, intervals), []
        if len(methods) > 2:
            friedman = significance.friedman(np.column_stack(list(scores.values())))
    return {
        "significance_test": test,
        "methods": methods,
        "pairs": pairs,
        "untested_pairs": untested,
        "diagnosis": diagnose(methods, scoring),
        "friedman_p_value": friedman,
    }


def _overall(summaries: Sequence[SystemSummary]) -> SystemSummary:
    return {
        **summaries[0],
        "search_score": _mean([each["search_score"] for each in summaries]),
        "test_score": _mean([each["test_score"] for each in summaries]),
        "interval": None,
        "optimism": _mean([each["optimism"] for each in summaries]),
        "n_features": _mean([each["n_features"] for each in summaries]),
        "fits": sum(each["fits"] for each in summaries),
        "seconds": sum(each["seconds"] for each in summaries),
    }


def diagnose(methods: Summaries, scoring: str = "accuracy") -> Diagnosis | None:
    """Daelemans and Hoste's question: does tuning move a learner more than switching does?"""
    scores: dict[str, dict[str, float]] = {}
    for summary in methods.values():
        if not METHODS[summary["method"]].is_floor:
            scores.setdefault(summary["learner"], {})[summary["method"]] = summary["test_score"]
    if len(scores) < 2:
        return None
    names = list(next(iter(scores.values())))
    table = direction(scoring) * np.array(
        [[row[name] for name in names] for row in scores.values()]
    )
    leads = table[:, np.newaxis] - table[np.newaxis]
    return {
        "ranges": dict(zip(scores, np.ptp(table, axis=1).tolist(), strict=True)),
        "gaps": dict(zip(names, np.ptp(table, axis=0).tolist(), strict=True)),
        "leaders": {name: list(scores)[i] for name, i in zip(names, table.argmax(0), strict=True)},
        "ranking_flips": bool(((leads > 0).any(axis=2) & (leads < 0).any(axis=2)).any()),
    }


def _rivals(methods: Summaries) -> list[tuple[str, str]]:
    """Pairs that differ in one thing, the later method first."""
    return [
        (a, b)
        for b, a in combinations(methods, 2)
        if METHODS[methods[b]["method"]].is_floor
        or methods[a]["method"] == methods[b]["method"]
        or methods[a]["learner"] == methods[b]["learner"]
    ]


def _pairs(
    methods: Summaries,
    p_values: Mapping[tuple[str, str], float],
    gaps: Mapping[tuple[str, str], Interval],
) -> list[Pair]:
    adjusted = significance.holm(list(p_values.values()))
    return [
        {
            "a": a,
            "b": b,
            "difference": _difference(methods, a, b),
            "difference_interval": gaps[a, b],
            "unadjusted_p_value": p_values[a, b],
            "p_value": p_value,
            "significant": p_value < significance.ALPHA,
        }
        for (a, b), p_value in zip(p_values, adjusted, strict=True)
    ]


def _difference(methods: Summaries, a: str, b: str) -> float:
    return methods[a]["test_score"] - methods[b]["test_score"]


def _mean(values: Sequence[float]) -> float:
    return float(np.mean(values))
