"""Finding the columns of a wide table that are worth measuring one by one."""

from collections.abc import Sequence
from time import process_time

import numpy as np

from gaopt.tasks.table.insight.probe import Probe, Swap

MOST_COLUMNS = 100  # Up to here, every column is measured.
KEPT, PARTS = 25, 4  # Each round keeps so many blocks of columns, and cuts each into parts.
CELLS, ROWS = 10_000_000, (10, 200)  # What a round may ask about.


def shortlist(
    probe: Probe, columns: Sequence[int], deadline: float, rng: np.random.Generator
) -> Sequence[int]:
    """The columns that move the answers most. The labels have no say, so they can test them."""
    if len(columns) <= MOST_COLUMNS:
        return columns
    blocks = np.array_split(np.array(columns), KEPT * PARTS)
    n_rows = int(np.clip(CELLS // (len(blocks) * probe.row_size), *ROWS))
    while True:
        began, rows, donors = process_time(), probe.draw(n_rows, rng), probe.draw(n_rows, rng)
        answers = probe.ask([Swap(rows, donors, block.tolist()) for block in blocks])
        moves = np.array([abs(each - probe.answers[rows]).sum() for each in answers])
        blocks = [blocks[place] for place in np.argsort(-moves, kind="stable")[:KEPT]]
        if all(len(block) == 1 for block in blocks):
            return sorted(int(block[0]) for block in blocks)
        blocks = [part for block in blocks for part in np.array_split(block, PARTS) if len(part)]
        now = process_time()
        if 2 * (now - began) > deadline - now:
            n_rows = max(ROWS[0], n_rows // 4)
