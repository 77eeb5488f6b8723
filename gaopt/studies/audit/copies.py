"""Finding rows that are equal, or equal but for one cell."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.frames import Positions
from gaopt.studies.audit.rows import Column

Hashes = NDArray[np.uint64]
VARYING_COLUMNS = 2  # One measurement beside a few switches has near misses, copied or not.


def copy_codes(columns: Sequence[Column]) -> Positions:
    """Equal for rows that are equal in all these columns."""
    total = np.zeros(len(columns[0].values), np.uint64)
    for place, column in enumerate(columns):
        total += _hashes(column.values, place)
    return np.unique(total, return_inverse=True)[1]


def have_near_misses(columns: Sequence[Column], codes: Positions, least: float) -> bool:
    """Where rows come out equal by themselves, as words' endings do, many differ in one cell.

    There must be at `least` so many for each repeated row, in each of several columns.
    """
    _, distinct, sizes = np.unique(codes, return_index=True, return_counts=True)
    enough = least * np.count_nonzero(sizes > 1)
    hashes = [_hashes(column.values[distinct], place) for place, column in enumerate(columns)]
    total = np.sum(hashes, axis=0)
    varying = sum(len(distinct) - _count_distinct(total - own) >= enough for own in hashes)
    return bool(varying >= min(VARYING_COLUMNS, len(columns)))


def _count_distinct(hashes: Hashes) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(hashes))))


def _hashes(values: NDArray[np.float64], place: int) -> Hashes:
    """A random number for each value, so that a row's sum stands for all its cells."""
    bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)  # One NaN, and one 0.
    salt, *factors = np.random.default_rng(place).integers(2**64, size=3, dtype=np.uint64) | 1
    bits += salt
    for factor in factors:
        bits ^= bits >> 32
        bits *= factor
    bits ^= bits >> 32
    return bits
