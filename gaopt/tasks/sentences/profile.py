"""What a model remembers of its input columns, to notice sentences that are annotated otherwise."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from gaopt.text import listed
from learners.structured.words import BLANK, Words

Profile = Mapping[str, Sequence[str]]  # For each column with a tag set, its tags.

_OPEN_COLUMNS = ("word", "lemma")  # New values are normal there, and the old ones may be private.
_MOST_VALUES = 2000
_COVERED = 0.9  # In a tag set, tags that occur more than once cover this share of the words.
_FEW_WORDS = 20
_STRANGE_SHARE, _FEWEST_STRANGE = 0.3, 3


def profile_of(words: Words, columns: Iterable[str]) -> Profile:
    profile = {}
    for column in columns:
        if column in _OPEN_COLUMNS:
            continue
        counts = _filled_counts(words, column)
        usual = sorted(value for value, count in counts.items() if count > 1)
        is_closed = sum(counts[value] for value in usual) >= _COVERED * counts.total()
        if is_closed and 0 < len(usual) <= _MOST_VALUES:
            profile[column] = usual
    return profile


def warn_if_unlike(words: Words, columns: Iterable[str], profile: Profile, which: str) -> None:
    """Warn of each column that the model reads, if it is empty here or has another tag set."""
    for column in columns:
        may_be_blank = column == "feats" and len(words.positions) <= _FEW_WORDS
        if len(words.positions) and not may_be_blank and words.is_blank(column):
            warnings.warn(
                f"The model reads the column {column}, but the {which} sentences have only {BLANK} "
                "there. Expect worse predictions.",
                stacklevel=1,
            )
        if column in profile:
            _warn_if_strange(_filled_counts(words, column), column, profile[column], which)


def _warn_if_strange(counts: Counter[str], column: str, usual: Sequence[str], which: str) -> None:
    known = set(usual)
    strange = [value for value, _ in counts.most_common() if value not in known]
    count = sum(counts[value] for value in strange)
    if count >= max(_FEWEST_STRANGE, _STRANGE_SHARE * counts.total()):
        warnings.warn(
            f"The column {column} of the {which} sentences seems to have another tag set: "
            f"{count:,} of {counts.total():,} words have tags such as {listed(strange[:3])}, where "
            f"training had {listed(list(usual[:3]))}. Expect worse predictions.",
            stacklevel=1,
        )


def _filled_counts(words: Words, column: str) -> Counter[str]:
    values, codes = words.coded(column)
    counts = np.bincount(codes[words.positions], minlength=len(values)).tolist()
    return Counter({v: n for v, n in zip(values, counts, strict=True) if n and v != BLANK})
