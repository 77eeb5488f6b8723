"""A folder of each kind, and pickled objects, as release 1.0 wrote them. Never regenerate these.

Only the command line and the public names are used, so that these tests outlive any refactoring.
"""

import csv
import json
import shutil
from pathlib import Path

import joblib
import numpy as np
import pytest

from gaopt import Dataset, GeneticSearchCV, GreedySearchCV, load_run, read_dataset

STORED = Path(__file__).parent / "stored" / "1.0"

# A fixed k keeps the journals short: they list a score for every k and voting.
WIDE = "--data plants.csv --ignore site --folds 3"
NARROW = "--data plants.csv --ignore site,5-8 --folds 3"
GROUPED = "--data plants.csv --groups site --folds 3"
GA = "--population 4 --generations 2"
BASELINE = f"baseline {NARROW} --set k=3 --set weighting=gain_ratio --method"
COMPARE = "compare --set k=3 --population 3 --budget 6"

SEARCHES = {
    "majority": f"baseline {NARROW} --method majority",
    "default": f"baseline {NARROW} --method default",
    "grid": f"baseline {NARROW} --method grid",
    "forward": f"{BASELINE} forward",
    "backward": f"{BASELINE} backward",
    "forward-untuned": f"{BASELINE} forward-untuned",
    "backward-untuned": f"{BASELINE} backward-untuned",
    "exhaustive": f"{BASELINE} exhaustive",
    "random": f"{BASELINE} random --budget 10",
    "ga": f"evolve {WIDE} {GA} --seed 7 --tournament 3 --crossover-rate 0.6 --mutation-rate 0.2",
    "genes-timbl": f"evolve {NARROW} {GA} --set k=3 "
    "--genes algorithm,feature-metrics,feature-weights",
    "genes-rows": f"evolve {NARROW} {GA} --set k=3 --genes representation,sampling,bagging",
    "pareto": f"evolve {WIDE} --set k=3 --pareto --population 8 --generations 6",
    "vote": f"evolve {WIDE} {GA} --set k=3 --vote 3",
    "race": "evolve --data plants.csv --ignore site --folds 6 --set k=3 --race "
    "--population 6 --generations 3",
    "constraints": f"evolve {WIDE} {GA} --set k=3 --force height --link 3-4 --max-features 4",
    "space": f"evolve {NARROW} {GA} --config space.toml",
    "tree": f"evolve {NARROW} {GA} --learner tree --split interleaved",
    "logistic": f"evolve {NARROW} {GA} --learner logistic",
    "ripper": f"evolve {WIDE} {GA} --learner ripper --split blocks",
    "groups": f"evolve {GROUPED} {GA} --set k=3 --scoring f1_macro",
    "scorer": f"evolve {NARROW} {GA} --set k=3 --scoring balanced_accuracy",
    "test-file": f"evolve {NARROW} {GA} --set k=3 --test new.csv",
}
COMMANDS = SEARCHES | {
    "compare-accuracy": f"{COMPARE} {NARROW} --methods default,forward-untuned,ga --outer-folds 2",
    "compare-seeds": f"{COMPARE} {NARROW} --methods default,ga --outer-folds 2 "
    "--learner timbl,ripper --seeds 2 --scoring f1_macro",
    "compare-scorer": f"{COMPARE} {NARROW} --methods majority,random --test new.csv "
    "--scoring balanced_accuracy",
    "compare-groups": f"{COMPARE} {GROUPED} --methods majority,ga --outer-folds 2",
    "learning-curve": "learning-curve --data plants.csv --ignore site --set k=3 "
    "--set weighting=none --sizes 20,40 --budget 4",
}
UNFINISHED = "runs/plants-timbl-ga-7b6c75"  # The command of "pareto", without --out.
# Release 1.0 gave timbl options even for a file with a header, which timbl would learn as a row.
MAY_DIFFER = {"seconds", "elapsed", "gaopt", "timbl_options"}


@pytest.fixture
def copy(gaopt, tmp_path):
    """Put the loose files in the working folder, and return what fetches a run folder too."""
    for path in STORED.iterdir():
        if path.is_file():
            shutil.copy(path, tmp_path)
    return lambda name: shutil.copytree(STORED / name, Path(name))


def read_json(path):
    return json.loads(path.read_text())


