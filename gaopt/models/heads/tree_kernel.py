"""The walk down trees as a compiled loop, which pays for its compilation on large batches."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.frames import Positions
from gaopt.columns.typed import Floats


@cache
def compiled_walk() -> Callable[..., None] | None:
    """None without numba, as where an export is loaded."""
    try:
        from numba import njit
    except ImportError:
        return None
    return njit(nogil=True)(_walk)


def _walk(
    cells: Floats,
    left: Positions,
    feature: Positions,
    threshold: Floats,
    missing_goes_right: NDArray[np.bool_],
    at: Positions,
) -> None:
    """Move `at[tree, row]` from the roots to the leaves, which are their own left children."""
    together = 8  # Rows that walk side by side hide each other's waits for memory.
    for tree in range(at.shape[0]):
        for first in range(0, len(cells), together):
            is_moving = True
            while is_moving:
                is_moving = False
                for row in range(first, min(first + together, len(cells))):
                    node = np.uintp(at[tree, row])  # Unsigned, it needs no check of its sign.
                    value = cells[row, np.uintp(feature[node])]
                    is_missing = value != value
                    goes_right = (value > threshold[node]) | (is_missing & missing_goes_right[node])
                    is_moving |= left[node] != at[tree, row]
                    at[tree, row] = left[node] + goes_right
