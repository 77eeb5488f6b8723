import gc
import json
import os
import signal
from dataclasses import dataclass

import joblib
import pytest

from gaopt.cli import main
from tests.tables import symbolic_rows, write_rows

# A shell's background job ignores Ctrl-C, and so would the tests that press it.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The tests keep every core busy, so a library's idle threads must not spin.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"


def pytest_collection_finish():
    """The libraries and the tests themselves are no garbage, and take long to search."""
    gc.freeze()


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        return self.code == 2 and not self.out and all(word in self.err for word in words)


def without_overruled(words):
    """Tests add their own flags to a helper's defaults, and gaopt refuses a flag given twice."""
    repeatable = {"--set", "--link", *(["--data"] if words[:1] == ["compare"] else [])}
    dropped = set()
    for place, word in enumerate(words):
        is_overruled = word.startswith("--") and word in words[place + 1 :]
        if is_overruled and word not in repeatable and not words[place + 1].startswith("--"):
            dropped |= {place, place + 1}
    return [word for place, word in enumerate(words) if place not in dropped]


@pytest.fixture
def gaopt(capsys, tmp_path, monkeypatch):
    """Run a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(without_overruled([*line.split(), *map(str, more)]))
        return Finished(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def reports():
    """Ask for this to have searches write their figures, tables and page."""


@pytest.fixture(autouse=True)
def _skip_reports(request, monkeypatch):
    """Drawing takes far longer than a tiny search."""
    if "gaopt" in request.fixturenames and "reports" not in request.fixturenames:
        monkeypatch.setattr("gaopt.report.publish.write_report", lambda folder: None)


@pytest.fixture(autouse=True, scope="session")
def _shared_work():
    """Many tests audit the same rows, and its forest depends on nothing else. None needs fsync."""
    from gaopt.studies.audit import probe

    try_forest, known = probe._try_forest, {}

    def remembered(rows, X, unseen, fold):
        given = rows.is_quantity, rows.target, rows.weights, rows.class_weights, X, unseen, fold
        if (key := joblib.hash(given)) not in known:
            known[key] = try_forest(rows, X, unseen, fold)
        return known[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(probe, "_try_forest", remembered)
        patch.setattr(os, "fsync", lambda file: None)
        yield


@pytest.fixture
def table(tmp_path):
    """`rows.txt`: 120 rows in which the first two of six features decide the class."""
    return write_rows(tmp_path / "rows.txt", symbolic_rows(120, seed=0))
