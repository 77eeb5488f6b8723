"""One way to time every tool, whether it runs in this process or as a program."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager


def cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


@contextmanager
def timed(name: str = "train") -> Iterator[dict[str, float]]:
    """A dictionary that holds `NAME_seconds` and `NAME_cpu_seconds` once the block has ended."""
    times, wall, cpu = {}, time.perf_counter(), cpu_seconds()
    yield times
    times[f"{name}_seconds"] = time.perf_counter() - wall
    times[f"{name}_cpu_seconds"] = cpu_seconds() - cpu
