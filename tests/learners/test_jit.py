import os
import subprocess
import sys
from random import Random

import numpy as np
import pytest

from learners.jit import kernel
from tests.paths import ROOT

NOTICE = "Compiling the toy learner; this happens once.\n"
RUN = """
from learners import jit
jit._TITLES["toy"] = "the toy learner"
from toy.callee import number
from toy.caller import first, second
print(first() + second() + 0 * number())
"""
CALLER = """
from learners.jit import kernel
from toy.callee import inner_number, number

@kernel
def first():
    return min(number(), inner_number())

@kernel
def second():
    return 0
"""
CALLEE = """
from learners.jit import inner_kernel, kernel

@inner_kernel
def inner_number():
    return {}

@kernel
def number():
    return inner_number()
"""


@pytest.fixture
def toy(tmp_path):
    folder = tmp_path / "toy"
    folder.mkdir()
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(1))
    return folder


def run(toy):
    home = str(toy.parent / "home")
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    environment |= {"PYTHONPATH": str(ROOT), "HOME": home, "XDG_CACHE_HOME": home}
    command = [sys.executable, "-B", "-c", RUN]
    done = subprocess.run(
        command, cwd=toy.parent, env=environment, capture_output=True, text=True, check=True
    )
    return int(done.stdout), done.stderr


def test_only_a_first_run_or_an_edited_callee_compiles(toy):
    assert run(toy) == (1, NOTICE)
    assert run(toy) == (1, "")
    (toy / "callee.py").write_text(CALLEE.format(2))
    assert run(toy) == (2, NOTICE)


@pytest.mark.skipif(sys.platform == "win32", reason="The user's cache folder cannot be moved.")
def test_a_read_only_install_uses_the_users_cache_or_none(toy):
    # A file in a folder's place cannot be written into, not even by root.
    (toy / "__pycache__").touch()
    (toy.parent / "home").touch()
    result, notice = run(toy)
    assert result == 1
    assert "set NUMBA_CACHE_DIR" in notice
    (toy.parent / "home").unlink()
    assert run(toy) == (1, NOTICE)
    assert run(toy) == (1, "")


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_rebuilt(toy, suffix):
    run(toy)
    empty, truncated, garbage = sorted(toy.glob(f"__pycache__/*.{suffix}"))
    empty.write_bytes(b"")
    truncated.write_bytes(truncated.read_bytes()[:-20])
    garbage.write_bytes(Random(0).randbytes(500))
    assert run(toy) == (1, NOTICE)
    assert run(toy) == (1, "")


@pytest.mark.skipif(sys.platform == "win32", reason="No limit can stand in for a full disk.")
def test_a_full_disk_costs_only_the_cache(toy):
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    (toy / "caller.py").write_text(limit + CALLER)
    result, said = run(toy)
    assert (result, said.count("Cannot keep the compiled code")) == (1, 1)


def test_a_cache_that_cannot_be_mended_is_done_without(toy):
    run(toy)
    for path in toy.glob("__pycache__/*.nbi"):
        path.unlink()
        path.mkdir()
    result, said = run(toy)
    assert (result, said.count("Cannot keep the compiled code")) == (1, 1)


def test_a_kernel_that_raises_is_not_run_again():
    @kernel
    def count_and_fail(calls):
        calls[0] += 1
        raise ValueError("on purpose")

    calls = np.zeros(1)
    with pytest.raises(ValueError, match="on purpose"):
        count_and_fail(calls)
    assert calls[0] == 1
