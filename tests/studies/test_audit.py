"""The audit speaks where a split inflates a score, and nowhere else."""

import re
import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, TimeSeriesSplit

from experiments import audit as simulation
from gaopt import GeneticSearchCV, evolve, load_dataset, read_dataset
from gaopt.datasets.bundled import catalogue, served_tasks
from gaopt.datasets.python_rows import as_dataset
from gaopt.studies.doubts import split_warnings
from gaopt.tasks.options import Setup

EVOLVE = "evolve --budget 2 --folds 3 --jobs 1 --learner tree --data"


def tosses(size, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(size, 3)).round(3), columns=list("abc"))
    return table.assign(y=rng.choice(["yes", "no"], size))


def copies():
    return pd.concat([tosses(100)] * 3).sample(frac=1, random_state=0)


def visits():
    patient = np.repeat(np.arange(60), 5)
    ill = tosses(60, seed=1).y.to_numpy()[patient]
    return tosses(300).assign(y=ill).assign(**{"patient id": [f"P{n}" for n in patient]})


def walk():
    price = np.random.default_rng(1).normal(0.2, 1, 300).cumsum()
    return tosses(300).assign(date=pd.date_range("2022-01-01", periods=300), y=price)


def saved(table, name="rows.csv"):
    table[[*table.columns.drop("y"), "y"]].to_csv(name, index=False)
    return name


def audited(done):
    return [warning for warning in done.json["warnings"] if "A quick model" in warning]


def figures(warning):
    usual, strict = re.search(r"of (-?[\d.]+)%?, but (-?[\d.]+)", warning).groups()
    return float(usual), float(strict)


@pytest.mark.parametrize(
    ("table", "advice", "remedy"),
    [
        (copies(), "--group-repeats", ["--group-repeats"]),
        (visits(), "--groups 'patient id'", ["--groups", "patient id"]),
        (tosses(200).sort_values("y").assign(n=range(200)), "--ignore n", ["--ignore", "n"]),
        (tosses(200).assign(fate=lambda t: t.y.str.upper()), "--ignore fate", ["--ignore", "fate"]),
    ],
)
def test_coin_tosses_get_their_true_figure_and_a_flag_that_helps(gaopt, table, advice, remedy):
    (warning,) = audited(gaopt(EVOLVE, saved(table), "--json"))
    usual, strict = figures(warning)
    assert usual > 85 and 35 < strict < 65 and advice in warning
    mended = gaopt(EVOLVE, "rows.csv", "--json", *remedy)
    assert not audited(mended) and mended.json["test_score"] < 0.75


@pytest.mark.parametrize("split", ["stratified", "time"])
def test_drift_is_found_unless_the_split_goes_by_the_dates(gaopt, split):
    line = f"{EVOLVE} {saved(walk().sample(frac=1, random_state=0))} --task regress --json"
    (warning,) = audited(gaopt(line, "--split", split))
    usual, strict = figures(warning)
    assert usual > 0.95 and strict < 0.7 and "--order date" in warning
    assert not audited(gaopt(line, "--order", "date"))


def about_the_data(done):
    """A model of coin tosses may get a warning of its own."""
    return [warning for warning in done.json["warnings"] if not warning.startswith("The model")]


def test_a_test_file_of_copies_is_measured_once(gaopt):
    done = gaopt(EVOLVE, saved(copies()), "--json", "--test", saved(tosses(100)[:50], "test.csv"))
    (warning,) = done.json["warnings"]
    assert warning.startswith("50 of the 50 test rows") and figures(warning)[1] < 70


@pytest.mark.parametrize("flag", ["--test", "--dev"])
@pytest.mark.parametrize("is_telling", [True, False])
def test_groups_in_both_files(gaopt, flag, is_telling):
    table = visits()
    if is_telling:
        table["height"] = np.repeat(tosses(60, seed=2).a.to_numpy(), 5)
    files = saved(table.drop(table.index[::5])), flag, saved(table[::5], "more.csv")
    line = "evolve --budget 1 --learner tree --jobs 1 --json --data"
    (warning,) = about_the_data(gaopt(line, *files, "--groups", "patient id"))
    assert "Some groups have both" in warning and ("A quick model" in warning) == is_telling


def test_a_test_file_may_lack_the_groups(gaopt):
    files = saved(visits()), "--test", saved(tosses(40, seed=5), "test.csv")
    assert not about_the_data(gaopt(EVOLVE, *files, "--groups", "patient id", "--json"))


def test_the_readers_and_the_audits_warnings_stand_beside_the_score(gaopt, reports):
    done = gaopt(EVOLVE, saved(tosses(200).sort_values("y").assign(n=range(200))), "--out", "run")
    stored = Path("run/result.json").read_text(), Path("run/report.html").read_text()
    for words in "like an identifier", "is sorted with the target":
        assert done.err.count(words) == 1
        assert all(words in " ".join(text.split()) for text in (done.out, *stored))
    assert "unseen rows" not in done.out


@pytest.mark.parametrize(
    "command", ["evaluate", "compare --methods default", "learning-curve --sizes 20 --budget 1"]
)
def test_every_command_audits(gaopt, command):
    assert audited(gaopt(command, "--data", saved(copies()), "--jobs", 1, "--json"))


