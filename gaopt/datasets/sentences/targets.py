"""Where a tagger's tag stands in CoNLL-U: in a column, or under one key of MISC."""

from collections.abc import Sequence
from dataclasses import replace

from gaopt.datasets.sentences import conll
from gaopt.datasets.sentences.conll import MISC, TAG_COLUMNS
from gaopt.datasets.sentences.schemes import OUTSIDE, are_span_tags, has_prefix
from gaopt.datasets.sentences.sentence import ABSENT, Corpus, Slot, Token
from gaopt.errors import unknown
from gaopt.text import listed

IN_MISC = "misc:"
_ENTITY_KEYS = ("NER", "NE", "ner")
_SPACING_KEYS = {"SpaceAfter", "SpacesAfter", "SpacesBefore", "SpacesInToken", "TokenRange"}


def slot_of(target: str, corpus: Corpus, must_exist: bool) -> Slot:
    """A column of CoNLL-U Plus that the file lacks becomes a key of MISC, unless it must exist."""
    if target in TAG_COLUMNS:
        return Slot(TAG_COLUMNS[target])
    if target.startswith(IN_MISC):
        return Slot(MISC, target.removeprefix(IN_MISC))
    added = conll.added_fields(corpus.fields)
    if target.upper() in added:
        return Slot(conll.WIDTH + added.index(target.upper()))
    if must_exist:
        raise unknown("target", target, [*TAG_COLUMNS, f"{IN_MISC}KEY", *added])
    return Slot(MISC, target)


def only_key(corpus: Corpus) -> str | None:
    """The target that a tag in MISC must mean; None if that column holds bare tags."""
    keys = _keys(corpus)
    if not keys:
        return None
    if len(telling := sorted(keys - _SPACING_KEYS)) != 1:
        fault = f"MISC has the keys {listed(sorted(keys))}. Choose one with --target {IN_MISC}KEY."
        raise corpus.error(next(corpus.tokens()), fault)
    return IN_MISC + telling[0]


def entity_target(corpus: Corpus, place: int, was_learned_there: bool) -> str | None:
    """Where entity tags go, if the column at `place` is one for word classes."""
    held = {token.cells[place] for token in corpus.tokens()} - {ABSENT, ""}
    if held == {OUTSIDE} or are_span_tags(held) or (was_learned_there and not held):
        return None
    keys = _keys(corpus)
    return IN_MISC + next((key for key in _ENTITY_KEYS if key in keys), _ENTITY_KEYS[0])


def with_bare_tags(corpus: Corpus, slot: Slot) -> Corpus:
    """The corpus with nothing but the tag in the slot's column, which must not be all gaps."""
    tags = [_tag(token.cells, slot) for token in corpus.tokens()]
    if not (given := set(tags) - {ABSENT}):
        fault = f"no word has a tag in {describe(slot, corpus)}. Choose another --target."
        raise corpus.error(next(corpus.tokens()), fault)
    if slot.place < MISC:
        return corpus
    # Files often mark only the words inside spans.
    gap = OUTSIDE if all(map(has_prefix, given - {OUTSIDE})) else ABSENT

    def bare(token: Token) -> Token:
        cells, tag = list(token.cells), _tag(token.cells, slot)
        cells[slot.place] = gap if tag == ABSENT else tag
        return Token(token.line, cells)

    return replace(corpus, sentences=[list(map(bare, tokens)) for tokens in corpus.sentences])


def describe(slot: Slot, corpus: Corpus) -> str:
    if slot.key:
        return f"MISC's {slot.key}"
    if corpus.fields:
        return f"column {[*conll.FIELDS, *conll.added_fields(corpus.fields)][slot.place]}"
    return f"column {slot.place + 1}"


def _tag(cells: Sequence[str], slot: Slot) -> str:
    cell = cells[slot.place] if slot.place < len(cells) else ABSENT
    return (conll.misc_values(cell).get(slot.key) if slot.key else cell) or ABSENT


def _keys(corpus: Corpus) -> set[str]:
    if corpus.width <= MISC:
        return set()
    return {key for token in corpus.tokens() for key in conll.misc_values(token.cells[MISC])}
