"""Signals, narrow consoles, noisy learners, full disks and joblib's other backends."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from contextlib import suppress

import psutil
import pytest
from joblib import parallel_config

from gaopt import GeneticSearchCV
from gaopt.search.quiet import ignoring
from learners.interruption import run_stoppable
from tests.paths import ROOT
from tests.tables import as_dataset, symbolic_rows, write_rows

ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}
SMALL = "--data rows.txt --folds 2 --budget 2 --out run"
OWN_LEARNERS = """
import ctypes, os, time
from sklearn.tree import DecisionTreeClassifier

print("importing")

class Noisy(DecisionTreeClassifier):
    def fit(self, X, y):
        print("from Python")
        ctypes.CDLL(None).puts(b"from C")
        return super().fit(X, y)

class Slow(DecisionTreeClassifier):
    def fit(self, X, y):
        open(f"worker-{os.getpid()}", "w").close()
        time.sleep(600)
"""
posix = pytest.mark.skipif(os.name != "posix", reason="Needs signals and the C library.")


@pytest.fixture
def start(tmp_path, table):
    """Start a command in a folder with the module `mine`, and a `learners` that is not ours."""
    (tmp_path / "mine.py").write_text(OWN_LEARNERS)
    (tmp_path / "learners.py").write_text("raise RuntimeError")

    def run(line, **environment):
        command = [sys.executable, "-m", "gaopt", *line.split()]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT | environment, **pipes)

    return run


@posix
def test_what_a_learner_prints_stays_out_of_the_answer(start):
    out, err = start(f"evolve {SMALL} --learner mine:Noisy --jobs 2 --json").communicate()
    assert json.loads(out)["failed_fits"] == 0
    assert all(said in err for said in (b"importing", b"from Python", b"from C"))
    labels = start("predict run rows.txt --trust").communicate()[0].splitlines()
    assert (len(labels), set(labels)) == (120, {b"X", b"Y", b"Z"})


@posix
def test_a_narrow_console_gets_escapes_and_stdout_can_be_named(start, tmp_path):
    write_rows(tmp_path / "t.txt", [["a", "Dvořák"], ["b", "Satie"]] * 5)
    line = "evaluate --data t.txt --learner tree --folds 2 --jobs 1 --per-class"
    out = start(f"{line} --predictions /dev/stdout", PYTHONIOENCODING="cp1252").communicate()[0]
    assert out.startswith("Dvořák\nSatie\n".encode())
    assert b"Dvo\\u0159\xe1k" in out


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@posix
@pytest.mark.parametrize(("name", "code"), [("SIGTERM", 143), ("SIGKILL", -9)])
def test_no_worker_outlives_its_command(start, tmp_path, name, code):
    with start(f"evolve {SMALL} --learner mine:Slow --jobs 2") as command:
        wait_until(lambda: [*tmp_path.glob("worker-*")])
        children = psutil.Process(command.pid).children()
        try:
            command.send_signal(getattr(signal, name))
            assert command.wait(120) == code
            wait_until(lambda: all(map(is_gone, children)))
        finally:
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()


@posix
def test_ctrl_c_stops_a_long_kernel():
    def kernel(stop):
        os.kill(os.getpid(), signal.SIGINT)
        wait_until(lambda: stop[0])
        seen.append(True)

    seen = []
    with pytest.raises(KeyboardInterrupt):
        run_stoppable(kernel, is_long=True)
    wait_until(lambda: seen)


def test_a_full_disk_under_the_figures_leaves_the_result(gaopt, table, reports, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("gaopt.report.publish.render", fail)
    run = gaopt(f"evolve {SMALL} --learner tree --jobs 1 --json")
    assert run.json["fits"] == 2
    assert "No space left" in run.err
    assert gaopt("report run").refused("No space left")


def test_a_file_that_ends_early_is_no_interruption(gaopt, table, monkeypatch):
    def fail(*_):
        raise EOFError("Ran out of input")

    monkeypatch.setattr("gaopt.cli.inputs.load", fail)
    assert gaopt("evaluate --data rows.txt").refused("Ran out of input")


def test_threads_that_overlap_leave_the_warning_filters_alone():
    before, entered, may_leave = list(warnings.filters), threading.Event(), threading.Event()

    def second():
        with ignoring(Warning):
            entered.set()
            may_leave.wait()

    with ignoring(Warning):
        (thread := threading.Thread(target=second)).start()
        entered.wait()
    may_leave.set()
    thread.join()
    assert warnings.filters == before


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_other_backends_give_the_same_result(backend):
    data = as_dataset(symbolic_rows(60, seed=0))
    search = GeneticSearchCV("tree", cv=2, budget=12, random_state=0)
    alone, before = search.fit(data.X, data.y).history_, list(warnings.filters)
    with parallel_config(backend, n_jobs=2):
        assert search.fit(data.X, data.y).history_ == alone
    assert warnings.filters == before
