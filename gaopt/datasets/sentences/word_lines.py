"""Bare words, one on each line, and how to tell them from plain text."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from gaopt.datasets.sentences.column_files import cut_endless
from gaopt.datasets.sentences.conll import looks_like_conll
from gaopt.datasets.sentences.sentence import Corpus, Sentence, Token, is_blank
from gaopt.datasets.sentences.tokens import as_sentence, tokens_of
from gaopt.datasets.sentences.treebanks import WIDTHS
from gaopt.datasets.sources import Report

_SINGLE_SHARE = 0.9  # Some words hold a space.
_LONGEST_MEAN = 12  # Lines of a script without spaces are longer.
_SENTENCE = re.compile(r".*\w[.!?。]+")


def guessed_kind(lines: Sequence[str]) -> str:
    """`conllu`, `words` or `text`. Numbered verses are no CoNLL, and short sentences no words."""
    rows = [_cells(line) for line in lines if _is_token(line)]
    has_blanks = bool(rows) and (len(rows[0]) > 1 or "_" in rows[0][0].split())
    if has_blanks and looks_like_conll(lines, WIDTHS):
        return "conllu"
    words = _words(rows)
    if len(words) < 2 or sum(map(len, words)) > _LONGEST_MEAN * len(words):
        return "text"
    is_single = [not any(" " in cell for cell in row) for row in rows]
    is_sentence = [bool(_SENTENCE.fullmatch(word)) for word in words]
    return "words" if fmean(is_single) >= _SINGLE_SHARE and fmean(is_sentence) < 0.5 else "text"


def listed_words(path: Path, lines: list[str], report: Report) -> list[Sentence]:
    """A blank line ends a sentence. Other cells than the word's are not read."""
    words = iter(_words([_cells(line) for line in lines if _is_token(line)]))
    sentences: list[list[Token]] = [[]]
    for number, line in enumerate(lines):
        if is_blank(line):
            sentences.append([])
        elif _is_token(line):
            sentences[-1].append(Token(number, [next(words)]))
    notes: list[str] = []
    corpus = Corpus(path, lines, list(filter(None, sentences)), 1)
    corpus = cut_endless(corpus, 0, True, notes.append)
    for line in corpus.description("a word on each line"), *notes:
        report(line)
    return [
        as_sentence(tokens_of(sentence), number, False)
        for number, sentence in enumerate(corpus.pick({"word": 0}, None), 1)
    ]


def _is_token(line: str) -> bool:
    return not is_blank(line) and not (line.startswith("# ") and line[2:].strip())


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().split("\t")]


def _words(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first cells; or the second, if the first only number the words."""
    is_numbered = all(len(row) > 1 and row[0].isdecimal() for row in rows)
    return [row[1] if is_numbered else row[0] for row in rows]
