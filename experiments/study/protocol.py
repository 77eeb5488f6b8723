"""The study's commands. Each goes through gaopt's command line and is run only once."""

import io
import json
import runpy
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from experiments.results import SENSE_SETS, remembered
from gaopt import load_dataset, load_run

LEARNERS = ("timbl", "ripper")
TAGGING_SETS = ("tag-unknown", "tag-known")
CONDITIONS = {
    "default": "defaults",
    "grid": "grid search",
    "forward": "forward selection",
    "ga": "GA",
}
# Two settings for each learner, and small folds, so that the quick mode takes seconds.
QUICK = {
    "timbl": ("--set", "weighting=gain_ratio", "--set", "k=3", "--set", "voting=majority"),
    "ripper": ("--set=class_order=increasing", "--set=min_coverage=2", "--set=simplification=1.0"),
}
REDUCED_BUDGET = 900  # Forward selection's thousands of fits would take the GA too long.
Result = dict[str, Any]


@dataclass(frozen=True)
class Study:
    work: Path
    corpus: Path | None = None
    quick: bool = False

    @property
    def sense_sets(self) -> tuple[str, ...]:
        return SENSE_SETS[:1] if self.quick else SENSE_SETS

    @property
    def small_sets(self) -> tuple[str, ...]:
        return self.sense_sets if self.quick else (*self.sense_sets, "diminutive")

    @property
    def tagging_sets(self) -> tuple[str, ...]:
        return TAGGING_SETS[:1] if self.quick else TAGGING_SETS

    def is_reduced(self, name: str, learner: str, method: str) -> bool:
        return not self.quick and name in TAGGING_SETS and (learner, method) == ("ripper", "ga")

    def cell(self, name: str, learner: str, method: str) -> Result:
        """One cell of Table 1. On the tagging sets it is also one of Table 2."""
        options = ["--dataset", name, "--learner", learner]
        if name not in TAGGING_SETS:
            options += ["--split", "interleaved", "--holdout", "0"]
        if self.quick:
            options += ["--folds", "2", *QUICK[learner]]
        if self.is_reduced(name, learner, method):
            options += ["--budget", REDUCED_BUDGET]
        elif method == "ga":
            options += ["--budget", self.cell(name, learner, "forward")["fits"]]
        elif self.quick:
            options += ["--budget", "3"]
        return self._run(f"{name}-{learner}-{method}", *_command(method), *options)

    def cells(self, name: str, learner: str) -> dict[str, Result]:
        return {method: self.cell(name, learner, method) for method in CONDITIONS}

    def right_on_test_rows(self, name: str, learner: str, method: str) -> NDArray[np.bool_]:
        """Which held-out rows a tagging winner gets right."""
        data, result = load_dataset(name), self.cell(name, learner, method)
        assert data.test is not None
        # The stored model has seen the test rows too.
        model = clone(load_run(result["run_dir"]).model).fit(data.X, data.y)
        right = model.predict(data.test.X) == data.test.y
        assert np.isclose(right.mean(), result["test_score"])
        return right

    def nested(self, name: str, learner: str) -> Result:
        options = ["--dataset", name, "--learner", learner, "--methods", ",".join(CONDITIONS)]
        if self.quick:
            options += ["--outer-folds", "2", "--folds", "2", *QUICK[learner]]
        else:
            options += ["--folds", "3"]
        return self._run(f"{name}-{learner}-nested", "compare", *options)

    def climb(self, method: str, seed: int = 0) -> Result:
        """A search of diminutive by the paper's protocol, to set beside the true optimum."""
        options = ["--dataset", "diminutive", "--split", "interleaved", "--holdout", "0"]
        if self.quick:
            options += ["--ignore", "1-9", "--folds", "2", *QUICK["timbl"]]
        return self._run(f"optimum-{method}-{seed}", *_command(method), *options, "--seed", seed)

    def climbs(self) -> dict[str, list[Result]]:
        seeds = range(1 if self.quick else 5)
        results = {method: [self.climb(method)] for method in ("forward", "backward")}
        return results | {m: [self.climb(m, seed) for seed in seeds] for m in ("random", "ga")}

    def learning_curve(self) -> Result:
        options: list[Any] = ["--dataset", "tag-known", "--sizes", "100,300", "--budget", "3"]
        if not self.quick:
            train, test = self.work / "known-train.txt", self.work / "known-test.txt"
            if not test.exists():
                build = ("datasets", "build", "tags", self.corpus, "--words", "known")
                call(*build, "--train-rows", "all", "--out", train, "--test-out", test)
            options = ["--data", train, "--test", test, "--symbolic", "all"]
            options += ["--sizes", "1000,3000,10000,30000,100000"]
        return self._run("learning-curve", "learning-curve", "--learner", "timbl,ripper", *options)

    def _run(self, name: str, *arguments: Any) -> Result:
        def run() -> Result:
            return json.loads(call(*arguments, "--jobs", 1, "--out", self.work / name, "--json"))

        return remembered(self.work / f"{name}.json", run) | {"run_dir": self.work / name}


def _command(method: str) -> tuple[str, ...]:
    return ("evolve",) if method == "ga" else ("baseline", "--method", method)


def call(*arguments: Any) -> str:
    """Run `python -m gaopt` in this process, to spare its start-up, and return what it prints."""
    out, err, line = io.StringIO(), io.StringIO(), ["gaopt", *map(str, arguments)]
    try:
        with redirect_stdout(out), redirect_stderr(err), patch("sys.argv", line):
            runpy.run_module("gaopt", run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise RuntimeError(f"gaopt {arguments} failed: {err.getvalue()[-1000:]}") from None
    return out.getvalue()
