"""Guesses, warnings and refusals."""

import gzip
import json
from dataclasses import replace

import pytest
from openpyxl import Workbook

from gaopt.datasets.bundled import bundled_text, load_dataset
from gaopt.datasets.formats import table, text
from gaopt.datasets.reading import read_dataset, read_like
from gaopt.errors import GaoptError

FRUIT = "size,colour,kind\n" + "1.5,red,apple\n2.5,green,pear\n3.5,red,pear\n" * 4
ARFF = "@relation r\n@attribute a {1,2}\n@attribute b real\n@attribute c {x,y}\n@data\n"


class Reader:
    def __init__(self, folder):
        self.folder, self.lines = folder, []

    def __call__(self, content, name="t.csv", like=None, labelled=False, **options):
        path, self.lines = self.folder / name, []
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if like is None:
            return read_dataset(path, report=self.lines.append, **options)
        stored = replace(like, layout=json.loads(json.dumps(like.layout)))
        return read_like(path, stored.form(), labelled, report=self.lines.append, **options)

    @property
    def said(self):
        return "\n".join(self.lines)


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


@pytest.mark.parametrize("name", ["diminutive", "wsd-line"])
@pytest.mark.parametrize(("file", "separator"), [("t.txt", " "), ("t.csv", ","), ("t.tsv", "\t")])
def test_language_data_keeps_its_first_row_and_finds_a_header(read, name, file, separator):
    known = load_dataset(name)
    lines = bundled_text(name)[0].decode().replace(" ", separator).splitlines()[:120]
    for first in range(0, 30, 3):
        assert len(read("\n".join(lines[first:]), file)) == 120 - first
    if separator != " ":
        data = read("\n".join([separator.join([*known.feature_names, "answer"]), *lines]), file)
        assert (data.feature_names, len(data)) == (known.feature_names, 120)


def test_a_first_row_of_rare_words_stays_data_and_the_option_is_named(read):
    rows = "aardvark zebra RARE\n" + "the cat N\nthe , P\n% # P\n" * 5
    assert read(rows, "t.txt").y[0] == "RARE"
    assert "--header" in read.said
    assert read(rows, "t.txt", header=True).feature_names == ("aardvark", "zebra")


def test_lone_quotes_do_not_join_two_rows(read):
    assert read('",a,X\n",b,Y\nc,d,X\n').X.tolist() == [['"', "a"], ['"', "b"], ["c", "d"]]


@pytest.mark.parametrize(
    "top", ["Fruit\n\n", "Fruit,,\n,,\n", "Exported,today\nBy,me\n", "sep=,\n", "Looks,Looks,\n"]
)
def test_lines_above_the_header_are_skipped(read, top):
    data = read(top + FRUIT)
    assert (data.feature_names, len(data)) == (("size", "colour"), 12)


def test_codes_are_not_merged(read):
    data = read("a,b,c,class\n007,1e5,12345678901234567,1.0\n7,word,12345678901234568,1.00\n")
    assert data.X.T.tolist()[:2] == [["007", "7"], ["1e5", "word"]]
    assert data.numeric == (False, False, False)
    assert data.y.tolist() == ["1.0", "1.00"]
    assert "stay separate classes" in read.said


def test_options_choose_each_column_s_role(read):
    rows = "kind,id,zip,doc,n\nx,1,01,d1,5\ny,2,02,d2,6\n"
    data = read(rows, target="kind", ignore=2, groups="doc", numeric="zip", symbolic="5")
    assert data.X.tolist() == [[1.0, "5"], [2.0, "6"]]
    assert (data.y.tolist(), data.groups.tolist()) == (["x", "y"], ["d1", "d2"])


@pytest.mark.parametrize(
    ("values", "options", "numbers"),
    [
        (["1.234,5", "2.000"], {}, [1234.5, 2000]),
        (["1,234.5", "\u22122"], {}, [1234.5, -2]),
        (["1\xa0234,5", "1e3"], {}, [1234.5, 1000]),
        (["1,234", "5"], {"decimal": "comma"}, [1.234, 5]),
        (["1,234", "5"], {"decimal": "point"}, [1234, 5]),
    ],
)
def test_spellings_of_numbers(read, values, options, numbers):
    assert read("n;class\n{};x\n{};y\n".format(*values), **options).X[:, 0].tolist() == numbers


@pytest.mark.parametrize(
    ("column", "warning"),
    [
        ([f"row{n}" for n in range(12)], "identifier"),
        (range(100, 112), "identifier"),
        (["1.1", "1.10", "2"] * 4, "the same number"),
        (["\xe9", "e\u0301", "a"] * 4, "read as one value"),
        (["a b", "a\xa0b", "c"] * 4, "look alike"),
        (["(1)", "(2)", "(3)"] * 4, "not a plain number"),
        (["1%", "2%", "3%"] * 4, "read as fractions"),
    ],
)
def test_warnings_about_a_column(read, column, warning):
    read("a,class\n" + "".join(f"{value},{'xy'[n % 2]}\n" for n, value in enumerate(column)))
    assert warning in read.said


