"""Start-up and first compilation, beside release 1.0."""

import subprocess
import sys
from compileall import compile_dir
from pathlib import Path
from shutil import copytree, ignore_patterns
from statistics import median

from experiments.results import ROOT, markdown
from experiments.timing import measure

RELEASE = "3b78dfa"
EVALUATE = "evaluate --dataset diminutive"
COLD_REPEATS, WARM_REPEATS = 3, 7


def beside_release(folder: Path) -> str:
    trees = _trees(folder)

    def seconds(tree: Path, line: str, cache: int) -> float:
        settings = [f"PYTHONPATH={tree}", f"NUMBA_CACHE_DIR={tree / f'numba{cache}'}"]
        return measure(
            ["env", *settings, sys.executable, "-m", "gaopt", *line.split()], tree
        ).seconds

    def row(name: str, line: str, caches: list[int]) -> tuple[str, ...]:
        pairs = [[seconds(tree, line, cache) for tree in trees] for cache in caches]
        ours, theirs = map(median, zip(*pairs, strict=True))
        return name, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.0%}"

    rows = [row(f"`{EVALUATE}`, compiling", EVALUATE, list(range(COLD_REPEATS)))]
    for line in (EVALUATE, "--help", "evaluate --help"):
        rows.append(row(f"`{line}`", line, [0] * WARM_REPEATS))
    return markdown(("command", "now (s)", "release 1.0 (s)", "share"), rows)


def _trees(folder: Path) -> tuple[Path, Path]:
    """This checkout and the release, each with its bytecode, as an installation has."""
    now, release, archive = folder / "now", folder / "release", folder / "release.tar"
    for name in ("gaopt", "learners", "data"):
        copytree(ROOT / name, now / name, ignore=ignore_patterns("__pycache__"))
    subprocess.run(
        ["git", "archive", "--prefix=release/", "-o", archive, RELEASE], cwd=ROOT, check=True
    )
    subprocess.run(["tar", "-xf", archive], cwd=folder, check=True)
    for tree in (now, release):
        compile_dir(tree, quiet=1)
    return now, release
