import gzip
import json
import pickle
from pathlib import Path

import pytest

from gaopt.datasets.sentences.sources import TagSource, TreeSource
from gaopt.datasets.units import Examples
from gaopt.errors import GaoptError


def tabbed(text):
    """A bar stands for a tab."""
    return text.replace("|", "\t")


TREEBANK = tabbed("""\
# sent_id = 1
# text = Vamos al mar
1|Vamos|ir|VERB|V|Mood=Ind|0|root|_|_
2-3|al|_|_|_|_|_|_|_|_
2|a|a|ADP|S|_|4|case|_|_
3|el|el|DET|D|_|4|det|_|_
4|mar|mar|NOUN|N|_|1|obl:to|_|_

# sent_id = 2
# text = 10 000
1|10 000|_|NUM|Z|_|0|root|_|_

""")
WORDS = [["Vamos", "a", "el", "mar"], ["10 000"]]
NUMBERED = tabbed("# sent_id = 1\n1|Hej|O|x\n2|Bo|B-PER|y\n")


@pytest.fixture
def file(tmp_path):
    def write(text, name="train.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def read(source, path, test=None):
    return source.read(path, test, lambda _: None)


def later(source, path, data):
    """As a stored model reads: it has the layout, through JSON, and no sentences."""
    known = Examples([None], layout=json.loads(json.dumps(data.layout)))
    return list(source.read_unlabelled(path, known, lambda _: None))


def test_a_treebank_gives_its_words_and_trees(file):
    said = []
    path = file(TREEBANK, "es.conllu")
    data = TreeSource().read(path, None, said.append)
    assert data.items[0] == {
        "word": WORDS[0],
        "lemma": ["ir", "a", "el", "mar"],
        "upos": ["VERB", "ADP", "DET", "NOUN"],
        "xpos": ["V", "S", "D", "N"],
        "feats": ["Mood=Ind", "_", "_", "_"],
        "head": [0, 4, 4, 1],
        "deprel": ["root", "case", "det", "obl:to"],
    }
    assert (data.name, data.split, data.items[1]["word"]) == ("es", "blocks", WORDS[1])
    assert said == [f"Read {path} as CoNLL-U: 5 tokens in 2 sentences."]


def test_a_sentence_passes_for_a_dict_and_keeps_its_lines_when_pickled(file):
    sentence = read(TreeSource(), file(TREEBANK)).items[0]
    assert repr(sentence) == repr(dict(sentence)) == repr(json.loads(json.dumps(sentence)))
    copy = pickle.loads(pickle.dumps(sentence))
    assert (copy, copy.origin) == (sentence, sentence.origin)


@pytest.mark.parametrize("source", [TreeSource(), TagSource()])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip(),
        lambda text: "\n" + text.replace("\n\n", "\n \t\n\n"),
        lambda text: text.replace("\n", "\t\n"),
    ],
)
def test_how_a_treebank_was_saved_does_not_matter(file, source, saved):
    assert read(source, file(saved(TREEBANK))).items == read(source, file(TREEBANK)).items


def test_conll_x_may_have_spaces_and_several_roots(file):
    [sentence] = read(TreeSource(), file("1 Ja _ I I _ 0 ROOT\n2 . _ P P _ 0 ROOT\n"))
    assert (sentence["word"], sentence["head"]) == (["Ja", "."], [0, 0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("|det|_|_", "|det|_", "line 6: 9 columns"),
        ("1|Vamos|ir|VERB|V|Mood=Ind|0|root|_|_", "Vamos|V", "line 3: 2 columns"),
        ("_\n\n# sent_id = 2", "_\n# sent_id = 2", "line 10: .* blank line missing"),
        ("3|el", "5|el", "line 6: .*'5', where 3 is due"),
        ("4|det", "5|det", "line 6: the head is 5"),
        ("4|det", "?|det", r"line 6: the head, in column 7, is '\?'"),
        ("4|det", "-1|det", "line 6: the head"),
        ("4|det", "3|det", "line 6: .*cycle"),
        ("1|obl", "3|obl", "line 7: .*cycle"),
        ("Ind|0", "Ind|4", "line 3: .*no root"),
        ("4|det", "4|", "line 6: the relation is missing"),
        ("3|el", "3|", "line 6: the word, in column 2, is empty"),
    ],
)
def test_a_fault_in_a_treebank_is_refused_with_its_line(file, old, new, message):
    with pytest.raises(GaoptError, match=message):
        read(TreeSource(), file(TREEBANK.replace(tabbed(old), tabbed(new))))


