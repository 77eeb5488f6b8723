import json
import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.tables import symbolic_rows, write_rows

SMALL = "evolve --data rows.txt --population 8 --folds 4 --json"
LONG = "evolve --dataset diminutive --folds 3 --population 12 --generations 8 --json"


def path_taken(result):
    return [result[key] for key in ("features", "params", "history", "fits", "test_score")]


def start(line, folder, until_lines):
    """Start gaopt in a process of its own, and return once its journal has grown that long."""
    command = [sys.executable, "-m", "gaopt", *line.split(), "--out", folder]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    journal = Path(folder, "journal.jsonl")
    while not (journal.exists() and journal.read_bytes().count(b"\n") >= until_lines):
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)
    return process


def test_one_job_and_two_take_the_same_path(gaopt, table):
    one, two = (gaopt(f"{SMALL} --generations 4 --jobs {n} --out {n}").json for n in (1, 2))
    assert path_taken(one) == path_taken(two)


def test_a_killed_run_resumes_to_the_result_of_an_unbroken_one(gaopt):
    unbroken = gaopt(f"{LONG} --out whole").json
    for lines in sorted(random.Random(0).sample(range(2, 60), 2)):
        process = start(LONG, "broken", lines)
        process.kill()
        process.communicate()
    assert gaopt("plot broken").code == 0
    assert path_taken(gaopt(f"{LONG} --out broken").json) == path_taken(unbroken)


@pytest.mark.parametrize("share", [0.2, 0.55, 0.999])
def test_a_half_written_last_line_is_forgiven(gaopt, table, share):
    line = f"{SMALL} --generations 4 --out run"
    unbroken = gaopt(line).json
    journal = Path("run/journal.jsonl")
    whole = journal.read_bytes()
    journal.write_bytes(whole[: int(share * len(whole))])
    assert path_taken(gaopt(line).json) == path_taken(unbroken)
    assert len([json.loads(row) for row in journal.read_text().splitlines()]) == whole.count(b"\n")


def test_a_higher_budget_extends_a_run(gaopt, table):
    gaopt(f"{SMALL} --budget 11 --out run")
    extended = gaopt(f"{SMALL} --budget 25 --out run")
    assert "11 fits done" in extended.err
    assert path_taken(extended.json) == path_taken(gaopt(f"{SMALL} --budget 25").json)


def test_a_second_process_is_refused_and_ctrl_c_keeps_the_best_so_far(gaopt):
    line = "evolve --dataset diminutive --generations 100000"
    process = start(line, "run", 10)
    try:
        assert gaopt(f"{line} --out run").refused("Another gaopt process")
    finally:
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert process.returncode == 130 and "Traceback" not in err
    assert "interrupted" in out and "Search score" in out
    assert Path("run/model.json").exists()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("--data values.txt", "data"),
        ("--data labels.txt", "labels"),
        ("--folds 3", "folds"),
        ("--set k=1", "space"),
        ("--seed 1", "seed"),
        ("--population 9", "population"),
    ],
)
def test_a_folder_is_not_reused_for_another_search(gaopt, table, change, named):
    rows = symbolic_rows(120, seed=0)
    write_rows(Path("values.txt"), [["z", *rows[0][1:]], *rows[1:]])
    write_rows(Path("labels.txt"), [[*rows[0][:-1], "W"], *rows[1:]])
    line = f"{SMALL} --budget 3 --split interleaved --out run"
    gaopt(line)
    before = {path: path.read_bytes() for path in Path("run").glob("[!.]*")}
    assert gaopt(f"{line} {change}").refused(f"these differ: {named}.")
    assert before == {path: path.read_bytes() for path in Path("run").glob("[!.]*")}


@pytest.mark.parametrize("room", [0, 3000])
def test_a_full_disk_gets_a_clear_error_and_damages_nothing(gaopt, table, room):
    gaopt(f"{SMALL} --budget 8 --out run")
    kept = {name: Path("run", name).read_bytes() for name in ("result.json", "model.json")}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    size = room and Path("run/journal.jsonl").stat().st_size + room
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        # One job, since the limit would also hit the semaphores of a pool.
        stopped = gaopt(f"{SMALL} --budget 30 --out run --jobs 1")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert stopped.refused("Cannot write run/")
    assert all(Path("run", name).read_bytes() == content for name, content in kept.items())
    resumed = gaopt(f"{SMALL} --budget 30 --out run").json
    assert path_taken(resumed) == path_taken(gaopt(f"{SMALL} --budget 30").json)
