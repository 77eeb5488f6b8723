"""Telling numbers from symbols, and reading them under either decimal mark."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.frames import Cells, is_null

# These are missing only among numbers. Among symbols they are words like any other.
MISSING = frozenset(
    spelling
    for word in ("", "?", "-", ".", "NA", "N/A", "NaN", "null", "None", "<NA>", "#N/A")
    for spelling in (word, word.lower(), word.upper())
) | {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}

_TYPOGRAPHY = str.maketrans(
    {"\u2212": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "\uff0e": ".", "\uff0d": "-"}
    | {chr(0xFF10 + digit): str(digit) for digit in range(10)}
)


def _grammar(mark: str, thousands: str) -> re.Pattern[str]:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '][0-9]{{3}})+)"
    return re.compile(f"[-+]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?")


_GRAMMARS = {"point": _grammar(".", ","), "comma": _grammar(",", ".")}
_TO_PYTHON = {"point": str.maketrans("", "", ", '"), "comma": str.maketrans(",", ".", ". '")}
_PLAIN = {"point": b"0123456789+-eE.\n ", "comma": b"0123456789+-eE,\n "}
# Leading zeros, or more digits than a float holds: reading such codes as numbers merges them.
_CODE = re.compile(r"\n\s*?(0[0-9]+(?:[eE][0-9]+)?|[0-9]{16,})[ \t]*(?=\n)")
_PLAIN_TYPES = {float, int, bool, type(None), np.float64}
_TRUTHS = {"true": "1", "false": "0"}
_DRESSED = re.compile(r"[-+(]?[$€£]? ?([0-9](?:[0-9., ]*[0-9.,])?) ?[-)]? ?[%$€£]?")


def parse_number(text: str, mark: str) -> float | None:
    text = text.translate(_TYPOGRAPHY).strip()
    if not _GRAMMARS[mark].fullmatch(text):
        return None
    number = float(text.translate(_TO_PYTHON[mark]))
    return number if abs(number) != float("inf") else None


def is_number(text: str) -> bool:
    return any(parse_number(text, mark) is not None for mark in _GRAMMARS)


def resembles_number(text: str) -> bool:
    """Whether a person would see an amount here, as in 5%, $12 or (3.5)."""
    return is_number(text) or bool((match := _DRESSED.fullmatch(text)) and is_number(match[1]))


def is_missing(text: str) -> bool:
    return text.strip() in MISSING


def find_code(texts: Iterable[str]) -> str | None:
    match = _CODE.search("\n" + "\n".join(texts) + "\n")
    return match[1] if match else None


def parse_column(texts: Sequence[str], mark: str) -> NDArray[np.float64] | None:
    """The column as numbers, NaN where one is missing; None if it holds anything else."""
    if not all(is_missing(text) or parse_number(text, mark) is not None for text in texts[:20]):
        return None
    if (plain := _parse_plain(texts, mark)) is not None:
        return plain
    present = [text not in MISSING for text in texts]
    if (plain := _parse_plain(list(compress(texts, present)), mark)) is not None:
        numbers = np.full(len(texts), np.nan)
        numbers[present] = plain
        return numbers
    meanings = {text: np.nan if is_missing(text) else parse_number(text, mark) for text in {*texts}}
    if None in meanings.values():
        return None
    return np.fromiter(map(meanings.__getitem__, texts), float, len(texts))


def as_numbers(cells: Cells, mark: str) -> NDArray[np.float64]:
    """Cells of any type as numbers. Text is read as in a file, under `mark` if it can be."""
    if cells.dtype != object and cells.dtype.kind not in "fiub":
        cells = np.array(list(map(str, cells)), dtype=object)
    if cells.dtype != object or set(map(type, cells)) <= _PLAIN_TYPES:
        return cells.astype(np.float64)
    is_text = np.array([isinstance(cell, str) for cell in cells], dtype=bool)
    numbers = np.empty(len(cells))
    numbers[~is_text] = [np.nan if is_null(cell) else float(cell) for cell in cells[~is_text]]
    texts = [_TRUTHS.get(text.strip().lower(), text) for text in cells[is_text]]
    parsed = parse_column(texts, mark)
    numbers[is_text] = [_by_either_mark(text, mark) for text in texts] if parsed is None else parsed
    return numbers


def _by_either_mark(text: str, mark: str) -> float:
    """Cell by cell, so that a row's answer never depends on the other rows."""
    if is_missing(text):
        return np.nan
    for each in (mark, *_GRAMMARS):
        if (number := parse_number(text, each)) is not None:
            return number
    raise ValueError(f"{text!r} is not a number")


def _parse_plain(texts: Sequence[str], mark: str) -> NDArray[np.float64] | None:
    """The fast way, for a column without gaps, thousands marks or typography."""
    if "\n".join(texts).encode(errors="replace").translate(None, _PLAIN[mark]):
        return None
    if mark == "comma":
        texts = [text.replace(",", ".") for text in texts]
    try:
        numbers = np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else numbers
