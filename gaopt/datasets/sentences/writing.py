"""Sentences as text again, with what a tagger or a parser made of them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from gaopt.datasets.sentences import conll
from gaopt.datasets.sentences.conll import DEPREL, DEPS, HEAD, ID, LEMMA, MISC, WIDTH
from gaopt.datasets.sentences.sentence import ABSENT, SLASH, Origin, Sentence, Slot, is_blank
from gaopt.datasets.sentences.slashed import retagged

Columns = Mapping[str, Sequence[Any]]
Tree = Sequence[tuple[Any, ...]]  # Each word's head and relation, and perhaps its certainty.
# The standard cells of each word, multiword token and empty node, by its place among the lines.
Rows = dict[int, list[str]]
CONFIDENCE = Slot(MISC, "Confidence")


def with_tags(sentences: Iterable[Columns], tags: Iterable[Sequence[str]]) -> str:
    """A column file with one more column, or else the same text with its tags filled in."""
    written: list[str] = []
    for sentence, predicted in zip(sentences, tags, strict=True):
        origin = sentence.origin if isinstance(sentence, Sentence) else _as_columns(sentence)
        if origin.separator == SLASH:
            written += _slashed(origin, predicted)
            continue
        if written and not is_blank(written[-1]):
            written.append("")
        if origin.slot is None:
            lines = list(origin.lines)
            for place, tag in zip(origin.tokens, predicted, strict=True):
                lines[place] = lines[place].rstrip(" \t") + origin.separator + tag
        else:
            rows = _rows(origin)
            for place, tag in zip(origin.tokens, predicted, strict=True):
                _fill(rows[place], origin.slot, tag)
            lines = _conll_lines(origin, rows, [origin.slot.place], not written)
        written += lines
    return "".join(f"{line}\n" for line in written)


def with_trees(sentences: Iterable[Columns], trees: Iterable[Tree]) -> str:
    """CoNLL-U with these trees, and with nothing left of any that the input had."""
    origins = [_as_conll(sentence) for sentence in sentences]
    rows = list(map(_rows, origins))
    # An empty node is valid only in an enhanced graph, which all sentences of a file have, or none.
    enhanced = any(_is_empty_node(row) for own in rows for row in own.values())
    written: list[str] = []
    for origin, own, tree in zip(origins, rows, trees, strict=True):
        _attach(own, origin.tokens, tree, enhanced)
        filled = _filled([ID, HEAD, DEPREL], len(tree[0]) if tree else 0)
        written += _conll_lines(origin, own, filled, not written)
    return "".join(f"{line}\n" for line in written)


def with_annotation(sentences: Iterable[Columns]) -> str:
    """CoNLL-U with all these columns, and with no annotation left of the input's but MISC."""
    written: list[str] = []
    for sentence in sentences:
        origin = _as_conll(sentence)
        rows = {place: row for place, row in _rows(origin).items() if not _is_empty_node(row)}
        names = [name for name in ("head", "deprel", "confidence") if name in sentence]
        _attach(
            rows, origin.tokens, list(zip(*map(sentence.__getitem__, names), strict=True)), False
        )
        for row in rows.values():
            row[LEMMA:HEAD] = [ABSENT] * (HEAD - LEMMA)
        tags = zip(*(sentence[name] for name in ("lemma", "upos", "xpos", "feats")), strict=True)
        for place, cells in zip(origin.tokens, tags, strict=True):
            rows[place][LEMMA:HEAD] = cells
        written += _conll_lines(origin, rows, _filled(range(DEPS), len(names)), not written)
    return "".join(f"{line}\n" for line in written)


def _filled(places: Iterable[int], arc_size: int) -> list[int]:
    """With MISC, if each arc comes with its certainty."""
    return [*places, MISC] if arc_size > 2 else [*places]


def _slashed(origin: Origin, tags: Sequence[str]) -> list[str]:
    lines = list(origin.lines)
    for place, own in groupby(zip(origin.tokens, tags, strict=True), lambda pair: pair[0]):
        lines[place] = retagged(lines[place], [tag for _, tag in own])
    return lines


def _fill(row: list[str], slot: Slot, tag: str) -> None:
    if slot.key is None:
        row[slot.place] = tag
        return
    items = [] if row[slot.place] == ABSENT else row[slot.place].split("|")
    keys = [item.partition("=")[0] for item in items]
    at = keys.index(slot.key) if slot.key in keys else len(items)
    items[at : at + 1] = [] if tag == ABSENT else [f"{slot.key}={tag}"]
    row[slot.place] = "|".join(items) or ABSENT


def _attach(rows: Rows, words: Sequence[int], tree: Tree, enhanced: bool) -> None:
    root = next((word for word, (head, *_) in enumerate(tree, 1) if head == 0), 0)
    for row in rows.values():
        # CoNLL-X ends in a second head and relation, where CoNLL-U has DEPS and MISC.
        if row[DEPS].isdecimal() or row[MISC] == row[DEPREL]:
            row[MISC] = ABSENT
        row[HEAD:MISC] = ABSENT, ABSENT, f"{root}:dep" if _is_empty_node(row) else ABSENT
    for number, (place, (head, relation, *certainty)) in enumerate(
        zip(words, tree, strict=True), 1
    ):
        rows[place][ID] = str(number)  # CoNLL-U Plus may have come without.
        rows[place][HEAD:MISC] = str(head), relation, f"{head}:{relation}" if enhanced else ABSENT
        # One that the input has is about another tree.
        _fill(rows[place], CONFIDENCE, f"{certainty[0]:.2f}" if certainty else ABSENT)


def _is_empty_node(row: list[str]) -> bool:
    return "." in row[ID]


def _rows(origin: Origin) -> Rows:
    rows = {}
    for place, line in enumerate(origin.lines):
        if not is_blank(line) and not _is_comment(line):
            cells = [cell or ABSENT for cell in conll.standard_cells(line, origin.fields)]
            rows[place] = cells if origin.fields else (cells + [ABSENT] * WIDTH)[:WIDTH]
    return rows


def _conll_lines(origin: Origin, rows: Rows, filled: Sequence[int], is_first: bool) -> list[str]:
    """CoNLL-U Plus keeps its own order of columns, and gains any of the `filled` that it lacks."""
    comments = [line.lstrip() for line in origin.lines if _is_comment(line)]
    if not origin.fields:
        return [*comments, *map("\t".join, rows.values()), ""]
    standard = [*conll.FIELDS, *conll.added_fields(origin.fields)]
    fields = list(dict.fromkeys([*origin.fields, *(standard[place] for place in filled)]))
    places = [standard.index(field) for field in fields]
    comments = [line for line in comments if not conll.HEADER.match(line)]
    if is_first:
        comments.insert(0, f"# global.columns = {' '.join(fields)}")
    return [*comments, *("\t".join(row[at] for at in places) for row in rows.values()), ""]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _as_columns(sentence: Columns) -> Origin:
    names = sorted(sentence, key=lambda name: (name != "word", name == "tag"))
    return _made_up(sentence[name] for name in names)


def _as_conll(sentence: Columns) -> Origin:
    if isinstance(sentence, Sentence) and sentence.origin.slot is not None:
        return sentence.origin
    size = len(sentence["word"])
    fields = (sentence.get(name, [ABSENT] * size) for name in conll.INPUTS)
    return _made_up([range(1, size + 1), *fields])


def _made_up(columns: Iterable[Sequence[object]]) -> Origin:
    lines = ["\t".join(map(str, cells)) for cells in zip(*columns, strict=True)]
    return Origin([*lines, ""], list(range(len(lines))))
