from pathlib import Path

import numpy as np
import pytest

from gaopt.studies.comparison.analysis import diagnose
from gaopt.studies.comparison.design import DEFAULT_METHODS, Design
from gaopt.studies.comparison.nested import ComparisonStudy, Watcher
from gaopt.studies.options import RunOptions
from tests.tables import as_dataset, symbolic_rows, write_rows

SMALL = "compare --data rows.txt --folds 3 --jobs 1"


def run(data, design, **options):
    return ComparisonStudy([data], RunOptions(folds=3, **options), design).run(None, Watcher())


def choices(result):
    keys = ("system", "fold", "features", "params", "search_score", "fits")
    return [[s[key] for key in keys] for d in result["datasets"].values() for s in d["searches"]]


def test_a_comparison_gives_equal_budgets_ends_on_a_verdict_and_resumes(gaopt, table):
    first = gaopt(f"{SMALL} --outer-folds 3 --out run --json").json
    assert tuple(first["methods"]) == DEFAULT_METHODS and len(first["pairs"]) == 15
    fits = {(s["method"], s["fold"]): s["fits"] for s in first["datasets"]["rows"]["searches"]}
    assert all(fits["ga", i] == fits["random", i] == fits["forward", i] for i in (1, 2, 3))
    assert all(pair["significant"] for pair in first["pairs"] if pair["b"] == "majority")
    for journal in Path("run/searches").glob("*-ga-*"):
        journal.write_bytes(journal.read_bytes()[:-9000])
    assert choices(gaopt(f"{SMALL} --outer-folds 3 --out run --json").json) == choices(first)
    text = gaopt(f"{SMALL} --outer-folds 3 --out run")
    assert "No detectable difference between the GA and forward" in text.out.split("Verdict")[1]
    assert gaopt(f"{SMALL} --outer-folds 4 --out run").refused("outer_folds")


def test_a_budget_binds_the_ga_but_never_cuts_a_baseline_short(gaopt, table):
    result = gaopt(f"{SMALL} --test rows.txt --methods ga,grid --budget 4 --json").json
    assert {name: each["fits"] for name, each in result["methods"].items()} == {"grid": 10, "ga": 4}


def test_changing_the_test_rows_labels_changes_no_choice():
    rows = symbolic_rows(80, seed=0)
    relabelled = [[*row[:-1], "X"] for row in rows[:20]] + rows[20:]
    design = Design(("grid", "forward", "random", "ga"), outer_folds=4)
    honest, changed = (run(as_dataset(r), design, split="blocks") for r in (rows, relabelled))
    assert choices(honest)[:4] == choices(changed)[:4]  # The fold that tests on those rows.
    assert choices(honest)[4:] != choices(changed)[4:]


def test_on_pure_noise_search_scores_flatter_and_verdicts_do_not():
    results = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        labels = rng.permutation(["X", "Y"] * 30)
        rows = np.column_stack([rng.choice(list("abc"), (60, 5)), labels]).tolist()
        space = {"metric": ["overlap", "mvdm"], "k": [1, 3, 5, 7]}
        results.append(run(as_dataset(rows), Design(seeds=(seed,), outer_folds=3), space=space))
    for method in ("forward", "ga"):
        summaries = [result["methods"][method] for result in results]
        assert np.mean([each["test_score"] for each in summaries]) == pytest.approx(0.5, abs=0.03)
        assert np.mean([each["search_score"] for each in summaries]) > 0.6
    assert sum(any(pair["significant"] for pair in result["pairs"]) for result in results) <= 5


def test_several_learners_seeds_and_data_sets(gaopt, table):
    write_rows(Path("more.txt"), symbolic_rows(60, seed=1))
    result = gaopt(
        f"{SMALL} --data more.txt --learner timbl,tree --methods default,ga --budget 3 --seeds 2 "
        "--outer-folds 2 --set tree.max_depth=3 --json"
    ).json
    assert list(result["methods"]) == ["timbl/default", "timbl/ga", "tree/default", "tree/ga"]
    assert (result["significance_test"], result["datasets"]["more"]["significance_test"]) == (
        "wilcoxon",
        "randomisation",
    )
    assert len(result["datasets"]["more"]["searches"]) == 4 * 2 * 2
    assert any("than the choice of learner" in sentence for sentence in result["verdict"])


@pytest.mark.parametrize(
    ("options", "test"),
    [
        ("--significance 5x2cv-f", "5x2cv-f"),
        ("--significance 5x2cv-t", "5x2cv-t"),
        ("--scoring f1_macro", "randomisation"),
        ("--scoring balanced_accuracy", "corrected-t"),
        ("--scoring balanced_accuracy --test test.txt", "bootstrap"),
        ("--scoring balanced_accuracy --test test.txt --significance t", "t"),
    ],
)
def test_each_test_tells_a_learner_from_the_majority_class(gaopt, table, options, test):
    write_rows(Path("test.txt"), symbolic_rows(120, seed=1))
    result = gaopt(f"{SMALL} --methods majority,default {options} --json").json
    assert result["significance_test"] == test and result["pairs"][0]["significant"]
    low, high = result["methods"]["default"]["interval"]
    assert low < result["methods"]["default"]["test_score"] < high


def test_the_diagnosis_sets_a_learners_range_beside_the_gap():
    scores = {("a", "default"): 60, ("a", "ga"): 80, ("b", "default"): 65, ("b", "ga"): 70}
    methods = {k: {"learner": k[0], "method": k[1], "test_score": s} for k, s in scores.items()}
    assert diagnose(methods) == {
        "ranges": {"a": 20, "b": 5},
        "gaps": {"default": 5, "ga": 10},
        "leaders": {"default": "b", "ga": "a"},
        "ranking_flips": True,
    }


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--methods ga,greedy", "method 'greedy'"),
        ("--seeds some", "--seeds"),
        ("--seeds 2 --significance mcnemar", "does not suit"),
        ("--learner timbl,timbl", "must differ"),
        ("--scoring f1", "f1_macro"),
        ("--scoring f1:W", "class 'W'"),
    ],
)
def test_a_wrong_design_is_refused_before_anything_is_written(gaopt, table, options, words):
    assert gaopt(f"{SMALL} {options} --out run").refused(words)
    assert not Path("run").exists()
