"""Quantities, weights, times, dates and text, from text files, Parquet and data frames."""

import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import Lasso

import gaopt
from gaopt import GaoptError, read_dataset
from gaopt.columns.dates import as_moments
from gaopt.columns.table import Table
from gaopt.datasets.python_rows import as_dataset
from gaopt.datasets.reading import read_like
from gaopt.datasets.stored import table_from_json, table_to_json
from gaopt.studies.inputs import from_python
from gaopt.tasks.options import Setup

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROLES = {"target": "price", "weights": "w", "order": "sold", "text": "note"}
REGRESS = {"task": "regress", **ROLES}


@pytest.fixture
def file(tmp_path):
    def write(text, name="t.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def houses(count=24):
    random = np.random.RandomState(0)
    size = random.uniform(40, 140, count).round(1)
    return pd.DataFrame(
        {
            "sold": pd.Timestamp("2021-01-01") + pd.to_timedelta(random.permutation(count), "D"),
            "town": pd.Categorical(random.choice(["a", "b", None], count)),
            "price": (size * 2.5 + random.normal(size=count)).round(2),
            "size": np.where(np.arange(count) % 7, size, np.nan),
            "garden": random.rand(count) < 0.5,
            "note": random.choice(["big, bright house", "small flat", None], count),
            "w": random.randint(1, 4, count),
        }
    )


def cells(data):
    return repr(data.X.tolist())


def test_each_column_gets_its_role(file):
    frame, said = houses(), []
    data = read_dataset(file(frame.to_csv(index=False)), report=said.append, **REGRESS)
    assert data.feature_names == ("sold", "town", "size", "garden", "note")
    assert (data.dates, data.text) == ((0,), (4,))
    assert data.y.tolist() == frame.price.tolist() and data.weights.tolist() == frame.w.tolist()
    assert data.order.tolist() == [moment.timestamp() for moment in frame.sold]
    assert data.X[:, 4].tolist() == frame.note.fillna("").tolist()
    assert "class" not in " ".join(said) and "Warning" not in " ".join(said)


def test_a_quantity_is_read_in_every_format(file, tmp_path):
    y = [1.5, -2.0, 1.125]
    dump_svmlight_file(np.eye(3), y, str(tmp_path / "t.svm"), zero_based=False)
    arff = "@relation r\n@attribute a real\n@attribute y real\n@data\n1,1.5\n{1 -2}\n3,1.125\n"
    for path in (
        file("a;y\n1;1,5\n2;-2\n3;1,125\n"),
        file(arff, "t.arff"),
        file("(1,1) 1.5\n(2,1) -2\n(1,3) 1.125\n", "t.sparse"),
        tmp_path / "t.svm",
    ):
        data = read_dataset(path, task="regress")
        assert data.y.tolist() == read_like(path, data.form(), labelled=True).y.tolist() == y
    assert hasattr(data.X, "tocsr")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2021-01-03,1,1,NA", "line 4: the target in column 4 .* is missing"),
        ("2021-01-03,1,1,high", "line 4: the target .* is 'high', not a number"),
        ("2021-01-03,1,-1,3", "line 4: the weight .* negative"),
        ("2021-01-03,1,inf,3", "line 4: the weight .* not a number"),
        (",1,1,3", "line 4: the time .* is missing"),
        ("2021-02-30,1,1,3", "line 4: the time .* not a date"),
    ],
)
def test_a_bad_value_is_refused_by_its_line(file, row, message):
    good = "t,a,w,y\n2021-01-01,1,1,1.5\n2021-01-02,2,0,2\n"
    options = {"task": "regress", "weights": "w", "order": "t"}
    known = read_dataset(file(good), **options)
    with pytest.raises(GaoptError, match=message):
        read_dataset(file(good + row), **options)
    with pytest.raises(GaoptError, match=message):
        read_like(file(good + row), known.form(), labelled=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "z"}, "every weight"),
        ({"weights": "y"}, "is the class"),
        ({"text": "y"}, "no feature"),
        ({"text": "a", "symbolic": "a"}, "also --numeric or --symbolic"),
    ],
)
def test_roles_that_cannot_take_effect_are_refused(file, options, message):
    with pytest.raises(GaoptError, match=message):
        read_dataset(file("a,z,y\n1,0,1\n2,0,2\n"), **options)


