"""Whole commands, from the start of Python to their end."""

import json
import subprocess
import sys
from compileall import compile_dir
from pathlib import Path
from shutil import copytree, ignore_patterns
from statistics import median

from experiments.results import ROOT, markdown
from experiments.timing import measure

REPEATS = 7
PREPARATIONS = (
    "datasets export diminutive --out nouns.txt",
    "datasets export turkish-web --out train.conllu --test-out test.conllu",
    "evaluate --dataset diminutive --learner logistic --folds 2 --out logistic",
    "evaluate --task parse --data train.conllu --test test.conllu --out parser",
)
COMMANDS = {
    "`evolve --dataset diminutive`": "evolve --dataset diminutive --out main{repeat}",
    "`predict` with its model, 3,949 rows": "predict main0 nouns.txt",
    "the same with `logistic`": "predict logistic nouns.txt",
    "`predict` with a parser, 3,256 words": "predict parser test.conllu",
    "`--help`": "--help",
}


def whole_commands(folder: Path, commit: str | None) -> str:
    """With a `commit`, its commands take turns with this checkout's, and the ratios are printed."""
    trees = [_copy_of_checkout(folder), *([_copy_of(commit, folder)] if commit else [])]
    for tree in trees:
        compile_dir(tree, quiet=1)  # As an installation has its bytecode.
    compiling = [_seconds(tree, "evaluate --dataset diminutive") for tree in trees]
    for tree in trees:
        for line in PREPARATIONS:
            _seconds(tree, line)
    rows = [("the first `evaluate --dataset diminutive`, which compiles", f"{compiling[0]:.0f}")]
    for name, line in COMMANDS.items():
        rounds = [[_seconds(tree, line.format(repeat=n)) for tree in trees] for n in range(REPEATS)]
        medians = [median(times) for times in zip(*rounds, strict=True)]
        rows.append((name, f"{medians[0]:.2f}"))
        if commit:
            ratios = sorted(now / then for now, then in rounds)
            spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
            print(f"{name}: {median(ratios):.2f} ({spread}) of {commit}'s {medians[1]:.2f} s")
    if commit:
        print(f"Same winner: {_winner(trees[0]) == _winner(trees[1])}")
    return markdown(("command", "seconds"), rows)


def _seconds(tree: Path, line: str) -> float:
    command = ["env", f"PYTHONPATH={tree}", sys.executable, "-m", "gaopt", *line.split()]
    return measure(command, tree).seconds


def _winner(tree: Path) -> list[object]:
    result = json.loads((tree / "main0" / "result.json").read_text())
    return [result[key] for key in ("features", "params", "search_score", "test_score")]


def _copy_of_checkout(folder: Path) -> Path:
    for name in ("gaopt", "learners", "data"):
        copytree(ROOT / name, folder / "now" / name, ignore=ignore_patterns("__pycache__"))
    return folder / "now"


def _copy_of(commit: str, folder: Path) -> Path:
    """The packages that it depends on must be installed."""
    archive = folder / "then.tar"
    subprocess.run(
        ["git", "archive", "--prefix=then/", "-o", archive, commit], cwd=ROOT, check=True
    )
    subprocess.run(["tar", "-xf", archive], cwd=folder, check=True)
    return folder / "then"