@pytest.mark.parametrize("gold", ["", "|_|_|_|_", "|junk|?", "|9|dep|9|dep", "||||"])
def test_unlabelled_reading_neither_keeps_nor_checks_gold(file, gold):
    trained = file(TREEBANK)
    new = file(tabbed(f"1|Si|si|X|Y|_{gold}\n"), "new")
    inputs = {"word": ["Si"], "lemma": ["si"], "upos": ["X"], "xpos": ["Y"], "feats": ["_"]}
    assert later(TreeSource(), new, read(TreeSource(), trained)) == [inputs]
    assert later(TagSource(), new, read(TagSource(), trained)) == [{"word": ["Si"]}]


@pytest.mark.parametrize("source", [TreeSource(), TagSource()])
def test_sentences_may_be_long_but_not_endless_or_absent(file, source):
    def chain(size):
        return file("".join(f"{i + 1} w _ X X _ {i} dep _ _\n" for i in range(size)))

    assert len(read(source, chain(5000)).items[0]["word"]) == 5000
    with pytest.raises(GaoptError, match=r"line 1: .*5,001 tokens.*blank lines"):
        read(source, chain(5001))
    with pytest.raises(GaoptError, match="holds no sentences"):
        read(source, file("# text = nothing\n\n"))


@pytest.mark.parametrize("gap", ["\t", " ", "   "])
def test_a_column_file_has_comments_documents_and_hashtags(file, gap):
    text = (
        "# newdoc\n-DOCSTART-|-X-|O\n\n# sent_id = 1\n# a longer remark on it\n#tbt|N|B\n#|S|O\n"
        " \t\n#|S|O\ncafe\u0301|N|I\n10\xa0000|Z|O"
    )
    assert list(read(TagSource(), file(text.replace("|", gap)))) == [
        {"word": ["#tbt", "#"], "col2": ["N", "S"], "tag": ["B", "O"]},
        {"word": ["#", "caf\xe9", "10\xa0000"], "col2": ["S", "N", "Z"], "tag": ["O", "I", "O"]},
    ]


def test_words_hold_spaces_where_tabs_separate(file):
    data = read(TagSource(), file(tabbed("in|O\nNew York|LOC\n.|O\n")))
    words = {"word": ["in", "New York", "."]}
    assert data.items[0] == {**words, "tag": ["O", "LOC", "O"]}
    assert later(TagSource(), file("in\nNew York\n.\n"), data) == [words]


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ({"columns": "word,pos,-,tag"}, "a N x B", {"word": ["a"], "pos": ["N"], "tag": ["B"]}),
        ({"columns": ["tag", "word"]}, "B a x y", {"word": ["a"], "tag": ["B"]}),
        ({"columns": "-,word,tag"}, NUMBERED, {"word": ["Hej", "Bo"], "tag": ["O", "B-PER"]}),
        ({}, TREEBANK, {"word": ["10 000"], "tag": ["NUM"]}),
        ({"target": "xpos"}, TREEBANK, {"word": ["10 000"], "tag": ["Z"]}),
        ({"columns": "-,word,-,-,tag"}, TREEBANK, {"word": ["10 000"], "tag": ["Z"]}),
        ({"columns": "word,xpos"}, TREEBANK, {"word": ["10 000"], "xpos": ["Z"], "tag": ["NUM"]}),
        ({"encoding": "cp1251"}, "да I".encode("cp1251"), {"word": ["да"], "tag": ["I"]}),
    ],
)
def test_options_choose_the_columns_and_hold_for_later_files(file, options, text, expected):
    data = read(TagSource(**options), file(text), file(text, "test"))
    assert data.items[-1] == data.test.items[-1] == expected
    inputs = {name: values for name, values in expected.items() if name != "tag"}
    assert later(TagSource(), file(text), data)[-1] == inputs


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        ({}, NUMBERED, "only numbers the tokens.*--columns -,word,tag"),
        ({}, "0 a X\n\n0 b X\n0 c X\n\n0 d X\n1 e X", "only numbers the tokens"),
        ({}, "a X\nb\nc X\n", "line 2: 1 column, where most lines have 2"),
        ({}, "a X\n#b\nc X\n", "line 2: 1 column"),
        ({}, "a\nb\n", "line 1: 1 column, too few for word,tag"),
        ({"columns": "tag,word"}, "X\ta\n\tb\n", "line 2: the tag, in column 1, is empty"),
        ({}, TREEBANK.replace("DET", "_").replace("NUM", "_"), "line 6: the tag, in column 4, is"),
        ({"target": "xpos"}, "1 a _ X _ _ 0 root", "no word has a tag in column 5"),
        ({"target": "xpos"}, "a X", "--target is for CoNLL-U"),
        ({"target": "lemma"}, TREEBANK, "Unknown target"),
        ({"columns": "word,upos"}, TREEBANK, "both an input and the --target"),
        ({"columns": "-,word,-,tag", "target": "xpos"}, TREEBANK, "different columns"),
        ({"columns": "word,pos,tag"}, TREEBANK, "do not suit CoNLL-U"),
        ({"columns": "word,pos,tag"}, "a X", "too few for word,pos,tag"),
        ({"columns": "word,pos"}, "a X", "which column is the tag"),
        ({"columns": "form,tag"}, "a X", "which column is the word"),
        ({"columns": "word,tag,tag"}, "a X X", "tag twice"),
        ({"columns": "word,P.O.S,tag"}, "a X X", "cannot have 'P.O.S'"),
    ],
)
def test_what_cannot_be_tagged_is_refused(file, options, text, message):
    with pytest.raises(GaoptError, match=message):
        read(TagSource(**options), file(text))