def test_test_rows_need_weights_and_rows_to_predict_do_not(file):
    frame = houses()
    known = read_dataset(frame, ignore="sold", **REGRESS)
    for path in (
        file(frame.iloc[::-1, ::-1].to_csv(index=False)),
        file(frame.iloc[::-1].to_csv(index=False, header=False), "bare.csv"),
    ):
        both = known.followed_by(read_like(path, known.form(), labelled=True))
        assert both.weights.tolist() == [*frame.w, *frame.w[::-1]]
        assert both.order.tolist() == [*known.order, *known.order[::-1]]
    path = file(frame.drop(columns=["w", "sold"]).to_csv(index=False))
    assert cells(read_like(path, known.form(), labelled=False)) == cells(known)
    with pytest.raises(GaoptError, match="'w', for --weights, is missing"):
        read_like(path, known.form(), labelled=True)


def test_only_what_is_given_changes_the_identity(file):
    path = file(houses().to_csv(index=False))
    dated, plain = (read_dataset(path, target="garden", symbolic=s) for s in (None, "sold"))
    assert (dated.dates, plain.dates) == ((0,), ())
    assert dated.digests == plain.digests and set(plain.digests) == {"data", "labels"}
    ordered = read_dataset(path, target="garden", symbolic="sold", order="sold")
    # A refit finds the column of times by the layout.
    assert table_to_json(ordered) == table_to_json(plain) | {"layout": ordered.layout}
    full = read_dataset(path, **REGRESS)
    assert set(full.digests) == {"data", "labels", "weights", "order", "text"}
    back = table_from_json(table_to_json(full))
    assert (back.dates, back.text) == (full.dates, full.text)
    assert back.weights.tolist() == full.weights.tolist() and cells(back) == cells(full)


def test_dates_are_parsed_as_pandas_does(file):
    texts = ["2021-03-04", "NA", "1969-12-31 23:59:58.5", "2021-03-04T01:30+02:00", "", "NaT"]
    rows = "".join(f"{text},{'xy'[n % 2]}\n" for n, text in enumerate(texts))
    data = read_dataset(file("when,class\n" + rows))
    assert data.dates == (0,) and data.X[:, 0].tolist() == texts
    theirs = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce").floor("s")
    np.testing.assert_array_equal(as_moments(data.X[:, 0]), theirs.tz_localize(None).to_numpy())
    with pytest.raises(GaoptError, match="line 3: '4/3/2021' is not a date"):
        read_like(file("when\n2021-01-01\n4/3/2021\n"), data.form(), labelled=False)
    with pytest.warns(match="'2021-02-30' on line 8 is not a date"):
        assert not read_dataset(file(f"when,class\n{rows}2021-02-30,x\n")).dates


def test_a_stored_model_takes_dates_in_any_form():
    frame = pd.DataFrame(
        {"day": [date(2021, 3, 4), None], "n": [1, 2], "word": pd.Categorical(["2021-03-04"] * 2)}
    )
    known = as_dataset(frame, [0, 1])
    assert known.dates == (0,)
    stored = table_from_json(table_to_json(known)).schema
    for rows in (
        frame,
        pl.from_pandas(frame),
        frame.assign(day=pd.to_datetime(frame.day)),
        frame.assign(day=["2021-03-04", "NA"]),
    ):
        assert Table(stored, rows).cells()[:, 0].tolist() == ["2021-03-04", ""]
    with pytest.raises(GaoptError, match="'day' needs dates"):
        Table(stored, frame.assign(day=3)).cells()


def test_a_csv_a_parquet_file_and_frames_are_one_table(file, tmp_path):
    frame = houses()
    frame.set_axis(np.arange(len(frame)) ** 2).to_parquet(tmp_path / "t.parquet")
    csv = read_dataset(file(frame.to_csv(index=False)), **REGRESS)
    for source in tmp_path / "t.parquet", frame, pl.from_pandas(frame):
        data = read_dataset(source, **REGRESS)
        assert (data.digests, data.dates) == (csv.digests, csv.dates)
        assert repr(Table(data.form().schema, frame).cells().tolist()) == cells(csv)


def test_parquet_and_csv_spell_symbols_alike(file, tmp_path):
    columns = {"flag": [True, False, None], "code": pd.Categorical([7, None, 8]), "y": [*"aba"]}
    pd.DataFrame(columns).to_parquet(typed := tmp_path / "t.parquet")
    text = file("flag,code,y\nTRUE,007,a\nFALSE,NA,b\nNA,008,a\n")
    for trained, other in (typed, text), (text, typed):
        known = read_dataset(trained)
        assert known.numeric == (False, False)
        assert cells(read_like(other, known.form(), labelled=True)) == cells(known)


