"""The compiled taggers and parsers, against naive references."""

from collections import Counter, defaultdict
from itertools import product
from random import Random

import numpy as np
import pytest

from learners.structured.memory_based import MemoryParser, MemoryTagger
from learners.structured.perceptrons import PerceptronParser, PerceptronTagger
from learners.structured.words import Words
from tests.treebanks import is_projective, is_tree, random_tree, tagged, treebank

TAG_TEMPLATES = ["suffix2[0]", "word[-1]", "tag[-1]", "tag[-1]+suffix1[0]"]
PARSE_TEMPLATES = ["s0.upos+b0.upos", "s1.upos+s0.upos+b0.upos", "s0.deprel", "b1.upos", "s0.word"]
PARSERS = [
    *(
        PerceptronParser(system, oracle, random_state=0)
        for system, oracle in product(["arc-eager", "swap"], ["dynamic", "static"])
    ),
    MemoryParser("arc-eager"),
    MemoryParser("swap"),
]


def features(words, at, last):
    """`TAG_TEMPLATES` and the bias, spelled out."""
    before = words[at - 1] if at else None
    return ["bias", (1, words[at][-2:]), (2, before), (3, last), (4, last, words[at][-1])]


def path_features(words, tags):
    lasts = [None, *tags]
    return [(f, tag) for at, tag in enumerate(tags) for f in features(words, at, lasts[at])]


def naive_tagger(sentences, classes, epochs, seed):
    """Collins's perceptron, trying every path. Of equal paths, the one that ends lowest wins."""
    weights, means, rng = Counter(), defaultdict(float), np.random.RandomState(seed)

    def best(words, table):
        paths = (path[::-1] for path in product(classes, repeat=len(words)))
        return max(paths, key=lambda path: sum(table[f] for f in path_features(words, path)))

    draws = [(rng.permutation(len(sentences)), rng.randint(2**31)) for _ in range(epochs)]
    order = [index for shuffled, _ in draws for index in shuffled]
    for one in map(sentences.__getitem__, order):
        claimed = best(one["word"], weights)
        weights.update(path_features(one["word"], one["tag"]))
        weights.subtract(path_features(one["word"], claimed))
        for feature, weight in weights.items():
            means[feature] += weight / len(order)
    return means, best


@pytest.mark.parametrize("seed", range(3))
def test_the_viterbi_tagger_is_collins_s_averaged_perceptron(seed):
    short = [one for one in tagged(60, seed) if len(one["word"]) < 5]
    train, test = short[:12], short[12:]
    tagger = PerceptronTagger(epochs=2, margin=0, dropout=0, recall=0, random_state=seed)
    tagger.fit(Words(train), TAG_TEMPLATES)
    means, best = naive_tagger(train, tagger.classes_, 2, seed)

    ours, theirs = tagger.arrays_["weights"].ravel(), np.array(list(means.values()))
    theirs = theirs[abs(theirs) > 1e-9] / abs(theirs).max()
    assert np.sort(ours[ours != 0] / abs(ours).max()) == pytest.approx(np.sort(theirs), abs=1e-3)
    for one, path in zip(test, tagger.predict(Words(test)), strict=True):
        found, most = (
            sum(means[feature] for feature in path_features(one["word"], tags))
            for tags in (path, best(one["word"], means))
        )
        assert found == pytest.approx(most, abs=0.01)


@pytest.mark.parametrize(
    "tagger",
    [
        *(PerceptronTagger(d, dropout=0, random_state=0) for d in ("viterbi", "greedy")),
        MemoryTagger(),
    ],
    ids=repr,
)
def test_a_tagger_reads_its_own_earlier_tags_and_never_the_gold_ones(tagger):
    """Only the first word tells the tag, which all others repeat."""
    train = [{"word": [tag, *"xxxx"], "tag": [tag] * 5} for tag in "AB" * 10]
    tagger.fit(Words(train), ["word[0]", "tag[-1]", "tag[-1]+word[0]"])
    misleading = [{"word": [*"Bxxxx"], "tag": [*"AAAAA"]}, {"word": [*"Ax"], "tag": [*"BB"]}]
    assert tagger.predict(Words(misleading)) == [[*"BBBBB"], [*"AA"]]


@pytest.mark.parametrize("parser", PARSERS, ids=repr)
def test_a_parser_learns_what_its_system_can_build(parser):
    known = [one for one in treebank(80) if "obl" not in one["deprel"]]
    wide = [*PARSE_TEMPLATES[:-1], "s0.upos+b0.upos+b1.upos+s1.upos+b0.left.upos"]
    parses = parser.fit(Words(known), wide).predict(Words(known))
    for one, parse in zip(known, parses, strict=True):
        can_build = parser.system == "swap" or is_projective(one["head"])
        assert (parse == list(zip(one["head"], one["deprel"], strict=True))) == can_build


@pytest.mark.parametrize("parser", PARSERS, ids=repr)
def test_a_parse_is_one_tree_whatever_the_words_even_a_thousand(parser):
    rng = Random(0)

    def noise(length):
        heads = random_tree(length, rng)
        relations = [rng.choice("ab") if head else "root" for head in heads]
        words = rng.choices("pqr", k=length)
        return {"word": words, "upos": words, "head": heads, "deprel": relations}

    parser.fit(Words([noise(length) for length in [*range(1, 20), 60]]), PARSE_TEMPLATES)
    for parse in parser.predict(Words([noise(length) for length in [*range(1, 20), 1000]])):
        assert is_tree([head for head, _ in parse])
        assert all((head == 0) == (relation == "root") for head, relation in parse)


@pytest.mark.parametrize(
    ("atom", "sentences"),
    [
        ("word[1]", [[*"xa"], [*"xb"]]),
        ("word[-2]", [[*"axx"], [*"bxx"]]),
        ("shape[0]", [["Ab-1"], ["ab-1"]]),
        ("prefix2[0]", [["abc"], ["adc"]]),
        ("suffix1[0]", [["aab"], ["aac"]]),
    ],
)
def test_an_atom_sees_what_it_names(atom, sentences):
    told = {"word[1]": 0}.get(atom, -1)
    train = [{"word": words, "tag": ["O"] * len(words)} for words in sentences]
    train[0]["tag"][told] = "X"
    for templates, is_enough in (([atom], True), (["word[5]"], False)):
        tagger = MemoryTagger().fit(Words(train), templates)
        first, second = tagger.predict(Words(train))
        assert (first[told] != second[told]) == is_enough


def test_the_table_grows_without_changing_the_model(monkeypatch):
    def weights():
        parser = PerceptronParser(random_state=0).fit(Words(treebank(200)), PARSE_TEMPLATES)
        return parser.arrays_["weights"]

    roomy = weights()
    monkeypatch.setattr("learners.structured.perceptrons.FIRST_ROWS", 2)
    monkeypatch.setattr("learners.structured.perceptrons.BATCH", 7)
    assert len(roomy) > 128 and abs(weights().astype(int) - roomy).max() <= 1


def test_a_part_of_a_corpus_learns_nothing_from_the_rest():
    """Folds share one encoded corpus, so labels or a lexicon could leak."""
    corpus, part = tagged(60), np.arange(0, 60, 2)
    corpus[1]["tag"][0] = "ELSEWHERE"
    shared, alone = (
        PerceptronTagger(random_state=0).fit(words, [*TAG_TEMPLATES, "usual[0]"])
        for words in (Words(corpus).take(part), Words(corpus[::2]))
    )
    assert shared.classes_ == alone.classes_
    assert all(np.array_equal(shared.arrays_[name], own) for name, own in alone.arrays_.items())
