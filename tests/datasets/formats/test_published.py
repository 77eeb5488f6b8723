"""Files as people publish them. The values in `published/` are invented."""

import warnings
from pathlib import Path

import pytest
from scipy.sparse import issparse

from gaopt.datasets.reading import lined_up, read_dataset, read_like
from gaopt.errors import GaoptError

FILES = Path(__file__).parent / "published"
GRADES = {"low", "high"}
PARTS = "part,size,kind\n" + "nut,1.5,x\nbolt,2.5,y\nnut,3.5,y\n" * 4


def read(path, like=None, labelled=True, **options):
    said = []
    if like is None:
        return read_dataset(FILES / path, report=said.append, **options), "\n".join(said)
    return read_like(FILES / path, like.form(), labelled, report=said.append), "\n".join(said)


@pytest.fixture
def file(tmp_path):
    def write(text, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("one-hot.svm", (20, 7), {"+1", "-1"}),
        ("sparse.svm", (20, 3), {"+1", "-1"}),
        ("r-row-names.txt", (20, 3), GRADES),
        ("r-quoted.txt", (20, 3), GRADES),
        ("pipes.csv", (40, 2), {"x", "y"}),
        ("versions.csv", (20, 2), GRADES),
        ("missing-class.arff", (19, 2), GRADES),
        ("tight-comment.arff", (5, 2), {"P", "N"}),
        ("string-comment.arff", (4, 1), {"P", "N"}),
        ("trailing-comma.arff", (4, 2), {"P", "N"}),
        ("measurements.csv", (22, 1), GRADES),
    ],
)
def test_files_read_without_a_warning(name, shape, classes):
    data, said = read(name)
    assert (data.X.shape, set(data.y)) == (shape, classes)
    assert "Warning" not in said


@pytest.mark.parametrize("name", ["r-row-names.txt", "r-quoted.txt"])
def test_r_tables_lose_their_quotes_and_row_names(name):
    data, _ = read(name, target="grade")
    assert data.feature_names == ("size", "tint", "count")
    assert data.X[0].tolist() == read(name, like=data)[0].X[0].tolist() == [1.24, "red", 6]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("single-quotes.csv", "single quotes"),
        ("dotted-dates.csv", "column 1 ('day') read as dates of the form %d.%m.%Y"),
        ("missing-class.arff", "1 row without a class"),
        ("na-class.csv", "'NA' on line 9 is read as a class"),
        ("weights-last.train", "looks like a number"),
        ("weights-last.train", "--target"),
        ("weights-last.train", "--weights if"),
        ("reviews.csv", "read as free text"),
    ],
)
def test_what_may_mislead_is_named_in_python_too(name, words):
    assert words in read(name)[1]
    with pytest.warns(UserWarning) as caught:
        read_dataset(FILES / name)
    assert any(words in str(each.message) for each in caught)


def test_python_is_not_warned_of_what_it_asked_for(file):
    with warnings.catch_warnings(action="error"):
        read_dataset(file(PARTS), ignore="part")


@pytest.mark.parametrize("form", ["2021-03-{}", "3/{}/21", "2021-03-01T10:{}:00Z", "9:{}"])
def test_dates_and_quantities_are_not_classified_in_silence(file, form):
    rows = "".join(f"{form.format(10 + n % 9)},{n % 4 / 8}\n" for n in range(30))
    said = read(file("when,price\n" + rows))[1]
    assert ("dates or times" if form.startswith("9:") else "dates: when") in said
    assert "looks like a number" in said and "--task regress" in said


def test_a_doubled_tab_is_named():
    with pytest.raises(GaoptError, match=r"line 6: .*doubled tab"):
        read("doubled-tab.txt")


@pytest.mark.parametrize(
    ("train", "test", "labels"),
    [
        ("comment.data", "comment.test", ["low", "high"] * 4),
        ("final-dots-train.csv", "final-dots-test.csv", ["low", "high"] * 4),
        ("final-dots-test.csv", "final-dots-train.csv", ["low.", "high."] * 10),
        ("mixed-dots.train", "mixed-dots.test", ["N", "V"]),
    ],
)
def test_a_final_dot_makes_no_new_class(train, test, labels):
    known, said = read(train)
    assert "Warning" not in said
    assert read(test, like=known)[0].y.tolist() == labels
    assert set(known.y) == set(labels)


