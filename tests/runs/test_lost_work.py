"""Whatever breaks a run off, its folder holds one whole result, as finished as the one before."""

import csv
import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

from gaopt import GaoptError, GeneticSearchCV, load_run
from gaopt.runs.journal import Journal
from gaopt.runs.replacing import result_home
from gaopt.tasks.stored_model import open_model

BASE = "evolve --task regress --data reg.csv --folds 2 --jobs 1 --json"
BLEND = f"{BASE} --learner ridge,knn,tree --budget 12 --ensemble 10 --out e"
SMALL = f"{BASE} --learner tree --population 4 --ensemble 2 --out e"


@pytest.fixture(autouse=True)
def _tables(gaopt):
    for seed, name in enumerate(["reg.csv", "one.csv", "two.csv"]):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(60, 3))
        y = X[:, 0] + 2 * np.abs(X[:, 1]) + rng.normal(0, 0.5, 60)
        np.savetxt(name, np.c_[X, y], "%.3f", ",", header="a,b,c,y", comments="")


def files(folder):
    """Those of the result, which are all but the journal."""
    paths = Path(folder).glob("[!.]*.*")
    return {path.name: path.read_bytes() for path in paths if path.suffix != ".jsonl"}


def whole_result(folder):
    """The folder's result, once every other file has been found to belong to it; or None."""
    folder = Path(folder)
    if not (folder / "journal.jsonl").exists():
        return None
    if (result := load_run(folder).result) is None:
        with pytest.raises(GaoptError, match="holds no model"):
            open_model(folder)
        return None
    home, stored = result_home(folder), open_model(folder)
    stored.check_files()
    members = [{key: one[key] for key in ("features", "params")} for one in result["ensemble"]]
    winner = {key: result[key] for key in ("features", "params")}
    assert stored.record["members"] == (members or [winner])
    rows = list(csv.DictReader((home / "predictions.csv").read_text().splitlines()))
    errors = [float(row["true"]) - float(row["predicted"]) for row in rows]
    assert np.sqrt(np.mean(np.square(errors))) == pytest.approx(result["test_score"])
    if result["stopped"] == "budget":
        assert tomllib.loads((home / "config.toml").read_text())["budget"] == result["fits"]
    return result


def before_every_write(patch, action):
    """A file is filled under a draft's name, so these are all the steps that a reader can see."""

    def watched(function):
        def call(*arguments, **keywords):
            action()
            return function(*arguments, **keywords)

        return call

    for name in ("replace", "rename", "unlink"):
        patch.setattr(Path, name, watched(getattr(Path, name)))
    patch.setattr(Journal, "_append", watched(Journal._append))


def put_back(copy):
    shutil.rmtree("e", ignore_errors=True)
    shutil.copytree(copy, "e")


STAGES = {
    "start": (None, f"{SMALL} --budget 3"),
    "extension": (f"{SMALL} --budget 1", f"{SMALL} --budget 4"),
    "other options": (f"{SMALL} --budget 2 --test one.csv", f"{SMALL} --budget 2 --test two.csv"),
}


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
@pytest.mark.parametrize("stage", STAGES)
def test_a_run_that_is_broken_off_at_any_write_keeps_a_whole_result(gaopt, stage, how):
    first, line = STAGES[stage]
    Path("e").mkdir()
    if first:
        gaopt(first)
    before, copies = whole_result("e"), []

    def copy_folder():  # A kill leaves just what is there at that moment.
        copies.append(shutil.copytree("e", f"copy-{len(copies)}"))

    copy_folder()
    with pytest.MonkeyPatch.context() as patch:
        before_every_write(patch, copy_folder)
        wanted = gaopt(line).json
    assert len(copies) > 15 and (not before or before["test_score"] != wanted["test_score"])

    def press_ctrl_c_at(moment):
        writes = iter(range(1, 10**6))

        def press():
            if next(writes) == moment:
                raise KeyboardInterrupt

        with pytest.MonkeyPatch.context() as patch:
            before_every_write(patch, press)
            assert gaopt(line).code == 130

    for moment in range(1, len(copies)):
        put_back(copies[moment if how == "kill" else 0])
        if how == "ctrl-c":
            press_ctrl_c_at(moment)
        found = whole_result("e")
        if before:
            assert found == before or found["test_score"] == wanted["test_score"], moment
        if how == "kill":
            assert gaopt(line).json["test_score"] == wanted["test_score"]
            assert whole_result("e")["fits"] == wanted["fits"]
            assert not [*Path("e").glob(".*.part"), *Path("e").glob("previous*")]
            if stage == "other options":
                assert whole_result("e/earlier-1") == before


