"""Quotes, encodings, merged cells, Parquet folders, and rows without a target."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from gaopt import GaoptError, evolve, read_dataset
from gaopt.datasets.reading import lined_up, read_like

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("gaopt")]
QUICK = {"method": "default", "folds": 2, "holdout": 0, "jobs": 1, "report": False}


def file(text, name="t.csv", encoding="utf-8"):
    Path(name).write_text(text, encoding=encoding)
    return Path(name)


def test_stray_quotes_swallow_no_rows():
    rows = ['ham\t"hello"', 'ham\t"he said wait', *["spam\twin now"] * 5, 'ham\tok then"']
    path = file("\n".join(["label\ttext", *rows, "spam\tcash"]), "t.tsv")
    with pytest.raises(GaoptError, match=r"line 3: .* closes on line 9.*--format tabbed"):
        read_dataset(path, target="label")
    assert len(read_dataset(path, target="label", format="tabbed")) == 9
    assert len(read_dataset(path, target="label", format="tsv")) == 3


def test_values_of_several_lines_are_still_read():
    path = file('label,text\na,"one\ntwo, three"\nb,"four\nfive"\n')
    assert read_dataset(path, target="label").X[:, 0].tolist() == ["one\ntwo, three", "four\nfive"]


def test_single_quotes_around_a_comma_are_named():
    path = file("weight,colour,ripe\n0.8,'green, pale',no\n3.1,red,yes\n1.1,green,no\n")
    with pytest.raises(GaoptError, match=r"line 2: .*Single quotes do not hold a value"):
        read_dataset(path)


def test_quoted_words_among_bare_ones_keep_their_quotes():
    known = read_dataset(file('"so" so X\nso "so" Y\n' * 3, "t.train"))
    assert known.X[:2].tolist() == [['"so"', "so"], ["so", '"so"']]
    rows = read_like(file('"so" "so"\n', "t.test"), known.form(), labelled=False)
    assert rows.X.tolist() == [['"so"', '"so"']]
    assert read_dataset(file('1 "a" "X"\n2 NA "Y"\n', "r.txt")).X[:, 1].tolist() == ["a", "NA"]


def test_cyrillic_is_recognised():
    text = "city,n,region\n" + "Москва,6,центр\nОмск,1,восток\nСочи,8,юг\n" * 5  # noqa: RUF001
    assert read_dataset(file(text, encoding="cp1251")).y[:2].tolist() == ["центр", "восток"]


@pytest.mark.parametrize(
    ("encoding", "town"), [("cp1252", "Tromsø"), ("cp850", "Köln"), ("cp1250", "Győr")]
)
def test_a_short_file_is_decoded_as_its_training_file_was(gaopt, encoding, town):
    file("town,class\n" + f"{town},x\nOslo,y\nOslo,y\n" * 5, encoding=encoding)
    evolve(Path("t.csv"), learner="tree", encoding=encoding, out="run", **QUICK)
    for written in encoding, "utf-8", "utf-16":
        file(f"town\n{town}\n", "new.csv", written)
        assert gaopt("predict run new.csv").out == "x\n"


def test_merged_cells_all_have_the_value():
    book = Workbook()
    rows = [["Harvest"], ["farm", "a", "b", "class"], ["north", 1, 2, "x"], [None, 3, None, None]]
    for row in [*rows, ["south", 5, None, "y"], [None, 7, 8, "y"]]:
        book.active.append(row)
    for cells in "A1:D1", "A3:A4", "D3:D4", "B5:C5", "A5:A9":
        book.active.merge_cells(cells)
    book.save("t.xlsx")
    data = read_dataset("t.xlsx")
    assert data.feature_names == ("farm", "a", "b") and data.y.tolist() == [*"xxyy"]
    assert data.X[:, 0].tolist() == ["north", "north", "south", "south"]
    np.testing.assert_array_equal(data.X[:, 2].astype(float), [2, np.nan, 5, 8])


def parts():
    return pd.DataFrame({"x": np.arange(40.0), "part": ["n", "s"] * 20, "y": [*"aabb"] * 10})


def test_a_folder_of_parquet_files_is_one_table(gaopt):
    parts().to_parquet("p", partition_cols=["part"])
    data = read_dataset("p")
    assert (data.feature_names, data.target) == (("x", "part"), "y")
    assert sorted(np.c_[data.X, data.y].tolist()) == parts().to_numpy().tolist()
    evolve("p", learner="tree", out="run", **QUICK)
    assert gaopt("predict run p").out.split() == data.y.tolist()
    assert gaopt("evaluate --data p --test p --learner tree").code == 0
    assert gaopt("evaluate --data run").refused("folder without Parquet files")
    parts()[["x"]].to_parquet("p/part=s/more.parquet")
    assert gaopt("evaluate --data p").refused("more.parquet has other columns")


@pytest.mark.parametrize("name", ["day", None])
def test_the_index_of_pandas_can_be_the_order(name):
    frame = parts().set_axis(pd.Index(pd.date_range("2021", periods=40)[::-1], name=name))
    frame.to_parquet("t.parquet")
    frame.to_parquet("p", partition_cols=["part"])
    for source in frame, "t.parquet", "p":
        data = read_dataset(source, order=name or "index")
        assert (data.feature_names, data.target) == (("x", "part"), "y")
        assert data.order.tolist() == [frame.index[int(x)].timestamp() for x in data.X[:, 0]]
        assert read_like(source, data.form(), True).order.tolist() == data.order.tolist()
    run = evolve(frame, target="y", order=name or "index", learner="tree", out="run", **QUICK)
    assert len(run.predict(parts())) == 40


def test_libsvm_names_its_own_limit():
    with pytest.raises(GaoptError, match=r"line 2: .*limit of 5,000,000 features"):
        read_dataset(file("1 1:1\n0 6000000:1\n", "t.svm"))


def test_rows_without_a_target_are_skipped_on_request(gaopt):
    path = file("a,y\n" + "1,1\n2,\n3,0\n4,NA\n" * 4)
    for task in "classify", "regress":
        assert gaopt(f"evaluate --data t.csv --task {task}").refused("line 3", "--skip-unlabelled")
        data = read_dataset(path, task=task, skip_unlabelled=True)
        assert data.X[:, 0].tolist() == [1, 3] * 4
        assert lined_up("p\nq\n", data).startswith("p\n\nq\n")
    done = gaopt("evaluate --data t.csv --test t.csv --skip-unlabelled --learner tree --folds 2")
    assert done.code == 0 and done.err.count("8 rows without a class left out (written 'NA')") == 2
    options = {"target": "y", "skip_unlabelled": True, "learner": "tree", **QUICK}
    run = evolve(pd.read_csv(path), out="run", **options)
    assert run.predict([[1], [3]]).tolist() == [1, 0]
    sparse = read_dataset(file("1 1:1\n? 1:2\n0 1:3\n", "t.svm"), skip_unlabelled=True)
    assert sparse.X.toarray().tolist() == [[1], [3]]
