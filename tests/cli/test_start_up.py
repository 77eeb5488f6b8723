import subprocess
import sys

import pytest

PROBE = """
import sys
from gaopt.cli import main
try:
    main(sys.argv[1:])
finally:
    print("loaded:", *sorted({"numba", "sklearn", "scipy", "matplotlib"} & sys.modules.keys()))
"""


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
    done = subprocess.run(
        [sys.executable, "-c", PROBE, *line.split()], capture_output=True, text=True
    )
    assert done.returncode == (0 if "--help" in line else 2)
    assert done.stdout.endswith("loaded:\n")
