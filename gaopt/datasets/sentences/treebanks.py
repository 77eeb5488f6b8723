"""Reading CoNLL-U and CoNLL-X files."""

from pathlib import Path

from gaopt.datasets.sentences import conll
from gaopt.datasets.sentences.conll import DEPREL, FEATS, HEAD, ID, WIDTH
from gaopt.datasets.sentences.sentence import (
    Corpus,
    Sentence,
    Token,
    check_tree,
    is_blank,
    line_error,
    normal,
)
from gaopt.text import counted

WIDTHS = range(FEATS + 1, WIDTH + 1)  # CoNLL-X text that awaits parsing has only six columns.


def cut_treebank(path: Path, lines: list[str]) -> Corpus:
    sentences: list[list[Token]] = [[]]
    width = 0
    for number, line in enumerate(lines):
        if is_blank(line):
            sentences.append([])
        elif not conll.NOT_A_WORD.match(line.lstrip()):
            cells = conll.cells(line)
            if fault := _fault(cells, width, len(sentences[-1]) + 1):
                raise line_error(path, number, fault)
            width = len(cells)
            sentences[-1].append(Token(number, cells))
    return Corpus(path, lines, list(filter(None, sentences)), width)


def _fault(cells: list[str], width: int, due: int) -> str | None:
    if len(cells) not in ((width,) if width else WIDTHS):
        wanted = f"the words before it have {width}" if width else f"CoNLL-U has {WIDTH}"
        return f"{counted(len(cells), 'column')}, where {wanted}. Tabs separate the columns."
    if cells[ID] != str(due):
        hint = " Is a blank line missing before it?" if cells[ID] == "1" else ""
        return f"the word's number is {cells[ID][:40]!r}, where {due} is due.{hint}"
    return None


def tree_sentences(corpus: Corpus, labelled: bool) -> list[Sentence]:
    sentences = corpus.pick(conll.INPUTS, conll.UPOS)
    if labelled:
        if corpus.width <= DEPREL:
            fault = f"{corpus.width} columns, but heads and relations belong in columns 7 and 8."
            raise corpus.error(next(corpus.tokens()), fault)
        for sentence, tokens in zip(sentences, corpus.sentences, strict=True):
            sentence["head"], sentence["deprel"] = _tree(corpus, tokens)
    return sentences


def _tree(corpus: Corpus, tokens: list[Token]) -> tuple[list[int], list[str]]:
    for token in tokens:
        if not conll.NUMBER.fullmatch(head := token.cells[HEAD]):
            fault = f"the head, in column 7, is {head[:40]!r} and not a word's number."
            raise corpus.error(token, fault)
    heads = [int(token.cells[HEAD]) for token in tokens]
    relations = [normal(token.cells[DEPREL]) for token in tokens]
    check_tree(heads, relations, lambda place, fault: corpus.error(tokens[place], fault))
    return heads, relations
