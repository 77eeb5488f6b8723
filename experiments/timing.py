"""Wall time and peak memory of a command, and the `timbl` runs that gaopt is set beside."""

import gc
import json
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from gaopt import Dataset


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    output: str


def measure(command: list[str], folder: Path | None = None) -> Cost:
    # GNU time starts it, because a child of this process would inherit our own peak memory.
    started = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "%M", *command], cwd=folder, capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024, done.stdout)


def median_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    return median(
        timeit.repeat(work, setup="gc.enable()", number=1, repeat=repeats, globals={"gc": gc})
    )


def gaopt(folder: Path, *arguments: object) -> tuple[Cost, dict[str, Any]]:
    """Run a command in a process of its own; return its cost and its JSON."""
    cost = measure([sys.executable, "-m", "gaopt", *map(str, arguments), "--json"], folder)
    return cost, json.loads(cost.output)


def write_rows(path: Path, data: Dataset) -> None:
    rows = zip(data.X.tolist(), data.y.tolist(), strict=True)
    path.write_text("".join(" ".join([*row, label]) + "\n" for row, label in rows), "utf-8")


def write_folds(folder: Path, parts: list[Dataset]) -> None:
    for number, part in enumerate(parts):
        write_rows(folder / f"fold{number}", part)
    (folder / "folds").write_text("".join(f"fold{number}\n" for number in range(len(parts))))


def timbl_cross_validation(folder: Path, options: str) -> Cost:
    """Cross-validate in one `timbl` process, on the files that `write_folds` left in `folder`."""
    command = ["timbl", "-f", "folds", "-t", "cross_validate", "-F", "Columns", "+vS"]
    return measure([*command, *options.split()], folder)


def timbl_test(folder: Path, train: str, test: str, options: str) -> Cost:
    command = ["timbl", "-f", train, "-t", test, "-o", "timbl.out", "-F", "Columns", "+vS"]
    return measure([*command, *options.split()], folder)
