"""One table gives one answer, by whatever way it comes in and whatever form the model has."""

import csv
import unicodedata
import warnings
from decimal import Decimal
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsRegressor

from gaopt import GaoptError, GeneticSearchCV, evolve, load_run, read_dataset
from tests.real_tables import orders

pytestmark = pytest.mark.filterwarnings("ignore")
LEARNERS = ["logistic", "tree", "lightgbm", "xgboost", "naive-bayes", "ripper", "timbl", "boosting"]
TOWNS = ["Köln", "Zürich", "São Paulo", "Oslo", "Liège"]
QUICK = {"method": "default", "folds": 2, "holdout": 0, "jobs": 1, "report": False}


def trained(data, learner, out="run", **options):
    return evolve(data, learner=learner, out=out, **QUICK | options)


def write(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return Path(path)


def drawn_rows(rng, count, towns):
    """Values, of which every one bears on the class. None is a hole."""
    rows = []
    for _ in range(count):
        town, member, shop = rng.integers(len(towns)), rng.random() < 0.5, rng.integers(3)
        amount, day = round(rng.normal(), 2), np.datetime64("2021-01-01") + rng.integers(700)
        pull = amount + town % 2 + member + (shop == 1) + (day.item().weekday() > 4)
        row = [towns[town], member, amount, day, shop]
        row = [None if rng.random() < 0.08 else cell for cell in row]
        rows.append([*row, "high" if pull + (row[0] is None) > 1.7 else "low"])
    return rows


def written(rng, rows, hole):
    """As one of many programs and people would write them, padded here and there."""
    truths = [("False", "True"), ("FALSE", "TRUE"), ("false", "true")][rng.integers(3)]
    lines = [["town", " member", "amount ", "day", "shop", "demand"]]
    for town, member, amount, day, shop, demand in rows:
        cells = [
            town and unicodedata.normalize(rng.choice(["NFC", "NFD"]), town),
            None if member is None else truths[int(member)],
            None if amount is None else rng.choice([f"{amount}", f"{amount:.3f}"]),
            None if day is None else str(day),
            None if shop is None else f"s{shop}",
        ]
        padded = (rng.choice(["{}", "{}", " {}", "{} "]).format(cell) for cell in cells)
        lines.append([hole if c is None else p for c, p in zip(cells, padded, strict=True)])
        lines[-1].append(demand)
    return lines


def frames_of(path):
    usual = pd.read_csv(path)
    typed = usual.rename(columns=str.strip)
    typed["day"] = pd.to_datetime(typed["day"].str.strip())
    typed["amount"] = [None if np.isnan(v) else Decimal(str(v)) for v in typed["amount"]]
    truths = typed["member"].astype("string").str.strip().str.lower()
    typed["member"] = truths.map({"true": True, "false": False}).astype("boolean")
    return {
        "pandas": usual,
        "pandas, as text": pd.read_csv(path, dtype=str, keep_default_na=False),
        "pandas, typed": typed,
        "polars": pl.read_csv(path),
        "polars, with dates": pl.read_csv(path, try_parse_dates=True),
    }


@pytest.mark.parametrize("seed", range(len(LEARNERS)))
def test_a_messy_table_gives_the_same_predictions_by_every_way(gaopt, seed):
    rng, learner = np.random.default_rng(seed), LEARNERS[seed]
    holes = rng.choice(["", "NA", "null"], 2)
    train = write("train.csv", written(rng, drawn_rows(rng, 150, TOWNS), holes[0]))
    # Over 200 rows, a frame is read column by column.
    new_rows = drawn_rows(rng, 220, [*TOWNS, "Århus"])
    new = write("new.csv", written(rng, new_rows, holes[1]))
    run = trained(train, learner)
    expected, probabilities = run.predict(new).tolist(), run.predict_proba(new)
    assert np.mean([row[-1] for row in new_rows] == np.array(expected)) > 0.65
    assert gaopt("predict run new.csv").out.split() == expected

    models = {"stored": run, "trained again": run.model}
    if learner != "timbl":
        assert gaopt("export run --out model.joblib").code == 0
        assert gaopt("export run --slim --out slim").code == 0
        models |= {"export": joblib.load("model.joblib"), "slim": load_run("slim")}
    for way, frame in frames_of(train).items():
        models[f"trained on {way}"] = trained(frame, learner, out=way, target="demand")
        assert models[f"trained on {way}"].predict(new).tolist() == expected, way
    for way, frame in frames_of(new).items():
        for name, model in models.items():
            assert model.predict(frame).tolist() == expected, (way, name)
            assert model.predict_proba(frame[:9]) == pytest.approx(probabilities[:9], abs=1e-6)
    records = frames_of(new)["pandas"].to_dict("records")
    assert [run.predict(row)[0] for row in records[:20]] == expected[:20]


def test_a_search_in_python_reads_a_frame_as_its_file_is_read(gaopt):
    rng = np.random.default_rng(0)
    train = write("train.csv", written(rng, drawn_rows(rng, 150, TOWNS), "NA"))
    expected = trained(train, "logistic").predict_proba(train)
    for way, frame in frames_of(train).items():
        X, y = frame[list(frame.columns[:-1])], np.array(frame["demand"])
        search = GeneticSearchCV("logistic", {}, search="params", cv=2).fit(X, y)
        assert search.predict_proba(X) == pytest.approx(expected, abs=1e-6), way


def test_a_frame_that_has_lost_a_distinction_is_warned_of_and_the_remedy_works(gaopt):
    prices = {"NA": 200, "None": 100, "Brick": 300}
    rows = [["NA" if i % 7 == 0 else i, v, p] for i, (v, p) in enumerate([*prices.items()] * 20)]
    path = write("houses.csv", [["area", "veneer", "price"], *rows])
    run = trained(path, "ridge", task="regress")
    gaopt("export run --out model.joblib")
    for model in (run, joblib.load("model.joblib")):
        with pytest.warns(UserWarning, match="'veneer' holds nan.*'NA' or 'None'.*dtype=str"):
            model.predict(pd.read_csv(path))
        with warnings.catch_warnings(action="error"):
            kept = model.predict(pd.read_csv(path, dtype=str, keep_default_na=False))
        assert kept == pytest.approx(run.predict(path))
        assert kept[:3] == pytest.approx([200, 100, 300], abs=10)


def test_codes_and_truth_values_match_by_value_but_words_do_not(gaopt):
    rows = [
        [code, truth, f"{code}{truth}"] for code in ("007", "012") for truth in ("TRUE", "FALSE")
    ]
    run = trained(write("train.csv", [["code", "ok", "class"], *rows * 10]), "tree")
    new = write("new.csv", [["code", "ok"], ["7", "true"], ["12.0", "False"], ["7", "FALSE"]])
    for rows in (new, pd.read_csv(new), pl.read_csv(new)):
        assert run.predict(rows).tolist() == ["007TRUE", "012FALSE", "007FALSE"]
    words = [["1", "one"], *[["the", "other"]] * 2, ["01", "code"]] * 5
    run = trained(write("words.csv", [["word", "class"], *words]), "timbl", out="words")
    assert run.predict([["1"], ["01"], ["001"]]).tolist() == ["one", "code", "other"]
    with pytest.warns(UserWarning, match="may have been '1' or '01'"):
        run.predict(pd.DataFrame({"word": [1]}))


@pytest.mark.parametrize(
    ("cell", "is_date"), [("20220305", False), ("yesterday", False), ("2022-03-05T1430", True)]
)
def test_the_run_and_its_export_take_the_same_dates(gaopt, cell, is_date):
    days = pd.date_range("2022-01-01", periods=40).strftime("%Y-%m-%d")
    train = write("train.csv", [["day", "x", "n"], *([d, i % 3, i] for i, d in enumerate(days))])
    run, new = trained(train, "ridge", task="regress"), write("new.csv", [["day", "x"], [cell, 1]])
    gaopt("export run --out model.joblib")
    for model in (run, joblib.load("model.joblib")):
        if is_date:
            assert model.predict(pd.read_csv(new)) == pytest.approx(run.predict(new))
        else:
            with pytest.raises(ValueError, match="'day' needs dates"):
                model.predict(pd.read_csv(new))
    assert (gaopt("predict run new.csv").code == 0) == is_date


def normal(count, names):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(count, len(names))), columns=names)


