"""The forms that columns take between operations.

Numbers come as one matrix for any number of columns, so that a wide table needs few objects.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from gaopt.columns.frames import Cells, Positions

Floats: TypeAlias = NDArray[np.float64]
Numbers: TypeAlias = Floats  # `[row, column]`, with NaN for what is missing.
SparseNumbers: TypeAlias = csr_matrix  # The same, where a cell that is not stored is 0.
Matrix: TypeAlias = Numbers | SparseNumbers
Moments: TypeAlias = NDArray[np.datetime64]  # One for each row, to the second.
Texts: TypeAlias = Cells  # One string for each row.


@dataclass(frozen=True, eq=False)
class Symbols:
    """One column, as each row's position among distinct `values`. Some values may go unused."""

    codes: Positions
    values: Sequence[str]

    @classmethod
    def merging(cls, codes: Positions, values: Sequence[str]) -> Self:
        """From `values` that need not be distinct."""
        place: dict[str, int] = {}
        merged = np.array([place.setdefault(value, len(place)) for value in values], np.intp)
        return cls(merged[codes], list(place))

    def __getitem__(self, rows: Positions) -> Self:
        return replace(self, codes=self.codes[rows])

    def cells(self) -> Cells:
        return np.array(self.values, dtype=object)[self.codes]

    def counts(self) -> dict[str, int]:
        """How often each symbol occurs: the commonest first, and of equals the earliest."""
        used, counts = self.codes[first_rows(self.codes)], np.bincount(self.codes)
        used = used[np.argsort(-counts[used], kind="stable")]
        return dict(zip((self.values[code] for code in used), counts[used].tolist(), strict=True))


def first_rows(codes: Positions) -> Positions:
    """The rows, ascending, in which a code occurs for the first time. No code is negative."""
    firsts = np.full(codes.max(initial=0) + 1, len(codes))
    np.minimum.at(firsts, codes, np.arange(len(codes)))
    return np.sort(firsts[firsts < len(codes)])


@dataclass(frozen=True, eq=False)
class Indicators:
    """`width` columns, of which each row has `height` in the one that its code names.

    The code -1 names none.
    """

    codes: Positions
    width: int
    height: float = 1.0

    def __getitem__(self, rows: Positions) -> Self:
        return replace(self, codes=self.codes[rows])
