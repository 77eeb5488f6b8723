"""Sentences as text again, with what a tagger or a parser made of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gaopt.datasets.sentences import conll
from gaopt.datasets.sentences.conll import DEPREL, DEPS, HEAD, MISC, WIDTH
from gaopt.datasets.sentences.sentence import ABSENT, Origin, Sentence, is_blank

Columns = Mapping[str, Sequence[Any]]
Tree = Sequence[tuple[int, str]]  # Each word's head and relation.


def with_tags(sentences: Iterable[Columns], tags: Iterable[Sequence[str]]) -> str:
    """A column file with one more column, or CoNLL-U with its target column filled in."""
    written: list[str] = []
    for sentence, predicted in zip(sentences, tags, strict=True):
        if written and not is_blank(written[-1]):
            written.append("")
        origin = sentence.origin if isinstance(sentence, Sentence) else _as_columns(sentence)
        if origin.conll_tag is None:
            lines = list(origin.lines)
            for place, tag in zip(origin.tokens, predicted, strict=True):
                lines[place] = lines[place].rstrip(" \t") + origin.separator + tag
        else:
            rows = _rows(origin)
            for place, tag in zip(origin.tokens, predicted, strict=True):
                rows[place][origin.conll_tag] = tag
            lines = _conll_lines(origin, rows)
        written += lines
    return "".join(f"{line}\n" for line in written)


def with_trees(sentences: Iterable[Columns], trees: Iterable[Tree]) -> str:
    """CoNLL-U with these trees, and with nothing left of any that the input had."""
    origins = [_as_conll(sentence) for sentence in sentences]
    # An empty node is valid only in an enhanced graph, which all sentences of a file have, or none.
    enhanced = any(conll.EMPTY_NODE.match(line) for origin in origins for line in origin.lines)
    return "".join(
        f"{line}\n"
        for origin, tree in zip(origins, trees, strict=True)
        for line in _parsed(origin, tree, enhanced)
    )


def _parsed(origin: Origin, tree: Tree, enhanced: bool) -> list[str]:
    rows = _rows(origin)
    root = next((word for word, (head, _) in enumerate(tree, 1) if head == 0), 0)
    for place, row in rows.items():
        # CoNLL-X ends in a second head and relation, where CoNLL-U has DEPS and MISC.
        if row[DEPS].isdecimal() or row[MISC] == row[DEPREL]:
            row[MISC] = ABSENT
        is_empty_node = conll.EMPTY_NODE.match(origin.lines[place])
        row[HEAD:MISC] = ABSENT, ABSENT, f"{root}:dep" if is_empty_node else ABSENT
    for place, (head, relation) in zip(origin.tokens, tree, strict=True):
        rows[place][HEAD:MISC] = str(head), relation, f"{head}:{relation}" if enhanced else ABSENT
    return _conll_lines(origin, rows)


def _rows(origin: Origin) -> dict[int, list[str]]:
    """The ten cells of each word, multiword token and empty node, by its place among the lines."""
    return {
        place: ([cell or ABSENT for cell in conll.cells(line)] + [ABSENT] * WIDTH)[:WIDTH]
        for place, line in enumerate(origin.lines)
        if not is_blank(line) and not _is_comment(line)
    }


def _conll_lines(origin: Origin, rows: dict[int, list[str]]) -> list[str]:
    comments = [line.lstrip() for line in origin.lines if _is_comment(line)]
    return [*comments, *map("\t".join, rows.values()), ""]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _as_columns(sentence: Columns) -> Origin:
    names = sorted(sentence, key=lambda name: (name != "word", name == "tag"))
    return _made_up(sentence[name] for name in names)


def _as_conll(sentence: Columns) -> Origin:
    if isinstance(sentence, Sentence) and sentence.origin.conll_tag is not None:
        return sentence.origin
    size = len(sentence["word"])
    fields = (sentence.get(name, [ABSENT] * size) for name in conll.INPUTS)
    return _made_up([range(1, size + 1), *fields])


def _made_up(columns: Iterable[Sequence[object]]) -> Origin:
    lines = ["\t".join(map(str, cells)) for cells in zip(*columns, strict=True)]
    return Origin([*lines, ""], list(range(len(lines))))
