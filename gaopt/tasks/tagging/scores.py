"""A tagger's scores: by word, and by span as conlleval counts them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from operator import eq
from typing import Any

from gaopt.datasets.sentences.schemes import Span, Tags, by_frequency, marks_spans, spans
from gaopt.runs.records import FurtherScore
from gaopt.stats.metrics import ClassReport, report_of_counts

Sentence = Mapping[str, Any]  # Its lists `word` and `tag` are read.

NO_SPAN, WRONG_BOUNDARIES, UNTYPED = "(no span)", "(wrong boundaries)", "(untyped)"


def _tally_words(sentence: Sentence, prediction: Tags) -> tuple[float, float]:
    return sum(map(eq, sentence["tag"], prediction)), len(sentence["tag"])


def _tally_spans(sentence: Sentence, prediction: Tags) -> tuple[float, float]:
    gold, predicted = spans(sentence["tag"]), spans(prediction)
    return 2 * len(set(gold).intersection(predicted)), len(gold) + len(predicted)


TALLIES: dict[str, Callable[[Sentence, Tags], tuple[float, float]]] = {
    "accuracy": _tally_words,
    "span_f1": _tally_spans,
}


def breakdown(
    sentences: Iterable[Sentence], predictions: Iterable[Tags], by_spans: bool
) -> ClassReport:
    """Scores and confusions by the type of span, or else by tag."""
    truths: Counter[str] = Counter()
    claims: Counter[str] = Counter()
    outcomes: Counter[tuple[str, str]] = Counter()
    for sentence, prediction in zip(sentences, predictions, strict=True):
        if by_spans:
            gold, predicted = _named_spans(sentence["tag"]), _named_spans(prediction)
            truths.update(kind for _, _, kind in gold)
            claims.update(kind for _, _, kind in predicted)
            outcomes.update(_span_outcomes(gold, predicted))
        else:
            truths.update(sentence["tag"])
            claims.update(prediction)
            outcomes.update(zip(sentence["tag"], prediction, strict=True))
    label, counted = ("type", "spans") if by_spans else ("tag", "words")
    return report_of_counts(truths, claims, outcomes, {"label": label, "counted": counted})


def _named_spans(tags: Tags) -> list[Span]:
    return [(start, end, kind or UNTYPED) for start, end, kind in spans(tags)]


def _span_outcomes(gold: list[Span], predicted: list[Span]) -> Iterator[tuple[str, str]]:
    """What became of each true span; then the predicted spans that touch no true one."""
    type_at = {(start, end): kind for start, end, kind in predicted}
    in_gold, in_predicted = _covered(gold), _covered(predicted)
    for start, end, kind in gold:
        missed = NO_SPAN if in_predicted.isdisjoint(range(start, end)) else WRONG_BOUNDARIES
        yield kind, type_at.get((start, end), missed)
    for start, end, kind in predicted:
        if in_gold.isdisjoint(range(start, end)):
            yield NO_SPAN, kind


def _covered(found: list[Span]) -> set[int]:
    return {index for start, end, _ in found for index in range(start, end)}


def further_scores(
    sentences: Sequence[Sentence], predictions: Sequence[Tags], known_words: Collection[str]
) -> list[FurtherScore]:
    """Accuracy, and the scores of spans if the tags mark any. What has no cases is left out."""
    vocabulary = set(known_words)
    known: list[bool] = []
    unknown: list[bool] = []
    for sentence, prediction in zip(sentences, predictions, strict=True):
        for word, gold, predicted in zip(
            sentence["word"], sentence["tag"], prediction, strict=True
        ):
            (known if word in vocabulary else unknown).append(gold == predicted)
    groups = {"": known + unknown, " on known words": known, " on unknown words": unknown}
    scores = [
        (f"accuracy{which}", sum(right) / len(right), len(right), "words")
        for which, right in groups.items()
        if right
    ]
    if marks_spans(by_frequency(tag for sentence in sentences for tag in sentence["tag"])):
        micro = breakdown(sentences, predictions, by_spans=True)["micro"]
        n_gold = sum(len(spans(sentence["tag"])) for sentence in sentences)
        n_predicted = sum(len(spans(prediction)) for prediction in predictions)
        scores += [
            ("span precision", micro["precision"], n_predicted, "predicted spans"),
            ("span recall", micro["recall"], n_gold, "true spans"),
            ("span F1", micro["f1"], n_gold, "true spans"),
        ]
    return [
        {"name": name, "score": score, "count": count, "counted": counted}
        for name, score, count, counted in scores
    ]
