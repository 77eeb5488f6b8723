"""The two searches for a best tree, beside trying every tree; and a parser's direction."""

from itertools import product
from random import Random

import numpy as np
import pytest

from learners.structured.chart_kernels import ARC, FIRST, SIBLING, best_heads
from learners.structured.graph_kernels import LONGEST
from learners.structured.memory_based import MemoryParser
from learners.structured.perceptrons import PerceptronParser
from learners.structured.vote import voted
from learners.structured.words import Words
from tests.treebanks import is_projective, is_tree, random_tree, treebank

TEMPLATES = ["s0.upos+b0.upos", "s0.upos", "b0.upos+b1.upos", "b0.left.upos+s0.upos", "s1.upos"]
TREES = {
    length: [heads for heads in product(range(length + 1), repeat=length) if is_tree(heads)]
    for length in range(1, 6)
}


@pytest.mark.parametrize("seed", range(60))
def test_a_vote_gives_a_tree_with_one_root_and_the_most_votes(seed):
    rng = Random(seed)
    length = rng.randint(1, 5)
    members = [random_tree(length, rng) for _ in range(rng.randint(2, 7))]

    def votes(heads):
        return sum(own == head for one in members for own, head in zip(one, heads, strict=True))

    arcs = np.stack([members, np.zeros_like(members)], axis=2)
    heads = voted(arcs, np.array([length]))[:, 0].tolist()
    is_backed = [all(map(np.isin, tree, np.transpose(members))) for tree in TREES[length]]
    assert is_tree(heads)
    assert votes(heads) == max(map(votes, np.array(TREES[length])[is_backed]))


def test_only_those_who_chose_a_head_vote_on_its_label():
    first_word = [(2, 7), (2, 8), (2, 8), (3, 7), (3, 7)]
    arcs = np.array([[arc, (0, 0), (2, 1)] for arc in first_word])
    assert voted(arcs, np.array([3])).tolist() == [[2, 8], [0, 0], [2, 1]]


@pytest.mark.parametrize("seed", range(30))
def test_the_chart_finds_the_best_tree_without_crossing_arcs(seed):
    length = 1 + seed % 5
    scores = np.random.default_rng(seed).integers(-9, 9, (3, 7, 7)).astype(np.float32)

    def total(heads):
        found = 0
        for word, head in enumerate(heads):
            found += scores[ARC, head, word]
            between = range(min(head, word) + 1, max(head, word))
            inner = sorted((w for w in between if heads[w] == head), key=lambda w: abs(w - word))
            if head < length:
                found += scores[SIBLING, inner[0], word] if inner else scores[FIRST, head, word]
        return found

    trees = [[(h - 1) % (length + 1) for h in t] for t in TREES[length] if is_projective(t)]
    heads, working = np.zeros(length, np.int64), np.zeros((3, 7, 7), np.int64)
    best_heads(scores, length, scores * 0, working, np.zeros((14, 3), np.int64), heads)
    assert heads.tolist() in trees and total(heads) == max(map(total, trees))


def mirrored(sentence):
    turned = {name: cells[::-1] for name, cells in sentence.items()}
    size = len(turned["head"])
    return turned | {"head": [size + 1 - head if head else 0 for head in turned["head"]]}


@pytest.mark.parametrize(
    "parser",
    [
        *(PerceptronParser(s, random_state=0) for s in ("arc-eager", "swap", "graph")),
        MemoryParser(),
    ],
)
def test_a_backward_parser_is_a_forward_one_in_a_mirror(parser):
    train, test = treebank(60), treebank(20, 1)
    backward = parser.set_params(direction="backward").fit(Words(train), TEMPLATES)
    trees = backward.predict(Words(test))
    forward = parser.set_params(direction="forward").fit(Words([*map(mirrored, train)]), TEMPLATES)
    for tree, other in zip(trees, forward.predict(Words([*map(mirrored, test)])), strict=True):
        heads, relations = map(list, zip(*other, strict=True))
        expected = mirrored({"head": heads, "deprel": relations})
        assert tree == list(zip(expected["head"], expected["deprel"], strict=True))


def test_the_graph_parser_learns_and_gives_one_tree_however_long_the_sentence():
    size, train = 2 * LONGEST + 3, treebank(80)
    long = {"word": ["a"] * size, "upos": ["N"] * size, "deprel": ["root", *["obj"] * (size - 1)]}
    long["head"] = list(range(size))
    parser = PerceptronParser("graph", random_state=0).fit(Words([*train, long]), TEMPLATES)
    *trees, longest = parser.predict(Words([*train, long]))
    heads = [head for tree in trees for head, _ in tree]
    assert np.mean(heads == np.concatenate([one["head"] for one in train])) > 0.85
    assert is_tree([head for head, _ in longest])
