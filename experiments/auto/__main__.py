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
COLUMNS = ["loss", "wall_seconds", "cpu_seconds", "construction_seconds", "formulas", "version"]
SEEN = ["mlc_churn", "concrete", "credit_data", "hpc_data"]  # By the prototype of the formulas.
PATIENCE, TIMED_OUT = (
    4,
    124,
)  # A run is ended after so many times its time; `timeout` then says 124.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def measure(table: Table, seconds: int, split: int, tool: str, python: str, core: int) -> dict:
    X, X_test, y, y_test = table.split(split)
    rows, labels = pd.concat([X, X_test]), pd.concat([y, y_test])
    labels = pd.factorize(labels, sort=True)[0] if table.task == "classify" else labels
    with tempfile.TemporaryDirectory() as folder:
        rows = rows.assign(label=labels, is_test=[0] * len(X) + [1] * len(X_test))
        rows.to_csv(Path(folder, "rows.csv"), index=False)
        script = Path(__file__).with_name("tools.py")
        command = ["timeout", PATIENCE * seconds, "taskset", "-c", core, python, script]
        command += [tool, table.task, seconds, split, folder]
        environment = os.environ | ONE_THREAD | {"PYTHONPATH": str(ROOT)}
        done = subprocess.run(
            list(map(str, command)), cwd=folder, env=environment, stdout=subprocess.PIPE
        )
    keys = dict(zip(KEYS, (name_of(table), seconds, split, tool), strict=True))
    if done.returncode == TIMED_OUT:
        return keys | dict.fromkeys(COLUMNS)
    done.check_returncode()
    return keys | json.loads(done.stdout.splitlines()[-1])


def name_of(table: Table) -> str:
    return table.name if table in REPORTING else f"{table.name}:{table.target}"


def summary(runs: pd.DataFrame) -> str:
    """gaopt's loss beside each tool's. A table's losses are means over the splits that both ran."""
    losses = runs.pivot_table("loss", ["table", "split"], "tool")
    tools, changes = [tool for tool in TOOLS if tool in losses], pd.DataFrame()
    for tool in tools[1:]:
        both = losses[["gaopt", tool]].dropna().groupby("table").mean()
        changes = pd.concat([changes, (both["gaopt"] / both[tool] - 1).rename(tool)], axis=1)
    means = {"**mean**": changes.mean()}
    means["mean of the other six"] = changes.drop(SEEN, errors="ignore").mean()
    rows = [
        (name, "", *("–" if pd.isna(change) else f"{change:+.1%}" for change in own))
        for name, own in [*changes.iterrows(), *means.items()]
    ]
    spent = runs.groupby("tool")[["cpu_seconds", "construction_seconds"]].mean().loc[tools]
    for title, column in ("CPU seconds", "cpu"), ("of those, for features", "construction"):
        rows.append((title, *(f"{s:.0f}" if s else "" for s in spent[f"{column}_seconds"])))
    return markdown(("gaopt's loss beside", *tools), rows)


@click.command()
@click.option("--peers", default=sys.executable, help="A Python that has the other tools.")
@click.option("--tool", "tools", multiple=True, default=list(TOOLS), type=click.Choice(list(TOOLS)))
@click.option("--seconds", default=60)
@click.option("--splits", default=1)
@click.option("--cores", default=2, help="Runs at once, each on a core of its own.")
@click.option("--develop", is_flag=True, help="Use the development tables, and publish nothing.")
def main(peers: str, tools: tuple, seconds: int, splits: int, cores: int, develop: bool) -> None:
    """Run what the results file lacks, and write the summary into docs/results/auto.md."""
    path = WORK / "auto-development.csv" if develop else ROOT / "docs" / "results" / "auto.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    done = set(pd.read_csv(path)[KEYS].itertuples(index=False, name=None)) if path.exists() else ()
    wanted = product(range(1, splits + 1), DEVELOPMENT if develop else REPORTING, tools)
    free: Queue[int] = Queue()
    for core in sorted(os.sched_getaffinity(0))[:cores]:
        free.put(core)

    def on_a_core(split: int, table: Table, tool: str) -> dict | None:
        if (name_of(table), seconds, split, tool) in done:
            return None
        core, python = free.get(), sys.executable if tool.startswith("gaopt") else peers
        try:
            return measure(table, seconds, split, tool, python, core)
        finally:
            free.put(core)

    with ThreadPoolExecutor(cores) as pool:
        for row in filter(None, pool.map(lambda one: on_a_core(*one), wanted)):
            pd.DataFrame([row]).to_csv(path, mode="a", header=not path.exists(), index=False)
    runs = pd.read_csv(path).query(f"seconds == {seconds}")
    if develop:
        print(summary(runs))
    elif "gaopt" in set(runs["tool"]):
        publish(ROOT / "docs" / "results" / "auto.md", "tools", summary(runs))


if __name__ == "__main__":
    main()
