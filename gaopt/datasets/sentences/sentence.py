"""A sentence is a dict of equally long lists. One from a file also remembers its lines."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from gaopt.errors import GaoptError
from gaopt.text import counted

ABSENT = "_"
SLASH = "/"  # The separator of word/TAG text.
MAX_TOKENS = 5_000


class Slot(NamedTuple):
    """Where a tag stands in CoNLL."""

    place: int  # Among the cells in their standard order.
    key: str | None = None  # Within MISC.


@dataclass(frozen=True)
class Origin:
    """What it takes to write a sentence back."""

    lines: list[str]  # With the comments before it and the blank lines after it.
    tokens: list[int]  # The places of its tokens among the lines.
    separator: str = "\t"
    slot: Slot | None = None  # Only CoNLL has one.
    fields: tuple[str, ...] = ()  # The columns that CoNLL-U Plus declares.


class Sentence(dict[str, list[Any]]):
    def __init__(self, columns: dict[str, list[Any]], origin: Origin) -> None:
        super().__init__(columns)
        self.origin = origin


Layout = Mapping[str, Any]  # What it takes to read other files like a training file.
Reading = tuple[list[Sentence], Layout]


class Token(NamedTuple):
    line: int  # From 0.
    cells: list[str]


@dataclass(frozen=True)
class Corpus:
    """A file, cut into sentences and cells that have no meaning yet."""

    path: Path
    lines: list[str]
    sentences: list[list[Token]]
    width: int
    separator: str = "\t"
    fields: tuple[str, ...] = ()  # The columns that CoNLL-U Plus declares.

    def __post_init__(self) -> None:
        if not self.sentences:
            raise GaoptError(f"{self.path} holds no sentences.")

    def tokens(self) -> Iterator[Token]:
        return (token for tokens in self.sentences for token in tokens)

    def error(self, token: Token, fault: str) -> GaoptError:
        return line_error(self.path, token.line, fault)

    def pick(self, places: dict[str, int], slot: Slot | None) -> list[Sentence]:
        """The sentences, each with the columns at `places`."""
        self._check_lengths()
        picked, start = [], 0
        for tokens in self.sentences:
            end = len(self.lines) if tokens is self.sentences[-1] else tokens[-1].line + 1
            while end < len(self.lines) and is_blank(self.lines[end]):
                end += 1
            own = [token.line - start for token in tokens]
            origin = Origin(self.lines[start:end], own, self.separator, slot, self.fields)
            columns = {name: self._column(tokens, name, at) for name, at in places.items()}
            picked.append(Sentence(columns, origin))
            start = end
        return picked

    def description(self, reading: str) -> str:
        tokens = sum(map(len, self.sentences))
        return (
            f"Read {self.path} as {reading}: {counted(tokens, 'token')} in "
            f"{counted(len(self.sentences), 'sentence')}."
        )

    def _check_lengths(self) -> None:
        for tokens in self.sentences:
            if len(tokens) > MAX_TOKENS:
                raise self.error(
                    tokens[0],
                    f"this sentence has {len(tokens):,} tokens, and the limit is {MAX_TOKENS:,}. "
                    "Are the blank lines between sentences missing?",
                )

    def _column(self, tokens: list[Token], name: str, place: int) -> list[str]:
        values = [token.cells[place] for token in tokens]
        if name in ("word", "tag") and "" in values:
            fault = f"the {name}, in column {place + 1}, is empty."
            raise self.error(tokens[values.index("")], fault)
        return [normal(value) for value in values]


def normal(value: str) -> str:
    return unicodedata.normalize("NFC", value) or ABSENT


def is_blank(line: str) -> bool:
    return not line or line.isspace()


def line_error(path: Path, line: int, fault: str) -> GaoptError:
    return GaoptError(f"{path}, line {line + 1}: {fault}")


def check_tree(
    heads: Sequence[int], relations: Sequence[str], error: Callable[[int, str], GaoptError]
) -> None:
    """Every word must reach a root; there may be several. `error` gets a word's place, from 0."""
    for place, (head, relation) in enumerate(zip(heads, relations, strict=True)):
        if not 0 <= head <= len(heads):
            raise error(place, f"the head is {head}, but must be from 0 to {len(heads)}.")
        if relation == ABSENT:
            raise error(place, "the relation is missing.")
    if 0 not in heads:
        raise error(0, "this sentence has no root: no word has the head 0.")
    rooted = {0}
    for word in range(1, len(heads) + 1):
        climbed = set()
        while word not in rooted:
            if word in climbed:
                raise error(word - 1, f"the heads form a cycle through word {word}.")
            climbed.add(word)
            word = heads[word - 1]
        rooted |= climbed
