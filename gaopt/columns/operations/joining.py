"""The operations with which a plan ends: they lay columns side by side, as a learner takes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy import sparse

from gaopt.columns.frames import Cells
from gaopt.columns.operation import Operation, State
from gaopt.columns.typed import Indicators, Matrix, Numbers, Symbols, Texts

MOST_DENSE_INDICATORS = 100


@dataclass(frozen=True)
class JoinMatrix(Operation[Matrix | Indicators]):
    """One matrix. It is sparse if a part is, or if it has many indicators and is not `dense`."""

    dense: bool = False

    is_cheap = True

    def apply(self, state: State, columns: Sequence[Matrix | Indicators]) -> Matrix:
        blocks: list[Matrix] = []
        for are_indicators, run in groupby(columns, lambda part: isinstance(part, Indicators)):
            parts = list(run)
            blocks += [self._written_out(parts)] if are_indicators else parts  # type: ignore[arg-type]
        if len(blocks) == 1:
            return blocks[0]
        if any(map(sparse.issparse, blocks)):
            return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")
        return np.hstack(blocks)

    def _written_out(self, parts: Sequence[Indicators]) -> Matrix:
        codes = np.array([part.codes for part in parts]).T
        starts = np.cumsum([0, *(part.width for part in parts)])
        rows, owners = np.nonzero(codes >= 0)
        places = codes[rows, owners] + starts[owners]
        heights = np.array([part.height for part in parts], dtype=np.float64)[owners]
        shape = len(codes), starts[-1]
        if self.dense or starts[-1] <= MOST_DENSE_INDICATORS:
            matrix = np.zeros(shape)
            matrix[rows, places] = heights
            return matrix
        row_starts = np.searchsorted(rows, np.arange(len(codes) + 1))
        return sparse.csr_matrix((heights, places, row_starts), shape)


@dataclass(frozen=True)
class JoinCells(Operation[Numbers | Symbols | Texts]):
    """An array of floats and strings, for a learner that reads symbols itself."""

    is_cheap = True

    def apply(self, state: State, columns: Sequence[Numbers | Symbols | Texts]) -> Cells:
        parts = [part.cells() if isinstance(part, Symbols) else part for part in columns]
        return np.column_stack(parts)
