"""How a sentence is written: its tokens, the words that they stand for, and the spaces between."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gaopt.datasets.sentences import conll
from gaopt.datasets.sentences.conll import FORM, ID, MISC, WIDTH
from gaopt.datasets.sentences.sentence import ABSENT, Origin, Sentence, Slot, is_blank, normal

NO_SPACE = "SpaceAfter=No"
NEW_PARAGRAPH = "# newpar"


class Written(NamedTuple):
    """One token."""

    form: str
    words: tuple[str, ...]  # Several for a multiword token, such as du for de and le.
    is_glued: bool  # No space follows it.


def tokens_of(sentence: Mapping[str, Sequence[Any]]) -> list[Written]:
    """As its lines of CoNLL-U have them. Any other sentence has a space after each word."""
    words = sentence["word"]
    if not isinstance(sentence, Sentence) or sentence.origin.slot is None:
        return [Written(word, (word,), False) for word in words]
    origin, tokens = sentence.origin, []
    places, done = set(origin.tokens), 0  # So many of its words are in a token.
    number = 0
    for place, line in enumerate(origin.lines):
        if is_blank(line) or line.lstrip().startswith("#"):
            continue
        cells = conll.standard_cells(line, origin.fields) + [ABSENT] * WIDTH
        last = cells[ID].partition("-")[2]
        number += place in places
        end = min(int(last), len(words)) if conll.NUMBER.fullmatch(last) else number
        if end > done:
            is_glued = NO_SPACE in cells[MISC].split("|")
            tokens.append(Written(normal(cells[FORM]), tuple(words[done:end]), is_glued))
            done = end
    return tokens


def opens_paragraph(sentence: Mapping[str, Sequence[Any]]) -> bool:
    """Whether a comment says so, or that it opens a document."""
    lines = sentence.origin.lines if isinstance(sentence, Sentence) else []
    return any(line.startswith((NEW_PARAGRAPH, "# newdoc")) for line in lines)


def as_sentence(tokens: Sequence[Written], number: int, is_first: bool) -> Sentence:
    """Bare words, with their lines of CoNLL-U. `is_first` if it opens a paragraph."""
    text = "".join(token.form if token.is_glued else f"{token.form} " for token in tokens)
    lines = [NEW_PARAGRAPH] if is_first else []
    lines += [f"# sent_id = {number}", f"# text = {text.rstrip()}"]
    words: list[str] = []
    places = []

    def add(name: object, form: str, is_glued: bool) -> None:
        blanks = [ABSENT] * (MISC - FORM - 1)
        lines.append("\t".join([str(name), form, *blanks, NO_SPACE if is_glued else ABSENT]))

    for token in tokens:
        if has_parts := len(token.words) > 1:
            add(f"{len(words) + 1}-{len(words) + len(token.words)}", token.form, token.is_glued)
        for word in token.words:
            words.append(word)
            places.append(len(lines))
            add(len(words), word, token.is_glued and not has_parts)
    return Sentence({"word": words}, Origin([*lines, ""], places, slot=Slot(conll.UPOS)))
