"""Keeping a pipeline that names its columns in step with a selection."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline

from gaopt.errors import GaoptError


def follow_selection(step: Any, kept: Sequence[int], names: Sequence[str]) -> None:
    """Rewrite the `ColumnTransformer`s that read the table, so they ask only for `kept` columns."""
    if isinstance(step, Pipeline):
        follow_selection(step.steps[0][1], kept, names)
    elif isinstance(step, FeatureUnion):
        for _, branch in step.transformer_list:
            follow_selection(branch, kept, names)
    elif isinstance(step, ColumnTransformer) and len(kept) < len(names):
        step.transformers = [
            (name, transformer, _narrow(columns, list(kept), list(names)))
            for name, transformer, columns in step.transformers
        ]


def _narrow(columns: Any, kept: list[int], names: list[str]) -> Any:
    """The kept ones among `columns`, as positions in the selection."""
    if callable(columns):
        return columns
    if isinstance(columns, slice):
        start, stop = columns.start, columns.stop
        if isinstance(start, str) or isinstance(stop, str):  # A slice of names includes its end.
            start, stop = start and names.index(start), stop and names.index(stop) + 1
        asked = list(range(len(names))[start : stop : columns.step])
    elif (listed := np.atleast_1d(columns)).dtype == bool:
        asked = np.flatnonzero(listed).tolist()
    else:
        asked = [_position(column, names) for column in listed.tolist()]
    positions = [kept.index(column) for column in asked if column in kept]
    # A lone column is handed over as a vector, which is what a text vectoriser needs.
    return positions[0] if positions and np.isscalar(columns) else positions


def _position(column: str | int, names: list[str]) -> int:
    if isinstance(column, str) and column not in names:
        raise GaoptError(f"The pipeline names a column {column!r} that the table lacks.")
    return names.index(column) if isinstance(column, str) else column % len(names)
