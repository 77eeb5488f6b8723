"""Bare words, one on each line, and how to tell them from plain text."""

from collections.abc import Sequence
from pathlib import Path

from gaopt.datasets.sentences.column_files import cut_endless
from gaopt.datasets.sentences.sentence import Corpus, Sentence, Token, is_blank
from gaopt.datasets.sources import Report

_SINGLE_SHARE = 0.9  # Some words hold a space.
_LONGEST_MEAN = 12  # Lines of a script without spaces are longer.


def looks_like_words(lines: Sequence[str]) -> bool:
    """Whether nearly all of several lines hold one short word, before any tab."""
    words = [_word(line) for line in lines if _is_token(line)]
    if len(words) < 2 or sum(map(len, words)) > _LONGEST_MEAN * len(words):
        return False
    return sum(" " not in word for word in words) >= _SINGLE_SHARE * len(words)


def listed_words(path: Path, lines: list[str], report: Report) -> list[Sentence]:
    """A blank line ends a sentence. What follows a word after a tab is not read."""
    sentences: list[list[Token]] = [[]]
    for number, line in enumerate(lines):
        if is_blank(line):
            sentences.append([])
        elif _is_token(line):
            sentences[-1].append(Token(number, [_word(line)]))
    notes: list[str] = []
    corpus = Corpus(path, lines, list(filter(None, sentences)), 1)
    corpus = cut_endless(corpus, 0, True, notes.append)
    for line in corpus.description("a word on each line"), *notes:
        report(line)
    return corpus.pick({"word": 0}, None)


def _is_token(line: str) -> bool:
    return not is_blank(line) and not (line.startswith("# ") and line[2:].strip())


def _word(line: str) -> str:
    return line.strip().partition("\t")[0].strip()
