"""Parquet files and data frames. Their cells become text, and their types are declared."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np

from gaopt.columns.dates import iso_text
from gaopt.columns.frames import (
    AnyTable,
    column_labels,
    column_values,
    is_declared_category,
    is_pandas,
)
from gaopt.columns.kinds import Kind, kind_of_strings
from gaopt.columns.numbers import parse_column
from gaopt.columns.units import DURATION_TYPES, duration_text, plain_text, unit_of
from gaopt.datasets.formats.table import RawTable
from gaopt.errors import GaoptError, missing_extra
from gaopt.text import listed, shown

if TYPE_CHECKING:
    import pyarrow

PARQUET_MARK = b"PAR1"
Column = tuple[str, Sequence[Any], bool]  # Its name, its cells, and whether they are categories.
_NUMBERS, _TRUTHS = (Real, Decimal), (bool, np.bool_)
_NESTED = {list, tuple, dict, np.ndarray}
_PLAIN = (str, date, UUID, np.datetime64, *DURATION_TYPES, *_NUMBERS, *_TRUTHS)


def read_frame(table: RawTable, frame: AnyTable, asked: Collection[object]) -> None:
    """The levels of pandas' index that are `asked` for by name become the last columns."""
    labels = column_labels(frame) or []
    levels = list(frame.index.names) if is_pandas(frame) else []
    table.check_size(1, frame.shape[0] * len(labels), len(labels))
    columns = (
        (str(label), column_values(frame, index).tolist(), is_declared_category(frame, index))
        for index, label in enumerate(labels)
    )
    of_index = [
        (name, column_values(frame.index.to_frame(), level).tolist(), False)
        for level, name in enumerate(str(level or "index") for level in levels)
        if name in asked and name not in labels
    ]
    table.index_levels = len(of_index)
    _fill(table, chain(columns, of_index))


def read_parquet(table: RawTable, content: bytes | None, asked: Collection[object]) -> None:
    """Without `content`, the table's path is a folder of files. `asked` is as for a frame."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise missing_extra(f"{table.path} is a Parquet file. Reading it", "parquet") from error
    try:
        if content is None:
            stored = _read_folder(table)
        else:
            file = ParquetFile(pyarrow.BufferReader(content))
            width = len(file.schema_arrow)
            table.check_size(1, file.metadata.num_rows * width, width)
            stored = file.read()
        _fill(table, _arrow_columns(table, stored, asked))
    except GaoptError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise GaoptError(f"{table.path} is not a readable Parquet file: {error}") from error


def _read_folder(table: RawTable) -> "pyarrow.Table":
    """All its files as one table. A subfolder named `key=value` gives its rows a column."""
    from pyarrow import dataset

    if not any(file.suffix in (".parquet", ".parq", ".pq") for file in table.path.rglob("*")):
        raise GaoptError(f"{table.path} is a folder without Parquet files. Name a file in it.")
    folder = dataset.dataset(table.path, format="parquet", partitioning="hive")
    names = folder.schema.names
    table.check_size(1, folder.count_rows() * len(names), len(names))
    parts = {part.path: part.physical_schema.names for part in folder.get_fragments()}
    own: list[str] = next(iter(parts.values()), [])
    if odd := [path for path, columns in parts.items() if set(columns) != set(own)]:
        raise GaoptError(f"{odd[0]} has other columns than {next(iter(parts))}.")
    # pyarrow puts the keys last, where one would pass for the target. pandas records its order.
    recorded = [
        each["field_name"] for each in (folder.schema.pandas_metadata or {}).get("columns", ())
    ]
    keys = [name for name in names if name not in own]
    return folder.to_table().select(recorded if set(recorded) == set(names) else [*keys, *own])


def _arrow_columns(
    table: RawTable, stored: "pyarrow.Table", asked: Collection[object]
) -> Iterator[Column]:
    import pyarrow as pa

    of_pandas = stored.schema.pandas_metadata or {}
    index = [name for name in of_pandas.get("index_columns", ()) if isinstance(name, str)]
    titles = {name: "index" if name.startswith("__index_level_") else name for name in index}
    used = [name for name in index if titles[name] in asked]
    if named := [shown(name) for name in index if titles[name] == name and name not in used]:
        table.notes.append(f"pandas' index {listed(named)} left out")
    table.index_levels = len(used)
    # Parquet itself remembers only categories that are strings.
    described = of_pandas.get("columns", ())
    categories = {each["name"] for each in described if each["pandas_type"] == "categorical"}
    columns = zip(stored.column_names, stored.columns, strict=True)
    features = [(name, column) for name, column in columns if name not in index]
    for name, column in [*features, *((titles[name], stored[name]) for name in used)]:
        kind = column.type
        if getattr(kind, "unit", None) == "ns":  # Python has none, so pyarrow would need pandas.
            coarser = pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
            is_moment = pa.types.is_timestamp(kind)
            column = column.cast(pa.timestamp("us", kind.tz) if is_moment else coarser, safe=False)
        cells = [[]] * len(column) if pa.types.is_nested(kind) else column.to_pylist()
        yield name, cells, pa.types.is_dictionary(kind) or name in categories


def _fill(table: RawTable, columns: Iterable[Column]) -> None:
    table.names, table.declared_numeric, texts = [], [], []
    for index, (name, cells, is_category) in enumerate(columns):
        kinds = set(map(type, cells)) - {type(None)}
        odd = [k.__name__ for k in kinds if not issubclass(k, _PLAIN)]
        if odd and not is_category:
            table.unreadable[index] = "nested values" if kinds & _NESTED else f"{min(odd)} values"
        texts.append([""] * len(cells) if index in table.unreadable else list(map(_text, cells)))
        are_numbers = all(issubclass(k, _NUMBERS) and not issubclass(k, _TRUTHS) for k in kinds)
        has_strings = any(issubclass(kind, str) for kind in kinds)
        if not is_category and (unit := unit_of(texts[-1])):
            are_numbers = (
                parse_column([plain_text(t, unit) for t in texts[-1]], "point") is not None
            )
        elif has_strings and not is_category:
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
    if isinstance(cell, DURATION_TYPES):
        return duration_text(cell)
    return iso_text(cell) if isinstance(cell, date | np.datetime64) else str(cell)
