"""A table as JSON data, from which a stored model is trained again."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gaopt.columns.frames import is_sparse
from gaopt.columns.table import Table
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.sparse_tables import sparse_from_json, sparse_to_json


def table_to_json(data: Dataset) -> dict[str, object]:
    """Its cells are stored as a reader would leave them, whatever form they came in."""
    record = {
        "feature_names": data.feature_names,
        "target": data.target,
        "layout": dict(data.layout),
        "labels": data.y.tolist(),
        "dates": data.dates,
        "text": data.text,
    }
    if data.weights is not None:  # In models up to version 2, the key `weights` is taken.
        record["row_weights"] = data.weights.tolist()
    if data.notations:
        record["notations"] = list(data.notations.items())
    if is_sparse(data.X):
        return {**record, "sparse": sparse_to_json(data.X)}
    is_read = isinstance(data.X, np.ndarray) and data.layout
    X = data.X if is_read else Table(data.schema, data.X).cells()
    columns = [[None if v != v else v for v in column.tolist()] for column in X.T]
    return {**record, "columns": columns}


def table_from_json(record: Mapping[str, Any]) -> Dataset:
    labels = record["labels"]
    if "sparse" in record:
        X = sparse_from_json(record["sparse"], (len(labels), len(record["feature_names"])))
    else:
        columns = [[np.nan if v is None else v for v in each] for each in record["columns"]]
        X = np.array(columns, dtype=object).T
    weights = record.get("row_weights")
    if weights is not None and len(weights) != len(labels):
        raise ValueError(f"there are {len(weights)} weights for {len(labels)} rows")
    dates, text = (
        tuple(range(X.shape[1])[i] for i in record.get(k, ())) for k in ("dates", "text")
    )
    return Dataset(
        X,
        np.array(labels, dtype=object if isinstance(labels[0], str) else None),
        tuple(record["feature_names"]),
        target=record["target"],
        layout=dict(record["layout"]),
        weights=None if weights is None else np.array(weights, dtype=float),
        dates=dates,
        text=text,
        notations=dict(record.get("notations", ())),
    )
