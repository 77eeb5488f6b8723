"""`--learner auto` beside tuned thresholds, on tables with a rare class, each run on one core."""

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

from experiments.auto.__main__ import ONE_THREAD
from experiments.auto.rare_tools import SCORES, TOOLS
from experiments.auto.tables import DEVELOPMENT, REPORTING
from experiments.results import RESULTS, ROOT, WORK, markdown, publish

# Each table's rare class. All its other classes count as one.
RARE_REPORTING = {
    "lending_club": "bad",
    "attrition": "Yes",
    "mlc_churn": "yes",
    "stackoverflow": "Remote",
    "credit_data": "bad",
    "hpc_data": "L",
}
RARE_DEVELOPMENT = {"Hmda": "yes"}
KEYS = ["table", "seconds", "split", "tool"]


def measure(name: str, seconds: int, split: int, tool: str, python: str, core: int) -> pd.DataFrame:
    table = next(one for one in (*REPORTING, *DEVELOPMENT) if one.name == name)
    X, X_test, y, y_test = table.split(split)
    is_rare = pd.concat([y, y_test]) == (RARE_REPORTING | RARE_DEVELOPMENT)[name]
    assert 0 < is_rare.mean() < 0.5
    rows = pd.concat([X, X_test]).assign(
        label=is_rare.astype(int), is_test=[0] * len(X) + [1] * len(X_test)
    )
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(Path(folder, "rows.csv"), index=False)
        module = "experiments.auto.rare_tools"
        command = ["taskset", "-c", core, python, "-m", module, tool, seconds, split]
        # A peer's own Python must not get this one's libraries.
        inherited = os.environ.get("PYTHONPATH", "") if python == sys.executable else ""
        path = os.pathsep.join(filter(None, [str(ROOT), inherited]))
        environment = os.environ | ONE_THREAD | {"PYTHONPATH": path}
        printed = subprocess.check_output(list(map(str, command)), cwd=folder, env=environment)
    keys = dict(zip(KEYS, (name, seconds, split, tool), strict=True))
    return pd.DataFrame([keys | row for row in json.loads(printed.splitlines()[-1])])


def summary(runs: pd.DataFrame) -> str:
    """Means over the splits, and then over the tables."""
    rows, tools = [], [tool for tool in TOOLS if tool in set(runs["tool"])]
    for score in SCORES:
        own = runs[runs["score"] == score].pivot_table("value", "table", "tool")[tools]
        form = "{:.3f}" if score == "cost" else "{:.1%}"
        rows.append((score, *map(form.format, own.mean(skipna=False))))
    seconds = runs.groupby("tool")["cpu_seconds"].mean()[tools]
    rows.append(("CPU seconds", *map("{:.1f}".format, seconds)))
    return markdown(("score", *tools), rows)


@click.command()
@click.option("--autogluon", default=sys.executable, help="A Python that has AutoGluon.")
@click.option("--tool", "tools", multiple=True, default=list(TOOLS), type=click.Choice(list(TOOLS)))
@click.option("--seconds", default=10)
@click.option("--splits", default=1)
@click.option("--cores", default=2, help="Runs at once, each on a core of its own.")
@click.option("--develop", is_flag=True, help="Use a development table, and publish nothing.")
def main(
    autogluon: str, tools: tuple, seconds: int, splits: int, cores: int, develop: bool
) -> None:
    """Run what the results file lacks, and write the table into docs/results/rare-classes.md."""
    path = WORK / "rare-development.csv" if develop else RESULTS / "rare-classes.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    done = set(pd.read_csv(path)[KEYS].itertuples(index=False, name=None)) if path.exists() else ()
    tables = RARE_DEVELOPMENT if develop else RARE_REPORTING
    wanted = [
        key for key in product(tables, [seconds], range(1, splits + 1), tools) if key not in done
    ]
    free: Queue[int] = Queue()
    for core in sorted(os.sched_getaffinity(0))[:cores]:
        free.put(core)

    def on_a_core(key: tuple[str, int, int, str]) -> pd.DataFrame:
        core = free.get()
        try:
            return measure(*key, autogluon if key[-1] == "AutoGluon" else sys.executable, core)
        finally:
            free.put(core)

    with ThreadPoolExecutor(cores) as pool:
        for rows in pool.map(on_a_core, wanted):
            rows.to_csv(path, mode="a", header=not path.exists(), index=False)
    text = summary(pd.read_csv(path).query("seconds == @seconds"))
    if develop:
        print(text)
    else:
        publish(RESULTS / "rare-classes.md", "rare", text)


if __name__ == "__main__":
    main()
