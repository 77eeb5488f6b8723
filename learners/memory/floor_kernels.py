"""Choosing the patterns that deserve an exact distance, by 16-bit floors under their distances.

A floor is a sum of costs that were scaled and rounded down. A guess that is too low only costs
another round, so no result depends on it.
"""

from learners.jit import inner_borrowing_kernel
from learners.memory.lane_kernels import LANES, above, count_bits, keep_lower, whole_blocks
from learners.memory.layout import EPSILON, Shorts, as_int
from learners.table import Floats

PADDING = 2**16 - 1  # The floor of the places after the last pattern.
HIGHEST_FLOOR = PADDING - 1


@inner_borrowing_kernel
def find_scale(weights: Floats) -> float:
    """Return the factor from costs to floors. It is 0 if the weights allow none."""
    total = 0.0
    for weight in weights:
        total += weight
    return (HIGHEST_FLOOR - 1) / total if 1e-300 < total < 1e300 else 0.0


@inner_borrowing_kernel
def floor_beyond(distance: float, scale: float) -> int:
    """Return a floor that no pattern exceeds in a group at `distance` or nearer."""
    bound = (distance + EPSILON) * scale + 1
    return as_int(bound) if bound < HIGHEST_FLOOR else HIGHEST_FLOOR


@inner_borrowing_kernel
def guess_limit(floors: Shorts, n_wanted: int, minima: Shorts) -> int:
    """Return a floor that `n_wanted` patterns, or somewhat more, do not exceed.

    Patterns are dealt into piles like cards, so near ones, which are often adjacent, land in
    different piles. The piles' minima then stand in for the lowest floors.
    """
    if n_wanted >= len(floors):
        return HIGHEST_FLOOR
    n_piles = min(whole_blocks(2 * n_wanted), len(floors))
    for pile in range(n_piles):
        minima[pile] = floors[pile]
    pile = 0
    for start in range(n_piles, len(floors), LANES):
        keep_lower(minima, pile, floors, start)
        pile = pile + LANES if pile + LANES < n_piles else 0
    too_low = -1
    for bit in range(15, 1, -1):
        n_within = n_piles
        for start in range(0, n_piles, LANES):
            n_within -= count_bits(above(minima, start, too_low + (1 << bit)))
        too_low += (n_within < n_wanted) << bit
    return too_low + 4


@inner_borrowing_kernel
def adjust_wanted(n_wanted: int, n_tried: int, fewest: int, most: int) -> int:
    """Return how many patterns to try first for the next query, as this one took `n_tried`."""
    # A second round costs more than some spare patterns, so rise quickly and fall slowly.
    if n_tried > n_wanted:
        return min(n_wanted + n_wanted // 5 + 2, most)
    return max(n_wanted - n_wanted // 32 - 1, fewest)
