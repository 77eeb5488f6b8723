"""From the outcomes of all searches to scores, intervals and p-values. Only test rows count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.dataset import Dataset, Rows
from gaopt.stats import significance
from gaopt.stats.metrics import Floats
from gaopt.stats.resampling import Units, score_interval, t_interval
from gaopt.studies.comparison.design import Design
from gaopt.tasks.table.scoring import Scoring

Record = dict[str, Any]
AVERAGED = ("search_score", "test_score", "optimism", "n_features", "fits", "seconds")


@dataclass(frozen=True)
class Outcome:
    """One search, and what its winner did on the outer test rows."""

    record: Record
    rows: Rows
    predictions: NDArray[Any]
    scores: Floats  # The test score; or, under a scorer with one test set, that of each part.


class Evidence:
    """Each system's predictions `[seed, row]` and scores `[seed, fold or part]` on a data set."""

    def __init__(
        self, data: Dataset, outcomes: Sequence[Outcome], design: Design, scoring: Scoring
    ) -> None:
        self._tested, self._scoring = design.tested_rows(data), scoring
        self._seeds, self._folds = design.seeds, design.folds_of(data)
        self._overlap = 1 / (self._folds - 1) if self._folds else 0.0
        self._gold = scoring.codes(self._tested.y)
        self.outcomes: dict[str, list[Outcome]] = {}
        for outcome in outcomes:
            self.outcomes.setdefault(outcome.record["system"], []).append(outcome)
        self._codes = {name: self._pool(name) for name in self.outcomes if scoring.metric}

    def summary(self, name: str) -> Record:
        records = [outcome.record for outcome in self.outcomes[name]]
        metric, groups = self._scoring.metric, self._tested.groups
        interval: tuple[float, float] | None
        if metric:
            score = float(metric.value(metric.tally(self._gold, self._codes[name]).sum(axis=0)))
            interval = score_interval(metric, self._gold, self._codes[name], groups, self._seeds[0])
        else:
            score = _mean(records, "test_score")
            interval = t_interval(score, self._scores(name), self._overlap)
        return {
            "learner": records[0]["learner"],
            "method": records[0]["method"],
            "search_score": _mean(records, "search_score"),
            "test_score": score,
            "interval": interval,
            "optimism": _mean(records, "search_score") - score,
            "n_features": float(np.mean([len(record["features"]) for record in records])),
            "fits": sum(record["fits"] for record in records),
            "seconds": sum(record["seconds"] for record in records),
        }

    def p_value(self, test: str, a: str, b: str) -> float:
        if test == "mcnemar":
            return significance.mcnemar(*(self._codes[name][0] == self._gold for name in (a, b)))
        if test == "randomisation" and (metric := self._scoring.metric):
            both = np.stack([self._codes[a], self._codes[b]])
            units = Units.of(metric, self._gold, both, self._tested.groups)
            return significance.randomisation(metric, units, self._seeds[0])
        differences = self._scores(a) - self._scores(b)
        if not np.isfinite(differences).all():
            return 1.0  # Too few test rows to score in parts: no evidence either way.
        if test == "5x2cv-t":
            return significance.five_by_two_t(differences)
        if test == "5x2cv-f":
            return significance.five_by_two_f(differences)
        return significance.paired_t(differences, self._overlap if test == "corrected-t" else 0.0)

    def _pool(self, name: str) -> NDArray[np.int32]:
        codes = np.empty((len(self._seeds), len(self._gold)), dtype=np.int32)
        for outcome in self.outcomes[name]:
            repeat = self._seeds.index(outcome.record["seed"])
            codes[repeat, outcome.rows] = self._scoring.codes(outcome.predictions)
        return codes

    def _scores(self, name: str) -> Floats:
        scores = np.reshape([o.scores for o in self.outcomes[name]], (len(self._seeds), -1))
        # Seeds that are scored on the very same rows are no further observations.
        first, *others = (o.rows for o in self.outcomes[name] if o.record["fold"] == 1)
        return (
            scores.mean(axis=0) if all(np.array_equal(first, rows) for rows in others) else scores
        )


