import random
from pathlib import Path

import pytest

from gaopt.datasets.corpora.parts import divide
from gaopt.datasets.corpora.tagged import Document, guess_format, read_tagged
from gaopt.datasets.corpora.tagging import ambiguity_classes, tagging_rows


def sentence(text):
    return tuple(tuple(token.rsplit("/", 1)) for token in text.split())


def random_sentences(count, seed=0):
    """Five words each, some common and some rare; a word's number decides its tag."""
    rng = random.Random(seed)
    numbers = [[rng.randrange(rng.choice([30, 9000])) for _ in range(5)] for _ in range(count)]
    return [tuple((f"w{number}", "NVA"[number % 3]) for number in line) for line in numbers]


def as_text(sentences, separator="/"):
    return "".join(" ".join(map(separator.join, tokens)) + "\n" for tokens in sentences)


def conllu_line(number, word, upos, xpos="_"):
    return "\t".join([str(number), word, "_", upos, xpos, *"_____"]) + "\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def read(path, **options):
    documents = read_tagged(path, guess_format(path), **options)
    return {document.name: document.sentences for document in documents}


def test_a_folder_of_text_is_read_without_its_clutter(tmp_path):
    text = "\ufeff1/2/CD cup/NN\r\n\r\nStir/VB\r\n"
    write(tmp_path, {"a/b.txt": text, "README.md": "Prose.", ".git/HEAD": "ref"})
    assert read(tmp_path) == {"a/b.txt": [(("1/2", "CD"), ("cup", "NN")), (("Stir", "VB"),)]}


def test_conllu_gives_words_not_ranges_or_empty_nodes(tmp_path):
    lines = [
        "# newdoc id = one\n",
        conllu_line("1-2", "du", "_"),
        conllu_line(1, "de", "ADP", "P"),
        conllu_line(2, "le", "DET", "D"),
        conllu_line("2.1", "va", "VERB"),
        "\n# newdoc\n# text = 10 000\n",
        conllu_line(1, "10 000", "NUM", "C"),
    ]
    write(tmp_path, {"fr.conllu": "".join(lines), "stats.xml": "<treebank/>"})
    assert list(read(tmp_path).values()) == [[sentence("de/ADP le/DET")], [(("10 000", "NUM"),)]]
    assert next(iter(read(tmp_path, xpos=True).values())) == [sentence("de/P le/D")]


def test_masc_loses_its_noisy_genres_and_sentences(tmp_path):
    files = {
        "categories.txt": "written/a.txt fiction\nwritten/b.txt spam\n",
        "written/a.txt": "O_K_JJ ._. \nme@home_NN\nMr._NNP M.\n_UH\n",
        "written/b.txt": "Buy_VB\n",
        "written/unlisted.txt": "Hello_UH\n",
    }
    write(tmp_path, files)
    assert read(tmp_path) == {"written/a.txt": [sentence("O_K/JJ ./.")]}


def test_brown_tags_lose_their_marks(tmp_path):
    text = "\n\tJury/nn-tl-hl de/fw-in-tl --/---hl yes/rb-nc\n"
    write(tmp_path, {"cats.txt": "ca01 news\n", "ca01": text, "CONTENTS": "Prose."})
    assert read(tmp_path) == {"ca01": [sentence("Jury/nn de/in --/-- yes/rb")]}


def test_an_ambiguity_class_has_the_tags_with_five_percent_commonest_first():
    text = "run/VB " * 30 + "run/NN " * 7 + "run/JJ " * 2 + "run/FW Run/Z Run/A"
    lexicon = ambiguity_classes([Document("d", [sentence(text)])])
    assert lexicon == {"run": "VB|NN|JJ", "Run": "A|Z"}


def test_rows_have_tags_on_the_left_and_the_lexicon_on_the_right():
    documents = [Document("d", [sentence("A/DT Re-run/NN ends/VBZ"), sentence("A/LS")])]
    lexicon = {"A": "DT", "ends": "NNS|VBZ"}
    assert [" ".join(row) for row in tagging_rows(documents, lexicon, known=True)] == [
        "A DT _ _ UNK NNS|VBZ _ _ A 0 1 DT",
        "ends NNS|VBZ DT NN _ _ n d s 0 0 VBZ",
        "A DT _ _ _ _ _ _ A 0 1 LS",
    ]
    assert [" ".join(row) for row in tagging_rows(documents, lexicon, known=False)] == [
        "_ DT NNS|VBZ _ r u n 1 1 NN"
    ]