def test_python_warns_once(tmp_path):
    with pytest.warns(UserWarning, match="--group-repeats") as caught:
        evolve(copies(), target="y", budget=1, jobs=1, report=False, out=tmp_path)
    assert len(caught) == 1


def test_a_search_estimator_is_audited_on_its_own_folds():
    table = visits()
    X, y, groups = table.drop(columns="y"), table.y, table["patient id"]

    def doubts(cv, X=X, y=y, **given):
        return GeneticSearchCV("tree", budget=1, cv=cv).fit(X, y, **given).warnings_

    with pytest.warns(UserWarning, match="pass it as groups"):
        assert len(doubts(KFold(10, shuffle=True, random_state=0))) == 1
        assert len(doubts(LeaveOneOut(), X[:100], y[:100])) == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert doubts(GroupKFold(3), groups=groups) == []
        assert doubts(TimeSeriesSplit(3), walk().drop(columns="y"), walk().y) == []


@pytest.mark.parametrize("start", ["seen", "seen/result.json", "moved.json"])
def test_a_start_that_saw_the_test_rows(gaopt, start):
    gaopt(EVOLVE, saved(tosses(100)), "--holdout", 0, "--out", "seen")
    shutil.copy("seen/result.json", "moved.json")
    (warning,) = gaopt(EVOLVE, "rows.csv", "--start", start, "--json").json["warnings"]
    assert "test score is too high" in warning


def test_copies_are_found_beside_switches_row_numbers_and_in_a_sparse_table():
    rng, table = np.random.default_rng(0), tosses(100)
    switches = pd.concat([table.assign(b=table.b > 0, c=table.c > 0)] * 3)
    numbered = copies().assign(row=rng.permutation(300))
    tables = [as_dataset(one.drop(columns="y"), one.y) for one in (switches, numbered)]
    tables.append(as_dataset(sparse.csr_matrix(copies()[list("abc")]), copies().y))
    for data in tables:
        (warning,) = split_warnings(data, Setup())
        assert "copies" in warning


def test_rows_without_weight_leak_nothing():
    table = pd.concat([tosses(200, seed=3), copies()])
    data = as_dataset(table[list("abc")], table.y)
    assert split_warnings(data, Setup())
    assert not split_warnings(replace(data, weights=np.repeat([1.0, 0], [200, 300])), Setup())


def test_repeats_are_grouped_whatever_their_labels():
    table = pd.DataFrame({"a": [1, 2, 1, 2, 3], "y": list("xxyxy")})
    assert read_dataset(table, group_repeats=True).groups.tolist() == [0, 1, 0, 1, 2]


@pytest.mark.parametrize("name", [n for n in catalogue() if "classify" in served_tasks(n)])
def test_no_bundled_set_gets_a_warning(name):
    data = load_dataset(name)
    assert split_warnings(data, Setup(), data.test) == []


@pytest.mark.parametrize("leak", simulation.LEAKS)
def test_generated_tables(leak):
    assert simulation.is_found(leak, seed=1) == (leak != "none")


def doubts_of(table, **setup):
    return split_warnings(as_dataset(table.drop(columns="y"), table.y), Setup(**setup))


def test_copies_among_coarse_columns_and_of_a_lone_text():
    rng, coarse = np.random.default_rng(0), tosses(300).round({"a": 0, "b": 1, "c": 1})
    texts = [" ".join(rng.choice(list("abcdefghij"), 8)) for _ in range(100)]
    for table in coarse, tosses(100)[["y"]].assign(note=texts):
        (warning,) = doubts_of(pd.concat([table] * 3))
        assert "copies of others" in warning and figures(warning)[1] < 65


def test_a_lookup_table_of_few_symbols_repeats_by_nature():
    rng = np.random.default_rng(0)
    cells = rng.integers(4, size=(600, 3))
    table = pd.DataFrame(np.array(list("pqrs"))[cells]).add_prefix("f")
    assert doubts_of(table.assign(y=rng.integers(2, size=(4, 4, 4))[tuple(cells.T)])) == []


def test_an_identifier_as_the_only_column():
    (warning,) = doubts_of(visits()[["patient id", "y"]])
    assert "looks like an identifier" in warning


def test_a_copy_of_the_target_needs_no_gap():
    trend = walk().assign(cents=lambda t: 100 * t.y)
    (warning,) = doubts_of(trend, task="regress", split="time")
    assert warning.startswith("'cents' copies the target")
    assert len(doubts_of(tosses(12)[["y"]].assign(fate=lambda t: t.y.str.upper()))) == 1


@pytest.mark.parametrize("blur", [0, 0.1])
def test_each_of_two_leaks_is_named_with_its_own_figure(blur):
    table = tosses(100).assign(fate=lambda t: (t.y == "yes") + blur * t.a)
    found = doubts_of(pd.concat([table] * 5))
    assert len(found) == 2 and found[0].startswith("'fate' ") and "copies of others" in found[1]
    assert all(figures(warning)[1] < 70 for warning in found)