def analyse(
    data: Dataset, outcomes: Sequence[Outcome], design: Design, scoring: Scoring, test: str
) -> Record:
    evidence = Evidence(data, outcomes, design, scoring)
    methods = {name: evidence.summary(name) for name in evidence.outcomes}
    p_values = {pair: evidence.p_value(test, *pair) for pair in _rivals(methods)}
    return {
        "rows": len(data),
        "test_rows": len(design.tested_rows(data)),
        "outer_folds": design.folds_of(data),
        "feature_names": list(data.feature_names),
        "significance_test": test,
        "methods": methods,
        "pairs": _pairs(methods, p_values),
        "diagnosis": diagnose(methods),
        "searches": [outcome.record for outcome in outcomes],
    }


def across_datasets(datasets: Mapping[str, Record]) -> Record:
    """The figures of the one data set; or means over several, tested with a set as the unit."""
    first, *others = datasets.values()
    if not others:
        shared = ("significance_test", "methods", "pairs", "diagnosis")
        return {**{key: first[key] for key in shared}, "friedman_p_value": None}
    methods, scores = {}, {}
    for name, summary in first["methods"].items():
        summaries = [dataset["methods"][name] for dataset in datasets.values()]
        methods[name] = {**summary, **{key: _mean(summaries, key) for key in AVERAGED}}
        totals = {key: sum(each[key] for each in summaries) for key in ("fits", "seconds")}
        methods[name] |= {**totals, "interval": None}
        scores[name] = np.array([each["test_score"] for each in summaries])
    p_values = {(a, b): significance.wilcoxon(scores[a] - scores[b]) for a, b in _rivals(methods)}
    table = np.column_stack(list(scores.values()))
    return {
        "significance_test": "wilcoxon",
        "methods": methods,
        "pairs": _pairs(methods, p_values),
        "diagnosis": diagnose(methods),
        "friedman_p_value": significance.friedman(table) if len(methods) > 2 else None,
    }


def diagnose(methods: Mapping[str, Record]) -> Record | None:
    """Daelemans and Hoste's question: does tuning move a learner more than switching does?"""
    scores: dict[str, dict[str, float]] = {}
    for summary in methods.values():
        if summary["method"] != "majority":
            scores.setdefault(summary["learner"], {})[summary["method"]] = summary["test_score"]
    if len(scores) < 2:
        return None
    names = list(next(iter(scores.values())))
    table = np.array([[row[name] for name in names] for row in scores.values()])
    leads = table[:, np.newaxis] - table[np.newaxis]
    return {
        "ranges": dict(zip(scores, np.ptp(table, axis=1).tolist(), strict=True)),
        "gaps": dict(zip(names, np.ptp(table, axis=0).tolist(), strict=True)),
        "leaders": {name: list(scores)[i] for name, i in zip(names, table.argmax(0), strict=True)},
        "ranking_flips": bool(((leads > 0).any(axis=2) & (leads < 0).any(axis=2)).any()),
    }


def _rivals(methods: Mapping[str, Record]) -> list[tuple[str, str]]:
    """Pairs that differ in one thing, the later method first."""
    return [
        (a, b)
        for b, a in combinations(methods, 2)
        if methods[b]["method"] in ("majority", methods[a]["method"])
        or methods[a]["learner"] == methods[b]["learner"]
    ]


def _pairs(
    methods: Mapping[str, Record], p_values: Mapping[tuple[str, str], float]
) -> list[Record]:
    adjusted = significance.holm(list(p_values.values()))
    return [
        {
            "a": a,
            "b": b,
            "difference": methods[a]["test_score"] - methods[b]["test_score"],
            "unadjusted_p_value": p_values[a, b],
            "p_value": p_value,
            "significant": p_value < significance.ALPHA,
        }
        for (a, b), p_value in zip(p_values, adjusted, strict=True)
    ]


def _mean(records: Sequence[Record], key: str) -> float:
    return float(np.mean([record[key] for record in records]))