def test_ctrl_c_in_an_extension_leaves_the_finished_blend(gaopt, monkeypatch):
    finished, kept, add_fit = gaopt(BLEND).json, files("e"), Journal.add_fit
    assert len(finished["ensemble"]) > 1

    def add_and_press_ctrl_c(journal, fit):
        add_fit(journal, fit)
        raise KeyboardInterrupt

    monkeypatch.setattr(Journal, "add_fit", add_and_press_ctrl_c)
    broken = gaopt(f"{BLEND} --budget 200")
    assert broken.code == 130 and "e keeps its finished result" in broken.err
    assert whole_result(json.loads(broken.out)["run_dir"])["fits"] == 13
    assert gaopt(BLEND).json == finished and files("e") == kept


def test_damaged_probabilities_are_computed_again(gaopt):
    wanted = gaopt(BLEND).json["ensemble"]
    paths = list(Path("e").glob("probabilities-*/*.npy"))
    for path in paths:
        np.load(path, mmap_mode="r+")[:] = 0
    Path("e/result.json").unlink()
    assert paths and gaopt(BLEND).json["ensemble"] == wanted


@pytest.mark.parametrize("change", ["--ensemble 1", "--test two.csv", "--budget 14 --ensemble 2"])
def test_other_options_keep_the_earlier_result_and_say_where(gaopt, change):
    gaopt(f"{BLEND} --test one.csv")
    kept, predicted = files("e"), gaopt("predict e two.csv").out
    again = gaopt(f"{BLEND} {change}" if "--test" in change else f"{BLEND} --test one.csv {change}")
    assert again.code == 0 and f"kept in {Path('e/earlier-1')}" in again.err
    assert files("e/earlier-1") == kept != files("e")
    assert gaopt("predict e/earlier-1 two.csv").out == predicted


def test_an_extension_only_replaces_the_result(gaopt):
    gaopt(BLEND)
    assert gaopt(f"{BLEND} --budget 14").json["run_dir"] == "e"
    assert not list(Path("e").glob("earlier*"))


def test_a_comparison_of_fewer_methods_keeps_the_earlier_one(gaopt, table):
    line = "compare --data rows.txt --folds 2 --outer-folds 2 --jobs 1 --out c"
    line += " --learner tree --methods default"
    gaopt(f"{line},majority")
    assert "earlier-1" in gaopt(line).err
    assert len(load_run("c/earlier-1").result["methods"]) == 2


def test_a_search_without_refit_keeps_the_earlier_model(gaopt):
    X, y = load_iris(return_X_y=True)
    search = GeneticSearchCV("tree", budget=3, cv=2, out="s")
    wanted = search.fit(X, y).predict(X)
    with pytest.warns(UserWarning, match="earlier-1"):
        search.set_params(budget=5, refit=False).fit(X, y)
    assert load_run("s/earlier-1").predict(X).tolist() == wanted.tolist()


def test_a_file_that_cannot_be_replaced_leaves_the_result_as_it_was(gaopt):
    """As on Windows, while a spreadsheet has it open."""
    gaopt(f"{SMALL} --budget 2")
    kept, replace = files("e"), Path.replace

    def refuse_predictions(source, target):
        if target == Path("e/predictions.csv"):
            raise PermissionError(13, "Permission denied", str(source), None, str(target))
        return replace(source, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", refuse_predictions)
        assert gaopt(f"{SMALL} --budget 5").refused("predictions.csv", "Permission denied")
    assert files("e") == kept and result_home(Path("e")) == Path("e")
    assert gaopt(f"{SMALL} --budget 5").json["fits"] == 5
