"""The scores of taggers and parsers, against seqeval and the official scorer of UD."""

import io
import random

import numpy as np
import pytest
from seqeval import metrics as seqeval
from seqeval.metrics.sequence_labeling import get_entities
from seqeval.scheme import BILOU, IOB2, IOBES
from udtools import udeval

from gaopt.datasets.sentences import schemes
from gaopt.stats.display import show_score
from gaopt.stats.metrics import Ratio
from gaopt.tasks.parsing import scores as parsing
from gaopt.tasks.tagging import scores as tagging

TYPES = ("PER", "LOC", "creative-work")
TAGSETS = {
    "IOB": ["O", "O", *(f"{place}-{kind}" for place in "BI" for kind in TYPES)],
    "IOBES": ["O", "O", *(f"{place}-{kind}" for place in "BIES" for kind in TYPES)],
    "bare": ["O", "B", "I"],
    "mixed": ["O", "B", "I", "E", "B-PER", "I-PER", "S-PER"],
}
RELATIONS = ("nsubj", "nsubj:pass", "nmod", "nmod:poss", "obj", "punct")


def pooled(tally, sentences, predictions):
    return Ratio().value(np.sum(list(map(tally, sentences, predictions)), axis=0, dtype=float))


def by_name(scores):
    return {each["name"]: (each["score"], each["count"]) for each in scores}


def tagged(tagset, seed):
    """Random tags, so most sequences are ill-formed; a quarter are predicted anew."""
    rng = random.Random(seed)
    gold = [rng.choices(tagset, k=rng.randint(1, 12)) for _ in range(60)]
    predicted = [[rng.choice(tagset) if rng.random() < 0.25 else t for t in s] for s in gold]
    return [{"word": ["w"] * len(tags), "tag": tags} for tags in gold], gold, predicted


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scheme", TAGSETS)
def test_span_scores_equal_seqevals(scheme, seed):
    sentences, gold, predicted = tagged(TAGSETS[scheme], seed)
    for tags in gold:
        ours = [(kind or "_", start, end - 1) for start, end, kind in schemes.spans(tags)]
        assert ours == get_entities(tags)
    f1, accuracy = seqeval.f1_score(gold, predicted), seqeval.accuracy_score(gold, predicted)
    assert pooled(tagging.TALLIES["span_f1"], sentences, predicted) == pytest.approx(f1)
    assert pooled(tagging.TALLIES["accuracy"], sentences, predicted) == pytest.approx(accuracy)
    further = by_name(tagging.further_scores(sentences, predicted, {"w"}))
    precision = seqeval.precision_score(gold, predicted), len(get_entities(predicted))
    recall = seqeval.recall_score(gold, predicted), len(get_entities(gold))
    assert further["span precision"] == pytest.approx(precision)
    assert further["span recall"] == pytest.approx(recall)
    assert further["span F1"][0] == pytest.approx(f1)


def in_scheme(sentences, scheme):
    if scheme == "IO":
        return [[tag.partition("-")[2] or tag for tag in tags] for tags in sentences]
    return [schemes.well_formed(tags, scheme) for tags in sentences]


@pytest.mark.parametrize("scheme", ["IOB2", "IOBES", "BILOU", "BMES", "IO"])
def test_every_scheme_gives_seqevals_span_score(scheme):
    tagset = ["O", "O", "I-PER", "I-PER", "I-LOC"] if scheme == "IO" else TAGSETS["IOB"]
    _, gold, predicted = tagged(tagset, 0)
    gold[0] = predicted[0] = ["I-PER"] * 3  # Only a long span tells BMES from IOBES.
    own_gold, own_predicted = in_scheme(gold, scheme), in_scheme(predicted, scheme)
    ours = pooled(tagging.TALLIES["span_f1"], [{"tag": tags} for tags in own_gold], own_predicted)
    assert ours == pytest.approx(seqeval.f1_score(gold, predicted))
    assert schemes.scheme_of(own_gold) == (None if scheme == "IO" else scheme)
    if strict := {"IOB2": IOB2, "IOBES": IOBES, "BILOU": BILOU}.get(scheme):
        theirs = seqeval.f1_score(own_gold, own_predicted, mode="strict", scheme=strict)
        assert ours == pytest.approx(theirs)


def test_iob1_and_word_classes_are_left_as_they_are():
    assert schemes.scheme_of([["O", "I-PER", "B-PER"], ["I-LOC", "O"]]) is None
    assert schemes.scheme_of([["B", "NOUN"]]) is None
    assert not schemes.marks_spans(["N", "V", "O"]) and schemes.marks_spans(["O", "PER"])


def test_scores_by_span_type_equal_seqevals():
    sentences, gold, predicted = tagged(TAGSETS["IOBES"], 0)
    ours = tagging.breakdown(sentences, predicted, by_spans=True)
    theirs = seqeval.classification_report(gold, predicted, output_dict=True)
    for kind in TYPES:
        assert list(ours["classes"][kind].values()) == pytest.approx(list(theirs[kind].values()))
    for mean in ("micro", "macro"):
        assert list(ours[mean].values()) == pytest.approx(list(theirs[f"{mean} avg"].values())[:3])


def test_span_confusions_tell_the_kinds_of_error_apart():
    gold = ["B-PER", "B-PER", "B-LOC", "I-LOC", "B-ORG", "O", "O"]
    predicted = ["B-PER", "B-LOC", "B-LOC", "O", "O", "O", "B-PER"]
    assert tagging.breakdown([{"tag": gold}], [predicted], by_spans=True)["confusion"] == [
        ["(no span)", "PER", 1],
        ["LOC", "(wrong boundaries)", 1],
        ["ORG", "(no span)", 1],
        ["PER", "LOC", 1],
        ["PER", "PER", 1],
    ]


