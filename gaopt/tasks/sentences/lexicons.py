"""Word lists and word classes, each of which gives a sentence one more column."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

from gaopt.datasets.formats.text import read_text
from gaopt.datasets.sentences.sentence import ABSENT, normal
from gaopt.errors import GaoptError
from learners.structured.words import Words

COLUMN = "lexicon"  # The second one is `lexicon2`.
LISTED = "listed"  # The class of an entry that has none.
LONGEST_ENTRY = 8  # Words.


@dataclass(frozen=True)
class Lexicon:
    """Each entry is one word or several, in lower case, with its classes."""

    entries: Mapping[str, str]

    def cells(self, words: Sequence[str]) -> list[str]:
        """The longest entry wins. Its first word gets `B-` and the class, and the others `I-`."""
        lower = [word.lower() for word in words]
        cells: list[str] = []
        while (start := len(cells)) < len(lower):
            for size in range(min(self._longest.get(lower[start], 1), len(lower) - start), 0, -1):
                if found := self.entries.get(" ".join(lower[start : start + size])):
                    cells += [f"B-{found}", *[f"I-{found}"] * (size - 1)]
                    break
            else:
                cells.append(ABSENT)
        return cells

    @cached_property
    def _longest(self) -> dict[str, int]:
        """By its first word, the length of the longest entry of several."""
        longest: dict[str, int] = {}
        for first, *others in map(str.split, self.entries):
            if others:
                longest[first] = min(max(longest.get(first, 0), 1 + len(others)), LONGEST_ENTRY)
        return longest


Lexicons = Mapping[str, Lexicon]  # By the column that each gives.


def with_lexicons(words: Words, lexicons: Lexicons) -> Words:
    """A whole corpus, with each lexicon's column."""
    for column, lexicon in lexicons.items():
        words = words.with_column(column, map(lexicon.cells, words.column("word")))
    return words


def read_lexicons(given: object, words: Words) -> Lexicons:
    """From a file, a dict of classes or a set of words, or from a list of those.

    One that has none of the corpus's `words` is refused, since nothing could be learned from it.
    """
    lexicons = {}
    for number, one in enumerate(given if isinstance(given, list | tuple) else [given], 1):
        lexicon = _lexicon(_entries(one))
        if all(set(lexicon.cells(sentence)) == {ABSENT} for sentence in words.column("word")):
            name = one if isinstance(one, str | PathLike) else f"Lexicon {number}"
            raise GaoptError(
                f"{name} has no word of the training sentences. A line holds a word or a phrase, "
                "and then perhaps a tab and its class."
            )
        lexicons[COLUMN if number == 1 else f"{COLUMN}{number}"] = lexicon
    return lexicons


def _entries(given: object) -> Iterable[Sequence[object]]:
    """Each is a word or a phrase, and then any classes."""
    if isinstance(given, Mapping):
        return given.items()
    if isinstance(given, set | frozenset):
        return ([word] for word in given)
    if not isinstance(given, str | PathLike):
        raise GaoptError(f"A lexicon is a file, a dict or a set of words, not {given!r:.60}.")
    lines = read_text(path := Path(given)).split("\n")
    if ".csv" not in map(str.lower, path.suffixes):
        return (line.split("\t") for line in lines)
    try:
        return list(csv.reader(lines, delimiter=max(",;", key=lines[0].count)))
    except csv.Error as error:
        raise GaoptError(f"{path} is not valid CSV: {error}.") from error


def _lexicon(entries: Iterable[Sequence[object]]) -> Lexicon:
    classes: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        if cells := [" ".join(str(cell).split()) for cell in entry]:
            classes[normal(cells[0]).lower()].add(" ".join(cells[1:]).strip() or LISTED)
    classes.pop(ABSENT, None)  # What a blank line has become.
    return Lexicon({entry: "|".join(sorted(classes[entry])) for entry in sorted(classes)})
