"""Reading text in which each token is written word/TAG."""

import re
from pathlib import Path

from gaopt.datasets.sentences.sentence import SLASH, Corpus, Token, is_blank, line_error

_ITEM = re.compile(r"[^ \t]+")  # Not `str.split`: a no-break space is part of a word.
_TAGGED = re.compile(r"(.+)/([^/]+)")  # The last slash counts, so 1/2 can be a word.
_MOST = 0.8


def looks_slashed(lines: list[str], may_be_words: bool) -> bool:
    """If the file `may_be_words` without tags, a single a/b on each line proves nothing."""
    rows = [_ITEM.findall(line) for line in lines if _holds_tokens(line)]
    items = [item for row in rows for item in row]
    if may_be_words and len(items) == len(rows):
        return False
    return sum(bool(_TAGGED.fullmatch(item)) for item in items) > _MOST * len(items)


def cut_slashed(path: Path, lines: list[str]) -> Corpus:
    """A line is a sentence. If every line holds one token, blank lines end the sentences."""
    rows = {n: _tokens(path, n, line) for n, line in enumerate(lines) if _holds_tokens(line)}
    if any(len(row) > 1 for row in rows.values()):
        return Corpus(path, lines, list(rows.values()), 2, SLASH)
    sentences: list[list[Token]] = [[]]
    for number, line in enumerate(lines):
        if is_blank(line):
            sentences.append([])
        sentences[-1] += rows.get(number, [])
    return Corpus(path, lines, list(filter(None, sentences)), 2, SLASH)


def retagged(line: str, tags: list[str]) -> str:
    """The line with these tags in place of its own."""
    words = (item.rpartition(SLASH)[0] for item in _ITEM.findall(line))
    return " ".join(word + SLASH + tag for word, tag in zip(words, tags, strict=True))


def _holds_tokens(line: str) -> bool:
    return not is_blank(line) and not line.startswith("# ")


def _tokens(path: Path, number: int, line: str) -> list[Token]:
    tokens = []
    for item in _ITEM.findall(line):
        if not (match := _TAGGED.fullmatch(item)):
            fault = f"{item[:40]!r} is not of the form word/TAG, as the other tokens are."
            raise line_error(path, number, fault)
        tokens.append(Token(number, [match[1], match[2]]))
    return tokens
