"""Symbols that one program writes as 7, True or nothing, and another as 007, TRUE or NA."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

_READ_AS_MISSING = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None")  # By pandas.


def spellings_of(cells: Iterable[Any]) -> dict[Any, Any]:
    """How a file spelled what pandas reads as 7, True or NaN: perhaps `007`, `TRUE` and `NA`."""
    symbols = dict.fromkeys(cells)
    holes = [cell for cell in symbols if cell != cell]
    missing = next((s for s in (*holes, *_READ_AS_MISSING) if s in symbols), "")
    found: dict[Any, Any] = {None: missing}
    for symbol in symbols:
        if str(symbol).lower() in ("true", "false"):
            found.setdefault(str(symbol).title(), symbol)
        with suppress(TypeError, ValueError):
            found.setdefault(float(symbol), symbol)
    return found


def spelled(cell: Any, spellings: dict[Any, Any]) -> Any:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return spellings[None]
    return spellings.get(str(cell) if isinstance(cell, bool | np.bool_) else cell, str(cell))


def respelled(texts: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each of `texts`, the `known` symbol that stands for the same value, or else itself."""
    symbols = dict.fromkeys(known)
    spellings = spellings_of(symbols) | {s.strip(): s for s in symbols if s != s.strip()}
    return {text: text if text in symbols else spellings.get(_value(text), text) for text in texts}


def _value(text: str) -> Any:
    if text in _READ_AS_MISSING:
        return None
    with suppress(ValueError):
        return float(text)
    return text.title() if text.lower() in ("true", "false") else text.strip()