def test_a_sample_is_in_corpus_order_and_holds_every_smaller_one():
    documents = [Document("d", [(("word", f"{number:03}"),) for number in range(200)])]
    small, large = (tagging_rows(documents, {}, False, limit) for limit in (20, 50))
    assert (len(small), len(large)) == (20, 50)
    assert set(small) < set(large)
    assert large == sorted(large) != tagging_rows(documents, {}, False)[:50]


@pytest.mark.parametrize("n_documents", [1, 2, 4, 50])
def test_parts_share_no_sentence_and_come_near_their_shares(n_documents):
    sentences = random_sentences(1000)
    size = 1000 // n_documents
    corpus = [Document(f"d{at}", sentences[at : at + size]) for at in range(0, 1000, size)]
    parts = divide([*corpus, Document("repeats", sentences[:300])])
    kept = [[each for document in part for each in document.sentences] for part in parts]
    assert sorted(each for part in kept for each in part) == sorted(sentences)
    assert list(map(len, kept)) == pytest.approx([500, 300, 200], abs=20)
    assert all(part == sorted(part, key=sentences.index) for part in kept)
    assert all(len(document.sentences) >= 10 for part in parts for document in part)


def test_every_part_gets_every_genre():
    corpus = [Document(f"d{n}", [s], "abcd"[n // 10]) for n, s in enumerate(random_sentences(40))]
    assert [{document.genre for document in part} for part in divide(corpus)] == [set("abcd")] * 3


def test_built_rows_feed_straight_into_evaluate(gaopt):
    Path("corpus.txt").write_text(as_text(random_sentences(400), "_"))
    run = gaopt(
        "datasets build tags corpus.txt --separator _ --words known --train-rows all "
        "--test-rows 70 --out train.txt --test-out test.txt"
    )
    assert "as text: 2,000 tokens" in run.err
    result = gaopt("evaluate --data train.txt --test test.txt --json").json
    assert (result["n_rows"], result["n_features"]) == (70, 11)
    assert result["score"] > 0.9


def test_asking_for_too_many_rows_gives_all_and_says_so(gaopt):
    write(Path(), {name: as_text(random_sentences(50, seed=name)) for name in "ab"})
    assert "not 10,000" in gaopt("datasets build tags a b --words unknown --out some").err
    gaopt("datasets build tags a b --words unknown --train-rows all --out every")
    assert Path("some").read_bytes() == Path("every").read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("c.txt", "a/B\nc/D oops\n", "", "c.txt, line 2: 'oops' is not of the form word/TAG"),
        ("c.txt", b"a/B\ncaf\xe9/N\n", "", "c.txt is not UTF-8"),
        ("c.txt", b"a/B\ncaf\x00/N\n", "", "is binary"),
        ("c.txt", "\n", "", "c.txt holds no tagged sentences"),
        ("c.txt", "a/B\na/B\nc/D\n", "", "too few different sentences"),
        ("c.txt", "a/B\nc/D\ne/F\n", "", "no known words"),
        ("c.txt", "a/B\n", "--xpos", "--xpos is for --format conllu"),
        ("c.txt", "a/B\n", "--separator=", "cannot be empty"),
        ("c.txt", "a/B\n", "--format masc", "categories.txt"),
        ("c.txt", "a/B\n", "--train-rows 0", "positive whole number"),
        ("c.conllu", "# text\n1\ta\n", "", "c.conllu, line 2: 2 tab-separated fields"),
        ("c.conllu", conllu_line("x", "a", "X"), "", "line 1: 'x' is not a word number"),
        ("c.conllu", conllu_line(1, "a", "X"), "--xpos", "line 1: 'a' has no XPOS tag"),
    ],
)
def test_bad_input_is_refused_with_its_cause(gaopt, name, content, options, message):
    write(Path(), {name: content})
    assert gaopt(f"datasets build tags {name} --words known --out x {options}").refused(message)
    assert not Path("x").exists()
