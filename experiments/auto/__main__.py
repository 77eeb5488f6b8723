"""`--learner auto` beside other tools in equal time, each pinned to one core."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from queue import Queue

import click
import pandas as pd

from experiments.auto.tables import DEVELOPMENT, REPORTING, Table
from experiments.auto.tools import TOOLS
from experiments.results import ROOT, WORK, markdown, publish

KEYS = ["table", "seconds", "split", "tool"]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def measure(table: Table, seconds: int, split: int, tool: str, python: str, core: int) -> dict:
    X, X_test, y, y_test = table.split(split)
    rows, labels = pd.concat([X, X_test]), pd.concat([y, y_test])
    labels = pd.factorize(labels, sort=True)[0] if table.task == "classify" else labels
    with tempfile.TemporaryDirectory() as folder:
        rows = rows.assign(label=labels, is_test=[0] * len(X) + [1] * len(X_test))
        rows.to_csv(Path(folder, "rows.csv"), index=False)
        script = Path(__file__).with_name("tools.py")
        command = ["taskset", "-c", core, python, script, tool, table.task, seconds, split, folder]
        environment = os.environ | ONE_THREAD | {"PYTHONPATH": str(ROOT)}
        printed = subprocess.check_output(list(map(str, command)), cwd=folder, env=environment)
    keys = name_of(table), seconds, split, tool
    return dict(zip(KEYS, keys, strict=True)) | json.loads(printed.splitlines()[-1])


def name_of(table: Table) -> str:
    return table.name if table in REPORTING else f"{table.name}:{table.target}"


def summary(runs: pd.DataFrame) -> str:
    """A table's loss is its mean over the splits."""
    rows = []
    for seconds, own in runs.groupby("seconds"):
        losses = own.pivot_table("loss", "table", "tool")
        for tool in (tool for tool in TOOLS if tool in losses):
            change = (losses["gaopt"] / losses[tool] - 1).dropna()
            cpu = own["cpu_seconds"][own["tool"] == tool]
            beside = f"{(change < 0).sum()} of {len(change)}", f"{change.mean():+.1%}"
            used = f"{cpu.mean():.1f} ({cpu.min():.1f} to {cpu.max():.1f})"
            rows.append((f"{seconds} s", tool, *(beside if tool != "gaopt" else ("", "")), used))
    header = "time", "tool", "gaopt's loss is lower on", "gaopt's loss, on average", "CPU seconds"
    return markdown(header, rows, labels=2)


@click.command()
@click.option("--peers", default=sys.executable, help="A Python that has the other tools.")
@click.option("--tool", "tools", multiple=True, default=list(TOOLS), type=click.Choice(list(TOOLS)))
@click.option("--seconds", "limits", multiple=True, default=[10, 60])
@click.option("--splits", default=3)
@click.option("--cores", default=2, help="Runs at once, each on a core of its own.")
@click.option("--develop", is_flag=True, help="Use the development tables, and publish nothing.")
def main(peers: str, tools: tuple, limits: tuple, splits: int, cores: int, develop: bool) -> None:
    """Run what the results file lacks, and write the summary into docs/results/auto.md."""
    path = WORK / "auto-development.csv" if develop else ROOT / "docs" / "results" / "auto.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    done = set(pd.read_csv(path)[KEYS].itertuples(index=False, name=None)) if path.exists() else ()
    wanted = product(range(1, splits + 1), limits, DEVELOPMENT if develop else REPORTING, tools)
    free: Queue[int] = Queue()
    for core in sorted(os.sched_getaffinity(0))[:cores]:
        free.put(core)

    def on_a_core(split: int, seconds: int, table: Table, tool: str) -> dict | None:
        if (name_of(table), seconds, split, tool) in done:
            return None
        core, python = free.get(), sys.executable if tool == "gaopt" else peers
        try:
            return measure(table, seconds, split, tool, python, core)
        finally:
            free.put(core)

    with ThreadPoolExecutor(cores) as pool:
        for row in filter(None, pool.map(lambda one: on_a_core(*one), wanted)):
            pd.DataFrame([row]).to_csv(path, mode="a", header=not path.exists(), index=False)
    if develop:
        print(summary(pd.read_csv(path)))
    else:
        publish(ROOT / "docs" / "results" / "auto.md", "tools", summary(pd.read_csv(path)))


if __name__ == "__main__":
    main()
