"""Which neighbour search to use. The thresholds are measured, and no prediction depends on them."""

from collections.abc import Sequence
from typing import NamedTuple

from learners.memory.layout import BOXES, SCAN, TALLY, TRIE
from learners.memory.settings import IB1, OVERLAP

MASK_BITS = 16
MOST_TALLIES = 2**21  # 8 MB.
PAIRS_PER_MASK = 8  # Ranking one mask takes as long as the tally saves on this many distances.
TRIE_ROWS = 25_000  # From here on the trie skips enough to win, if k is 1.
TRIE_ROWS_PER_K = 1_000
TRIE_LEVELS = 24  # With more, the first levels say too little about the whole distance.
BOX_ROWS = 2_000
BOX_VALUES = 10_000  # The other searches find each query's distance to all of these.
VALUES_PER_CELL = 100  # Putting a cell in the boxes takes as long as this many such distances.


class Shape(NamedTuple):
    n_rows: int
    n_classes: int
    n_queries: int


def choose_search(
    algorithm: int, metrics: Sequence[int], n_values: Sequence[int], shape: Shape, k: int
) -> int:
    """Return the search that is likely the fastest, given each level's metric and value count."""
    if algorithm != IB1:
        return TRIE  # Only this one can stay below a node.
    n_levels = len(metrics)
    if (
        metrics.count(OVERLAP) == n_levels <= MASK_BITS
        and max(n_values) < 2**16
        and shape.n_classes << n_levels <= MOST_TALLIES
        and PAIRS_PER_MASK << n_levels <= shape.n_rows * shape.n_queries
    ):
        # Overlap has so few distances that a larger k soon takes in most of the trie.
        return TRIE if shape.n_rows >= TRIE_ROWS * k * k else TALLY
    n_graded = sum(n for n, metric in zip(n_values, metrics, strict=True) if metric != OVERLAP)
    if (
        shape.n_rows >= BOX_ROWS
        and n_graded >= BOX_VALUES
        and n_graded * shape.n_queries >= VALUES_PER_CELL * shape.n_rows * n_levels
    ):
        return BOXES
    is_large = shape.n_rows >= TRIE_ROWS + TRIE_ROWS_PER_K * k
    return TRIE if is_large and n_levels <= TRIE_LEVELS else SCAN
