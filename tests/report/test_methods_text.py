"""The methods paragraph says what was done, and nothing that the folder does not know."""

import shutil
from pathlib import Path

import pytest

from gaopt import evolve, load_run
from gaopt.report.methods_text import methods_paragraph
from tests.paths import STORED_RUNS
from tests.report.test_publish import page_text

SMALL = "--data rows.txt --learner tree --folds 2 --jobs 1 --out run"
STORED = STORED_RUNS
CHANGED = "small budget changed the algorithm"


def paragraph(folder="run"):
    return load_run(folder).methods_paragraph()


def test_the_page_and_a_text_file_hold_every_given_setting(gaopt, table, reports):
    given = {
        "--population 5": "population of 5",
        "--generations 2": "limited to 2 generations",
        "--selection roulette": "roulette wheel",
        "--crossover two-point --crossover-rate 0.3": "two-point crossover had probability 0.3",
        "--mutation-rate 0.25": "0.25 per gene",
        "--survival elitist": "except for the best one",
        "--seed 11 --search-seed 12": "seed was 11, and that of the search alone 12",
        "--max-features 3": "at most 3 features",
        "--split blocks": "split: blocks",
        "--holdout 0.25": "30 held-out rows",
    }
    assert gaopt(f"evolve {SMALL} {' '.join(given)}").code == 0
    text = Path("run/methods.txt").read_text("utf-8").strip()
    assert [words for words in given.values() if words not in text] == []
    assert text in page_text("run") and CHANGED not in text and str(Path.cwd()) not in text


def test_a_small_budget_is_owned_up_to_even_after_it_was_raised(gaopt, table):
    for budget in (6, 8):
        gaopt(f"evolve {SMALL} --budget {budget}")
        assert CHANGED in paragraph() and f"limited to {budget} fits" in paragraph()
    assert "population of 30" not in paragraph()


def test_a_comparison_limits_only_the_methods_that_have_no_end(gaopt, table):
    gaopt(f"compare {SMALL} --methods forward-untuned,ga --outer-folds 2 --seeds 3,4 --budget 4")
    text = paragraph()
    assert "by the GA was limited to 4 fits" in text and "seeds were 3 and 4" in text
    assert CHANGED in text and "2 outer folds" in text and "at the default parameters" in text
    shutil.rmtree("run/searches")
    assert "tournament" not in paragraph() and "The GA made 4 fits" in paragraph()


def test_greedy_search_is_described_as_it_runs_for_a_front(gaopt, table):
    gaopt(f"compare {SMALL} --methods forward-untuned --outer-folds 2 --pareto")
    assert "even without a gain" in paragraph() and "as long as" not in paragraph()


def test_a_run_from_python_has_its_split_and_constraints(table, tmp_path):
    given = {"force": [0], "link": [[1, 2]], "fixed": {"k": 3}, "split": "blocks", "groups": 6}
    run = evolve(table, budget=2, folds=2, jobs=1, report=False, out=tmp_path / "run", **given)
    text = run.methods_paragraph()
    assert all(words in text for words in ("(k=3)", "had f1.", "f2, f3 were", "blocks", "group"))


def test_earlier_releases_get_no_settings_that_they_did_not_record():
    text = paragraph(STORED / "1.0" / "ga")
    assert all(words in text for words in ("gaopt 1.0", "population of 4", "of 3", "seed was 7"))
    assert "uniform" not in text and "search space" not in text
    assert "population" not in paragraph(STORED / "auto" / "auto")


@pytest.mark.parametrize(
    "journal", sorted(STORED.rglob("journal.jsonl")), ids=lambda p: p.parent.name
)
def test_every_stored_result_has_a_paragraph(journal):
    run = load_run(journal.parent)
    assert bool(methods_paragraph(run)) == bool(run.result and run.kind != "learning-curve")


@pytest.mark.parametrize(("budget", "has_bred"), [(12, False), (40, True)])
def test_a_ga_that_never_bred_says_so(gaopt, table, budget, has_bred):
    line = f"{SMALL} --pareto --budget {budget} --search features --json"
    verdict = gaopt(f"compare {line} --methods ga --outer-folds 2").json["verdict"]
    assert any("before it bred" in text for text in verdict) != has_bred
    assert ("before it bred" in paragraph()) != has_bred
    assert gaopt(f"evolve {line} --out one").json["bred"] == has_bred
    assert ("before it bred" in paragraph("one")) != has_bred


def test_costs_that_would_do_nothing_in_a_comparison_are_refused(gaopt, table):
    Path("costs.csv").write_text("".join(f"f{n},{n}\n" for n in range(1, 7)))
    assert gaopt(f"compare {SMALL} --costs costs.csv").refused("--pareto or --max-cost")
