"""`--learner auto` on large tables, beside LightGBMs that get the same time, each on one core."""

import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue

import click

from experiments.auto.large_runs import AUTO, DEFAULT, DEVELOPMENT, REPORTING, RIVALS, LargeTable
from experiments.results import RESULTS, ROOT, WORK, markdown, publish, remembered
from experiments.timing import measure

BRIEF, COMMAND = "auto, briefly", "command"  # With three times default LightGBM's time; from files.

Runs = dict[tuple[str, str], dict[str, float]]  # By table and tool.


def run(table: LargeTable, tool: str, seconds: float, core: int) -> dict[str, float]:
    """In a process of its own, whose peak memory counts too."""
    one_thread = "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"
    python = ["env", *one_thread, "taskset", "-c", str(core), sys.executable, "-m"]
    if tool != COMMAND:
        own = [table.name, AUTO if tool == BRIEF else tool, str(seconds)]
        cost = measure([*python, "experiments.auto.large_runs", *own], ROOT)
        return json.loads(cost.output.splitlines()[-1]) | {"megabytes": cost.megabytes}
    with tempfile.TemporaryDirectory() as folder:
        measure([*python, "experiments.auto.large_runs", table.name, "files", folder], ROOT)
        line = "gaopt evolve --learner auto --scoring neg_log_loss --jobs 1 --json"
        paths = {"--data": "train.csv", "--test": "test.csv", "--out": "run"}
        flags = [word for flag, name in paths.items() for word in (flag, str(Path(folder, name)))]
        cost = measure([*python, *line.split(), *flags, "--time", str(seconds)], ROOT)
    covered = json.loads(cost.output)["total_seconds"]
    return {"seconds": covered, "whole_seconds": cost.seconds, "megabytes": cost.megabytes}


def run_all(tables: list[LargeTable], folder: Path, cores: int) -> Runs:
    """The longest first, so that the cores end together. No run in `folder` is repeated."""
    free: Queue[int] = Queue()
    for core in sorted(os.sched_getaffinity(0))[:cores]:
        free.put(core)
    runs: Runs = {}

    def once(table: LargeTable, tool: str, seconds: float, core: int) -> None:
        path = folder / f"{table.name}-{tool}.json"
        runs[table.name, tool] = remembered(path, lambda: run(table, tool, seconds, core))

    def on_a_core(table: LargeTable, tool: str) -> None:
        core = free.get()
        try:
            once(table, tool, table.seconds // 2 if tool == COMMAND else table.seconds, core)
            if tool == DEFAULT:
                once(table, BRIEF, 3 * runs[table.name, DEFAULT]["seconds"], core)
        finally:
            free.put(core)

    wanted = [(table, tool) for table in tables[::-1] for tool in (DEFAULT, AUTO, *RIVALS)]
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda one: on_a_core(*one), [(tables[-1], COMMAND), *wanted]))
    return runs


def summary(tables: list[LargeTable], runs: Runs) -> str:
    """Two tables of test log losses, and the command's cost."""
    equal, brief = [], []
    for table in tables:
        own = {tool: found for (name, tool), found in runs.items() if name == table.name}
        losses = [f"{own[tool]['loss']:.4f}" for tool in (AUTO, *RIVALS)]
        gap = own[AUTO]["loss"] / min(own[tool]["loss"] for tool in RIVALS) - 1
        cost = f"{own[AUTO]['seconds']:.1f}", f"{own[AUTO]['megabytes']:,.0f}"
        equal.append((table.title, f"{table.seconds} s", *losses, f"{gap:+.1%}", *cost))
        both = (f"{own[t]['loss']:.4f} in {own[t]['seconds']:.1f} s" for t in (DEFAULT, BRIEF))
        brief.append((table.title, *both))
    header = "table", "time", "`auto`", *RIVALS, "`auto` beside the best", "its seconds", "its MB"
    command = runs[tables[-1].name, COMMAND]
    return (
        f"{markdown(header, equal)}\n\n"
        f"{markdown(('table', 'default LightGBM', '`auto` with three times that time'), brief)}\n\n"
        f"From CSV files, `gaopt evolve --time {tables[-1].seconds // 2}` on the last table needs "
        f"{command['megabytes']:,.0f} MB. It searches, trains and tests for "
        f"{command['seconds']:.0f} s,\nand takes {command['whole_seconds']:.0f} s with reading the "
        "files and writing the run folder and its report."
    )


@click.command()
@click.option("--cores", default=2, help="Runs at once, each on a core of its own.")
@click.option("--develop", is_flag=True, help="Use a small development table, and publish nothing.")
def main(cores: int, develop: bool) -> None:
    """Make the runs that are still lacking, and write the summary into docs/results/auto.md."""
    tables = DEVELOPMENT if develop else REPORTING
    text = summary(tables, run_all(tables, WORK / "auto-large", cores))
    if develop:
        print(text)
    else:
        publish(RESULTS / "auto.md", "large", text)


if __name__ == "__main__":
    main()
