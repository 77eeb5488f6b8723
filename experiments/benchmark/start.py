"""Start-up and first compilation, beside earlier releases."""

import os
import subprocess
import sys
from compileall import compile_dir
from pathlib import Path
from shutil import copytree, ignore_patterns
from statistics import median

from experiments.results import ROOT, markdown
from experiments.timing import measure

RELEASES = {"1.1": "54ca405", "1.0": "3b78dfa"}
EVALUATE = "evaluate --dataset diminutive"
COLD_REPEATS, WARM_REPEATS = 3, 7


def beside_release(folder: Path) -> str:
    trees = _trees(folder)

    def seconds(tree: Path, line: str, cache: int) -> float:
        settings = [f"PYTHONPATH={tree}", f"NUMBA_CACHE_DIR={tree / f'numba{cache}'}"]
        before = _children_seconds()
        measure(["env", *settings, sys.executable, "-m", "gaopt", *line.split()], tree)
        return _children_seconds() - before

    def row(name: str, line: str, caches: list[int]) -> tuple[str, ...]:
        rounds = [[seconds(tree, line, cache) for tree in trees] for cache in caches]
        return name, *(f"{median(times):.2f}" for times in zip(*rounds, strict=True))

    rows = [row(f"`{EVALUATE}`, compiling", EVALUATE, list(range(COLD_REPEATS)))]
    for line in (EVALUATE, "--help", "evaluate --help"):
        rows.append(row(f"`{line}`", line, [0] * WARM_REPEATS))
    return markdown(("command", "now (s)", *(f"release {name} (s)" for name in RELEASES)), rows)


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _trees(folder: Path) -> list[Path]:
    """This checkout and the releases, each with its bytecode, as an installation has."""
    trees = [folder / "now"]
    for name in ("gaopt", "learners", "data"):
        copytree(ROOT / name, trees[0] / name, ignore=ignore_patterns("__pycache__"))
    for name, commit in RELEASES.items():
        archive = folder / f"{name}.tar"
        subprocess.run(
            ["git", "archive", f"--prefix={name}/", "-o", archive, commit], cwd=ROOT, check=True
        )
        subprocess.run(["tar", "-xf", archive], cwd=folder, check=True)
        trees.append(folder / name)
    for tree in trees:
        compile_dir(tree, quiet=1)
    return trees