def test_parquet_types_hold_without_pandas(tmp_path):
    moment = datetime(2021, 3, 4, 5, tzinfo=UTC)
    columns = {
        "n": [1, None],
        "money": [Decimal("1.25"), None],
        "at": pa.array([moment, None], pa.timestamp("ns", "Europe/Brussels")),
        "digits": ["1", "2"],
        "tags": [["a"], []],
        "took": [timedelta(1), None],
        "y": ["a", "b"],
    }
    parquet.write_table(pa.table(columns), path := tmp_path / "t.parquet")
    with pytest.raises(GaoptError, match=r"'tags'.* holds nested values"):
        read_dataset(path)
    script = (
        "import gaopt, sys; data = gaopt.read_dataset(sys.argv[1], ignore='tags')\n"
        "print(data.X.tolist(), data.dates)"
    )
    (tmp_path / "pandas.py").write_text("raise ImportError")
    hiding = f"import sys; sys.path.insert(0, {str(tmp_path)!r})\n"
    command = [sys.executable, "-c", hiding + script, path]
    said = subprocess.run(command, capture_output=True, text=True)
    assert said.stdout == (
        "[[1.0, 1.25, '2021-03-04 06:00:00+01:00', '1', 86400.0], [nan, nan, '', '2', nan]] (2,)\n"
    ), said.stderr


def test_parquet_that_cannot_be_read_says_why(tmp_path, monkeypatch):
    houses().to_parquet(path := tmp_path / "t.parquet")
    with pytest.raises(GaoptError, match="--skip means nothing"):
        read_dataset(path, skip=1)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(GaoptError, match="not a readable Parquet file"):
        read_dataset(path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(GaoptError, match="extra parquet"):
        read_dataset(path)


@pytest.mark.parametrize(
    ("given", "task"),
    [
        ({"target": "price"}, "regress"),
        ({"target": "price", "learner": "tree"}, "regress"),
        ({"target": "price", "learner": "logistic"}, "classify"),
        ({"target": "w"}, "classify"),
        ({"target": "w", "scoring": "neg_mean_squared_error"}, "regress"),
        ({"target": "w", "learner": "ridge,tree"}, "regress"),
        ({"target": "w", "learner": Lasso()}, "regress"),
    ],
)
def test_python_infers_the_task(file, given, task):
    for data in houses(), file(houses().to_csv(index=False)):
        assert from_python(data, None, None, dict(given))[1][Setup].task == task


def test_a_frame_evolves_as_its_file_does(file, tmp_path):
    train, test = houses(40)[:30], houses(40)[30:]
    paths = file(train.to_csv(index=False)), file(test.to_csv(index=False), "test.csv")
    options = {"budget": 3, "folds": 2, "report": False, "split": "time", **ROLES}
    filed = gaopt.evolve(paths[0], test=paths[1], out=tmp_path / "filed", **options)
    framed = gaopt.evolve(pl.from_pandas(train), test=test, out=tmp_path / "framed", **options)
    assert framed.predict(test).tolist() == filed.predict(paths[1]).tolist()


def test_a_sparse_frame_stays_sparse():
    frame = houses()[["town", "price", "w", "size"]]
    frame = pd.get_dummies(frame.fillna({"size": 0}), sparse=True)
    given = {"target": "price", "weights": 2, "test": frame.iloc[:5, ::-1]}
    (data,), _ = from_python(frame, None, None, given)
    dense = frame[["size", "town_a", "town_b"]].to_numpy(float).tolist()
    assert (
        data.X.toarray().tolist() == Table(data.schema, frame).numbers(range(3)).tolist() == dense
    )
    assert data.test.X.toarray().tolist() == dense[:5] and data.y.tolist() == frame.price.tolist()
    assert data.test.weights.tolist() == frame.w[:5].tolist()


def test_a_lone_column_of_text_is_predicted(file):
    known = read_dataset(file("note,y\nso good,a\nvery bad,b\n"), text="note", header=True)
    rows = read_like(file('note\n"good, I say"\nnot so bad\n'), known.form(), labelled=False)
    assert rows.X.tolist() == [["good, I say"], ["not so bad"]]


@pytest.mark.parametrize("target", ["garden", "w"])
def test_a_frames_classes_keep_their_type(target):
    frame = houses()
    (data,), _ = from_python(frame, None, "town", {"target": target, "dev": frame[:5]})
    assert repr(data.y.tolist()) == repr(frame[target].tolist())
    assert data.dev.y.tolist() == frame[target][:5].tolist() and len(set(data.groups)) == 3
