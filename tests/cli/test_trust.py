"""A config file from someone else."""

import socket
import sys
from pathlib import Path

import pytest

SMALL = "--data rows.txt --jobs 1 --config theirs/config.toml"


@pytest.fixture
def theirs(gaopt, table):
    Path("theirs").mkdir()
    return Path("theirs/config.toml")


def test_it_overwrites_no_file_without_trust(gaopt, theirs):
    theirs.write_text('predictions = "../notes.txt"')
    Path("notes.txt").write_text("mine")
    assert gaopt(f"evaluate {SMALL}").refused("predictions", "notes.txt", "--trust")
    assert gaopt(f"evaluate {SMALL} --predictions typed.txt").code == 0
    assert Path("notes.txt").read_text() == "mine"
    assert gaopt(f"evaluate {SMALL} --trust").code == 0
    assert Path("notes.txt").read_text() == Path("typed.txt").read_text()


@pytest.mark.parametrize("command", ["evaluate", "evolve", "compare", "learning-curve"])
def test_it_imports_no_code_without_trust(gaopt, theirs, monkeypatch, command):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("planted.py").write_text("open('imported', 'w').close()\nraise RuntimeError")
    theirs.write_text('learner = "planted:Tree"')
    assert gaopt(f"{command} {SMALL}").refused("planted:Tree", "--trust")
    assert not Path("imported").exists()
    gaopt(f"{command} {SMALL} --trust")
    assert Path("imported").exists()


def test_it_sends_no_data_to_a_cluster_without_trust(gaopt, theirs):
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        theirs.write_text(f'scheduler = "tcp://127.0.0.1:{closed_port.getsockname()[1]}"')
        assert gaopt(f"evolve {SMALL}").refused("scheduler", "--trust")


@pytest.mark.parametrize("line", ['out = "../elsewhere"', "trust = true"])
def test_it_cannot_leave_its_folder_or_trust_itself(gaopt, theirs, line):
    theirs.write_text(line)
    assert gaopt(f"evolve {SMALL} --budget 1").refused(f"config.toml: {line.split()[0]}:")
    assert not Path("elsewhere").exists()


def test_a_run_within_its_folder_and_that_run_s_own_config_need_no_trust(gaopt, theirs):
    theirs.write_text('out = "run"\nlearner = "tree"\nbudget = 2')
    assert gaopt(f"evolve {SMALL}").code == 0
    assert gaopt("evolve --config theirs/run/config.toml --jobs 1 --json").json["fits"] == 2