@pytest.mark.parametrize("names", [["dose ", "age"], ["age", "age"]])
def test_a_model_takes_its_own_training_frame_whatever_its_names(gaopt, names):
    frame = normal(60, names)
    frame["sick"] = frame.iloc[:, 0] > 0
    assert trained(frame, "tree", target="sick").predict(frame).tolist() == frame["sick"].tolist()


def test_a_blank_among_a_frames_numbers_is_a_missing_number():
    frame = normal(60, ["total", "age"]).round(2).assign(left=[0, 1] * 30).astype({"total": str})
    frame.loc[3, "total"], said = " ", []
    assert read_dataset(frame, target="left", report=said.append).numeric == (True, True)
    assert "a data frame" in said[0] and "1 missing number" in said[1]
    codes = frame.assign(total=["1", "2", "3"] * 20)
    assert read_dataset(codes, target="left").numeric == (False, True)


def search(learner, X, y, **options):
    return GeneticSearchCV(learner, {}, search="params", cv=2, random_state=0, **options).fit(X, y)


def test_decimals_are_numbers():
    X = normal(400, ["amount", "noise"]).round(3)
    exact, y = X.assign(amount=[Decimal(str(value)) for value in X.amount]), X.amount > 0
    assert search("tree", exact[:300], y[:300]).score(exact[300:], y[300:]) >= 0.99


