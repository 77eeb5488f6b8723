"""Corpora as other tools and annotators leave them."""

import pytest

from gaopt.datasets.corpora.tagged import read_tagged
from gaopt.datasets.sentences.sources import CorpusForm, TagSource, TreeSource
from gaopt.datasets.sentences.writing import with_tags, with_trees
from gaopt.errors import GaoptError
from tests.datasets.sentences.test_reading import TREEBANK, tabbed

PLUS = tabbed("""\
# global.columns = ID FORM UPOS LEMMA HEAD DEPREL NE
# sent_id = 1
1-2|Bo's|_|_|_|_|_
1|Bo|PROPN|bo|2|nsubj|B-PER
2|is|AUX|be|0|root|_

""")
ENTITIES = "1\tBo\t_\tX\t_\t_\t0\troot\t_\t{}\n2\t!\t_\tX\t_\t_\t1\tpunct\t_\t{}\n\n"


@pytest.fixture
def said():
    return []


@pytest.fixture
def read(tmp_path, said):
    def examples(source, text, like=None):
        (path := tmp_path / "corpus").write_text(text, encoding="utf-8")
        if like is None:
            return source.read(path, None, said.append)
        return source.read_unlabelled(path, CorpusForm(like.layout), said.append)

    return examples


def test_conllu_plus_is_read_by_its_header(read, tmp_path):
    words = ["Bo", "is"]
    assert list(read(TagSource(), PLUS)) == [{"word": words, "tag": ["PROPN", "AUX"]}]
    for source in (TagSource(target="ne"), TagSource(columns="-,word,-,-,-,-,tag")):
        assert list(read(source, PLUS)) == [{"word": words, "tag": ["B-PER", "O"]}]
    (tree,) = read(TreeSource(), PLUS)
    assert (tree["lemma"], tree["head"], tree["xpos"]) == (["bo", "be"], [2, 0], ["_", "_"])
    (document,) = read_tagged(tmp_path / "corpus", "conllu")
    assert document.sentences == [(("Bo", "PROPN"), ("is", "AUX"))]


def test_conllu_plus_is_written_in_its_own_order(read):
    assert with_trees(read(TreeSource(), PLUS), [[(2, "nsubj"), (0, "root")]]) == PLUS
    assert with_tags(read(TagSource(), PLUS), [["A", "AUX"]]) == PLUS.replace("PROPN", "A")
    written = with_tags(read(TagSource(target="NE"), PLUS), [["B-X", "_"]])
    assert written == PLUS.replace("B-PER", "B-X")


def test_conllu_plus_gains_the_columns_that_it_lacks(read):
    new = read(TreeSource(), "# global.columns = FORM\nGo\n", like=read(TreeSource(), PLUS))
    assert with_trees(new, [[(0, "root")]]) == tabbed(
        "# global.columns = FORM ID HEAD DEPREL\nGo|1|0|root\n\n"
    )


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        ({}, PLUS.replace("\tB-PER", ""), "line 4: 6 columns, where global.columns names 7"),
        ({}, PLUS + PLUS.replace("UPOS LEMMA", "LEMMA UPOS"), "line 7: these columns are not"),
        ({"target": "NER"}, PLUS, "Unknown target"),
        ({"target": "misc:"}, TREEBANK, "needs a key"),
        ({"target": "misc:NE"}, TREEBANK, "no word has a tag in MISC's NE"),
        ({"columns": "-,word" + ",-" * 7 + ",tag"}, ENTITIES.format("A=1|B=2", "_"), "misc:KEY"),
        ({}, "a/D b/N c/V\nd/D e f/V\n", "line 2: 'e' is not of the form word/TAG"),
        ({}, "a\tX\n\tX\n\tX\n", "line 2: the word, in column 1, is empty"),
        ({}, "B-PER\tBo\nO\tsings\n", "--columns tag,word"),
    ],
)
def test_what_would_be_misread_is_refused(read, options, text, message):
    with pytest.raises(GaoptError, match=message):
        read(TagSource(**options), text)


def test_many_more_tags_than_words_get_a_warning(read, said):
    read(TagSource(), "".join(f"{'NV'[n % 2]} word{n}\n" for n in range(30)))
    assert "If the tag comes first, give --columns tag,word" in said[-1]


