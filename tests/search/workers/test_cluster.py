import json
import socket
import subprocess
import sys
import threading
import time
from functools import wraps
from pathlib import Path

import pytest
from distributed import Client
from joblib import parallel_config

from gaopt import GeneticSearchCV
from tests.paths import ROOT
from tests.tables import as_dataset, symbolic_rows

LINE = "evolve --data rows.txt --population 20 --generations 10 --folds 3 --json"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client of a real scheduler with two workers, all on loopback; and the processes."""
    folder = tmp_path_factory.mktemp("cluster")
    address_file = folder / "scheduler.json"

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", address_file]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0")]
    processes += [start("worker", "--nthreads", "2", "--no-nanny") for _ in range(2)]
    try:
        with Client(scheduler_file=str(address_file), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def fits_done(client):
    return list(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def when_journal_reaches(lines, folder, action):
    def watch():
        journal, deadline = Path(folder, "journal.jsonl"), time.monotonic() + 60
        while not (journal.exists() and journal.read_bytes().count(b"\n") >= lines):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        action()

    threading.Thread(target=watch).start()


def test_python_runs_on_both_workers_and_sends_the_data_to_each_once(cluster):
    def count_arrivals(dask_worker):
        from gaopt.search.workers import pool as workers

        unpack, arrivals = workers._unpack, []
        dask_worker.arrivals = arrivals
        workers._unpack = wraps(unpack)(lambda *sent: arrivals.append(1) or unpack(*sent))

    client, _ = cluster
    client.run(count_arrivals)
    data = as_dataset(symbolic_rows(2000, seed=0))
    search = GeneticSearchCV("timbl", cv=2, generations=4, random_state=0, n_jobs=-1)
    local = search.fit(data.X, data.y).history_

    def drop_spare_copies(_):  # As the scheduler does by itself every two seconds.
        client.amm.run_once()
        time.sleep(0.1)

    search.set_params(callbacks=[drop_spare_copies])
    with parallel_config("dask", client=client):
        assert search.fit(data.X, data.y).history_ == local
    assert min(fits_done(client)) > 2
    assert list(client.run(lambda dask_worker: len(dask_worker.arrivals)).values()) == [1, 1]


def test_a_comparison_on_the_cluster_equals_the_local_one(gaopt, table, cluster, monkeypatch):
    monkeypatch.setattr("gaopt.search.workers.pool.WORKERS_PER_LANE", 2)
    line = "compare --data rows.txt --learner tree --methods grid --outer-folds 2 --folds 2 --json"
    line += " --ensemble 5"
    local = gaopt(f"{line} --jobs 1").json["methods"]["grid"]
    remote = gaopt(f"{line} --out remote --scheduler", cluster[0].scheduler.address).json
    assert remote["methods"]["grid"] | {"seconds": 0} == local | {"seconds": 0}


def test_quick_fits_travel_in_batches_and_a_lag_gives_the_local_result(cluster):
    client, _ = cluster
    data = as_dataset(symbolic_rows(100, seed=0))
    search = GeneticSearchCV("timbl", cv=3, lag=64, budget=400, race=True, random_state=0)
    local = search.fit(data.X, data.y).history_
    before = sum(fits_done(client))
    with parallel_config("dask", client=client):
        assert search.set_params(n_jobs=-1).fit(data.X, data.y).history_ == local
    assert 10 < sum(fits_done(client)) - before < 200


def test_a_fit_that_times_out_frees_its_worker(gaopt, table, cluster):
    client, _ = cluster
    Path("space.toml").write_text('[space]\ntrouble = ["none", "hang"]')
    line = "baseline --method grid --data rows.txt --folds 2 --config space.toml --fit-timeout 2"
    line += " --learner tests.troublemakers:Troublemaker --json --scheduler"
    result = gaopt(line, client.scheduler.address).json
    assert (result["failed_fits"], result["params"]) == (1, {"trouble": "none"})
    assert not any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values())


def test_the_result_equals_the_local_one_when_a_worker_is_killed(gaopt, table, cluster):
    client, processes = cluster
    local = gaopt(LINE).json
    when_journal_reaches(50, "remote", processes[1].kill)
    remote = gaopt(f"{LINE} --out remote --scheduler", client.scheduler.address).json
    assert len(fits_done(client)) == 1
    for key in ("features", "params", "history", "test_score"):
        assert remote[key] == local[key]


def test_losing_the_scheduler_ends_the_run_and_keeps_its_fits(gaopt, table, cluster):
    client, processes = cluster
    when_journal_reaches(30, "remote", processes[0].kill)
    assert gaopt(f"{LINE} --out remote --scheduler", client.scheduler.address).refused("Dask")
    assert json.loads(Path("remote/journal.jsonl").read_text().splitlines()[5])["fit"]


def test_an_unreachable_scheduler_gets_a_clear_error(gaopt, table, monkeypatch):
    monkeypatch.setattr("gaopt.search.workers.cluster.PATIENCE", 0.3)
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed_port.getsockname()[1]}"
        assert gaopt(f"{LINE} --scheduler {address}").refused("Cannot reach", address)
