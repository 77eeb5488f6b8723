"""Percentages, money, durations and local dates, by every way in."""

from datetime import date, time, timedelta
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from openpyxl import Workbook
from sklearn.tree import DecisionTreeClassifier

from gaopt import GaoptError, GeneticSearchCV, evolve, load_run, read_dataset
from gaopt.datasets.reading import read_like

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("gaopt")]
QUICK = {"method": "default", "folds": 2, "holdout": 0, "jobs": 1, "report": False}
DAYS = [date(2023, 1, 2) + timedelta(11 * n) for n in range(60)]


def table(cells, name="t.csv"):
    rows = "".join(f"{cell}\t{'xy'[n % 2]}\n" for n, cell in enumerate(cells))
    Path(name).write_text("value\tclass\n" + rows, encoding="utf-8")
    return Path(name)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["12.3%", "-5 %", "0", "NA"], [0.123, -0.05, 0, np.nan]),
        (["12,3\xa0%", "100%"], [0.123, 1]),
        (["$1,234.50", "-$3", "$-4", "($5.25)"], [1234.5, -3, -4, -5.25]),
        (["1.234,50 €", "3 €"], [1234.5, 3]),
        (["26:30:00", "0:00:01.5", "-1:00:00", ""], [95_400, 1.5, -3600, np.nan]),
        (
            ["1 days 02:00:00", "-1 day, 23:00:00", "3 days", "NaT"],
            [93_600, -3600, 259_200, np.nan],
        ),
        (["PT1H30M", "P1DT0H0M2S"], [5400, 86_402]),
    ],
)
def test_numbers_with_a_unit_are_numbers(cells, numbers):
    np.testing.assert_array_equal(read_dataset(table(cells)).X[:, 0].astype(float), numbers)


@pytest.mark.parametrize("odd", ["13.5", "€13.5"])
def test_a_cell_without_its_columns_unit_is_named(odd):
    with pytest.raises(GaoptError, match=f"line 5: '{odd}' lacks the unit"):
        read_dataset(table(["1.5%", "2.5%", "3.5%", odd]))
    with pytest.raises(GaoptError, match=r"line 2: '5%' is not a number"):
        read_like(table(["5%"], "new.csv"), read_dataset(table([1, 2])).form(), labelled=False)


def test_a_target_may_have_a_unit_and_so_may_a_row_of_totals():
    Path("t.csv").write_text("shop,cost,share\na,$1,10%\nb,$2,30%\nc,$4,60%\nTotal,$7,100%\n")
    known = read_dataset("t.csv", task="regress")
    assert known.y.tolist() == read_like("t.csv", known.form(), True).y.tolist() == [0.1, 0.3, 0.6]


@pytest.mark.parametrize(
    "pattern",
    ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%m/%d/%y", "%d-%b-%Y", "%B %d, %Y"],
)
def test_dates_that_fit_one_pattern_are_dates(pattern):
    data = read_dataset(table([*(day.strftime(pattern) for day in DAYS), "NA"]))
    assert data.dates == (0,) and data.X[:, 0].tolist() == [*map(str, DAYS), ""]


def test_a_time_of_day_may_follow_a_local_date():
    data = read_dataset(table(["3/24/2024", "3/4/2024 9:05", "3/4/2024 12:30:10 AM"]))
    assert data.X[:, 0].tolist() == ["2024-03-24", "2024-03-04 09:05:00", "2024-03-04 00:30:10"]


def test_ambiguous_dates_need_the_option(gaopt):
    path = table(["01/02/2024", "03/04/2024"] * 4)
    done = gaopt("evaluate --data t.csv")
    assert done.refused("line 2", "'01/02/2024'", "--date-format %d/%m/%Y", "--symbolic 1")
    assert read_dataset(path, date_format="%d/%m/%Y").X[0, 0] == "2024-02-01"
    assert read_dataset(path, date_format="%m/%d/%Y").X[0, 0] == "2024-01-02"
    assert read_dataset(path, symbolic=1).X[0, 0] == "01/02/2024"
    Path("c.toml").write_text('data = "t.csv"\ndate_format = "%d/%m/%Y"\nskip_unlabelled = true\n')
    assert "dates: value" in gaopt("evaluate --config c.toml --folds 2 --learner tree").err
    with pytest.warns(UserWarning, match="'value' is read as symbols, because its dates fit"):
        GeneticSearchCV("tree", budget=1, cv=2).fit(pd.read_table(path)[["value"]], [0, 1] * 4)


def test_one_column_settles_the_pattern_of_another():
    Path("t.csv").write_text("a,b,class\n01/02/2024,13/02/2024,x\n03/04/2024,05/04/2024,y\n")
    assert read_dataset("t.csv").X[:, 0].tolist() == ["2024-02-01", "2024-04-03"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("dd/mm/yyyy", "no year"),
        ("%d/%M/%Y", "%M is the minute"),
        ("%Q", "no strptime pattern"),
        ("%d.%m.%Y", "no column has dates that fit"),
        ("%d/%m/%Y", "line 4: '30/02/2024' is not a date written as %d/%m/%Y"),
    ],
)
def test_a_pattern_that_cannot_take_effect_is_refused(pattern, message):
    with pytest.raises(GaoptError, match=message):
        read_dataset(table(["01/02/2024", "13/02/2024", "30/02/2024"]), date_format=pattern)


