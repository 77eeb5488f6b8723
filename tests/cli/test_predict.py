"""`evaluate --out` keeps a setting, and `predict` tells more about it than labels."""

import csv
import io
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import gaopt as api
from tests.oracle import HAS_TIMBL
from tests.tables import symbolic_rows, write_rows
from tests.treebanks import treebank, write_conllu

KEEP = "evaluate --folds 2 --jobs 1 --out run"
NUMBERS = np.random.RandomState(0).rand(60, 3).round(3)


@pytest.fixture(autouse=True)
def _files(gaopt, table):
    write_rows(Path("new.txt"), symbolic_rows(25, seed=1))
    write_rows(Path("numbers.csv"), [list("abc"), *NUMBERS.tolist()], ",")
    write_conllu(Path("trees.conllu"), treebank(12, 0))


@pytest.fixture
def piped(gaopt, monkeypatch):
    def run(line, content):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        return gaopt(line)

    return run


def explained(text):
    """Each prediction, with its reasons."""
    return [block.split("\n  ") for block in re.split(r"\n(?! )", text.rstrip("\n"))]


def test_a_kept_setting_predicts_as_it_was_evaluated(gaopt, reports):
    setting = "--data rows.txt --test new.txt --features 1,3-4 --set k=5 --predictions made"
    scored, run = gaopt(f"{KEEP} {setting} --json").json, api.load_run("run")
    assert gaopt("predict run new.txt").out == Path("made").read_text()
    assert (run.result["test_score"], scored["run_dir"]) == (scored["score"], "run")
    assert run.result["feature_names"] == ["f1", "f3", "f4"]
    assert Path("run/report.html").exists()


def test_its_config_repeats_it_and_another_setting_cannot_replace_it(gaopt):
    line = f"{KEEP} --data rows.txt --learner tree,knn --set learner=tree --json --features"
    first = gaopt(line, "2,5").json
    again = gaopt("evaluate --config run/config.toml --jobs 1 --out again --json").json
    assert first["score"] == again["score"] == api.load_run("again").result["search_score"]
    assert gaopt(line, "1,5").refused("run")


