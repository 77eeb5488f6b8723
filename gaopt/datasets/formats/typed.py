"""Parquet files and data frames. Their cells become text, and their types are declared."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from numbers import Real
from typing import Any
from uuid import UUID

import numpy as np

from gaopt.columns.dates import iso_text
from gaopt.columns.frames import AnyTable, column_labels, column_values, is_declared_category
from gaopt.columns.kinds import Kind, kind_of_strings
from gaopt.datasets.formats.table import RawTable
from gaopt.errors import GaoptError, missing_extra
from gaopt.text import listed, shown

PARQUET_MARK = b"PAR1"
Column = tuple[str, Sequence[Any], bool]  # Its name, its cells, and whether they are categories.
_NUMBERS, _TRUTHS = (Real, Decimal), (bool, np.bool_)
_NESTED = {list, tuple, dict, np.ndarray}
_PLAIN = (str, date, time, UUID, np.datetime64, *_NUMBERS, *_TRUTHS)


def read_frame(table: RawTable, frame: AnyTable) -> None:
    labels = column_labels(frame) or []
    table.check_size(1, frame.shape[0] * len(labels), len(labels))
    columns = (
        (str(label), column_values(frame, index).tolist(), is_declared_category(frame, index))
        for index, label in enumerate(labels)
    )
    _fill(table, columns)


def read_parquet(table: RawTable, content: bytes) -> None:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise missing_extra(f"{table.path} is a Parquet file. Reading it", "parquet") from error
    try:
        file = ParquetFile(pyarrow.BufferReader(content))
        width = len(file.schema_arrow)
        table.check_size(1, file.metadata.num_rows * width, width)
        _fill(table, _arrow_columns(table, file.read()))
    except GaoptError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise GaoptError(f"{table.path} is not a readable Parquet file: {error}") from error


def _arrow_columns(table: RawTable, stored: Any) -> Iterator[Column]:
    import pyarrow as pa

    of_pandas = stored.schema.pandas_metadata or {}
    index = [name for name in of_pandas.get("index_columns", ()) if isinstance(name, str)]
    if named := [shown(name) for name in index if not name.startswith("__index_level_")]:
        table.notes.append(f"pandas' index {listed(named)} left out")
    # Parquet itself remembers only categories that are strings.
    described = of_pandas.get("columns", ())
    categories = {each["name"] for each in described if each["pandas_type"] == "categorical"}
    for name, column in zip(stored.column_names, stored.columns, strict=True):
        kind = column.type
        if getattr(kind, "unit", None) == "ns":  # Python has none, so pyarrow would need pandas.
            coarser = pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
            is_moment = pa.types.is_timestamp(kind)
            column = column.cast(pa.timestamp("us", kind.tz) if is_moment else coarser, safe=False)
        if name not in index:
            cells = [[]] * len(column) if pa.types.is_nested(kind) else column.to_pylist()
            yield name, cells, pa.types.is_dictionary(kind) or name in categories


def _fill(table: RawTable, columns: Iterable[Column]) -> None:
    table.names, table.declared_numeric, texts = [], [], []
    for index, (name, cells, is_category) in enumerate(columns):
        kinds = set(map(type, cells)) - {type(None)}
        odd = [k.__name__ for k in kinds if not issubclass(k, _PLAIN) or k is np.timedelta64]
        if odd and not is_category:
            table.unreadable[index] = "nested values" if kinds & _NESTED else f"{min(odd)} values"
        texts.append([""] * len(cells) if index in table.unreadable else list(map(_text, cells)))
        are_numbers = all(issubclass(k, _NUMBERS) and not issubclass(k, _TRUTHS) for k in kinds)
        has_strings = any(issubclass(kind, str) for kind in kinds)
        if has_strings and not is_category:
            are_numbers = kind_of_strings(texts[-1]) is Kind.NUMBERS
        table.names.append(name.strip())
        table.declared_numeric.append(are_numbers and not is_category and any(texts[-1]))
        if is_category:
            table.categories.add(index)
    # A row of nulls is a row too, so `table.fill` will not do.
    table.rows = list(zip(*texts, strict=True))
    table.lines = list(range(1, len(table.rows) + 1))


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    return iso_text(cell) if isinstance(cell, date | np.datetime64) else str(cell)
