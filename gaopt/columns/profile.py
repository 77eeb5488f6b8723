"""A small summary of the training rows, and the one check of new rows against it."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # It loads SciPy, which `--help` does without.
    from gaopt.columns.typed import Symbols

_WIDTHS = 5  # A number is wild if it lies so many times the training rows' range beyond it.
_STAND_INS = (-99, -999, -9999, -99999, 999, 9999, 99999)  # What people write for a missing number.
_DEVIATIONS = 4  # From the expected number of unseen symbols.
_OPEN = 0.05  # Where more of the rows have a symbol of their own, new ones are a matter of course.
_MOST_COMPARED = 500
_MOST_NAMED = 3
_SHORTEST_WORD = 4


@dataclass(frozen=True, eq=False)
class Profile:
    """It covers the columns that a model reads."""

    numeric: tuple[int, ...]
    lows: NDArray[np.float64]  # For each of those.
    highs: NDArray[np.float64]
    counts: Mapping[int, NDArray[np.intp]]  # For each of a column's known symbols, its rows.
    # For each column of dates, the distinct seconds by which its times were ahead of UTC, the
    # commonest first. There are none if its times had no zone.
    offsets: Mapping[int, tuple[float, ...]]

    def wild_numbers(self, values: NDArray[np.float64], names: Sequence[str]) -> Iterator[str]:
        """A doubt for each of the `numeric` columns that has numbers far from any seen before."""
        is_outside = (values < self.lows) | (values > self.highs)
        for place in np.flatnonzero(is_outside.any(axis=0)):
            low, high = self.lows[place], self.highs[place]
            outside, margin = values[is_outside[:, place], place], _WIDTHS * (high - low)
            is_far = (outside < low - margin) | (outside > high + margin)
            wild = outside[(is_far & (margin > 0)) | np.isin(outside, _STAND_INS)]
            if len(wild):
                yield (
                    f"The column {names[self.numeric[place]]!r} has {wild[0]:g}, and {len(wild):,} "
                    f"of its {len(values):,} values lie as far from the training rows' {low:g} to "
                    f"{high:g}. Check the unit, and leave a missing number empty."
                )

    def unseen_symbols(
        self, column: int, name: str, known: Mapping[str, object], new: "Symbols"
    ) -> Iterator[str]:
        """A doubt if more symbols are unseen than the training rows lead one to expect."""
        if column not in self.counts or not (unseen := [s for s in new.values if s not in known]):
            return
        count = int(np.array([symbol not in known for symbol in new.values])[new.codes].sum())
        chance = self._chances_of_unseen[column]
        expected = chance * len(new.codes)
        near = _near_misses(unseen[:_MOST_NAMED], known) if chance < _OPEN else {}
        if near or count > expected + _DEVIATIONS * math.sqrt(expected):
            examples = (
                f"{symbol[:40]!r} (meant as {near[symbol]!r}?)"
                if symbol in near
                else repr(symbol[:40])
                for symbol in unseen[:_MOST_NAMED]
            )
            yield (
                f"In the column {name!r}, {count:,} of {len(new.codes):,} values occur in no "
                f"training row, such as {', '.join(examples)}. The model knows nothing of those."
            )

    @cached_property
    def _chances_of_unseen(self) -> dict[int, float]:
        """Good and Turing's estimate: the share of rows whose symbol no other row has."""
        return {c: ((n == 1).sum() + 0.5) / max(n.sum(), 1) for c, n in self.counts.items()}


def _near_misses(unseen: Sequence[str], known: Mapping[str, object]) -> dict[str, str]:
    if len(known) > _MOST_COMPARED:
        return {}
    by_letters = {_bare_letters(symbol): symbol for symbol in known}
    if len(by_letters) < len(known):  # Case or accents tell symbols apart here.
        return {}
    found = {}
    for symbol in unseen:
        letters = _bare_letters(symbol)
        # Codes, such as NoSeWa, and numbers differ in one character by design.
        is_word = len(letters) >= _SHORTEST_WORD and not re.search(r"\d|[a-z][A-Z]", symbol[:100])
        if close := get_close_matches(letters, by_letters, 1, cutoff=0.8 if is_word else 1):
            found[symbol] = by_letters[close[0]]
    return found


def _bare_letters(text: str) -> str:
    """Without case and accents."""
    parts = unicodedata.normalize("NFKD", text[:100].casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))
