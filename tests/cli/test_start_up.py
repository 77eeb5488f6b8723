import os
import subprocess
import sys

import pytest

from tests.paths import ROOT

PROBE = """
import sys
from gaopt.cli import main
try:
    main(sys.argv[1:])
finally:
    print("loaded:", *sorted(sys.modules.keys() & {}))
"""


def loaded(line, *modules):
    command = [sys.executable, "-c", PROBE.format(modules), *line.split()]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout.rpartition("loaded:")[2].split()


def test_the_list_of_commands_loads_none_of_them():
    assert loaded("--help", "numpy", "gaopt.cli.flags") == (0, [])


def test_one_setting_loads_only_what_it_needs():
    unused = "sklearn.ensemble", "sklearn.linear_model", "matplotlib", "deap"
    line = "evaluate --dataset diminutive"
    assert loaded(line, "numba", "learners.memory.left_out_kernels", *unused) == (0, ["numba"])


@pytest.mark.parametrize(
    "line",
    [
        "--help",
        "evolve --help",
        "compare --help",
        "datasets build --help",
        "evolve",
        "evolve --folds 1",
    ],
)
def test_help_and_usage_errors_load_nothing_heavy(line):
    code = 0 if "--help" in line else 2
    assert loaded(line, "numba", "sklearn", "scipy", "matplotlib") == (code, [])


@pytest.mark.parametrize("learner", ["timbl", "ripper", "logistic,tree --ensemble 3"])
def test_a_tables_stored_model_predicts_without_scikit_learn(gaopt, table, learner):
    gaopt(f"evolve --data {table} --learner {learner} --budget 3 --folds 2 --jobs 1 --out run")
    unused = "sklearn", "scipy.stats", "joblib", "matplotlib"
    expected = ["numba"] if learner == "timbl" else []
    assert loaded(f"predict run {table}", "numba", *unused) == (0, expected)
