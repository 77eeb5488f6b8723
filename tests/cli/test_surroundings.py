"""Another system's encoding, a notebook's settings for matplotlib, and a slim container."""

import io
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tomllib import loads

import matplotlib
import pytest
from sklearn.datasets import load_iris

from gaopt import GeneticSearchCV
from gaopt.search.workers import isolation
from tests.paths import ROOT
from tests.tables import write_rows

TINY = "evolve --data rows.txt --learner tree --folds 2 --budget 1 --jobs 1 --out run"


def python(*arguments, **environment):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_redirected_predictions_are_utf_8_with_line_feeds(gaopt, monkeypatch):
    write_rows(Path("rows.txt"), [["a", "Łódź"], ["b", "Köln"]] * 10)
    gaopt(TINY)
    as_on_windows = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", as_on_windows)
        assert gaopt("predict run rows.txt").code == 0
    assert as_on_windows.buffer.getvalue() == "Łódź\nKöln\n".encode() * 10


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "gaopt", *TINY.split()],
        ["-c", "import gaopt; gaopt.evolve('rows.txt', learner='tree', budget=1, out='run')"],
    ],
)
def test_a_backend_that_is_not_installed_does_not_stop_the_report(gaopt, table, arguments):
    python(*arguments, MPLBACKEND="of-a-notebook")
    assert "<figure" in Path("run/report.html").read_text("utf-8")


def test_the_report_needs_no_latex(gaopt, reports, table, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with matplotlib.rc_context({"text.usetex": True}):
        assert gaopt(TINY).code == 0
        assert matplotlib.rcParams["text.usetex"]
    assert "<figure" in Path("run/report.html").read_text("utf-8")


def test_a_search_that_a_callback_ends_gets_its_report(tmp_path):
    search = GeneticSearchCV("tree", cv=2, population=3, out=tmp_path, callbacks=lambda step: True)
    search.fit(*load_iris(return_X_y=True))
    assert "a callback ended it" in (tmp_path / "report.html").read_text("utf-8")


def test_a_fit_that_hangs_is_ended_without_pgrep(gaopt, table):
    required = loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert find_spec("psutil") and any(each.startswith("psutil") for each in required)
    Path("space.toml").write_text('[space]\ntrouble = ["none", "hang"]')
    line = "-m gaopt baseline --method grid --data rows.txt --folds 2 --config space.toml --jobs 1"
    line += " --learner tests.troublemakers:Troublemaker --fit-timeout 3"
    assert "2 fits, 1 failed" in python(*line.split(), PATH="")


def test_a_worker_ends_with_its_parent_where_it_gets_no_new_one(monkeypatch):
    """As on Windows, where `getppid` goes on naming the process that has ended."""
    watchers, endings = [], []
    monkeypatch.setattr(isolation, "Thread", lambda target, daemon: Later(target, watchers))
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        monkeypatch.setattr(os, "getppid", lambda: parent.pid)
        isolation.follow_parent.__wrapped__()
        parent.kill()
    monkeypatch.setattr(os, "_exit", endings.append)
    monkeypatch.setattr(isolation.time, "sleep", lambda _: pytest.fail("It goes on waiting."))
    watchers[0]()
    assert endings == [1]


class Later:
    def __init__(self, target, started):
        self.start = lambda: started.append(target)
