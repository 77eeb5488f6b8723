"""Scores, intervals and p-values for two systems' outputs on the same rows or words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.outputs.output import Output
from gaopt.datasets.sentences.schemes import are_span_tags, spans
from gaopt.errors import GaoptError, unknown
from gaopt.stats import resampling, significance
from gaopt.stats.intervals import estimates, too_few_groups
from gaopt.stats.metrics import (
    MEASURES,
    Accuracy,
    Codes,
    Interval,
    LabelMetric,
    Metric,
    Ratio,
    Tallies,
    find_metric,
    ratio,
)

PARSE_SCORES = ("las", "uas", "label_accuracy")


class Score(TypedDict):
    score: float
    interval: Interval | None


class Judgement(TypedDict):
    a: Score
    b: Score
    difference: float
    difference_interval: Interval | None
    p_values: dict[str, float]
    test: str | None  # None, like the p-value, if the units are too few to test.
    p_value: float | None
    significant: bool


class TwoSystemsResult(Judgement):
    files: dict[str, str]
    kind: str
    n_rows: int
    unit: str
    n_units: int
    seed: int
    shuffles: int
    scoring: str
    scores: dict[str, Judgement]
    classes: dict[str, dict[str, Any]]  # Each one's `support`, and the measures of `a` and `b`.


def compare_outputs(
    outputs: Sequence[Output],
    scoring: str | None = None,
    groups: Sequence[str] | None = None,
    punctuation: bool = True,
    seed: int = 0,
) -> TwoSystemsResult:
    """Judge `outputs`, which are the gold standard and systems A and B, lined up."""
    gold = outputs[0]
    kept = _scored_rows(gold, punctuation)
    unit, members = _units(gold, groups, kept)
    classes, codes = np.unique(np.array([o.labels for o in outputs])[:, kept], return_inverse=True)
    codes = codes.reshape(len(outputs), -1)
    hits = codes[1:] == codes[0]
    if gold.heads:
        scoring = scoring or PARSE_SCORES[0]
        if scoring not in PARSE_SCORES:
            raise unknown("scoring for parses", scoring, PARSE_SCORES)
        heads = np.array([output.heads for output in outputs])[:, kept]
        attached = heads[1:] == heads[0]
        right = dict(zip(PARSE_SCORES, (attached & hits, attached, hits), strict=True))
        hits = right["las"]
        always = np.ones(codes.shape[1], dtype=int)
        scores = {
            name: _judge_labels(Accuracy(), always, is_right.astype(int), members, seed)
            for name, is_right in right.items()
        }
    elif scoring == "span_f1":
        tallies = [_span_tallies(gold, system) for system in outputs[1:]]
        scores = {scoring: _judge(Ratio(), tallies, members, seed)}
    else:
        scoring = scoring or "accuracy"
        metric = _label_metric(scoring, classes.tolist())
        scores = {scoring: _judge_labels(metric, codes[0], codes[1:], members, seed)}
    return {
        "files": {key: str(o.path) for key, o in zip(("gold", "a", "b"), outputs, strict=True)},
        "kind": "parses" if gold.heads else "labels",
        "n_rows": codes.shape[1],
        "unit": unit,
        "n_units": codes.shape[1] if members is None else len(np.unique(members)),
        "seed": seed,
        "shuffles": resampling.SHUFFLES,
        "scoring": scoring,
        **scores[scoring],
        "scores": scores,
        "classes": _per_class(classes.tolist(), codes, hits),
    }


def _scored_rows(gold: Output, punctuation: bool) -> NDArray[np.bool_]:
    if punctuation:
        return np.ones(len(gold.labels), dtype=bool)
    if not gold.heads:
        raise GaoptError("--no-punctuation is for CoNLL parses; these files hold labels.")
    if all(gold.is_punctuation):
        raise GaoptError(f"{gold.path} holds nothing but punctuation.")
    return ~np.array(gold.is_punctuation)


def _units(
    gold: Output, groups: Sequence[str] | None, kept: NDArray[np.bool_]
) -> tuple[str, NDArray[Any] | None]:
    """What is shuffled and resampled, and which of those each row is in; None for rows alone."""
    if groups is not None:
        return "group", np.array(groups)[kept]
    sentences = np.array([line.sentence for line in gold.lines])
    if gold.words or 1 < len(np.unique(sentences)) < len(sentences):
        return "sentence", sentences[kept]
    return "row", None


def _label_metric(scoring: str, classes: list[str]) -> LabelMetric:
    metric = find_metric(scoring, classes)
    if metric is None:
        names = [measure + over for measure in MEASURES for over in ("_macro", "_micro", ":LABEL")]
        raise unknown("scoring for labels", scoring, ["accuracy", "span_f1", *names])
    return metric


def _span_tallies(gold: Output, system: Output) -> Tallies:
    """A span counts at its first word."""
    if not (gold.has_sentences or gold.words) or not are_span_tags([*gold.labels, *system.labels]):
        raise GaoptError("span_f1 needs sentences, and tags like B-PER, I-PER and O.")
    tallies = np.zeros((len(gold.labels), 2))
    starts = [row for row in range(len(tallies)) if gold.starts_sentence(row)]
    for start, end in pairwise([*starts, len(tallies)]):
        true, claimed = (set(spans(side.labels[start:end])) for side in (gold, system))
        for span in [*true, *claimed]:
            tallies[start + span[0]] += span in true and span in claimed, 1
    return Tallies(tallies)


def _judge_labels(
    metric: LabelMetric, gold: Codes, predicted: Codes, members: NDArray[Any] | None, seed: int
) -> Judgement:
    return _judge(metric, [metric.tally_each(gold, own) for own in predicted], members, seed)


def _judge(
    metric: Metric, tallies: Sequence[Tallies], members: NDArray[Any] | None, seed: int
) -> Judgement:
    systems = [[own] for own in tallies]
    first, second = estimates(metric, systems, members, seed)
    a, b = first.value, second.value
    intervals = [each.interval() for each in (first, second, first - second)]
    test, p_values = None, {}
    if tallies[0].shape[0] > 1 and not too_few_groups(members):
        test, units = "randomisation", resampling.Units.of(systems, members)
        p_values[test] = significance.randomisation(metric, units, seed)
    if test and members is None and metric.right_or_wrong:
        # McNemar's test is what the shuffles estimate here, without their sampling error.
        test, right = "mcnemar", [own.toarray()[:, 0] == 1 for own in tallies]
        p_values[test] = significance.mcnemar(*right)
        intervals[:2] = [resampling.wilson_interval(int(r.sum()), len(r)) for r in right]
    return {
        "a": {"score": a, "interval": intervals[0]},
        "b": {"score": b, "interval": intervals[1]},
        "difference": a - b,
        "difference_interval": intervals[2],
        "p_values": p_values,
        "test": test,
        "p_value": p_values[test] if test else None,
        "significant": test is not None and p_values[test] < significance.ALPHA,
    }


def _per_class(
    classes: list[str], codes: Codes, hits: NDArray[np.bool_]
) -> dict[str, dict[str, Any]]:
    """`hits[system, row]` is given, since a parser's label counts only with the right head."""

    def count(some: Codes) -> Any:
        return np.bincount(some, minlength=len(classes))

    support = count(codes[0])
    report: dict[str, Any] = {
        name: {"support": int(n)} for name, n in zip(classes, support, strict=True)
    }
    for system, predicted, is_hit in zip("ab", codes[1:], hits, strict=True):
        found, claims = count(predicted[is_hit]), count(predicted)
        table = [ratio(found, whole) for whole in (claims, support, (claims + support) / 2)]
        for name, row in zip(classes, np.transpose(table).tolist(), strict=True):
            report[name][system] = dict(zip(MEASURES, row, strict=True))
    return report
