"""Reading files with a token on each line and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from gaopt.datasets.sentences.sentence import ABSENT, MAX_TOKENS, Corpus, Token, is_blank
from gaopt.datasets.sources import Report
from gaopt.text import counted

_DOCUMENT_START = "-DOCSTART-"
_METADATA = re.compile(r"# +(new(doc|par)\b|[\w.-]+ =( |$))")
_GAP = re.compile(r"[ \t]+")  # Not `str.split`: a no-break space is part of a word.
_FULL_STOP = re.compile(r"[.!?…。！？؟।॥።]+")  # noqa: RUF001
_QUOTED = re.compile(r'"(.+)"')
_QUOTED_GAP = re.compile(r'""([ \t]+"")+')  # A blank line, from a program that quotes every cell.
_LONGEST_PIECE = 200


def cut_columns(
    path: Path, lines: list[str], bare_separator: str = "\t", spaces_in_word: int = 0
) -> Corpus:
    """The last two arguments are for a list of bare words, and come from the training file."""
    separator, width = _shape(sure := _sure_tokens(lines))
    most_spaces = max((len(_cells(line, " ")) - 1 for line in sure), default=0)
    if spaces_in_word and separator == " " and most_spaces <= spaces_in_word + 1:
        separator, width = "\t", 1
    elif width == 1 and not most_spaces:
        separator = bare_separator
    has_numbers = width > 2 and all(_cells(line, separator)[0].isdecimal() for line in sure)
    sentences: list[list[Token]] = [[]]
    for number, line in enumerate(lines):
        if _ends_sentence(line):
            sentences.append([])
            continue
        cells = _cells(line, separator)
        if has_numbers and line.startswith("#"):  # A token would start with its number.
            continue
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


def unquoted(corpus: Corpus) -> Corpus:
    """R and spreadsheets may put all cells of a column in quotes, which are then no content."""
    quoted = {
        place
        for place in range(corpus.width)
        if all(place < len(t.cells) and _QUOTED.fullmatch(t.cells[place]) for t in corpus.tokens())
    }
    if not quoted:
        return corpus

    def bare(token: Token) -> Token:
        cells = list(token.cells)
        for place in quoted:
            cells[place] = cells[place][1:-1].replace('""', '"').replace('\\"', '"')
        return Token(token.line, cells)

    return replace(corpus, sentences=[list(map(bare, tokens)) for tokens in corpus.sentences])


def fill_blank_words(corpus: Corpus, place: int, report: Report) -> Corpus:
    """Some tokenisers keep white space as a token. Its tag counts, and its line must stay."""
    blank = [token for token in corpus.tokens() if not token.cells[place]]
    if not blank or 2 * len(blank) > sum(map(len, corpus.sentences)):  # That is a wrong column.
        return corpus
    report(
        f"{corpus.path} has {counted(len(blank), 'token')} without a word, first on line "
        f"{blank[0].line + 1}. The word is read as {ABSENT}."
    )

    def filled(token: Token) -> Token:
        cells = list(token.cells)
        cells[place] = cells[place] or ABSENT
        return Token(token.line, cells)

    return replace(corpus, sentences=[list(map(filled, tokens)) for tokens in corpus.sentences])


def cut_endless(corpus: Corpus, place: int, is_training: bool, report: Report) -> Corpus:
    """Cut what lacks blank lines into sentences, by the words at `place`."""
    # A single sentence cannot be dealt into folds.
    limit = _LONGEST_PIECE if is_training and len(corpus.sentences) == 1 else MAX_TOKENS
    if all(len(tokens) <= limit for tokens in corpus.sentences):
        return corpus
    sentences: list[list[Token]] = []
    for tokens in corpus.sentences:
        sentences.append([])
        for token in tokens:
            sentences[-1].append(token)
            is_end = (
                _FULL_STOP.fullmatch(token.cells[place]) or len(sentences[-1]) == _LONGEST_PIECE
            )
            if is_end and len(tokens) > limit:
                sentences.append([])
    report(
        f"{corpus.path} lacks blank lines between its sentences. It is cut after each full stop, "
        f"question mark or exclamation mark, or else after {_LONGEST_PIECE} tokens."
    )
    return replace(corpus, sentences=list(filter(None, sentences)))


def _sure_tokens(lines: list[str]) -> list[str]:
    filled = [line for line in lines if not _ends_sentence(line)]
    sure = [line for line in filled if not line.startswith("#")]
    return sure or [line for line in filled if not _METADATA.match(line)]


def _shape(sure: list[str]) -> tuple[str, int]:
    """The separator and the number of columns, by the vote of the lines that are surely tokens."""
    tabbed = sum("\t" in line.rstrip(" \t") for line in sure)
    separator = "\t" if 2 * tabbed >= len(sure) else " "
    widths = Counter(len(_cells(line, separator)) for line in sure)
    width = max(widths, key=widths.__getitem__, default=1)
    # In a list of bare words, a space is part of a word.
    return separator if width > 1 else "\t", width


def _ends_sentence(line: str) -> bool:
    return is_blank(line) or line.startswith(_DOCUMENT_START) or bool(_QUOTED_GAP.fullmatch(line))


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