@pytest.mark.parametrize(
    ("columns", "trained", "new"),
    [
        (None, "x X", "a\nb"),
        (None, "x X", "a\t?\nb\t\n"),
        (None, "x X", "1 a _ _ _ _ _ _ _ _\n2 b _ _ _ _ _ _ _ _"),
        (None, TREEBANK, "a\nb"),
        (None, TREEBANK, "a X\nb X"),
        ("tag,word", "X x", "a\nb"),
        ("-,word,tag", NUMBERED, "1 a\n2 b"),
        ("-,word,tag", NUMBERED, "a\nb"),
    ],
)
def test_new_text_needs_only_the_inputs(file, columns, trained, new):
    data = read(TagSource(columns=columns), file(trained))
    assert later(TagSource(), file(new), data) == [{"word": ["a", "b"]}]


@pytest.mark.parametrize(
    ("columns", "trained", "new", "message"),
    [
        (None, "x N X", "a\nb", "too few for word,col2,tag"),
        (None, "x X", "The cat sat down", "4 columns.*one token"),
        (None, "x X", "1 a\n2 b", "only numbers the tokens"),
        ("-,word,tag", NUMBERED, "a O\nb O", "does not number the tokens"),
    ],
)
def test_new_text_that_is_laid_out_otherwise_is_refused(file, columns, trained, new, message):
    data = read(TagSource(columns=columns), file(trained))
    with pytest.raises(GaoptError, match=message):
        later(TagSource(), file(new), data)


def test_columns_describe_new_text_that_is_laid_out_otherwise(file):
    data = read(TagSource(columns="word,pos,tag"), file("x N X"))
    assert later(TagSource(columns="pos,word"), file("V a"), data) == [
        {"word": ["a"], "pos": ["V"]}
    ]
    with pytest.raises(GaoptError, match="lacks pos"):
        later(TagSource(columns="word"), file("a"), data)


def test_a_test_file_with_other_columns_is_refused(file):
    with pytest.raises(GaoptError, match=r"test, line 1: .*3 columns"):
        read(TagSource(), file("a X"), file("a N X", "test"))


def test_the_bundled_treebank_serves_both_tasks(file):
    trees = TreeSource().read_bundled("turkish-web", None, print)
    parts = trees, trees.dev, trees.test
    assert [len(part) for part in parts] == [2033, 254, 254]
    assert sum(len(sentence["word"]) for part in parts for sentence in part) == 32422
    tags = TagSource(target="xpos").read_bundled("turkish-web", file("ev NN"), print)
    assert list(tags.dev) == [{"word": each["word"], "tag": each["xpos"]} for each in trees.dev]
    assert (tags.name, list(tags.test)) == ("turkish-web", [{"word": ["ev"], "tag": ["NN"]}])


def test_a_bundled_set_refuses_another_task_and_an_encoding():
    with pytest.raises(GaoptError, match="holds rows, for --task classify"):
        TagSource().read_bundled("tag-known", None, print)
    with pytest.raises(GaoptError, match="--encoding is for a file"):
        TreeSource(encoding="latin1").read_bundled("turkish-web", None, print)
    with pytest.raises(GaoptError, match="Did you mean 'turkish-web'"):
        TreeSource().read_bundled("turkish", Path("absent"), print)
