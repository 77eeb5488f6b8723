"""Rows that take the place of a model's training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from gaopt.columns.frames import (
    AnyTable,
    Cells,
    column_labels,
    is_categorical,
    is_frame,
    is_sparse,
    take_columns,
    wrapped,
)
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.form import TableForm
from gaopt.datasets.formats.layout import Layout
from gaopt.datasets.reading import Report, read_like
from gaopt.errors import GaoptError
from gaopt.text import listed, shown


def read_later_rows(
    origin: object, known: TableForm, options: Mapping[str, Any], report: Report
) -> Dataset:
    """Read a file or a data frame with the columns of `known`, to train on."""
    # With its salt, a slim model's schema would turn rare symbols into their hashes.
    known = replace(known, schema=replace(known.schema, salt=""))
    data = read_like(origin, known, True, report, **options)
    if options.get("group_repeats"):
        data = data.with_repeats_grouped()
    elif data.groups is None and (column := Layout.of(known).extras.get("groups")):
        raise GaoptError(
            f"The training data's column {shown(column[1])} is missing. Name another with --groups."
        )
    if len(set(data.y.tolist())) < 2:
        raise GaoptError(f"All the new rows have the same {shown(data.target)}. Two are needed.")
    if known.labels:
        data = replace(data, y=_labels_like(data.y, known.labels))
        if lost := sorted(set(known.labels) - set(data.y.tolist()), key=str):
            names = listed([shown(str(label)) for label in lost])
            report(f"Warning: no row has the class {names}, so the new model never predicts it.")
    return replace(data, layout={k: v for k, v in data.layout.items() if k != "is_literal"})


def _labels_like(texts: Cells, known: Sequence[object]) -> Cells:
    """Classes that came from Python may be numbers or truth values."""
    if isinstance(known[0], str):
        return texts
    labels = {str(label): label for label in known}
    for text in set(texts) - labels.keys():
        try:
            labels[text] = type(known[0])(float(text))  # type: ignore[call-arg]
            is_exact = labels[text] == float(text)
        except (OverflowError, ValueError):
            is_exact = False
        if not is_exact:
            raise GaoptError(
                f"The class {shown(text)} is of another type than the model's, such as {known[0]}."
            )
    return np.array([labels[text] for text in texts])


def as_given_before(data: Dataset, old: Dataset, origin: AnyTable) -> Dataset:
    """`data` in the form in which a Python caller passed the `old` rows: an array or a frame."""
    data = replace(data, layout={})
    if not is_frame(old.X):
        is_ready = is_sparse(old.X) or not all(old.numeric)
        return data if is_ready else replace(data, X=data.X.astype(float))
    if is_frame(origin) and len(origin) == len(data):
        _, places = old.schema.locate(origin)
        return replace(data, X=take_columns(origin, places), retyped=old.retyped)
    has_categories = any(is_categorical(old.X, index) for index in range(old.X.shape[1]))
    if old.retyped or old.dates or has_categories:
        raise GaoptError(
            "This estimator learned from a data frame whose types a file cannot give. In Python, "
            "pass Run.refit such a frame, with a label in every row."
        )
    columns: dict[Any, Any] = dict(zip(column_labels(old.X) or (), data.X.T.tolist(), strict=True))
    library = nw.get_native_namespace(wrapped(old.X))
    return replace(data, X=library.DataFrame(columns))
