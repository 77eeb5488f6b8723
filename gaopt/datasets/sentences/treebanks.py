"""Reading CoNLL-U, CoNLL-U Plus and CoNLL-X files."""

from pathlib import Path

from gaopt.datasets.sentences import conll
from gaopt.datasets.sentences.conll import DEPREL, FEATS, HEAD, ID, WIDTH
from gaopt.datasets.sentences.sentence import (
    ABSENT,
    Corpus,
    Sentence,
    Slot,
    Token,
    check_tree,
    is_blank,
    line_error,
    normal,
)
from gaopt.datasets.sources import Report
from gaopt.text import counted

WIDTHS = range(FEATS + 1, WIDTH + 1)  # CoNLL-X text that awaits parsing has only six columns.


def cut_treebank(path: Path, lines: list[str]) -> Corpus:
    """Its tokens have their cells in the standard order, whatever order a header declares."""
    sentences: list[list[Token]] = [[]]
    width, fields = 0, conll.declared_fields(lines)
    for number, line in enumerate(lines):
        if is_blank(line):
            sentences.append([])
        elif conll.HEADER.match(line) and conll.declared_fields([line]) != fields:
            raise line_error(path, number, "these columns are not those that the file began with.")
        elif conll.is_word(line, fields):
            cells, due = conll.standard_cells(line, fields), len(sentences[-1]) + 1
            if fields and "ID" not in fields:
                cells[ID] = str(due)
            count = len(conll.cells(line)) if fields else len(cells)
            if fault := _width_fault(count, width, fields) or _number_fault(cells[ID], due):
                raise line_error(path, number, fault)
            width = len(cells)
            sentences[-1].append(Token(number, cells))
    return Corpus(path, lines, list(filter(None, sentences)), width, fields=fields)


def _width_fault(count: int, width: int, fields: tuple[str, ...]) -> str | None:
    if fields:
        fits, wanted = count == len(fields), f"global.columns names {len(fields)}"
    elif width:
        fits, wanted = count == width, f"the words before it have {width}"
    else:
        fits, wanted = count in WIDTHS, f"CoNLL-U has {WIDTH}"
    if fits:
        return None
    return f"{counted(count, 'column')}, where {wanted}. Tabs separate the columns."


def _number_fault(number: str, due: int) -> str | None:
    if number == str(due):
        return None
    hint = " Is a blank line missing before it?" if number == "1" else ""
    return f"the word's number is {number[:40]!r}, where {due} is due.{hint}"


def kind_of(corpus: Corpus) -> str:
    if corpus.fields:
        return "CoNLL-U Plus"
    is_old = corpus.width < WIDTH or next(corpus.tokens()).cells[conll.DEPS].isdecimal()
    return "CoNLL-X" if is_old else "CoNLL-U"


def left_out(corpus: Corpus, n_kept: int, lacking: str) -> str:
    """The note on a file that is partly annotated."""
    total = len(corpus.sentences)
    return (
        f"Left out {total - n_kept:,} of the {total:,} sentences of {corpus.path}, in which a word "
        f"has {ABSENT} for {lacking}."
    )


def tree_sentences(corpus: Corpus, labelled: bool, report: Report) -> list[Sentence]:
    """If they are to be `labelled`, only those with a whole tree."""
    sentences = corpus.pick(conll.INPUTS, Slot(conll.UPOS))
    if not labelled:
        report(corpus.description(kind_of(corpus)))
        return sentences
    if corpus.width <= DEPREL:
        fault = f"{corpus.width} columns, but heads and relations belong in columns 7 and 8."
        raise corpus.error(next(corpus.tokens()), fault)
    pairs = list(zip(sentences, corpus.sentences, strict=True))
    # If no tree is whole, the first gap is reported as a fault.
    whole = [(sentence, tokens) for sentence, tokens in pairs if _is_whole(tokens)] or pairs
    for sentence, tokens in whole:
        sentence["head"], sentence["deprel"] = _tree(corpus, tokens)
    report(corpus.description(kind_of(corpus)))
    if len(whole) < len(pairs):
        report(left_out(corpus, len(whole), "a head or a relation"))
    if forests := sum(sentence["head"].count(0) > 1 for sentence, _ in whole):
        report(
            f"{corpus.path} has several roots in {counted(forests, 'sentence')}. A parser learns "
            "that too, though Universal Dependencies allows only one."
        )
    return [sentence for sentence, _ in whole]


def _is_whole(tokens: list[Token]) -> bool:
    return not any(ABSENT in (token.cells[HEAD], token.cells[DEPREL]) for token in tokens)


def _tree(corpus: Corpus, tokens: list[Token]) -> tuple[list[int], list[str]]:
    for token in tokens:
        if not conll.NUMBER.fullmatch(head := token.cells[HEAD]):
            fault = f"the head, in column 7, is {head[:40]!r} and not a word's number."
            fault += " A corpus without trees is for --task tag." if head == ABSENT else ""
            raise corpus.error(token, fault)
    heads = [int(token.cells[HEAD]) for token in tokens]
    relations = [normal(token.cells[DEPREL]) for token in tokens]
    check_tree(heads, relations, lambda place, fault: corpus.error(tokens[place], fault))
    return heads, relations
