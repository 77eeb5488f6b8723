"""Run folders as release 1.1 wrote them, with the answers that it gave. Never regenerate these.

`finished.json` and `unfinished.json` hold each folder's command. The files to predict have holes,
and symbols and words that no model has seen. Only the command line and the public names are used,
so that these tests outlive any refactoring.
"""

import csv
import json
import re
import shutil
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gaopt import evolve, load_run
from gaopt.report.run_page import run_page
from tests.interfaces.conftest import _toys  # noqa: F401 - Registers the outside task.
from tests.runs.test_release_1_0 import assert_holds, fits, read_json

STORED = Path(__file__).parent / "stored" / "1.1"
FINISHED = read_json(STORED / "finished.json")
UNFINISHED = read_json(STORED / "unfinished.json")
MODELS = [name for name, stored in FINISHED.items() if "predictions" in stored]
COMMANDS = [name for name, stored in FINISHED.items() if "command" in stored]

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture
def copy(gaopt, tmp_path):
    """Put the loose files in the working folder, and return what fetches a run folder too."""
    for path in STORED.iterdir():
        if path.is_file():
            shutil.copy(path, tmp_path)
    return lambda name: shutil.copytree(STORED / name, Path(name))


def assert_close(now, stored, tolerance=1e-5):
    """The tolerance allows for XGBoost, which computes in single precision."""
    np.testing.assert_allclose(np.asarray(now, float), np.asarray(stored, float), tolerance, 1e-6)


def all_fits(folder):
    """Each journal's fits, without a line that a kill cut short."""
    found = {}
    for path in folder.rglob("*.jsonl"):
        lines = map(json.loads, path.read_text().split("\n")[:-1])
        found[path.relative_to(folder)] = [line["fit"] for line in lines if "fit" in line]
    return found


def timeless(lines):
    """A summary's lines, without what the clock decides and without the columns' padding."""
    kept = []
    for line in lines:
        line = re.sub(r"[\d.]+ s\b", "", line)
        line = re.sub(r"\d+%(?= +[\d.]+$)", "", line)  # A learner's share of the time.
        line = re.sub(r"(?<=\d) +\d+\.\d$", "", line)  # A method's seconds.
        kept.append(" ".join(line.split()))
    return kept


def assert_predicts(gaopt, folder, stored):
    trust = ["--trust"] if folder.name == "imported" else []
    done = gaopt("predict", folder, stored["new"], *trust)
    assert done.code == 0, done.err
    if "--task regress" in stored.get("command", ""):
        # On words, ridge's solver stops at 1e-4, and where depends on the processor.
        tolerance = 1e-3 if "ridge" in stored["command"] else 1e-5
        assert_close(done.out.splitlines(), stored["predictions"], tolerance)
    else:
        assert done.out.splitlines() == stored["predictions"]
    if "probabilities" in stored:
        done = gaopt("predict --proba", folder, stored["new"], *trust)
        assert done.code == 0, done.err
        classes, *rows = csv.reader(done.out.splitlines())
        assert classes == stored["classes"]
        assert_close(rows, stored["probabilities"])


def assert_is_returned(gaopt, folder, stored):
    """The command makes no fit, and loses no figure or name of the stored summary.

    A search's summary has a new layout, and leaves details to the page. Others keep their lines.
    """
    done = gaopt(stored["command"], "--jobs", 1, "--out", folder)
    assert done.code == 0, done.err
    assert all_fits(folder) == all_fits(STORED / folder)
    printed, lines = timeless(done.out.splitlines()), timeless(stored["summary"])
    if (run := load_run(folder)).kind != "search":
        remaining = iter(printed)
        assert all(line in remaining for line in lines), done.out
        return
    assert all(line in printed for line in lines if line.startswith(SCORED)), done.out
    page = unescape(re.sub("<[^>]*>", " ", run_page(run).html([]).partition("<body>")[2]))
    assert not facts_in(" ".join(lines)) - facts_in(f"{done.out} {page}")


SCORED = ("Test score,", "chosen model", "majority class", "mean ", "if ", "else ")


def facts_in(text):
    """Its numbers, its settings and its numbered features."""
    return set(re.findall(r"[\w.]+=[^\s,]+|\w+ \(\d+\)|[+-]?\d+(?:[.,]\d+)*", text))


