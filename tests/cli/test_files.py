"""Users' files on the command line."""

import subprocess
import sys

import pytest

from tests.tables import symbolic_rows, write_rows

NAMES = ["one", "two", "three", "four", "five", "six", "kind"]
ROWS = symbolic_rows(60, seed=1)


def test_a_spreadsheet_scores_like_the_plain_file_and_says_how_it_was_read(gaopt, tmp_path):
    write_rows(tmp_path / "plain.txt", ROWS)
    rows = [[row[-1], number, *row[:-1]] for number, row in enumerate(ROWS)]
    write_rows(tmp_path / "sheet.csv", [["Title"], ["kind", "id", *NAMES[:-1]], *rows], ";")
    run = gaopt("evaluate --data sheet.csv --target kind --ignore id --json")
    assert run.json["score"] == gaopt("evaluate --data plain.txt --json").json["score"]
    for fact in ("semicolon", "with a header", "60 rows", "numeric: none", "column 1 ('kind')"):
        assert fact in run.err


def test_predict_matches_columns_by_name(gaopt, tmp_path):
    write_rows(tmp_path / "train.csv", [NAMES, *ROWS], ",")
    write_rows(tmp_path / "new.tsv", [row[-2::-1] for row in [NAMES, *ROWS]], "\t")
    assert gaopt("evolve --data train.csv --budget 3 --folds 2 --jobs 1 --out run").code == 0
    labels = gaopt("predict run new.tsv").out
    assert labels == gaopt("predict run train.csv").out
    assert len(labels.splitlines()) == len(ROWS)


def test_blank_lines_stay_in_the_predictions(gaopt, tmp_path):
    write_rows(tmp_path / "t.txt", [*ROWS[:2], [], *ROWS[2:]])
    assert gaopt("evolve --data t.txt --budget 3 --folds 2 --jobs 1 --out run").code == 0
    assert gaopt("evaluate --data t.txt --folds 2 --predictions out").code == 0
    for text in (gaopt("predict run t.txt").out, (tmp_path / "out").read_text()):
        assert [bool(line) for line in text.splitlines()] == [True, True, False, *[True] * 58]


def test_a_libsvm_file_trains_tests_and_predicts(gaopt, tmp_path):
    (tmp_path / "t.svm").write_text("+1 1:1 3:2\n-1 2:1\n" * 10)
    options = "--data t.svm --learner logistic --folds 2"
    assert gaopt(f"evaluate {options} --test t.svm --json").json["score"] == 1
    assert gaopt(f"evolve {options} --budget 2 --jobs 1 --out run").code == 0
    assert gaopt("predict run t.svm").out == "+1\n-1\n" * 10


def test_a_bundled_set_can_lose_columns(gaopt):
    run = gaopt("evaluate --dataset wsd-line --ignore 2-4 --groups 1 --folds 3 --json")
    assert run.json["n_features"] == 10


def test_names_cannot_drive_the_terminal(gaopt, tmp_path):
    write_rows(tmp_path / "t.csv", [["\x1b[31mn", "kind"], *enumerate("XY" * 10)], ",")
    said = gaopt("evaluate --data t.csv --folds 2").err
    assert "\\x1b[31mn" in said
    assert "\x1b" not in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--data rows.txt --header --no-header", "not both"),
        ("--data rows.txt --target 9", "numbered 1 to 7"),
        ("--data rows.txt --ignore 7", "is the class"),
        ("--data rows.txt --numeric 1", "rows.txt, line 1"),
        ("--data rows.txt --encoding nonsense", "--encoding"),
        ("--data rows.txt --sheet 2", "--sheet"),
        ("--dataset diminutive --target 1", "--target"),
    ],
)
def test_unusable_options_are_refused(gaopt, table, options, cause):
    assert gaopt(f"evaluate {options}").refused(cause)


def test_the_options_load_no_heavy_library():
    code = "import sys, gaopt.cli.inputs; print({'sklearn', 'numba', 'openpyxl'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
