"""Tables that store only the cells that are not zero."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from gaopt.columns.frames import AnyTable
from gaopt.text import digest

MAX_DENSE_CELLS = 100_000_000  # No larger table is ever written out in full.


def count_cells(X: AnyTable) -> int:
    return int(X.shape[0]) * int(X.shape[1])


def sparse_digest(X: AnyTable) -> str:
    """That of the same table in full, as stored runs have it, unless it is too large for that."""
    X = X.tocsc(copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    if count_cells(X) <= MAX_DENSE_CELLS:
        return digest(list(_column_digests(X)))
    return digest([X.shape, X.indptr.tolist(), X.indices.tolist(), X.data.tolist()])


def _column_digests(X: AnyTable) -> Iterator[str]:
    """Each column's `digest`, with its zero spelled only once."""
    zeros = [ascii(X.dtype.type(0).item())] * X.shape[0]
    rows, values = X.indices.tolist(), X.data.tolist()
    of_zeros = _text_digest(zeros)
    for start, end in pairwise(X.indptr.tolist()):
        if start == end:
            yield of_zeros
            continue
        cells = zeros.copy()
        for place in range(start, end):
            cells[rows[place]] = ascii(values[place])
        yield _text_digest(cells)


def _text_digest(cells: list[str]) -> str:
    return hashlib.sha256(f"[{', '.join(cells)}]".encode()).hexdigest()[:16]


def sparse_to_json(X: AnyTable) -> dict[str, object]:
    X = X.tocsr()
    return {
        "values": [None if value != value else value for value in X.data.tolist()],
        "columns": X.indices.tolist(),
        "row_starts": X.indptr.tolist(),
    }


def sparse_from_json(record: Mapping[str, Any], shape: tuple[int, int]) -> AnyTable:
    from scipy import sparse  # Too slow an import for --help.

    values = np.array(record["values"], dtype=np.float64)
    X = sparse.csr_matrix((values, record["columns"], record["row_starts"]), shape)
    X.check_format()  # Compiled code trusts these positions.
    return X
