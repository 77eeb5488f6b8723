import subprocess
import sys

import pytest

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
    done = subprocess.run(command, capture_output=True, text=True)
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
