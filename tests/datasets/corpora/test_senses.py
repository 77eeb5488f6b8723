import gzip
from pathlib import Path

import pytest

from gaopt.datasets.corpora.rows import gzipped, row_text

BUILD = "datasets build senses semcor"


def word(text, tag, lemma=None, sense=None):
    senses = f' lemma="{lemma}" lexsn="{sense}"' if lemma else ""
    return f'<wf pos="{tag}"{senses}>{text}</wf>'


def write_document(name, *sentences):
    path = Path("semcor", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    body = "".join(f"<s>{''.join(tokens)}</s>\n" for tokens in sentences)
    path.write_text(f"<contextfile><context>\n{body}</context></contextfile>")


def built(gaopt, arguments):
    run = gaopt(f"{BUILD} {arguments} --out rows.txt")
    assert run.code == 0, run.err
    return Path("rows.txt").read_text().splitlines()


@pytest.fixture
def semcor(gaopt):
    write_document(
        "brown1/tagfiles/a.xml",
        [word("Lines", "NN", "line", "1:06:00::"), "<punc>,</punc>"],
        [word("New_York", "NNP"), word("lined", "VB", "line", "2:35:00::")],
    )
    write_document(
        "brown2/tagfiles/b.xml", [word("a", "DT"), word("line", "NN", "line", "1:10:01::")]
    )
    write_document("brownv/tagfiles/c.xml", [word("line", "VB", "line", "2:42:00::")])


def test_the_window_crosses_sentences_but_not_documents(gaopt, semcor):
    assert built(gaopt, "line --word-class noun --window 2") == [
        "_ _ _ _ line NN <COMMA> <COMMA> New_York NNP line%1:06:00::",
        "_ _ a DT line NN _ _ _ _ line%1:10:01::",
    ]


def test_only_the_fully_tagged_parts_are_read(gaopt, semcor):
    assert built(gaopt, "line --word-class verb") == [
        "Lines NN <COMMA> <COMMA> New_York NNP line VB _ _ _ _ _ _ line%2:35:00::"
    ]


def test_names_double_senses_and_repeats_yield_no_rows(gaopt):
    tokens = [
        word("little", "JJ", "little", "3:00:01::"),
        word("little", "JJ", "little", "3:00:01::"),
        word("little", "JJ", "little", "3:00:02::;3:00:03::"),
        word("Little_Rock", "JJ", "little", "3:00:04::"),
        word("little", "JJ", "little", "5:00:00:young:00"),
    ]
    for number, token in enumerate(tokens):
        write_document(f"brown1/tagfiles/{number}.xml", [token])
    senses = [row.split()[-1] for row in built(gaopt, "little --word-class adjective")]
    assert senses == ["little%3:00:01::", "little%5:00:00:young:00"]


def test_a_lemma_of_several_words_can_be_asked_for(gaopt):
    write_document("brown1/tagfiles/a.xml", [word("took_place", "VB", "take_place", "2:30:00::")])
    assert len(built(gaopt, "take_place --word-class verb")) == 1


def test_mistakes_are_named(gaopt, semcor):
    assert gaopt(f"{BUILD} lines --word-class noun --out x").refused("Did you mean 'line'")
    assert gaopt(f"{BUILD} line --word-class adverb --out x").refused("only as noun and verb")
    assert gaopt("datasets build senses . line --word-class noun --out x").refused("brown1")
    Path("semcor/brown1/tagfiles/z.xml").write_text("<s>\n<wf pos=DT>The</wf>\n</s>")
    assert gaopt(f"{BUILD} line --word-class noun --out x").refused("z.xml, line 2", "bad XML")
    assert not Path("x").exists()


def test_an_existing_file_is_kept(gaopt, semcor):
    Path("rows.txt").write_text("precious")
    assert gaopt(f"{BUILD} line --word-class noun --out rows.txt").refused("rows.txt exists")
    assert Path("rows.txt").read_text() == "precious"


def test_no_value_can_split_a_row():
    assert row_text([("1,5", "a b", "c\xa0d")]) == b"1<COMMA>5 a<SPACE>b c<SPACE>d\n"


def test_the_gzip_header_holds_no_name_time_or_system():
    packed = gzipped(b"a b\n")
    assert (packed[3:8], packed[9]) == (bytes(5), 255)
    assert gzip.decompress(packed) == b"a b\n"