def test_a_clean_file_has_no_warnings_and_python_gets_those_of_another(read, tmp_path):
    read(FRUIT)
    assert len(read.lines) == 1
    read(FRUIT + "1.5,red,Apple\n")
    with pytest.warns(UserWarning, match="'apple' and 'Apple' .line 14"):
        read_dataset(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("size,colour,kind\n", "line 1: .*only row"),
        (FRUIT + "1.5,red\n", "line 14: 2 fields"),
        (FRUIT + "1.5,red,pear,more\n", "line 14: 4 fields"),
        ("a b\n" + "a b X\nb a Y\n" * 5, "line 1: 2 fields"),
        (FRUIT + "1.5,red,\n", "line 14: the class .* is missing"),
        (FRUIT + '1.5,red,"a\nb"\n', "line 14: .*line break"),
        (FRUIT + '1.5,"red,pear\n1,"a,b",pear\n', "line 14: .*not closed"),
        (FRUIT + "big,red,pear\n", "line 14: 'big' is not a plain number"),
        (FRUIT + FRUIT, "line 14: .*repeats the header"),
        (FRUIT.replace("apple", "pear"), "only one class"),
        ("n;class\n1,234;x\n5;y\n", "line 2: .*--decimal"),
        ("abX\nbaY\n", "line 1: .*compact"),
        (b"a,b\n\x01\x02\xff\x00", "line 2: .*binary"),
        (gzip.compress(FRUIT.encode(), mtime=0)[:-9], "damaged gzip"),
        (b"PK\x03\x04junk", "not a readable xlsx"),
        (ARFF + "1,2,x\n3,2,y\n", "line 7: '3' is no declared value"),
        (ARFF + "1,2,?\n1,2,?\n", "line 6: the class .* is missing"),
        (ARFF + "{7 1}\n", "line 6: .*index below 3"),
        ("(1,a) X\n(999999999,b) Y\n", "line 2: .*limit"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "file",
)
def test_refusals_name_the_file_the_line_and_the_cause(read, content, message):
    with pytest.raises(GaoptError, match=rf"t\.csv.*{message}"):
        read(content)


def test_size_limits(read, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    with pytest.raises(GaoptError, match="limit of 1,000 bytes"):
        read(gzip.compress(FRUIT.encode() * 50))
    monkeypatch.setattr(table, "MAX_CELLS", 20)
    with pytest.raises(GaoptError, match=r"line 7: .*limit of 20 cells"):
        read(FRUIT)


def test_sheets_and_formulas_without_values(tmp_path):
    book, path = Workbook(), tmp_path / "t.xlsx"
    for sheet, last in ((book.active, "=1+1"), (book.create_sheet("clean"), 2)):
        for row in (["n", "class"], [1, "x"], [last, "y"]):
            sheet.append(row)
    book.save(path)
    assert read_dataset(path, sheet="clean").X.tolist() == [[1.0], [2.0]]
    with pytest.raises(GaoptError, match="formula in A3"):
        read_dataset(path)


@pytest.mark.parametrize(
    "content",
    [
        "2,7\n",
        "2,7,pear\n",
        "2,7,\n",
        "2 7\n",
        "Colour;note;SIZE\n7;hello;2,0\n",
        "Title\n\nkind,colour,size\n,7,2\n",
        "@relation r\n@attribute colour real\n@attribute size real\n@data\n7,2\n",
    ],
)
def test_rows_to_predict_follow_the_training_columns_and_types(read, content):
    assert read(content, "new.txt", like=read(FRUIT)).X.tolist() == [[2.0, "7"]]


def test_rows_without_names_lack_the_class_where_it_stood(read):
    known = read("x,1,a,b\ny,2,b,a\n", target=1, ignore=2)
    for content in ("x,3,a,a\n", "3,a,a\n", "a,a\n"):
        assert read(content, like=known).X.tolist() == [["a", "a"]]


def test_new_words_to_predict_all_get_a_row(read):
    known = read("left,right,kind\n" + "a,b,X\nb,a,Y\n" * 5)
    assert len(read("new,words\nmore,novelty\nyet,others\n", like=known)) == 3


@pytest.mark.parametrize(
    ("format", "training", "new"),
    [
        ("binary", "1,2,X\n2,Y\n", "1\n\n1,2\n"),
        ("sparse", "(1,1) X\n(2,1) Y\n", "(1,1)\n\n(2,1)(1,1)"),
    ],
)
def test_listed_features_without_a_class(read, format, training, new):
    rows = read(new, like=read(training, format=format))
    assert rows.X.astype(float).tolist() == [[1, 0], [0, 0], [1, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("size,shade,kind\n1,red,pear\n", "line 1: .*'colour' is missing"),
        ("size,colour\n1,red\n", "line 1: .*'kind' is missing"),
        ("1,red\n", "line 1: 2 columns, but the training data has 3"),
        ("1,red,pear\nbig,red,pear\n", "line 2: 'big' is not a number"),
    ],
)
def test_test_files_with_other_columns_are_refused(read, content, message):
    with pytest.raises(GaoptError, match=message):
        read(content, like=read(FRUIT), labelled=True)


def test_a_workbook_with_a_cover_sheet_and_numbers_typed_as_text(tmp_path):
    book, path = Workbook(), tmp_path / "t.xlsx"
    book.active.append(["Cover"])
    sheet = book.create_sheet("rows")
    for row in (["a", "b", "c", "class"], ["1,5", "2.941", 1.125, "x"], ["2,5", "7", 3, "y"]):
        sheet.append(row)
    book.save(path)
    with pytest.raises(GaoptError, match=r"row 2: '2\.941'.*--decimal"):
        read_dataset(path)
    assert read_dataset(path, decimal="comma").X[0].tolist() == [1.5, 2941, 1.125]


def test_a_title_above_rows_without_a_header_names_nothing(read):
    data = read("Fruit,,\n" + FRUIT.split("\n", 1)[1])
    assert (data.feature_names, len(data)) == (("f1", "f2"), 12)
