import json
from pathlib import Path

import pytest

from gaopt import load_run
from tests.tables import symbolic_rows, write_rows

SMALL = "evolve --data rows.txt --population 8 --folds 4 --jobs 1"


def test_the_defaults_get_timbls_score_on_diminutive(gaopt):
    result = gaopt("evaluate --dataset diminutive --split interleaved --json").json
    assert (result["score"], result["n_rows"], result["n_features"]) == (3802 / 3949, 3949, 12)


def test_a_run_reports_its_winner_and_fills_its_folder(gaopt, table, reports):
    done = gaopt(f"{SMALL} --generations 3 --out run")
    assert done.code == 0
    for words in ("f1 (1), f2 (2)", "timbl options: -m", "optimistic", "majority class"):
        assert words in done.out
    assert sum(line.startswith("generation") for line in done.err.splitlines()) == 3
    assert {"journal.jsonl", "result.json", "model.json", "fitness.png", "fitness.svg"} <= {
        path.name for path in Path("run").iterdir()
    }
    Path("run/fitness.png").unlink()
    assert gaopt("plot run").code == 0 and Path("run/fitness.png").exists()


def test_evaluate_and_predict_repeat_the_scores_of_a_run(gaopt, table):
    test_rows = symbolic_rows(60, seed=1)
    write_rows(Path("test.txt"), test_rows)
    write_rows(Path("unlabelled.txt"), [row[:-1] for row in test_rows])
    result = gaopt(f"{SMALL} --generations 3 --test test.txt --json").json
    features = ",".join(map(str, result["features"]))
    winner = f"evaluate --data rows.txt --folds 4 --json --features {features}"
    winner += "".join(f" --set {name}={value}" for name, value in result["params"].items())
    assert gaopt(winner).json["score"] == result["search_score"]
    assert gaopt(f"{winner} --test test.txt --predictions p").json["score"] == result["test_score"]
    for file in ("test.txt", "unlabelled.txt"):
        assert gaopt("predict", result["run_dir"], file).out == Path("p").read_text()
    predicted = load_run(result["run_dir"]).predict([row[:-1] for row in test_rows])
    assert predicted.tolist() == Path("p").read_text().split()


@pytest.mark.parametrize(
    ("limit", "stopped", "fits"),
    [
        ("--budget 13", "budget", 13),
        ("--time 0", "time", 1),
        ("--generations 2", "generations", 16),
    ],
)
def test_each_limit_ends_the_search(gaopt, table, limit, stopped, fits):
    result = gaopt(f"{SMALL} {limit} --holdout 0 --json").json
    assert (result["stopped"], result["fits"], result["evaluations"]) == (stopped, fits, 40 * fits)
    assert result["test_score"] is None and result["default_score"] is None


def test_stagnation_ends_the_search(gaopt, table):
    result = gaopt(f"{SMALL} --stagnation 3 --json").json
    assert result["stopped"] == "stagnation"
    assert len({step["best"] for step in result["history"][-4:]}) == 1


def test_a_space_smaller_than_the_budget_is_finished(gaopt, table):
    result = gaopt(f"{SMALL} --search params --budget 1000 --json").json
    assert (result["stopped"], result["fits"], result["evaluations"]) == ("finished", 10, 400)


def test_the_test_rows_labels_change_no_choice_of_the_search(gaopt, table):
    rows = symbolic_rows(120, seed=0)
    honest = gaopt(f"{SMALL} --split blocks --generations 3 --json").json
    write_rows(table, rows[:96] + [[*row[:-1], "X"] for row in rows[96:]])
    relabelled = gaopt(f"{SMALL} --split blocks --generations 3 --json --out other").json
    assert relabelled["test_score"] != honest["test_score"]
    for key in ("features", "params", "history"):
        assert relabelled[key] == honest[key]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("evolve", ["--dataset", "--data"]),
        ("evolve --dataset diminutiv", ["Did you mean 'diminutive'"]),
        ("evolve --data absent.txt", ["absent.txt"]),
        ("evolve --data rows.txt --folds 1", ["folds", "at least 2"]),
        ("evolve --data rows.txt --folds 500", ["96 rows", "500 folds"]),
        ("evolve --data rows.txt --holdout 1", ["holdout"]),
        ("evolve --data rows.txt --mutation-rate nan", ["mutation_rate"]),
        ("evolve --data rows.txt --jobs 0", ["jobs"]),
        ("evolve --data rows.txt --set kk=1", ["parameter 'kk'"]),
        ("evolve --data rows.txt --set metric=far", ["Every candidate failed", "'far'"]),
        ("evolve --data rows.txt --out .", ["neither empty nor a run folder"]),
        ("evolve --data rows.txt --out rows.txt/run", ["Cannot write"]),
        ("evaluate --data rows.txt --features 9", ["1 to 6"]),
        ("evaluate --data rows.txt --set k=0", ["k", "0"]),
        ("evaluate --data rows.txt --predictions rows.txt", ["overwrite"]),
        ("predict . rows.txt", ["not a run folder"]),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(gaopt, table, line, words):
    before = table.read_bytes()
    done = gaopt(line)
    assert done.refused(*words), done.err
    assert table.read_bytes() == before


def test_a_file_from_a_later_release_is_refused(gaopt, table):
    gaopt(f"{SMALL} --budget 2 --out run")
    model = Path("run/model.json")
    model.write_text(json.dumps({**json.loads(model.read_text()), "version": 99}))
    assert gaopt("predict run rows.txt").refused("version 99", "Upgrade")


def test_thousands_of_features_make_no_endless_line(gaopt, tmp_path):
    write_rows(tmp_path / "wide.txt", symbolic_rows(12, seed=0, features=3000))
    line = "baseline --method default --data wide.txt --folds 2 --jobs 1"
    out = gaopt(line).out
    assert "3000 of 3000: f1 (1)" in out and max(map(len, out.splitlines()[:-1])) <= 100
    assert len(gaopt(f"{line} --json").json["features"]) == 3000
