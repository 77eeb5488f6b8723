"""The one rule by which a cell becomes a symbol.

One program writes 007, TRUE or NA where another holds 7, True or NaN. A cell that the training rows
have is itself. Any other is the known symbol that stands for the same value, if there is one.
"""

import hashlib
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from functools import cached_property

import numpy as np

from gaopt.columns.dates import iso_text
from gaopt.columns.frames import is_null

# What pandas reads as missing. An empty cell comes first, as the likeliest source of a NaN.
NULL_WORDS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "<NA>", "#N/A", "#NA")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_LARGEST_EXACT = 2**53  # A float holds every whole number up to here.
_TRUTHS = {"false": Decimal(0), "true": Decimal(1)}
_MASKED_CODE = "<code "
Value = Decimal | str | None


class Spelling:
    """The symbols of one training column."""

    def __init__(self, known: Iterable[str], is_literal: bool = False, salt: str = "") -> None:
        """If it `is_literal`, only cells that are not text are matched by their value."""
        self.known, self._is_literal, self._salt = dict.fromkeys(known), is_literal, salt

    def symbol(self, cell: object) -> str:
        """The known symbol that `cell` stands for, or else its own text without padding."""
        known = self.known_symbol(cell)
        return trimmed(as_text(cell)) if known is None else known

    def known_symbol(self, cell: object) -> str | None:
        text = as_text(cell)
        if text in self.known:
            return text
        if (same := self._by_tidy_text.get(tidy(text))) is not None:
            return same
        if self._salt and (mask := self._mask(text, self._salt)) in self.known:
            return mask
        return next(iter(self._of_equal_value(cell)), None)

    def masks(self, symbols: Iterable[str], salt: str) -> dict[str, str]:
        """A hash for each of these known symbols. One that has another's value stays itself."""
        lone = (s for s in symbols if _value(s) is not None and len(self._by_value[_value(s)]) == 1)
        masks = {symbol: self._mask(symbol, salt) for symbol in lone}
        uses = Counter(masks.values())
        return {symbol: mask for symbol, mask in masks.items() if uses[mask] == 1}

    def _mask(self, text: str, salt: str) -> str:
        value = _value(text)
        if self._has_words or not isinstance(value, Decimal):
            return f"<word {hashed(tidy(text), salt)}>"
        return f"{_MASKED_CODE}{hashed(str(value.as_integer_ratio()), salt)}>"

    def warn_if_unclear(self, column: str, cells: Iterable[object]) -> None:
        """Of the first cell in which a data frame has lost what its file told apart."""
        for cell in cells:
            if alternatives := self._alternatives(cell):
                warnings.warn(
                    f"The column {column!r} holds {cell}, which may have been "
                    f"{' or '.join(map(repr, alternatives[:4]))} in its file. It is read as "
                    f"{self.symbol(cell)!r}. Keep the cells as they were written, as with "
                    "pandas.read_csv(..., dtype=str, keep_default_na=False).",
                    stacklevel=2,
                )
                return

    def _alternatives(self, cell: object) -> list[str]:
        """The known symbols that a number, truth value or NaN may have been, if that is unclear."""
        if isinstance(cell, str):
            return []
        if isinstance(cell, float) and _LARGEST_EXACT <= abs(cell) < np.inf:
            codes = (s for s in self.known if _NUMBER.fullmatch(s))
            return [code for code in codes if float(code) == cell]
        is_truth = isinstance(cell, bool | np.bool_)  # No reader makes 1 of true, or the reverse.
        equal = [s for s in self._of_equal_value(cell) if (s.lower() in _TRUTHS) == is_truth]
        return equal if len(equal) > 1 else []

    def _of_equal_value(self, cell: object) -> list[str]:
        value = _value(as_text(cell))
        # Among words, the texts 1 and 01 are two words, as they are to TiMBL.
        is_word = value is not None and self._has_words
        if isinstance(cell, str) and (is_word or self._is_literal):
            return []
        return self._by_value.get(value, [])

    @cached_property
    def _by_tidy_text(self) -> dict[str, str]:
        return {tidy(symbol): symbol for symbol in reversed(self.known)}

    @cached_property
    def _by_value(self) -> dict[Value, list[str]]:
        found: dict[Value, list[str]] = {}
        nulls_first = [*(word for word in NULL_WORDS if word in self.known), *self.known]
        for symbol in dict.fromkeys(nulls_first):
            found.setdefault(_value(symbol), []).append(symbol)
        return found

    @cached_property
    def _has_words(self) -> bool:
        words = {value for value in self._by_value if isinstance(value, str)}
        return any(word != "?" and not word.startswith(_MASKED_CODE) for word in words)


def as_text(cell: object) -> str:
    """A cell as a file would hold it. A missing one is empty, and 7.0 is 7."""
    if isinstance(cell, str):
        return str(cell)
    if is_null(cell):
        return ""
    if isinstance(cell, float | np.floating):
        return str(cell + 0.0).removesuffix(".0")  # Adding 0 makes -0.0 the 0.0 that it equals.
    return iso_text(cell) if isinstance(cell, date | np.datetime64) else str(cell)


def hashed(text: str, salt: str) -> str:
    """What stands for a rare value in a model that is shipped."""
    content = text.encode(errors="surrogatepass")
    return hashlib.blake2b(content, digest_size=8, key=salt.encode()).hexdigest()


def trimmed(text: str) -> str:
    """Without padding, unless it has nothing else."""
    return text.strip(" \t") or text


def tidy(text: str) -> str:
    """What all spellings of one symbol share, whatever their padding and their accents' storage."""
    return unicodedata.normalize("NFC", trimmed(text))


def first_spellings(texts: Iterable[str], trims: bool = True) -> dict[str, str]:
    """The symbol for each text of a training column: the first spelling of it that occurs."""
    first: dict[str, str] = {}
    symbols = {text: trimmed(text) if trims else text for text in texts}
    return {
        text: first.setdefault(unicodedata.normalize("NFC", symbol), symbol)
        for text, symbol in symbols.items()
    }


def _value(text: str) -> Value:
    text = text.strip(" \t")
    if text in NULL_WORDS:
        return None
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    return _TRUTHS.get(text.lower(), text)
