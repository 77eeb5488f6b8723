"""A task, a learner and a strategy from outside go through every command."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import gaopt as package
from gaopt import GaoptError, Ordered, compare, evolve, extend, load_run
from gaopt.extend import Candidate, Examples, Learner, Method, Strategy, make_task, register
from tests.interfaces.samples import sample, sentences, write_sentences
from tests.interfaces.toy_learner import BALLOT, Ballot
from tests.interfaces.toy_task import TAGGING, Tagging

HERE = Path(__file__).parent
CORPUS, NEW = sentences(45, seed=0), sentences(6, seed=1)
TOY = "--task toy-tag --data corpus.txt --jobs 1"
STUDIES = {
    "search": "baseline --method climb --folds 2 --budget 6",
    "comparison": "compare --methods default,climb --folds 2 --outer-folds 2 --budget 3",
    "curve": "learning-curve --sizes 5,20 --budget 3",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sentences(tmp_path / "corpus.txt", CORPUS)
    write_sentences(tmp_path / "new.txt", NEW)


def search(data=CORPUS, **options):
    usual = {"task": "toy-tag", "folds": 3, "budget": 12, "report": False}
    return evolve(data, **usual | options)


def fits_in(folder):
    lines = map(json.loads, Path(folder, "journal.jsonl").read_text().splitlines())
    return [line["fit"] for line in lines if "fit" in line]


def path_of(folder):
    return [(fit["features"], fit["params"], fit["score"]) for fit in fits_in(folder)]


def in_new_process(script, *folders):
    path = os.pathsep.join(map(str, [HERE.parents[1], *folders]))
    command, environment = [sys.executable, "-c", script], os.environ | {"PYTHONPATH": path}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("toy", sorted(HERE.glob("toy_*.py")), ids=lambda toy: toy.stem)
def test_a_toy_needs_public_names_only(toy):
    public = {"gaopt": package.__all__, "gaopt.extend": extend.__all__}
    nodes = [node for node in ast.walk(ast.parse(toy.read_text())) if hasattr(node, "module")]
    used = [(n.module, a.name) for n in nodes if n.module.startswith("gaopt") for a in n.names]
    assert used and all(name in public.get(module, ()) for module, name in used)


@pytest.mark.parametrize("method", ["ga", "climb"])
def test_a_search_finds_the_feature_that_tells_the_tag(method):
    run = search(method=method, budget=25)
    assert "ending" in run.result["feature_names"]
    assert run.result["test_score"] > 0.85
    assert [run.result[key] for key in ("unit", "search_rows", "test_rows")] == ["sentence", 36, 9]


def test_the_toy_strategy_and_the_toy_learner_search_a_table(gaopt, table):
    line = "baseline --method climb --strides 3 --learner ballot --data rows.txt --folds 2"
    result = gaopt(f"{line} --budget 9 --jobs 1 --json").json
    assert [step["fits"] for step in result["history"]] == [3, 6, 9]
    assert result["test_score"] > result["majority_score"]


def test_flags_config_keys_and_arguments_make_the_same_run(gaopt):
    write_sentences(Path("bars.txt"), CORPUS, "|")
    Path("toy.toml").write_text('separator = "|"\nending = 1\nstrides = 2\n')
    line = "baseline --method climb --task toy-tag --data bars.txt --folds 3 --budget 12 --jobs 1"
    assert gaopt(f"{line} --separator | --ending 1 --strides 2 --out flags").code == 0
    assert gaopt(f"{line} --config toy.toml --out keys").code == 0
    assert gaopt("baseline --config flags/config.toml --jobs 1 --out again").code == 0
    wanted = path_of(search(method="climb", ending=1, strides=2).folder)
    assert path_of("flags") == path_of("keys") == path_of("again") == wanted
    assert path_of(search(method="climb", ending=1).folder) != wanted
    assert path_of(search(method="climb", strides=2).folder) != wanted


@pytest.mark.parametrize("method", ["ga", "climb"])
def test_half_a_journal_resumes_to_the_same_result(method):
    whole = search(method=method, out="whole")
    lines = Path("whole/journal.jsonl").read_text().splitlines(keepends=True)
    Path("half").mkdir()
    Path("half/journal.jsonl").write_text("".join(lines[: len(lines) // 2]))
    kept = fits_in("half")
    resumed = search(method=method, out="half")
    assert kept and fits_in("half")[: len(kept)] == kept  # With their clocks: not fitted again.
    assert path_of("half") == path_of("whole")
    assert resumed.result | {"seconds": 0} == whole.result | {"seconds": 0}


@pytest.mark.parametrize("changed", ["ending", "strides"])
def test_a_run_does_not_resume_under_another_value_of_a_toy_option(changed):
    search(method="climb", out="run", budget=2)
    with pytest.raises(GaoptError, match=f"these differ: {changed}"):
        search(method="climb", out="run", **{changed: 3})


def test_two_jobs_take_the_path_of_one():
    one, two = (search(method="climb", ending=1, jobs=n, out=f"jobs{n}") for n in (1, 2))
    assert path_of(two.folder) == path_of(one.folder)


def test_a_stored_model_predicts_with_the_options_of_its_run(gaopt):
    run = search(ending=1, method="default", out="run")

    def by_hand(ending):
        task = make_task(CORPUS, task="toy-tag", ending=ending)
        return task.predict(task.fit([task.default]), NEW)

    assert run.predict(NEW) == load_run("run").predict(NEW) == by_hand(1) != by_hand(2)
    assert [line.split() for line in gaopt("predict run new.txt").out.splitlines()] == by_hand(1)


def test_predict_reads_a_file_as_the_run_read_its_own(gaopt):
    write_sentences(Path("corpus.txt"), CORPUS, "|")
    gaopt(f"evolve {TOY} --separator | --folds 2 --budget 1 --out run")
    assert gaopt("predict run corpus.txt").out == gaopt("predict run corpus.txt --separator |").out


@pytest.mark.parametrize(("test", "units"), [("--folds 3", CORPUS), ("--test new.txt", NEW)])
def test_evaluate_counts_words_and_writes_a_line_for_each_sentence(gaopt, test, units):
    result = gaopt(f"evaluate {TOY} {test} --features before --predictions tags.txt --json").json
    gold = [tag for unit in units for tag in unit["tags"]]
    written = Path("tags.txt").read_text()
    assert result["score"] == pytest.approx(np.mean(np.array(written.split()) == gold))
    assert result["n_rows"] == len(written.splitlines()) == len(units)


def test_an_empty_test_file_is_refused(gaopt):
    Path("empty.txt").touch()
    assert gaopt(f"evaluate {TOY} --test empty.txt").refused("empty.txt")


def test_a_comparison_tests_the_tallies_of_sentences():
    test = Examples(sentences(30, seed=5))
    options = {"task": "toy-tag", "folds": 2, "budget": 2, "methods": "default,climb"}
    result = compare(Examples(CORPUS, test=test), **options).result
    task, tallies = make_task(CORPUS, task="toy-tag"), []
    for winner in result["datasets"]["data"]["searches"]:
        model = task.fit([Candidate.from_json(winner)])
        tallies.append(np.array(task.tally(test, task.predict(model, test))))
    gains = tallies[1][:, 0] - tallies[0][:, 0]
    expected = stats.permutation_test([gains], np.sum, permutation_type="samples", random_state=0)
    (pair,) = result["pairs"]
    assert result["significance_test"] == "randomisation"
    assert pair["difference"] == pytest.approx(gains.sum() / tallies[0][:, 1].sum())
    assert pair["p_value"] == pytest.approx(expected.pvalue, abs=0.02)
    assert pair["significant"]


def test_a_comparison_takes_a_t_test_over_folds_but_not_mcnemar(gaopt):
    line = f"compare {TOY} --methods default,climb --folds 2 --outer-folds 4 --budget 2 --json"
    result = gaopt(f"{line} --significance t").json
    searches = result["datasets"]["corpus"]["searches"]
    scores = [[s["test_score"] for s in searches if s["method"] == m] for m in result["methods"]]
    assert result["pairs"][0]["p_value"] == pytest.approx(stats.ttest_rel(*scores).pvalue)
    assert gaopt(f"{line} --significance mcnemar").refused("does not suit")


def test_a_learning_curve_counts_sentences(gaopt):
    small, large = gaopt(f"{STUDIES['curve']} {TOY} --json").json["points"]
    assert (small["rows"], large["rows"]) == (5, 20)
    assert small["default"] < large["default"]


def test_reports_speak_of_sentences_and_need_no_toy(gaopt):
    printed = [gaopt(f"{line} {TOY} --out {name}").out for name, line in STUDIES.items()]
    in_new_process(
        "from gaopt.cli import gaopt\n"
        f"for run in {list(STUDIES)}: gaopt.main(['report', run], standalone_mode=False)"
    )
    pages = [Path(name, "report.html").read_text("utf-8") for name in STUDIES]
    for text in [*printed, *(re.sub("<[^>]*>", " ", page) for page in pages)]:
        assert "sentences" in text and not re.search(r"\brows?\b", text, re.I)


def test_an_entry_point_registers_the_toys_and_a_broken_one_only_warns(tmp_path):
    site = tmp_path / "site"
    (info := site / "toys-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: toys\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[gaopt.plugins]\nbroken = absent\ntoys = toys\n")
    for toy in HERE.glob("toy_*.py"):
        shutil.copy(toy, site)
    (site / "toys.py").write_text(
        "import gaopt.extend, toy_learner, toy_strategy, toy_task\n"
        "gaopt.extend.register(toy_task.TAGGING, toy_learner.BALLOT, toy_strategy.CLIMB)\n"
    )
    search(method="default", ending=1, out="run")
    line = f"evaluate {TOY} --ending 1 --folds 2"
    done = in_new_process(
        "from gaopt.cli import gaopt\n"
        f"for line in ['baseline -h', '{line}', 'predict run new.txt']:\n"
        "    gaopt.main(line.split(), standalone_mode=False)",
        site,
    )
    assert "--strides" in done.stdout and "45 sentences" in done.stdout
    assert done.stdout.endswith(Tagging.show(None, NEW, load_run("run").predict(NEW)))
    assert "plugin broken failed to load" in done.stderr


def test_a_floor_of_another_task_is_not_called_the_majority_class(gaopt):
    register(Learner("blind", {"toy-tag": Ballot}, arguments={"min_count": 999}))
    register(replace(TAGGING, floor="blind"))
    done = gaopt(f"evolve {TOY} --folds 2 --budget 1")
    assert done.code == 0 and "majority class" not in done.out


# An author's mistakes must not pass for results.


def test_one_tally_for_all_units_is_refused():
    class Summing(Tagging):
        def tally(self, data, predictions):
            return [np.sum(super().tally(data, predictions), axis=0)]

    register(replace(TAGGING, implementation=Summing))
    with pytest.raises(GaoptError, match="tall"):
        search()


def test_a_candidate_beyond_the_cap_is_refused():
    class Unruly(Strategy):
        def ask(self):
            return [Candidate((0, 1, 2))]

    register(Method("unruly", "an unruly search", Unruly))
    with pytest.raises(GaoptError):
        search(method="unruly", max_features=1)


@pytest.mark.parametrize("genes", [{"min_cuont": Ordered([1, 2])}, {"min_count": [1, 2]}])
def test_a_learner_with_a_faulty_gene_is_told_which(genes):
    with pytest.raises(GaoptError, match=next(iter(genes))):
        register(replace(BALLOT, genes=genes))
        search()


def test_too_few_groups_are_refused():
    with pytest.raises(GaoptError, match="groups"):
        search(Examples(CORPUS, groups=np.arange(9)))


def test_a_parameter_is_searched_if_no_fast_path_makes_it_free():
    register(replace(BALLOT, free=("min_count",)))
    run = search(sample("classify"), task="classify", learner="ballot", method="grid", budget=None)
    assert {params["min_count"] for _, params, _ in path_of(run.folder)} == {1, 2, 4}
