"""A data frame that holds its own target. It is read as a file is, but for what this keeps."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from gaopt.columns.frames import (
    AnyTable,
    Cells,
    column_labels,
    column_values,
    frame_as_sparse,
    has_sparse_columns,
    is_null,
    is_pandas,
    is_sparse,
)
from gaopt.columns.schema import Schema
from gaopt.columns.table import Table
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.formats.grid import find_column, find_columns
from gaopt.datasets.sources import TableSource
from gaopt.errors import GaoptError

Reader = Callable[[Any, Any, Mapping[str, Any]], Any]  # Of a source, a frame, and test and dev.


def target_of(frame: AnyTable, wanted: str | int | None) -> Cells:
    if (index := find_column(wanted, _names(frame), "target")) is None:
        raise GaoptError("Name the frame's column to predict with target=, or pass its labels y.")
    return column_values(frame, index)


def read_whole_frame(
    read: Reader, source: TableSource, frame: AnyTable, parts: Mapping[str, Any]
) -> Dataset:
    target = target_of(frame, source.target)
    data = _read_sparse(read, source, frame, parts) or read(source, frame, parts)
    return _with_labels_like(data, target)


def _names(frame: AnyTable) -> list[str]:
    return [str(label) for label in column_labels(frame) or ()]


def _read_sparse(
    read: Reader, source: TableSource, frame: AnyTable, parts: Mapping[str, Any]
) -> Dataset | None:
    """If pandas holds the features as sparse numbers, only the other columns go through `read`."""
    if not has_sparse_columns(frame) or source.skip_unlabelled or source.date_format:
        return None
    if source.symbolic or source.text or not all(map(is_pandas, [frame, *parts.values()])):
        return None
    names = _names(frame)
    asked = {
        role: [names[index] for index in find_columns(getattr(source, role), names, role)]
        for role in ("target", "groups", "weights", "ignore", "order")
    }
    aside = {name for role, named in asked.items() if role != "order" for name in named}
    features = tuple(name for name in names if name not in aside)
    if not is_sparse(frame_as_sparse(frame.loc[:, [name not in aside for name in names]])):
        return None
    kept = {*aside, *asked["order"], features[0]}
    frames = {"": frame, **parts}
    narrow = {k: f.loc[:, [name in kept for name in _names(f)]] for k, f in frames.items()}
    by_name: dict[str, Any] = {role: named or None for role, named in asked.items()}
    data = read(replace(source, **by_name, numeric=None), narrow.pop(""), narrow)

    def widened(part: Dataset, whole: Any) -> Dataset:
        table = Table(Schema(features, {}, is_sparse=True), whole)
        X = table.sparse_numbers(range(len(features)))
        wide = replace(part, X=X, feature_names=features, layout={}, notations={})
        is_grouped = source.group_repeats and part is data
        return wide.with_repeats_grouped() if is_grouped else wide

    more: dict[str, Any] = {name: widened(getattr(data, name), parts[name]) for name in parts}
    return replace(widened(data, frame), **more)


def _with_labels_like(data: Dataset, target: Cells) -> Dataset:
    """Classes that were whole numbers or truth values become so again, to equal the frame's."""
    labels = {label for label in target.tolist() if not is_null(label)}
    if data.y.dtype != object or not all(isinstance(v, Real) and not v % 1 for v in labels):
        return data
    are_truths = all(isinstance(label, bool) for label in labels)
    try:
        return _relabelled(
            data, {"True": True, "False": False}.__getitem__ if are_truths else _whole
        )
    except (KeyError, ValueError) as error:
        raise GaoptError(
            f"A test or dev class is of another type than the rest: {error}."
        ) from None


def _whole(text: str) -> int:
    return int(text.removesuffix(".0"))


def _relabelled(data: Dataset, convert: Callable[[str], object]) -> Dataset:
    test, dev = (part and _relabelled(part, convert) for part in (data.test, data.dev))
    return replace(data, y=np.array([convert(label) for label in data.y]), test=test, dev=dev)
