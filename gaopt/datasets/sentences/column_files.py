"""Reading files with a token on each line and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from gaopt.datasets.sentences.sentence import Corpus, Token, is_blank
from gaopt.text import counted

_DOCUMENT_START = "-DOCSTART-"
_METADATA = re.compile(r"# +(new(doc|par)\b|[\w.-]+ =( |$))")
_GAP = re.compile(r"[ \t]+")  # Not `str.split`: a no-break space is part of a word.


def cut_columns(path: Path, lines: list[str]) -> Corpus:
    separator, width = _shape(lines)
    sentences: list[list[Token]] = [[]]
    for number, line in enumerate(lines):
        if _ends_sentence(line):
            sentences.append([])
            continue
        cells = _cells(line, separator)
        if not _is_comment(line, separator, len(cells) == width, bool(sentences[-1])):
            sentences[-1].append(Token(number, cells))
    return Corpus(path, lines, list(filter(None, sentences)), width, separator)


def check_widths(corpus: Corpus, also_allowed: Collection[int] = ()) -> None:
    for token in corpus.tokens():
        if len(token.cells) != corpus.width and len(token.cells) not in also_allowed:
            gaps = "tabs" if corpus.separator == "\t" else "spaces"
            raise corpus.error(
                token,
                f"{counted(len(token.cells), 'column')}, where most lines have {corpus.width}. "
                f"A line holds one token, with {gaps} between its columns.",
            )


def is_numbered(corpus: Corpus) -> bool:
    """Whether the first column only counts the tokens, in most sentences."""
    columns = ([token.cells[0] for token in tokens] for tokens in corpus.sentences)
    counting = sum(
        any(all(cell == str(n) for n, cell in enumerate(column, first)) for first in (0, 1))
        for column in columns
    )
    return corpus.width > 1 and 2 * counting > len(corpus.sentences)


def _shape(lines: list[str]) -> tuple[str, int]:
    """The separator and the number of columns, by the vote of the lines that are surely tokens."""
    filled = [line for line in lines if not _ends_sentence(line)]
    sure = [line for line in filled if not line.startswith("#")]
    sure = sure or [line for line in filled if not _METADATA.match(line)]
    separator = "\t" if 2 * sum("\t" in line for line in sure) >= len(sure) else " "
    widths = Counter(len(_cells(line, separator)) for line in sure)
    width = max(widths, key=widths.__getitem__, default=1)
    # In a list of bare words, a space is part of a word.
    return separator if width > 1 else "\t", width


def _ends_sentence(line: str) -> bool:
    return is_blank(line) or line.startswith(_DOCUMENT_START)


def _cells(line: str, separator: str) -> list[str]:
    if separator == "\t":
        return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
    return _GAP.split(line.strip(" \t"))


def _is_comment(line: str, separator: str, fits: bool, inside_sentence: bool) -> bool:
    """A line that starts with # is a token wherever it can be one, as hashtags are."""
    if not line.startswith("#"):
        return False
    if separator == "\t" and "\t" not in line and line.rstrip().startswith("# "):
        return True
    could_be_token = fits or (separator == "\t" and "\t" in line)
    return not inside_sentence and (not could_be_token or bool(_METADATA.match(line)))
