"""Rows as space-separated text with the class last, which gaopt and TiMBL both read."""

import gzip
import io
import re
from collections.abc import Iterable

Row = tuple[str, ...]

PADDING = "_"

_SPACE = re.compile(r"\s")


def row_text(rows: Iterable[Row]) -> bytes:
    """One line a row. Commas and spaces in a value are spelt out, lest they split the value."""
    lines = (" ".join(_SPACE.sub("<SPACE>", value) for value in row) + "\n" for row in rows)
    return "".join(lines).replace(",", "<COMMA>").encode()


def gzipped(content: bytes) -> bytes:
    """Compress with no name, time or system in the header, so that equal rows give equal files."""
    packed = io.BytesIO()
    with gzip.GzipFile(filename="", mode="wb", fileobj=packed, mtime=0) as file:
        file.write(content)
    return packed.getvalue()