def test_infinity_is_named_and_leaves_the_column_usable():
    X = normal(300, ["ratio", "noise"])
    y = X.ratio > 0
    X.loc[X.index[y][[0, -1]], "ratio"] = np.inf
    with pytest.warns(UserWarning, match="'ratio' holds infinity"):
        assert search("logistic", X, y).best_score_ > 0.95


def test_reviews_are_recognised_as_text():
    rng = np.random.default_rng(0)
    y, filler = rng.integers(2, size=200), ["the", "box", "came", "on", "a", "day", "so", "far"]
    reviews = [" ".join([*rng.choice(filler, 5), ["awful", "great"][label]]) for label in y]
    X = pd.DataFrame({"review": reviews, "noise": rng.normal(size=200)})
    assert search("logistic", X, y, scoring="roc_auc").best_score_ > 0.95
    assert read_dataset(X.assign(y=y), target="y").text == (0,)
    assert read_dataset(X.assign(y=y), target="y", symbolic="review").text == ()


def test_xgboost_answers_alike_whether_zeros_are_written_or_left_out(gaopt):
    rows = [(n % 2, n % 2 * (1 + n % 3), n % 5) for n in range(60)]
    Path("written.svm").write_text("".join(f"{y} 1:{a} 2:{b}\n" for y, a, b in rows))
    Path("omitted.svm").write_text(Path("written.svm").read_text().replace(" 1:0", ""))
    run, truth = trained(Path("written.svm"), "xgboost"), [str(row[0]) for row in rows]
    for new in (Path("written.svm"), Path("omitted.svm"), np.array(rows)[:, 1:]):
        assert run.predict(new).tolist() == truth


def test_xgboost_tells_zero_from_missing_in_a_sparse_matrix(gaopt):
    claims, status = [0, np.nan, 1] * 30, ["known", "unknown", "known"] * 30
    frame = pd.DataFrame({"claims": claims, "note": ["all good", "see file"] * 45, "y": status})
    assert trained(frame, "xgboost", target="y", text="note").result["search_score"] == 1
    assert search("xgboost", sparse.csr_matrix(np.c_[claims]), status).best_score_ == 1


def test_a_cell_that_is_no_number_is_named(gaopt):
    run = trained(normal(40, ["a", "b"]).assign(y=[0, 1] * 20), "logistic", target="y")
    with pytest.raises(GaoptError, match="'b' needs numbers: 'many' is not a number"):
        run.predict({"a": 1, "b": "many"})
    with pytest.raises(GaoptError, match="lacks the column 'b'"):
        run.predict({"a": 1})


def test_manhattan_neighbours_beside_text_are_those_of_the_dense_table(gaopt):
    table, options = orders(), {"target": "price", "text": "note", "fixed": {"p": 1}}
    model = trained(table, "knn", **options).model
    X, new = (model[0].transform(rows).toarray() for rows in (table, orders(20, seed=1)))
    expected = KNeighborsRegressor(p=1).fit(X, table["price"]).predict(new)
    assert model.predict(orders(20, seed=1)) == pytest.approx(expected)