def is_outdated(fit):
    """The date `sent` now gives its day too, and LightGBM splits by `port` in smaller groups."""
    params, features = fit["params"], fit["features"]
    has_port = params.get("learner") == "lightgbm" and 3 in features
    return has_port or (params.get("dates") == "calendar" and 5 in features)


def assert_finishes(gaopt, folder, stored):
    """The search may go another way than it would have, but it builds on its fits."""
    before = all_fits(folder)
    result = gaopt(stored["command"], "--jobs", 1, "--json", "--out", folder).json
    after = all_fits(folder)
    assert load_run(folder).result is not None
    assert sum(map(len, after.values())) > sum(map(len, before.values()))
    for name, old in before.items():
        kept, new = after[name][: len(old)], after[name][len(old) :]
        assert_holds(kept, old, str(name))
        assert [fit["elapsed"] for fit in kept] == [fit["elapsed"] for fit in old]
        scored = [(fit["features"], fit["params"]) for fit in old if not is_outdated(fit)]
        assert not [fit for fit in new if (fit["features"], fit["params"]) in scored]
    if load_run(folder).kind == "search":
        best = max(fit["score"] for fit in before[Path("journal.jsonl")])
        assert result["search_score"] >= best - 1e-9
        assert result["stopped"] != "interrupted"


def test_no_stored_folder_is_left_out():
    folders = {path.parent for path in STORED.rglob("journal.jsonl")}
    assert folders == {
        *(STORED / "finished" / name for name in FINISHED),
        *(STORED / "unfinished" / name for name in UNFINISHED),
    }


@pytest.mark.parametrize("name", FINISHED)
def test_a_folder_opens(name):
    folder = STORED / "finished" / name
    run = load_run(folder)
    assert run.kind == (name if name in ("comparison", "learning-curve") else "search")
    assert_holds(run.result, read_json(folder / "result.json"))


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_as_it_did(gaopt, copy, name):
    assert_predicts(gaopt, copy(f"finished/{name}"), FINISHED[name])


@pytest.mark.parametrize("name", COMMANDS)
def test_its_command_returns_a_finished_run(gaopt, copy, name):
    assert_is_returned(gaopt, copy(f"finished/{name}"), FINISHED[name])


@pytest.mark.parametrize("name", ["auto", "weights-regress", "comparison", "learning-curve"])
def test_a_folder_gets_its_report(gaopt, reports, copy, name):
    """Drawing is slow, so one folder stands for each kind of page."""
    folder = copy(f"finished/{name}")
    done = gaopt("report", folder)
    assert done.code == 0, done.err
    page = (folder / "report.html").read_text()
    assert "<figure" in page
    assert "parcels" in page
    for score in re.findall(r"\d+\.\d\d+", " ".join(scores_in(FINISHED[name]["summary"]))):
        assert score in page


def scores_in(summary):
    rows = ("chosen model", "default", "ga ", "naive-bayes ")
    return [line for line in summary if line.startswith(rows)]


def read_frame(name):
    table = pd.read_csv(name, parse_dates=["sent"]).drop(columns=["w", "cost"])
    return table.assign(fate=table["fate"].map({"early": 2, "late": 10, "lost": -1}))


def test_a_run_made_from_a_frame_is_returned_and_predicts_integers(copy):
    folder, stored = copy("finished/frame"), FINISHED["frame"]
    new = read_frame("new.csv").drop(columns="fate")

    def check(run):
        assert run.predict(new).dtype.kind == "i"
        assert run.predict(new).tolist() == stored["frame_predictions"]
        assert_close(run.predict_proba(new), stored["frame_probabilities"])

    check(load_run(folder))
    check(evolve(read_frame("parcels.csv"), **stored["options"], jobs=1, out=folder, report=False))
    assert fits(folder / "journal.jsonl") == fits(STORED / folder / "journal.jsonl")


@pytest.mark.parametrize("name", UNFINISHED)
def test_an_unfinished_run_keeps_its_fits_and_finishes(gaopt, copy, name):
    """Each was killed, except `interrupted`, where Ctrl-C left the best model so far."""
    assert_finishes(gaopt, copy(f"unfinished/{name}"), UNFINISHED[name])
