"""What it takes to read further rows like those of a training table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gaopt.columns.schema import Schema


@dataclass(frozen=True, eq=False)
class TableForm:
    """A table without its rows."""

    schema: Schema
    target: str
    labels: tuple[object, ...]  # Its classes. Quantities have none.
    layout: Mapping[str, Any]  # As in `Dataset`.
    n_rows: int

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.schema.names
