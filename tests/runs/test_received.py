"""A run folder from someone else: its links, its modules and its damage."""

import json
import os
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from gaopt import GaoptError, load_run, read_dataset
from gaopt.runs.files import write_file
from tests.paths import ROOT
from tests.runs.test_release_1_0 import COMMANDS, STORED

ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", 12))
DEEP = "<deep>"
JUNK = [None, True, -1, 0, 10**6, 10**400, 0.5, float("nan"), "", "x", [], [[]], [None], {}, DEEP]


@pytest.fixture
def receive(gaopt, tmp_path, monkeypatch):
    """Fetch a stored folder as `run`, beside `outside/kept`. Figures are drawn but not rendered."""
    monkeypatch.setattr("gaopt.report.publish.render", lambda _: {"png": b"", "svg": b"<svg/>"})
    for name in ("plants.csv", "new.csv"):
        shutil.copy(STORED / name, tmp_path)
    Path("outside").mkdir()
    Path("outside/kept").write_text("mine")

    def fetch(name):
        shutil.rmtree("run", ignore_errors=True)
        return shutil.copytree(STORED / name, tmp_path / "run")

    return fetch


def outside():
    return {path.name: path.read_bytes() for path in Path("outside").iterdir()}


def test_links_in_the_place_of_outputs_are_replaced(gaopt, receive, reports):
    run = receive("tree")
    (run / "config.toml").unlink()
    (run / "tables").mkdir()
    names = ["config.toml", "report.html", "fitness.svg", "tables/scores.csv", ".report.html.part"]
    for name in names:
        (run / name).symlink_to(run.parent / "outside/kept")
    assert gaopt(f"{COMMANDS['tree']} --jobs 1 --out run").code == 0
    assert outside() == {"kept": b"mine"}
    assert (run / "report.html").read_text("utf-8").lower().startswith("<!doctype")


@pytest.mark.parametrize(
    ("stored", "name", "resumes"),
    [
        ("tree", "figures", False),
        ("tree", "tables", False),
        ("tree", "result.json", False),
        ("tree", "journal.jsonl", True),
        ("tree", ".lock", True),
        ("compare-scorer", "searches", False),
        ("compare-scorer", "searches", True),
    ],
)
def test_other_links_are_refused(gaopt, receive, reports, stored, name, resumes):
    link, target = receive(stored) / name, Path("outside/kept" if "." in name else "outside")
    if link.is_file():
        shutil.move(link, target)
    shutil.rmtree(link, ignore_errors=True)
    link.symlink_to(target.resolve())
    before = outside()
    line = f"{COMMANDS[stored]} --jobs 1 --out run" if resumes else "report run"
    assert gaopt(line).refused(name, "link")
    assert outside() == before


def test_a_result_cannot_name_a_journal_elsewhere(gaopt, receive, reports):
    path = receive("compare-scorer") / "result.json"
    result = json.loads(path.read_text())
    result["datasets"]["plants"]["searches"][0]["journal"] = "../outside/kept"
    path.write_text(json.dumps(result))
    assert gaopt("report run").code == 0


def test_a_typed_path_may_be_a_link_and_files_follow_the_umask(gaopt, receive):
    Path("link").symlink_to("outside/kept")
    line = "evaluate --data plants.csv --learner majority --folds 2 --jobs 1 --predictions link"
    assert gaopt(line).code == 0
    assert len(outside()["kept"].splitlines()) == 60
    write_file(Path("new"), "")
    Path("plain").touch()
    assert Path("new").stat().st_mode == Path("plain").stat().st_mode


def python(*arguments, cwd):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("start", ["-m gaopt", "../script.py"])
def test_nothing_is_imported_from_the_working_folder(receive, start):
    run = receive("tree")
    Path("script.py").write_text("from gaopt.cli import main\nmain()")
    for name in ("psutil", "difflib", "learners", "plugin", "cupy", "lz4"):
        (run / f"{name}.py").write_text(f"open('imported-{name}', 'w')")
    (info := run / "plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[gaopt.plugins]\nplugin = plugin\n")
    line = f"{start} evaluate --data ../plants.csv --learner tree --folds 2 --jobs 2"
    done = python(*line.split(), cwd=run)
    assert done.returncode == 0, done.stderr
    assert not [*run.glob("imported-*")]


def test_library_settings_in_the_working_folder_are_refused(gaopt, receive, monkeypatch):
    monkeypatch.chdir(receive("tree"))
    Path("matplotlibrc").touch()
    assert gaopt("report .").refused("matplotlibrc")


@pytest.mark.parametrize("imports", ["learners, gaopt", "gaopt, learners"])
def test_a_script_can_have_a_learners_module_of_its_own(tmp_path, imports):
    (tmp_path / "learners.py").write_text("MINE = 7")
    code = f"import {imports}, learners.validation; print(learners.MINE)"
    assert python("-c", code, cwd=tmp_path).stdout == "7\n"


def test_a_learner_in_a_module_with_our_name_is_told_so(gaopt, table):
    assert gaopt(f"evaluate --data {table} --learner learners:Mine").refused("another name")


def damaged(text, rng):
    """One value replaced or removed, at any depth; or the text cut short."""
    if rng.random() < 0.1:
        return text[: rng.randrange(len(text))]
    holder, key = (top := [json.loads(text)]), 0
    while isinstance(inner := holder[key], list | dict) and inner:
        if rng.random() < (0.03 if holder is top else 0.25):
            break
        holder, key = (
            inner,
            rng.choice([*(inner if isinstance(inner, dict) else range(len(inner)))]),
        )
    if holder is not top and rng.random() < 0.25:
        del holder[key]
    else:
        holder[key] = rng.choice(JUNK)
    depth = rng.choice([700, 100_000])
    return json.dumps(top[0]).replace(f'"{DEEP}"', "[" * depth + "]" * depth)


@pytest.mark.parametrize("stored", ["race", "compare-scorer", "learning-curve"])
def test_damage_never_gives_a_traceback(gaopt, receive, reports, monkeypatch, stored):
    monkeypatch.setattr("gaopt.report.publish.try_report", lambda folder: None)

    for seed in range(ROUNDS):
        rng, run = random.Random(f"{stored} {seed}"), receive(stored)
        path = rng.choice([*sorted(run.glob("*.json*")) * 2, *sorted(run.glob("searches/*"))[:2]])
        lines = path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()]
        number = rng.choice([0, rng.randrange(len(lines))])
        lines[number] = damaged(lines[number], rng)
        path.write_text("\n".join(lines) + "\n")
        print(seed, path.name, number)
        with suppress(GaoptError):
            assert isinstance(load_run(run).history, list)
        if path.name == "model.json":
            assert gaopt("predict run new.csv").code in (0, 2)
            with suppress(GaoptError):
                assert load_run(run).model
                load_run(run).predict(read_dataset("new.csv", ignore="site").X)
            continue
        assert gaopt(rng.choice(["report run", "plot run"])).code in (0, 2)
        if path.suffix == ".jsonl":
            assert gaopt(f"{COMMANDS[stored]} --jobs 1 --out run").code in (0, 2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"history": [{}]}, "history[0] lacks 'best'"),
        ({"test_interval": [0.5]}, "test_interval has the wrong length"),
        ({"fits": "9"}, "fits has the wrong type"),
        ({"per_class": [1]}, "run is damaged"),
    ],
)
def test_damage_is_named(gaopt, receive, reports, change, cause):
    path = receive("tree") / "result.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert gaopt("report run").refused(cause)
