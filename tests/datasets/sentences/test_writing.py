import io

import pytest
from udtools import Validator, udeval

from gaopt.datasets.sentences.sources import TagSource, TreeSource
from gaopt.datasets.sentences.writing import with_tags, with_trees
from tests.datasets.sentences.test_reading import TREEBANK, tabbed

TREES = [[(4, "nsubj"), (4, "mark"), (2, "fixed"), (0, "root")], [(0, "root")]]
ELLIPSIS = tabbed("""\
# sent_id = 3
# text = Yo no.
1|Yo|yo|PRON|_|_|0|root|1.1:nsubj|_
1.1|voy|ir|VERB|_|_|_|_|0:root|_
2|no|no|ADV|_|_|1|orphan|1.1:advmod|SpaceAfter=No
3|.|.|PUNCT|_|_|1|punct|1.1:punct|_

""")


@pytest.fixture
def read(tmp_path):
    def sentences(source, text):
        (path := tmp_path / "corpus").write_text(text, encoding="utf-8")
        return list(source.read(path, None, print))

    return sentences


def own_trees(sentences):
    return [list(zip(each["head"], each["deprel"], strict=True)) for each in sentences]


def test_a_treebank_with_its_own_annotation_comes_back_unchanged(read):
    text = TREEBANK.replace("mar", "ma\u0301r")
    trees, tags = read(TreeSource(), text), read(TagSource(), text)
    assert with_trees(trees, own_trees(trees)) == text
    assert with_tags(tags, [each["tag"] for each in tags]) == text


def test_the_official_scorer_sees_the_new_trees(read):
    written = with_trees(read(TreeSource(), TREEBANK.rstrip()), TREES)
    gold, system = (udeval.load_conllu(io.StringIO(text), "", {}) for text in (TREEBANK, written))
    scores = udeval.evaluate(gold, system)
    assert (scores["Words"].f1, scores["UAS"].correct, scores["LAS"].correct) == (1, 2, 1)
    assert own_trees(read(TreeSource(), written)) == TREES


@pytest.mark.parametrize("text", [TREEBANK, TREEBANK + ELLIPSIS])
def test_the_official_validator_accepts_the_output(read, tmp_path, text):
    sentences = read(TreeSource(), text.replace("\n\n", "\n \n\n"))
    trees = [*TREES, [(2, "nsubj"), (0, "root"), (2, "punct")]][: len(sentences)]
    (path := tmp_path / "parsed.conllu").write_text(with_trees(sentences, trees))
    errors = io.StringIO()
    state = Validator(lang="ud", level=2, output=errors).validate_files([str(path)])
    assert state.passed(), errors.getvalue()


def test_an_empty_node_stays_but_its_gold_graph_does_not(read):
    written = with_trees(read(TreeSource(), ELLIPSIS), [[(2, "a"), (0, "root"), (2, "b")]])
    assert written.splitlines()[2:5] == [
        tabbed("1|Yo|yo|PRON|_|_|2|a|2:a|_"),
        tabbed("1.1|voy|ir|VERB|_|_|_|_|2:dep|_"),
        tabbed("2|no|no|ADV|_|_|0|root|0:root|SpaceAfter=No"),
    ]


@pytest.mark.parametrize("ending", ["", " 0 PROJ", " _ GOLD", " 0:GOLD _"])
def test_no_second_gold_tree_is_left(read, ending):
    sentences = read(TreeSource(), f"1 Ja ja I J _ 0 GOLD{ending}")
    assert with_trees(sentences, [[(0, "root")]]) == tabbed("1|Ja|ja|I|J|_|0|root|_|_\n\n")


@pytest.mark.parametrize("gap", ["\t", " "])
def test_a_column_file_gains_a_column_and_keeps_its_other_lines(read, gap):
    text = "-DOCSTART-|O\n\n# id = 1\n#a|X{}\ne\u0301|X{}\n\t\n\nb|Y{}\n\n# the very end\n"
    text = text.replace("|", gap)
    sentences = read(TagSource(), text.format("", " ", ""))
    assert with_tags(sentences, [["P", "Q"], ["R"]]) == text.format(*(gap + t for t in "PQR"))


def test_sentences_stay_apart_in_any_order(read):
    sentences = read(TagSource(), "a X\n\nb Y")
    assert with_tags(sentences[::-1], [["P"], ["Q"]]) == "b Y P\n\na X Q\n\n"


def test_tags_go_into_the_target_column_for_a_parser_to_read(read):
    tags = [list("ABCD"), ["E"]]
    written = with_tags(read(TagSource(target="xpos"), TREEBANK), tags)
    before, after = read(TreeSource(), TREEBANK), read(TreeSource(), written)
    assert after == [{**each, "xpos": own} for each, own in zip(before, tags, strict=True)]


def test_plain_dicts_get_lines():
    sentence = {"upos": ["X", "Y"], "word": ["a", "b c"]}
    assert with_tags([sentence], [["P", "Q"]]) == tabbed("a|X|P\nb c|Y|Q\n\n")
    assert with_trees([sentence], [[(2, "dep"), (0, "root")]]) == tabbed(
        "1|a|_|X|_|_|2|dep|_|_\n2|b c|_|Y|_|_|0|root|_|_\n\n"
    )