def test_new_rows_follow_the_training_pattern_unless_they_are_given_another():
    known = read_dataset(table(["13/02/2024", "01/03/2024"]), order="value")
    new = table(["01/02/2024", "2024-05-06"], "new.csv")
    rows = read_like(new, known.form(), labelled=True)
    assert rows.X[:, 0].tolist() == ["2024-02-01", "2024-05-06"]
    assert rows.order[0] == known.order[0] - 12 * 86_400
    assert read_like(new, known.form(), False, date_format="%m/%d/%Y").X[0, 0] == "2024-01-02"
    with pytest.raises(GaoptError, match=r"line 2: '02/13/2024' is not a date.*--date-format"):
        read_like(table(["02/13/2024"], "new.csv"), known.form(), labelled=False)


@pytest.mark.parametrize(
    ("declared", "cell", "iso"),
    [
        ('"yyyyMMdd"', "20230912", "2023-09-12"),
        ("'dd/MM/yyyy HH:mm'", "'01/02/2023 14:30'", "2023-02-01 14:30:00"),
        ("\"yyyy-MM-dd'T'HH:mm:ss\"", "2023-02-01T14:30:00", "2023-02-01T14:30:00"),
    ],
)
def test_arff_dates_follow_their_declared_pattern(declared, cell, iso):
    head = f"@relation r\n@attribute day date {declared}\n@attribute y {{a,b}}\n@data\n"
    Path("t.arff").write_text(f"{head}{cell},a\n?,b\n")
    data = read_dataset("t.arff")
    assert data.dates == (0,) and data.X[0, 0] == iso


WRITTEN = {
    "percent": ([f"{n * 1.5}%" for n in range(60)], {}),
    "money": ([f"${n * 40:,}.50" for n in range(60)], {}),
    "duration": ([str(timedelta(hours=n)) for n in range(60)], {}),
    "day first": ([day.strftime("%d/%m/%Y") for day in DAYS], {}),
    "digits": ([day.strftime("%d%m%Y") for day in DAYS], {"date_format": "%d%m%Y"}),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_files_frames_dicts_and_exports_read_a_notation_alike(gaopt, name):
    cells, options = WRITTEN[name]
    frame = pd.DataFrame({"value": cells, "y": np.arange(60) + 0.5})
    frame[::2].to_csv("train.csv", index=False)
    frame[1::2].to_csv("new.csv", index=False)
    options = {"learner": "ridge", "target": "y", **QUICK, **options}
    run = evolve(Path("train.csv"), out="run", **options)
    expected = run.predict(Path("new.csv"))
    assert expected == pytest.approx(frame.y[1::2], abs=4)  # As symbols, none would be known.
    assert gaopt("export run --out model.joblib").code == 0
    framed = evolve(pd.read_csv("train.csv"), out="framed", **options)
    for model in load_run("run"), run.model, joblib.load("model.joblib"), framed:
        for rows in pd.read_csv("new.csv"), pl.read_csv("new.csv"), frame[1::2]:
            assert model.predict(rows) == pytest.approx(expected)
        assert model.predict({"value": cells[1]}) == pytest.approx(expected[:1])
    if "date_format" not in options:
        search = GeneticSearchCV("ridge", {}, search="params", cv=2)
        search.fit(frame[["value"]][::2], frame.y[::2])
        assert search.predict(frame[["value"]][1::2]) == pytest.approx(expected)


def test_durations_are_seconds_from_every_source():
    spans = [timedelta(hours=26), timedelta(seconds=1.5), None]
    frame = pd.DataFrame({"took": spans, "y": [*"aba"]})
    frame.to_csv("t.csv", index=False)
    frame.to_parquet("t.parquet")
    book = Workbook()
    for row in ["took", "y"], *zip(spans, "aba", strict=True):
        book.active.append(row)
    book.save("t.xlsx")
    for source in "t.csv", "t.parquet", "t.xlsx", frame, pl.from_pandas(frame):
        seconds = read_dataset(source).X[:, 0].astype(float)
        np.testing.assert_array_equal(seconds, [93_600, 1.5, np.nan])
    assert read_dataset(frame.assign(took=time(1, 2, 3))).X[0, 0] == 3723


@pytest.mark.parametrize("learner", ["tree", "timbl", DecisionTreeClassifier()])
def test_a_search_learns_from_durations(learner):
    X = pd.DataFrame({"took": pd.to_timedelta(np.arange(300), "min")})
    y = np.arange(300) >= 150
    search = GeneticSearchCV(learner, {}, search="params", cv=2).fit(X[::2], y[::2])
    for rows in X, pl.from_pandas(X), X.to_numpy(), X.astype(str):
        assert search.predict(rows)[[1, 141, 161, 299]].tolist() == [False, False, True, True]


def test_births_with_years_of_two_digits_get_a_warning():
    cells = [f"28/03/{year}" for year in range(40, 90)]
    with pytest.warns(UserWarning, match="read as 2040 to 2068"):
        read_dataset(table(cells))
    with pytest.warns(UserWarning, match="read as 2040 to 2068"):
        GeneticSearchCV("tree", budget=1, cv=2).fit(pd.DataFrame({"born": cells}), [0, 1] * 25)