def assert_holds(now, stored, where="result"):
    """Everything in `stored` is in `now`, which may have gained keys."""
    if isinstance(stored, dict):
        for key in stored.keys() - MAY_DIFFER:
            assert key in now, f"{where} has lost {key}"
            assert_holds(now[key], stored[key], f"{where}.{key}")
    elif isinstance(stored, list):
        assert len(now) == len(stored), where
        for index, pair in enumerate(zip(now, stored, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    else:
        assert now == (pytest.approx(stored) if isinstance(stored, float) else stored), where


def journals(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*.jsonl"))


def fits(journal):
    lines = map(json.loads, journal.read_text().splitlines())
    return [line["fit"] for line in lines if "fit" in line]


def break_off(folder):
    """Leave what a kill would: no outcome, and journals that end in the middle of a line."""
    for name in ("result.json", "model.json"):
        (folder / name).unlink(missing_ok=True)
    for path in folder.rglob("*.jsonl"):
        header, *lines = path.read_text().splitlines(keepends=True)
        if lines:
            half = len(lines) // 2
            path.write_text("".join([header, *lines[:half], lines[half][: len(lines[half]) // 2]]))


def without(record, endings):
    if isinstance(record, dict):
        return {k: without(v, endings) for k, v in record.items() if not k.endswith(endings)}
    return [without(item, endings) for item in record] if isinstance(record, list) else record


def assert_same_run(folder, stored):
    result = read_json(stored / "result.json")
    if "[set]" in (stored / "config.toml").read_text():
        # Release 1.0's default learner wrongly ignored what the user had fixed.
        result = {key: value for key, value in result.items() if not key.startswith("default_")}
    # A run that ends today gets today's verdict and bootstrap, which is also a scorer's test.
    outdated = ["verdict"]
    if stored.name in ("scorer", "groups", "compare-seeds", "compare-scorer", "compare-groups"):
        outdated.append("interval")
    if stored.name == "compare-scorer":
        outdated += ["p_value", "significance_test"]
    result = without(result, tuple(outdated))
    assert_holds(read_json(folder / "result.json"), result)
    assert journals(folder) == journals(stored)
    for name in journals(stored):
        assert_holds(fits(folder / name), fits(stored / name), str(name))
    if (stored / "model.json").exists():
        now, then = (read_json(each / "model.json") for each in (folder, stored))
        if "training" in now:  # The rows have a file of their own by now.
            now = read_json(folder / "training.json") | now | {"version": then["version"]}
        assert_holds(now, then, "model")


def assert_went_on_from(folder, kept):
    """Today's NSGA-II selects otherwise, so it takes its own way from these journal lines on."""
    result, stored = read_json(folder / "result.json"), read_json(STORED / "pareto/result.json")
    old = [line["fit"] for line in map(json.loads, kept.splitlines()) if "fit" in line]
    now = fits(folder / "journal.jsonl")
    assert now[: len(old)] == old and len(now) == result["fits"] > len(old)
    assert len(result["history"]) == len(stored["history"])
    assert_holds(result["history"][0], stored["history"][0])
    for fit in old:
        assert any(
            point["search_score"] >= fit["score"] and len(point["features"]) <= len(fit["features"])
            for point in result["front"]
        )


def expected(name):
    return read_json(STORED / "predictions.json")[name].split()


def test_no_stored_folder_is_left_out():
    folders = {path.parent for path in STORED.rglob("journal.jsonl")}
    assert folders == {STORED / name for name in (*COMMANDS, UNFINISHED)}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_folder_opens(name):
    run, stored = load_run(STORED / name), read_json(STORED / name / "result.json")
    kinds = {"compare": "comparison", "learning-curve": "learning-curve"}
    assert run.kind == kinds.get(COMMANDS[name].split()[0], "search")
    assert_holds(run.result, stored)
    assert_holds(run.history, stored.get("history", []))


@pytest.mark.parametrize("name", SEARCHES)
def test_a_model_predicts_as_it_did(gaopt, copy, name):
    assert gaopt("predict", copy(name), "new.csv").out.split() == expected(name)


def test_every_point_of_a_front_predicts_as_it_did(gaopt, copy):
    folder = copy("pareto")
    for point, _ in enumerate(read_json(folder / "result.json")["front"], 1):
        labels = gaopt("predict pareto new.csv --point", point).out.split()
        assert labels == expected(f"pareto, point {point}")


@pytest.mark.parametrize("name", [*COMMANDS, UNFINISHED])
def test_a_folder_gets_its_report(gaopt, reports, copy, name):
    folder = copy(name)
    assert gaopt("report", folder).code == 0
    page = (folder / "report.html").read_text()
    assert "<figure" in page
    assert "plants" in page


@pytest.mark.parametrize("name", COMMANDS)
def test_half_a_journal_resumes_to_the_stored_run(gaopt, copy, name):
    folder = copy(name)
    break_off(folder)
    kept = {path: path.read_text().rpartition("\n")[0] for path in folder.rglob("*.jsonl")}
    done = gaopt(COMMANDS[name], "--jobs", 1, "--out", folder)
    assert done.code == 0, done.err
    if name == "pareto":
        assert_went_on_from(folder, kept[folder / "journal.jsonl"])
    else:
        assert_same_run(folder, STORED / name)
    for path, lines in kept.items():  # With their old timings, so they were not fitted again.
        assert path.read_text().startswith(lines)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_config_names_the_run_of_its_folder(gaopt, copy, name):
    folder, command = copy(name), COMMANDS[name].split()[0]
    done = gaopt(command, "--config", folder / "config.toml", "--jobs", 1, "--out", folder)
    assert done.code == 0, done.err
    assert_same_run(folder, STORED / name)


def test_the_same_command_finds_an_unfinished_run_in_its_default_folder(gaopt, copy):
    folder = copy(UNFINISHED)
    assert load_run(folder).result is None
    kept = (folder / "journal.jsonl").read_text().rpartition("\n")[0]
    done = gaopt(COMMANDS["pareto"], "--jobs", 1, "--json")
    assert Path(done.json["run_dir"]) == folder
    assert "Resuming" in done.err
    assert_went_on_from(folder, kept)


def unpickle(name):
    return joblib.load(STORED / "pickles" / f"{name}.joblib")


def read_plants(name):
    return read_dataset(STORED / name, ignore="site")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("genetic-timbl", GeneticSearchCV),
        ("genetic-tree", GeneticSearchCV),
        ("genetic-logistic", GeneticSearchCV),
        ("greedy-ripper", GreedySearchCV),
    ],
)
def test_a_pickled_search_predicts_and_fits_again_as_it_did(name, kind):
    search, data, new = unpickle(name), read_plants("plants.csv"), read_plants("new.csv")
    stored = read_json(STORED / "pickles" / "expected.json")[name]

    def facts():
        return {
            "labels": " ".join(search.predict(new.X)),
            "probabilities": search.predict_proba(new.X[:3]).tolist(),
            "features": search.get_support(indices=True).tolist(),
            "params": search.best_params_,
            "score": search.best_score_,
        }

    assert isinstance(search, kind)
    assert_holds(facts(), stored)
    search.fit(data.X, data.y)
    assert_holds(facts(), stored)


def test_a_pickled_dataset_holds_its_rows():
    data = unpickle("dataset")
    header, *rows = csv.reader((STORED / "plants.csv").read_text().splitlines())
    assert isinstance(data, Dataset)
    assert list(data.feature_names) == header[:8]
    assert list(data.y) == [row[-1] for row in rows]
    assert len(np.unique(data.groups)) == 10
    assert list(load_run(STORED / "groups").predict(data.X)) == expected("groups, training rows")


@pytest.mark.parametrize("name", ["run-unused", "run-used"])
def test_a_pickled_run_predicts_as_it_did(copy, name):
    """A used run holds its fitted model; an unused one only the path of its folder."""
    folder, run = copy("vote"), unpickle(name)
    assert list(run.predict(read_plants("new.csv").X)) == expected("vote")
    assert run.kind == "search"
    assert_holds(run.result, read_json(folder / "result.json"))


def test_a_pickled_comparison_keeps_its_verdict():
    compared = unpickle("compared")
    stored = read_json(STORED / "pickles" / "expected.json")["compared"]
    facts = {"verdict": compared.verdict, "methods": compared.methods, "pairs": compared.pairs}
    assert_holds(facts, stored)
    assert compared.result["verdict"][0] in " ".join(repr(compared).split())
