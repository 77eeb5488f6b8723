"""Whether rows repeat by the data's nature, and so will in new data too."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaopt.columns.frames import Positions
from gaopt.studies.audit.copies import copy_codes, have_near_misses
from gaopt.studies.audit.rows import Column

FEW_DISTINCT, MOST_SHUFFLED = 30, 50_000
BY_CHANCE = 0.25  # Of the repeats. Columns that depend on each other account for more.
LONG_TAIL = 8  # Copies of the commonest row.
FEW_MISSES, MANY_MISSES = 0.1, 2  # For each repeated row. In copied data there are next to none.


def are_natural(columns: Sequence[Column], codes: Positions) -> bool:
    """Either few rows are possible at all, or they repeat as words do."""
    sizes = np.bincount(codes)
    if len(sizes) < FEW_DISTINCT or _share_by_chance(columns, codes) >= BY_CHANCE:
        return True
    once, twice, thrice = (np.count_nonzero(sizes == size) for size in (1, 2, 3))
    has_long_tail = once > twice > thrice and sizes.max() >= LONG_TAIL
    return have_near_misses(columns, codes, FEW_MISSES if has_long_tail else MANY_MISSES)


def _share_by_chance(columns: Sequence[Column], codes: Positions) -> float:
    """How many of the repeats come back if each column of the distinct rows is shuffled."""
    rng = np.random.default_rng(0)
    distinct = rng.permutation(np.unique(codes, return_index=True)[1])[:MOST_SHUFFLED]
    shuffled = [replace(one, values=one.values[rng.permutation(distinct)]) for one in columns]
    return _equal_pairs(copy_codes(shuffled)) / _equal_pairs(codes)


def _equal_pairs(codes: Positions) -> float:
    """Their share of all pairs of rows."""
    sizes = np.bincount(codes).astype(float)
    return float(sizes @ (sizes - 1)) / (len(codes) * (len(codes) - 1))