def test_the_probabilities_are_those_of_scikit_learn(gaopt):
    X, y = NUMBERS[:, :2], np.where(NUMBERS[:, 2] > 0.5, 'a "high"', "low, very")
    with Path("t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([list("abc"), *zip(*X.T, y, strict=True)])
    assert gaopt(f"{KEEP} --data t.csv --learner knn").code == 0
    header, *rows = csv.reader(io.StringIO(gaopt("predict run t.csv --proba").out))
    scaled = (X - X.mean(0)) / X.std(0)
    theirs = KNeighborsClassifier().fit(scaled, y)
    assert header == theirs.classes_.tolist()
    assert np.array(rows, float) == pytest.approx(theirs.predict_proba(scaled))
    assert np.array_equal(api.load_run("run").predict_proba("t.csv"), np.array(rows, float))


@pytest.mark.parametrize("team", ["--vote 3", "--ensemble 3"])
def test_a_team_has_probabilities_too(gaopt, team):
    gaopt(f"evolve --data rows.txt --folds 2 --jobs 1 --budget 8 --out run {team}")
    header, *rows = csv.reader(io.StringIO(gaopt("predict run new.txt --proba").out))
    shares = np.array(rows, float)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert [header[i] for i in shares.argmax(axis=1)] == gaopt("predict run new.txt").out.split()


@pytest.mark.skipif(not HAS_TIMBL, reason="needs timbl")
def test_the_neighbours_are_those_of_timbl(gaopt):
    assert gaopt(f"{KEEP} --data rows.txt --timbl", "-mM -k3").code == 0
    command = "timbl -f rows.txt -t new.txt -o out -mM -k3 +vn"
    subprocess.run(command.split(), capture_output=True, check=True)
    theirs = re.split(r"\n(?!#)", Path("out").read_text().strip())
    training = [line.split() for line in Path("rows.txt").read_text().splitlines()]
    ours = explained(gaopt("predict run new.txt --explain").out)
    for (label, *lines), block in zip(ours, theirs, strict=True):
        head, *groups = block.split("\n# k=")
        distances = {
            "".join(row.split()[1:7]): float(group.split("\n")[0].split()[-1])
            for group in groups
            for row in group.split("\n")[1:]
        }
        found = {}
        for line in lines:
            distance, row, *cells = re.findall(r"[0-9][-0-9.e]*|\b[a-cX-Z]\b", line)
            assert training[int(row) - 1] == [*cells[1:], cells[0]]
            found["".join(cells[1:])] = float(distance)
        assert label == head.split()[-1]
        assert found == pytest.approx(distances, rel=1e-5)


def test_the_neighbours_of_a_sample_keep_their_numbers(gaopt):
    gaopt(f"{KEEP} --data rows.txt --set train_fraction=0.5 --set weighting=none")
    rows = symbolic_rows(25, seed=1)
    shown = explained(gaopt("predict run new.txt --explain").out)
    for (_, line, *_), row in zip(shown, rows, strict=True):
        differing = sum(a != b for a, b in zip(line.split(": ")[1].split(", "), row, strict=False))
        assert line.startswith(f"distance {differing},")


def test_the_rule_that_fired_is_the_first_that_the_row_meets(gaopt):
    gaopt(f"{KEEP} --data rows.txt --learner ripper")
    rules, shown = api.load_run("run").result["rules"], gaopt("predict run new.txt --explain").out

    def meets(row, rule):
        conditions = re.findall(r"f(\d) (!?)= (\w)", rule)
        return all((row[int(f) - 1] == value) != bool(negated) for f, negated, value in conditions)

    for (label, line), row in zip(explained(shown), symbolic_rows(25, seed=1), strict=True):
        first = next(rule for rule in rules if meets(row, rule))
        assert line == f"rule {rules.index(first) + 1}: {first}"
        assert f" {label}  (" in first


@pytest.mark.parametrize(
    ("file", "setting", "flags", "words"),
    [
        ("rows.txt", "--learner svm", "--proba", "svm gives no probabilities"),
        ("rows.txt", "--set bagging=2", "--explain", "bagging"),
        ("rows.txt", "", "--proba --explain", "not both"),
        ("numbers.csv", "--task regress", "--proba", "only classifiers"),
        ("trees.conllu", "--task tag --learner majority", "--proba", "only classifiers"),
        ("trees.conllu", "--task parse --learner majority", "--explain", "of a table"),
    ],
)
def test_every_task_reads_standard_input_and_refuses_what_it_lacks(
    gaopt, piped, file, setting, flags, words
):
    assert gaopt(f"{KEEP} --data {file} {setting}").code == 0
    done = piped("predict run -", Path(file).read_bytes())
    assert done.out == gaopt(f"predict run {file}").out != ""
    assert gaopt(f"predict run {file} {flags}").refused(words)


def test_an_error_names_standard_input(gaopt, piped):
    gaopt(f"{KEEP} --data rows.txt")
    assert piped("predict run -", b"").refused("Error: standard input is empty")


def test_quantities_print_as_numbers(gaopt):
    line = f"{KEEP} --data numbers.csv --task regress --learner majority --predictions made --json"
    result = gaopt(line).json
    errors = np.loadtxt("made") - NUMBERS[:, 2]
    assert result["score"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert result["n_correct"] is None
    printed = [float(text) for text in gaopt("predict run numbers.csv").out.split()]
    assert printed == pytest.approx([NUMBERS[:, 2].mean()] * 60)


def test_rows_without_a_past_are_not_scored(gaopt):
    result = gaopt(f"{KEEP} --data rows.txt --split time --predictions made --json").json
    made, rows = Path("made").read_text().splitlines(), symbolic_rows(120, seed=0)
    right = sum(label == row[-1] for label, row in zip(made, rows, strict=True))
    assert [bool(label) for label in made] == [False] * 40 + [True] * 80
    assert (result["n_correct"], result["n_rows"], result["score"]) == (right, 80, right / 80)


def test_sentences_without_a_past_are_left_out(gaopt):
    line = f"{KEEP} --data trees.conllu --task tag --learner majority --split time --json"
    assert gaopt(f"{line} --predictions made").json["n_rows"] == 8
    assert len(Path("made").read_text().strip().split("\n\n")) == 8


def test_weighted_rows_are_not_counted(gaopt):
    rows, weights = symbolic_rows(60, seed=0), np.arange(1, 61)
    write_rows(Path("t"), [[weight, *row] for weight, row in zip(weights, rows, strict=True)])
    result = gaopt(f"{KEEP} --data t --weights 1 --learner tree --predictions made --json").json
    right = np.array(rows)[:, -1] == Path("made").read_text().split()
    assert result["score"] == pytest.approx(np.average(right, weights=weights))
    assert result["n_correct"] is None
