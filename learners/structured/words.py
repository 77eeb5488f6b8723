"""Sentences as arrays of hashes, with a column for each attribute of a word."""

import hashlib
import re
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import chain, groupby
from typing import Any, Self, TypeVar

import numpy as np

from learners.structured.layout import Hashes
from learners.table import Indices

Sentence = Mapping[str, Sequence[Any]]  # Equally long lists, one of which is `word`.
Cell = TypeVar("Cell")
BLANK = "_"


def shape(word: str) -> str:
    """`Xx-d` for `Covid-19`."""
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    return "".join(kind for kind, _ in groupby(kinds))


def derivation(attribute: str) -> tuple[str, Callable[[str], str]] | None:
    """For an attribute that is no input column: the column that it comes from, and how."""
    if affix := re.fullmatch("(prefix|suffix)([1-9])", attribute):
        part = slice(int(affix[2])) if affix[1] == "prefix" else slice(-int(affix[2]), None)
        return "word", lambda word: word.lower()[part]
    if re.fullmatch("[A-Z][A-Za-z]*", attribute):  # One of the FEATS, such as Case.
        feature = re.compile(rf"(?:^|\|){attribute}=([^|]*)")
        return "feats", lambda feats: found[1] if (found := feature.search(feats)) else BLANK
    return {"lower": ("word", str.lower), "shape": ("word", shape)}.get(attribute)


def hash_text(text: str) -> int:
    """The same in every process and release, so a model needs no vocabulary."""
    return zlib.crc32(text.encode(errors="surrogatepass"))


def _coded(cells: Iterable[Cell]) -> tuple[list[Cell], Indices]:
    index: dict[Cell, int] = {}
    codes = np.fromiter((index.setdefault(cell, len(index)) for cell in cells), np.int64)
    return list(index), codes


class Words:
    """Sentences, or some of them. All parts of one corpus share the columns made so far."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        lengths = np.array([len(sentence["word"]) for sentence in sentences], dtype=np.int64)
        ends = np.cumsum(lengths)
        self.bounds: Indices = np.column_stack([ends - lengths, ends])
        self.total = int(lengths.sum())
        self._coded: dict[str, tuple[list[Any], Indices]] = {}
        self._hashed: dict[str, Hashes] = {}

    def take(self, sentences: Indices) -> Self:
        part = copy(self)
        part.bounds = self.bounds[sentences]
        vars(part).pop("positions", None)
        return part

    def with_column(self, column: str, sentences: Iterable[Iterable[str]]) -> Self:
        """A copy of a whole corpus that has these cells, in place of any that it had."""
        other = copy(self)
        other._coded = self._coded | {column: _coded(chain.from_iterable(sentences))}
        kept = (name for name in list(self._hashed) if (derivation(name) or [name])[0] != column)
        other._hashed = {name: self._hashed[name] for name in kept}
        return other

    def compacted(self, columns: Sequence[str]) -> "Words":
        """Its own sentences as a whole corpus, with only these columns."""
        sentences = zip(*map(self.column, columns), strict=True)
        return Words([dict(zip(columns, cells, strict=True)) for cells in sentences])

    def column(self, column: str) -> list[list[Any]]:
        """The cells of each of its own sentences."""
        values, codes = self.coded(column)
        return self.by_sentence(map(values.__getitem__, codes.tolist()))

    def fingerprint(self, columns: Iterable[str]) -> bytes:
        """The same for the same sentences, whichever corpus they are a part of."""
        digest = hashlib.blake2b(np.diff(self.bounds).tobytes())
        for column in columns:
            digest.update(self.hashed(column)[self.positions].tobytes())
        return digest.digest()

    @cached_property
    def positions(self) -> Indices:
        """Where its own words stand in the columns, which cover the whole corpus."""
        starts, lengths = self.bounds[:, 0], self.bounds[:, 1] - self.bounds[:, 0]
        return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(sum(lengths))

    def coded(self, column: str) -> tuple[list[Any], Indices]:
        """A column's distinct values, and for each word the index of its own."""
        if column not in self._coded:
            cells = chain.from_iterable(sentence[column] for sentence in self._sentences)
            self._coded[column] = _coded(cells)
        return self._coded[column]

    def hashed(self, attribute: str) -> Hashes:
        if attribute not in self._hashed:
            column, derive = derivation(attribute) or (attribute, str)
            values, codes = self.coded(column)
            hashes = np.array([hash_text(derive(value)) for value in values], dtype=np.uint64)
            self._hashed[attribute] = hashes[codes]
        return self._hashed[attribute]

    def is_blank(self, attribute: str) -> bool:
        return bool((self.hashed(attribute)[self.positions] == hash_text(BLANK)).all())

    def classes(self, column: str) -> tuple[list[str], Indices]:
        """Its own words' labels, the commonest first; and each word's index among them."""
        values, codes = self.coded(column)
        counts = np.bincount(codes[self.positions], minlength=len(values)).tolist()
        ranked = sorted(np.flatnonzero(counts).tolist(), key=lambda i: (-counts[i], values[i]))
        rank = np.zeros(len(values), dtype=np.int64)
        rank[ranked] = np.arange(len(ranked))
        return [values[code] for code in ranked], rank[codes]

    def by_sentence(self, cells: Iterable[Cell]) -> list[list[Cell]]:
        """Cut a column that covers the whole corpus into its own sentences."""
        whole = list(cells)
        return [whole[start:end] for start, end in self.bounds.tolist()]