@pytest.mark.parametrize(
    "source", [TagSource(target="misc:Tag"), TagSource(columns="-,word" + ",-" * 7 + ",tag")]
)
def test_one_key_of_misc_is_learned_and_written(read, source):
    data = read(source, text := ENTITIES.format("Tag=B-PER|SpaceAfter=No", "_"))
    assert data.items[0]["tag"] == ["B-PER", "O"]
    written = with_tags(read(TagSource(), text, like=data), [["B-LOC", "O"]])
    assert written == ENTITIES.format("Tag=B-LOC|SpaceAfter=No", "Tag=O")


@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_word_tag_text_is_split_at_the_last_slash(read, between):
    data = read(TagSource(), f"add/V 1/2/NUM ./P{between}go/V //SYM\n")
    assert list(data) == [
        {"word": ["add", "1/2", "."], "tag": ["V", "NUM", "P"]},
        {"word": ["go", "/"], "tag": ["V", "SYM"]},
    ]
    assert with_tags(data, ["ABC", "DE"]) == f"add/A 1/2/B ./C{between}go/D //E\n"


def test_one_word_tag_on_each_line_is_a_token_but_a_bare_word_keeps_its_slash(read):
    assert [one["word"] for one in read(TagSource(), "a/D\nb/N\n\nc/V\n")] == [["a", "b"], ["c"]]
    new = read(TagSource(), "and/or\n", like=read(TagSource(), "a X\n"))
    assert list(new) == [{"word": ["and/or"]}]


def test_a_numbered_file_may_have_tabs_in_its_comments(read):
    data = read(TagSource(columns="-,word,tag"), tabbed("#|paper|2020\n1|Bo|B|O\n2|#|O|O\n"))
    assert list(data) == [{"word": ["Bo", "#"], "tag": ["B", "O"]}]


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (TagSource(), "DET", "_"),
        (TreeSource(), "4\tdet", "_\t_"),
        (TreeSource(), "\tdet", "\t_"),
    ],
)
def test_a_sentence_with_a_gap_is_left_out(read, said, source, old, new):
    assert [one["word"] for one in read(source, TREEBANK.replace(old, new))] == [["10 000"]]
    assert said[-1].startswith("Left out 1 of the 2 sentences")


def test_a_treebank_without_any_whole_tree_is_refused(read):
    with pytest.raises(GaoptError, match="line 1: the head, in column 7, is '_'"):
        read(TreeSource(), "1 a _ X _ _ _ _ _ _\n")


def test_misc_keeps_its_last_no_break_space(read):
    text = ENTITIES.format("SpacesAfter=\xa0", "_")
    assert with_trees(read(TreeSource(), text), [[(0, "root"), (1, "punct")]]) == text


@pytest.mark.parametrize("count", [100, 2000])
def test_a_file_without_blank_lines_is_cut_at_full_stops(read, said, count):
    data = read(TagSource(), "Bo B\nsings O\n. O\n" * count)
    assert [one["word"] for one in data] == [["Bo", "sings", "."]] * count
    assert "lacks blank lines" in said[-1]


def test_a_token_of_white_space_keeps_its_place(read, said):
    data = read(TagSource(), "a\tX\n\tY\nb\tZ\n")
    assert list(data) == [{"word": ["a", "_", "b"], "tag": ["X", "Y", "Z"]}]
    assert "1 token without a word, first on line 2" in said[-1]


def test_quotes_around_a_whole_column_are_dropped(read):
    quoted = read(TagSource(), tabbed('"a"|"X"\n""""|"Y"\n""|""\n"b"|"Z"\n'))
    assert list(quoted) == [{"word": ["a", '"'], "tag": ["X", "Y"]}, {"word": ["b"], "tag": ["Z"]}]
    assert read(TagSource(), '"a" X\nb Y\n').items[0]["word"] == ['"a"', "b"]


def test_tabs_at_the_ends_of_lines_separate_nothing(read, said):
    assert list(read(TagSource(), "a X\t\t\nb Y\t\t\n")) == [
        {"word": ["a", "b"], "tag": ["X", "Y"]}
    ]
    assert "tabs at the ends" in said[-1]


@pytest.mark.parametrize(
    ("trained", "new", "written"),
    [
        ("New York\tN\n", "San Jose\n", "San Jose\tT\n"),
        ("York N\n", "Jose\n", "Jose T\n"),
        ("York\tN\n", "Jose\n", "Jose\tT\n"),
    ],
)
def test_bare_words_get_the_training_files_separator(read, trained, new, written):
    assert with_tags(read(TagSource(), new, like=read(TagSource(), trained)), ["T"]) == written
