"""Large tables beside TiMBL: tagging rows, numbers and many values; and what a race saves."""

import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray

from experiments.results import markdown
from experiments.timing import Cost, gaopt, measure, timbl_test, write_rows
from gaopt import Dataset, load_dataset, read_dataset

SETTINGS = {"overlap, k=1": ("-mO -k1", ()), "MVDM, k=7": ("-mM -k7", ("metric=mvdm", "k=7"))}
RACE_BUDGET = 40
TEST_ROWS = 10_000
TIMBL_ROWS = 250  # All the test rows would take it half an hour.


def build_rows(folder: Path, corpus: Path) -> None:
    if (folder / "test").exists():
        return
    build = ["datasets", "build", "tags", str(corpus), "--words", "known", "--train-rows", "100000"]
    measure(
        [sys.executable, "-m", "gaopt", *build, "--out", "100000", "--test-out", "test"], folder
    )


def generated_rows(real: Dataset, count: int) -> Dataset:
    """Real rows, each context cell swapped with probability one half for a classmate's."""
    rng = np.random.default_rng(0)
    rows = rng.integers(len(real), size=count)
    _, classes, sizes = np.unique(real.y, return_inverse=True, return_counts=True)
    by_class, starts = np.argsort(classes, kind="stable"), np.cumsum(sizes) - sizes
    X = real.X[rows]
    for column in range(2, 6):
        mates = by_class[starts[classes[rows]] + rng.integers(sizes[classes[rows]])]
        X[:, column] = np.where(rng.random(count) < 0.5, real.X[mates, column], X[:, column])
    return replace(real, X=X, y=real.y[rows])


def scaling(folder: Path, corpus: Path) -> str:
    build_rows(folder, corpus)
    write_rows(folder / "10000", load_dataset("tag-known"))
    real = read_dataset(folder / "100000", symbolic="all", report=lambda *_: None)
    write_rows(folder / "1000000", generated_rows(real, 1_000_000))
    rows = []
    for size, repeats in ((10_000, 3), (100_000, 3), (1_000_000, 1)):
        for name, (flags, params) in SETTINGS.items():
            line = ["evaluate", "--data", size, "--test", "test", "--symbolic", "all", "--jobs", 1]
            line += [*(f"--set={param}" for param in params), "--predictions", "gaopt.out"]
            ours = [gaopt(folder, *line) for _ in range(repeats)]
            theirs = [timbl_test(folder, str(size), "test", flags) for _ in range(repeats)]
            seconds = median(result["seconds"] for _, result in ours)
            peer = _median(theirs, lambda cost: cost.seconds)
            costs = [cost for cost, _ in ours]
            rows.append(
                (
                    f"{size:,}",
                    name,
                    f"{seconds:.2f}",
                    f"{peer:.2f}",
                    f"{peer / seconds:.1f}×",
                    f"{_median(costs, lambda cost: cost.seconds):.1f}",
                    f"{_median(costs, lambda cost: cost.megabytes):.0f}",
                    f"{_median(theirs, lambda cost: cost.megabytes):.0f}",
                    str(_disagreements(folder)),
                )
            )
    header = ("training rows", "setting", "gaopt (s)", "timbl (s)", "ratio", "whole command (s)")
    return markdown((*header, "gaopt MB", "timbl MB", "labels that differ"), rows, labels=2)


def numeric_rows(count: int) -> NDArray[np.str_]:
    """Eight normal features, and three classes that depend on ever less of each, and on noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(count, 8))
    scores = X @ np.linspace(1, 0.125, 8) + rng.normal(size=count)
    return np.column_stack([np.char.mod("%.5f", X), np.digitize(scores, [-1, 1]).astype(str)])


def many_valued_rows(count: int) -> NDArray[np.str_]:
    """Six features with a value for every ten rows. Half the time, a value suits the class."""
    rng, n_classes = np.random.default_rng(0), 5
    labels = rng.integers(n_classes, size=(count, 1))
    kinds = np.where(rng.random((count, 6)) < 0.5, labels, rng.integers(n_classes, size=(count, 6)))
    values = rng.integers(count // (10 * n_classes), size=(count, 6)) * n_classes + kinds
    return np.char.add("v", np.hstack([values, labels]).astype(str))


def many_values(folder: Path, sizes: tuple[int, ...] = (10_000, 100_000)) -> str:
    """TiMBL's time is extrapolated from its runs on one test row and on `TIMBL_ROWS`."""
    kinds = {"numeric": (numeric_rows, "-mN -k1"), "MVDM": (many_valued_rows, "-mM -k1")}
    rows = []
    for (name, (generate, flags)), size in product(kinds.items(), sizes):
        train, test = np.split(generate(size + TEST_ROWS), [size])
        parts = {"train": train, "all": test, "one": test[:1], "some": test[:TIMBL_ROWS]}
        for file, part in parts.items():
            np.savetxt(folder / file, part, "%s")
        line = ["evaluate", "--data", "train", "--test", "all", "--timbl", flags, "--jobs", 1]
        if size == sizes[0]:
            gaopt(folder, *line)  # This may compile.
        cost, result = gaopt(folder, *line, "--predictions", "gaopt.out")
        one, some = (timbl_test(folder, "train", file, flags) for file in ("one", "some"))
        peer = one.seconds + (some.seconds - one.seconds) * (TEST_ROWS - 1) / (TIMBL_ROWS - 1)
        rows.append(
            (
                f"{size:,}",
                f"{name}, k=1",
                f"{result['seconds']:.2f}",
                f"{peer:.0f}",
                f"{peer / result['seconds']:.0f}×",
                f"{cost.seconds:.1f}",
                f"{cost.megabytes:.0f}",
                f"{some.megabytes:.0f}",
                f"{_disagreements(folder, TIMBL_ROWS)} of {TIMBL_ROWS}",
            )
        )
    header = ("training rows", "setting", "gaopt (s)", "timbl, extrapolated (s)", "ratio")
    memory = ("gaopt MB", "timbl MB")
    return markdown((*header, "whole command (s)", *memory, "labels that differ"), rows, labels=2)


def racing(folder: Path, corpus: Path) -> str:
    build_rows(folder, corpus)
    line = ["evolve", "--data", 100_000, "--test", "test", "--symbolic", "all", "--split", "blocks"]
    line += ["--population", 10, "--budget", RACE_BUDGET, "--set", "metric=mvdm", "--set", "k=7"]
    rows = []
    for name, options in (("all ten folds", ()), ("`--race`", ("--race",))):
        cost, result = gaopt(folder, *line, *options)
        scores = (f"{100 * result[key]:.2f}" for key in ("search_score", "test_score"))
        rows.append(
            (
                name,
                f"{result['seconds']:.0f}",
                str(result["dropped_fits"]),
                *scores,
                f"{cost.megabytes:.0f}",
            )
        )
    return markdown(
        ("search", "seconds", "fits dropped", "search score", "test score", "peak MB"), rows
    )


def _median(costs: list[Cost], measure_of: Callable[[Cost], float]) -> float:
    return median(map(measure_of, costs))


def _disagreements(folder: Path, n_rows: int | None = None) -> int:
    ours, theirs = (
        (folder / f"{name}.out").read_text("utf-8").splitlines()[:n_rows]
        for name in ("gaopt", "timbl")
    )
    return sum(label != line.split()[-1] for label, line in zip(ours, theirs, strict=True))
