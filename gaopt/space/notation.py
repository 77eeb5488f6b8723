"""Genes from the ways that users write them: lists, tables, distributions and gene objects."""

from collections.abc import Mapping
from functools import partial
from numbers import Real as RealNumber
from typing import Any

import numpy as np

from gaopt.errors import GaoptError, unknown
from gaopt.space.genes import Bit, Choice, Distribution, Gene, Integer, LogReal, Ordered, Real

_TYPES: dict[str, tuple[Any, tuple[str, ...]]] = {
    "bit": (Bit, ()),
    "choice": (Choice, ("values",)),
    "ordered": (Ordered, ("values",)),
    "integer": (Integer, ("low", "high")),
    "log-integer": (partial(Integer, log=True), ("low", "high")),
    "real": (Real, ("low", "high")),
    "log-real": (LogReal, ("low", "high")),
}


def read_genes(space: Mapping[str, Any]) -> dict[str, Gene]:
    """A gene for each name. A table without gene keys holds one learner's genes: `tree.depth`."""
    genes: dict[str, Gene] = {}
    for name, written in space.items():
        is_table = isinstance(written, Mapping)
        try:
            if is_table and written and not written.keys() & {"type", "values", "low", "high"}:
                genes |= {f"{name}.{key}": gene for key, gene in read_genes(written).items()}
            else:
                genes[name] = _from_table(written) if is_table else _from_values(written)
        except GaoptError as error:
            raise GaoptError(f"{name}: {error}") from error
    return genes


def _from_values(written: Any) -> Gene:
    if isinstance(written, Gene):
        return written
    if hasattr(written, "ppf"):
        return Distribution(written)
    if not isinstance(written, list | tuple | range | np.ndarray):
        raise GaoptError(f"expected a list of values, a distribution or a gene, got {written!r}.")
    values = list(written)
    is_ordered = all(isinstance(value, RealNumber) for value in values) and values == sorted(values)
    return Ordered(values) if is_ordered else Choice(values)


def _from_table(table: Mapping[str, Any]) -> Gene:
    if str(table.get("type")) not in _TYPES:
        raise unknown("gene type", table.get("type"), _TYPES)
    kind, needed = _TYPES[table["type"]]
    for key in table:
        if key not in ("type", "when", *needed):
            raise unknown("key", key, ("type", "when", *needed))
    if not all(key in table for key in needed):
        raise GaoptError(f"a gene of type {table['type']} needs {' and '.join(needed)}.")
    if not isinstance(table.get("values", []), list):
        raise GaoptError("values must be a list.")
    if not isinstance(table.get("when", {}), Mapping):
        raise GaoptError('when must be a table, such as { kernel = ["rbf"] }.')
    return kind(*(table[key] for key in needed), when=table.get("when"))