def test_an_abbreviation_among_words_keeps_its_dot(file):
    known, _ = read(file("a,etc.\nb,etc\nc,the\n", "t.train"))
    assert known.y.tolist() == ["etc.", "etc", "the"]
    assert read(file("a,etc.\n", "t.test"), like=known)[0].y.tolist() == ["etc."]


def test_pipes_in_tagged_words_separate_nothing(file):
    data, _ = read(file("a|D cat|N X\nthe|D dog|N Y\n", "t.txt"))
    assert data.X[0].tolist() == ["a|D", "cat|N"]


@pytest.mark.parametrize("first", [0, 1])
def test_libsvm_test_files_keep_the_training_numbering(file, first):
    known, _ = read(file(f"# Note\n1 qid:1 {first}:2 {first + 2}:1e-1 # Why\n-1\n"))
    assert known.X.toarray().tolist() == [[2, 0, 0.1], [0, 0, 0]]
    rows, said = read(file(f"1 {first + 1}:5 9:1\n", "new"), like=known)
    assert rows.X.toarray().tolist() == [[0, 5, 0]]
    assert "1 feature beyond" in said
    with pytest.raises(GaoptError, match="--target"):
        read("sparse.svm", target=1)


def test_a_wide_file_stays_sparse(file):
    text = "".join(f"({6 * n},1) {'BA'[n % 2]}\n" for n in range(1, 5001))
    data, _ = read(file(text, "wide.sparse"))
    assert issparse(data.X) and (data.X.shape, data.X.nnz) == ((5000, 30000), 5000)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("word", ["é", "€\xa0“", "größe"])
def test_odd_characters_do_not_sway_the_encoding(file, word, encoding):
    assert read(file(f"{word},x\n?,y\n", encoding=encoding), no_header=True)[0].X[0, 0] == word


@pytest.mark.parametrize(
    ("encoding", "name", "cities"),
    [
        ("cp1251", "Windows-1251", ["Москва", "Пермь"]),
        ("cp1250", "Windows-1250", ["Plzeň", "Třebíč"]),
        ("cp1252", "Windows-1252", ["Sète", "Besançon"]),
    ],
)
def test_a_guessed_code_page_is_named(file, encoding, name, cities):
    text = "n,city\n" + "".join(f"{n},{cities[n % 2]}\n" for n in range(12))
    data, said = read(file(text, encoding=encoding))
    assert set(data.y) == set(cities)
    assert f"{name} (a guess; see --encoding)" in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_unicode_is_not_called_a_guess(file, encoding):
    assert "--encoding" not in read(file(PARTS + "écrou,1.5,x\n", encoding=encoding))[1]


def test_the_whole_file_decides_the_encoding(file):
    data, _ = read(file(PARTS + "bolt,2.5,y\n" * 30_000 + "écrou,1.5,x\n"))
    assert data.X[-1, 0] == "écrou"


@pytest.mark.parametrize("written", ["mac-roman", "utf-8-sig", "utf-16", "utf-32"])
def test_only_a_byte_order_mark_overrules_the_given_encoding(file, written):
    data, said = read(file(PARTS + "écrou,1.5,x\n", encoding=written), encoding="mac-roman")
    assert data.X[-1, 0] == "écrou"
    assert "--encoding" not in said


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("\nnut,1\n\n\nbolt,2\n\n", "\np\n\n\np\n"),
        ('Parts\n\npart,size\n"a\nnut",1\n,\nbolt,2\n', "p\n\np\n"),
        ("part,size\n,mm\nnut,1\nbolt,2\nTotal,3\n", "\np\np\n"),
        ("part,size\n(name),-\nnut,1\nbolt,2\n", "\np\np\n"),
    ],
)
def test_predictions_line_up_with_the_lines_below_the_header(file, text, lines):
    rows, _ = read(file(text, "new.csv"), like=read(file(PARTS))[0], labelled=False)
    assert lined_up("p\n" * len(rows), rows) == lines