def test_sentences_without_spans_score_zero():
    report = tagging.breakdown([{"tag": ["O"]}], [["O"]], by_spans=True)
    assert (report["classes"], report["micro"]["f1"], report["macro"]["f1"]) == ({}, 0, 0)


def test_only_the_tags_of_a_scheme_are_span_tags():
    assert all(map(schemes.are_span_tags, TAGSETS.values()))
    others = [["O"], ["IN", "SYM", "EX"], ["O", "B-PER", "NOUN"], ["O", "X-PER", "B-PER"], []]
    assert not any(map(schemes.are_span_tags, others))


def test_accuracy_is_given_for_known_and_unknown_words_and_by_tag():
    sentences = [{"word": ["a", "cat", "a", "gnu", "yak"], "tag": ["D", "N", "D", "N", "N"]}]
    predicted = [["D", "N", "D", "V", "N"]]
    assert by_name(tagging.further_scores(sentences, predicted, ["a", "cat"])) == {
        "accuracy": (4 / 5, 5),
        "accuracy on known words": (1, 3),
        "accuracy on unknown words": (1 / 2, 2),
    }
    nouns = tagging.breakdown(sentences, predicted, by_spans=False)["classes"]["N"]
    assert nouns == pytest.approx({"precision": 1, "recall": 2 / 3, "f1": 0.8, "support": 3})


def parsed(seed):
    """Pairs of trees in which each word hangs from one that comes earlier in a random order."""
    rng = random.Random(seed)
    sentences, predictions = [], []
    for _ in range(60):
        size = rng.randint(1, 14)
        order = rng.sample(range(1, size + 1), size)
        gold, predicted = [(0, "root")] * size, [(0, "root")] * size
        for done, word in enumerate(order[1:], 1):
            gold[word - 1] = head, relation = rng.choice(order[:done]), rng.choice(RELATIONS)
            head = rng.choice(order[:done]) if rng.random() < 0.2 else head
            predicted[word - 1] = head, rng.choice(RELATIONS) if rng.random() < 0.3 else relation
        heads, relations = map(list, zip(*gold, strict=True))
        sentences.append({"word": ["w"] * size, "head": heads, "deprel": relations})
        predictions.append(predicted)
    return sentences, predictions


def official_scores(sentences, predictions):
    def load(trees):
        lines = []
        for arcs in trees:
            for number, (head, relation) in enumerate(arcs, 1):
                lines.append(f"{number}\tw\t_\tX\t_\t_\t{head}\t{relation}\t_\t_\n")
            lines.append("\n")
        return udeval.load_conllu(io.StringIO("".join(lines)), "random", {})

    gold = [zip(each["head"], each["deprel"], strict=True) for each in sentences]
    scores = udeval.evaluate(load(gold), load(predictions))
    return scores["LAS"].f1, scores["UAS"].f1


@pytest.mark.parametrize("seed", range(3))
def test_attachment_scores_equal_the_official_ones(seed):
    sentences, predictions = parsed(seed)
    las, uas = official_scores(sentences, predictions)
    assert pooled(parsing.TALLIES["las"], sentences, predictions) == pytest.approx(las)
    assert pooled(parsing.TALLIES["uas"], sentences, predictions) == pytest.approx(uas)
    assert parsing.breakdown(sentences, predictions)["micro"]["f1"] == pytest.approx(las)
    pairs = zip(sentences, predictions, strict=True)
    whole = np.mean([official_scores([gold], [arcs])[0] == 1 for gold, arcs in pairs])
    further = parsing.further_scores(sentences, predictions)
    assert [each["score"] for each in further] == pytest.approx([las, uas, whole])


def test_a_wrong_head_is_told_apart_from_a_wrong_relation():
    sentence = {"head": [0, 1, 1, 1], "deprel": ["root", "obj", "obj", "nmod:poss"]}
    report = parsing.breakdown([sentence], [[(0, "root"), (1, "nmod"), (2, "obj"), (1, "nmod")]])
    assert report["confusion"] == [
        ["nmod", "nmod", 1],
        ["obj", "nmod", 1],
        ["obj", "obj (wrong head)", 1],
        ["root", "root", 1],
    ]
    assert report["classes"]["obj"]["recall"] == 0


def with_errors(size, errors):
    sentence = {"word": [f"{errors}"] * size, "head": list(range(size)), "deprel": ["dep"] * size}
    return sentence, [(head, "obj" if head < errors else "dep") for head in range(size)]


@pytest.mark.parametrize(
    ("cases", "errors_shown"),
    [
        ([(8, errors) for errors in (3, 0, 7, 1, 6, 2, 5, 4)] + [(2, 2), (40, 40)], [1, 3, 5, 7]),
        ([(2, 0), (15, 9), (1000, 1)], [0, 9]),
        ([(1000, 1)], []),
    ],
)
def test_specimens_are_the_worst_of_each_quarter_of_the_short_sentences(cases, errors_shown):
    picked = parsing.specimens(*zip(*(with_errors(*case) for case in cases), strict=True))
    assert [int(each["words"][0]) for each in picked] == errors_shown


def test_these_scores_are_shown_as_percentages():
    assert {show_score(0.5, name) for name in (*tagging.TALLIES, *parsing.TALLIES)} == {"50.00"}
