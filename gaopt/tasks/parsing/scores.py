"""A parser's scores, as Universal Dependencies' official scorer has them.

Punctuation counts like any word, and a relation's subtype (`nmod:poss`) is ignored.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from gaopt.runs.records import FurtherScore, Specimen
from gaopt.stats.metrics import ClassReport, report_of_counts

Sentence = Mapping[str, Any]  # Its lists `word`, `head` and `deprel` are read.
Arcs = Sequence[
    tuple[int, str]
]  # Each word's head and relation. Words count from 1; 0 is the root.

N_SPECIMENS = 4
SPECIMEN_LENGTHS = (range(5, 11), range(1, 21))  # The second, if the first has too few sentences.


def without_subtype(relation: str) -> str:
    return relation.partition(":")[0]


def _tally_labelled(sentence: Sentence, prediction: Arcs) -> tuple[float, float]:
    words = zip(sentence["head"], sentence["deprel"], prediction, strict=True)
    right = sum(
        head == true_head
        and (relation == true or without_subtype(relation) == without_subtype(true))
        for true_head, true, (head, relation) in words
    )
    return right, len(prediction)


def _tally_unlabelled(sentence: Sentence, prediction: Arcs) -> tuple[float, float]:
    words = zip(sentence["head"], prediction, strict=True)
    return sum(head == true_head for true_head, (head, _) in words), len(prediction)


TALLIES: dict[str, Callable[[Sentence, Arcs], tuple[float, float]]] = {
    "las": _tally_labelled,
    "uas": _tally_unlabelled,
}


def _gold(sentence: Sentence) -> list[tuple[int, str]]:
    return _as_scored(zip(sentence["head"], sentence["deprel"], strict=True))


def _as_scored(arcs: Iterable[tuple[int, str]]) -> list[tuple[int, str]]:
    return [(int(head), without_subtype(relation)) for head, relation in arcs]


def breakdown(sentences: Iterable[Sentence], predictions: Iterable[Arcs]) -> ClassReport:
    """Scores and confusions by relation. A hit needs the right head too, so micro F is LAS."""
    truths: Counter[str] = Counter()
    claims: Counter[str] = Counter()
    outcomes: Counter[tuple[str, str]] = Counter()
    for sentence, prediction in zip(sentences, predictions, strict=True):
        words = zip(_gold(sentence), _as_scored(prediction), strict=True)
        for (true_head, true), (head, relation) in words:
            truths[true] += 1
            claims[relation] += 1
            outcomes[true, relation if head == true_head else f"{relation} (wrong head)"] += 1
    return report_of_counts(truths, claims, outcomes, {"label": "relation", "counted": "words"})


def further_scores(
    sentences: Sequence[Sentence], predictions: Sequence[Arcs]
) -> list[FurtherScore]:
    """LAS, UAS and the share of whole sentences right, whichever score the search went by."""
    pairs = list(zip(sentences, predictions, strict=True))
    labelled = [_tally_labelled(*pair) for pair in pairs]
    n_words = sum(map(len, predictions))
    counts = [
        ("LAS", sum(right for right, _ in labelled), n_words, "words"),
        ("UAS", sum(_tally_unlabelled(*pair)[0] for pair in pairs), n_words, "words"),
        ("whole sentences right", sum(r == n for r, n in labelled), len(pairs), "sentences"),
    ]
    return [
        {"name": name, "score": right / count, "count": count, "counted": counted}
        for name, right, count, counted in counts
        if count
    ]


def specimens(sentences: Sequence[Sentence], predictions: Sequence[Arcs]) -> list[Specimen]:
    """Rank the short sentences by LAS, and take the worst of each quarter, the best quarter first.

    Short sentences are the easy ones, so the typical one of each quarter would flatter.
    """
    for lengths in SPECIMEN_LENGTHS:
        short = [index for index, arcs in enumerate(predictions) if len(arcs) in lengths]
        if len(short) >= N_SPECIMENS:
            break

    def las(index: int) -> float:
        right, n_words = _tally_labelled(sentences[index], predictions[index])
        return right / n_words

    short.sort(key=las)
    ranks = {len(short) * part // N_SPECIMENS for part in range(N_SPECIMENS) if short}
    return [
        {
            "words": list(sentences[index]["word"]),
            "gold": _gold(sentences[index]),
            "predicted": _as_scored(predictions[index]),
        }
        for index in (short[rank] for rank in sorted(ranks, reverse=True))
    ]
