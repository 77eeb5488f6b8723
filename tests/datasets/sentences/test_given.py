import json

import numpy as np
import pytest

from gaopt.datasets.sentences.given import tagged, trees
from gaopt.datasets.sentences.sources import TagSource, TreeSource
from gaopt.errors import GaoptError

TREE = {"word": ["a", "b"], "head": [2, 0], "deprel": ["dep", "root"]}
GAPS = {name: ["_", "_"] for name in ("lemma", "upos", "xpos", "feats")}


def test_pairs_dicts_and_words_come_to_one_form():
    words = {"word": ["caf\xe9", "b"]}
    given = [
        [("cafe\u0301", "X"), ("b", "Y")],
        {"tag": ("X", "Y"), "word": np.array(words["word"])},
    ]
    assert list(map(repr, tagged(given, True))) == [repr({**words, "tag": ["X", "Y"]})] * 2
    assert tagged([*given, words["word"], {**words, "tag": None}], False) == [words] * 4


def test_a_tree_is_filled_up_and_fit_for_json():
    given = [{**TREE, "head": np.array([2, 0])}]
    assert json.loads(json.dumps(trees(given, True))) == [TREE | GAPS]
    unlabelled = [["a", "b"], {**TREE, "head": "junk"}]
    assert trees(unlabelled, False) == [{"word": ["a", "b"], **GAPS}] * 2


@pytest.mark.parametrize(("source", "check"), [(TagSource(), tagged), (TreeSource(), trees)])
def test_a_sentence_from_a_file_passes_through(tmp_path, source, check):
    (path := tmp_path / "one.conllu").write_text("1 a _ X _ _ 0 root _ _\n")
    data = source.read(path, None, print)
    assert check(data, True)[0] is check(data, False)[0] is data.items[0]


@pytest.mark.parametrize(
    ("check", "units", "message"),
    [
        (tagged, "a b", "The sentences must be a list"),
        (tagged, TREE, "The sentences must be a list"),
        (tagged, ["a b"], "Sentence 1: .*must be a list, not 'a b'"),
        (tagged, [[("a", "X")], []], "Sentence 2: it is empty"),
        (tagged, [["a", "b"]], "no 'tag'"),
        (tagged, [[("a", "X"), "to"]], "token 2, 'to' is not a .word, tag. pair"),
        (tagged, [[("a", "N", "X")]], "pass a dict of lists"),
        (tagged, [[("a", 3)]], "the tag is 3 and not a string"),
        (tagged, [[("a\nb", "X")]], "a line break"),
        (tagged, [[("", "X")]], "the word is empty"),
        (tagged, [[("a", "X")] * 5001], "the limit is 5,000"),
        (tagged, [{"word": "ab", "tag": ["X", "Y"]}], "word must be a list"),
        (tagged, [{"word": ["a"], "tag": ["X", "Y"]}], "length 1, but tag has 2"),
        (tagged, [{"word": ["a"], "POS": ["N"], "tag": ["X"]}], "'POS' cannot name"),
        (tagged, [[("a", "X")], {"word": ["a"], "p": ["N"], "tag": ["X"]}], "2 has the inputs"),
        (trees, [["a", "b"]], "no 'head'"),
        (trees, [{**TREE, "pos": ["X", "Y"]}], "Unknown column 'pos'"),
        (trees, [{**TREE, "head": ["2", "0"]}], "token 1, the head is '2'"),
        (trees, [{**TREE, "head": [0, -1]}], "token 2, the head is -1"),
        (trees, [{**TREE, "head": [2, 1]}], "no root"),
        (trees, [{**TREE, "head": [0, 2]}], "cycle"),
        (trees, [{**TREE, "deprel": ["", "root"]}], "relation is missing"),
    ],
)
def test_bad_sentences_are_refused(check, units, message):
    with pytest.raises(GaoptError, match=message):
        check(units, True)
