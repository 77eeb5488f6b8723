"""Cutting plain text into sentences, tokens and words, as a treebank does.

Text falls into pieces: runs of letters, runs of digits, web and e-mail addresses, and single other
characters. A tagger says of each piece whether a token or a sentence ends with it.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from gaopt.datasets.sentences.sentence import Sentence
from gaopt.datasets.sentences.tokens import Written, as_sentence, opens_paragraph, tokens_of
from learners.structured.models import Tagger
from learners.structured.perceptrons import PerceptronTagger
from learners.structured.words import Words

INSIDE, TOKEN, SENTENCE = "inside", "token", "sentence"
SPACE, NO_SPACE = "space", "none"  # What follows a piece.
RUN = 20  # So many sentences are learned from as one text, unless a paragraph ends sooner.
LONGEST_SENTENCE = 500  # Tokens. Text without any full stop is cut there.
UNSPACED = 0.05  # If more of the tokens end within a run of letters, every letter is a piece.
_CLOSING, _OPENING = set(".,;:!?)]}…"), set("([{")
_ADDRESS = re.compile(r"((?:https?://|www\.)[!-~]*[\w/]|\b[\w.+-]{1,64}@[\w.-]+\w)", re.ASCII)
TEMPLATES = """
after[0] after[-1]+after[0] after[0]+after[1] tag[-1] tag[-1]+after[0] tag[-1]+lower[0]+after[0]
lower[0]+after[0] lower[1]+after[0] lower[-1]+after[0] lower[2]+after[0] word[1]+after[0]
shape[0]+after[0] shape[1]+after[0] suffix2[0]+after[0] prefix2[1]+after[0] chunk[0]+lower[0]
shape[0]+shape[1]+after[0] shape[-1]+shape[0]+after[-1]+after[0] shape[1]+shape[2]+after[0]+after[1]
shape[-1]+shape[0]+shape[1]+after[-1]+after[0] shape[0]+shape[1]+shape[2]+after[0]+after[1]
lower[-1]+lower[0]+after[0] lower[0]+lower[1]+after[0] lower[1]+lower[2]+after[0]
lower[0]+shape[1]+after[0] shape[0]+lower[1]+after[0] shape[0]+lower[1]+lower[2]+after[0]
lower[-1]+lower[0]+lower[1] lower[-2]+lower[-1]+lower[0] size[-1]+shape[-1]+lower[0]+after[0]
size[0]+shape[0]+lower[1]+after[0] shape[-2]+shape[-1]+shape[0]+after[0] lower[0]+shape[2]+after[0]
"""

Paragraph = list[list[Written]]  # Its sentences.


@dataclass(frozen=True, eq=False)
class Cutter:
    """`splits` has the words of each token that is usually several."""

    tagger: Tagger
    splits: Mapping[str, Sequence[str]]
    by_letters: bool

    def cut(self, text: str) -> list[Sentence]:
        """A blank line ends a sentence. A single line break counts as a space."""
        blocks = re.split(r"\n\s*\n", unicodedata.normalize("NFC", text.removeprefix("\ufeff")))
        texts = filter(None, (" ".join(block.split()) for block in blocks))
        if not (paragraphs := [_pieces(each, self.by_letters) for each in texts]):
            return []
        sentences: list[Sentence] = []
        words = Words(paragraphs)
        answers = zip(paragraphs, self.tagger.predict(words), self.tagger.knows(words), strict=True)
        for pieces, tags, is_known in answers:
            tags = _with_strangers_apart(pieces["word"], is_known, [*tags[:-1], SENTENCE])
            for place, tokens in enumerate(self._sentences(pieces, tags)):
                sentences.append(as_sentence(tokens, len(sentences) + 1, place == 0))
        return sentences

    def _sentences(
        self, pieces: Mapping[str, Sequence[str]], tags: Sequence[str]
    ) -> Iterator[list[Written]]:
        tokens, form = [], ""
        for piece, after, tag in zip(pieces["word"], pieces["after"], tags, strict=True):
            form += piece
            if tag == INSIDE:
                form += " " if after == SPACE else ""
                continue
            tokens.append(Written(form, self._words(form), after == NO_SPACE))
            form = ""
            if tag == SENTENCE or len(tokens) == LONGEST_SENTENCE:
                yield tokens
                tokens = []

    def _words(self, token: str) -> tuple[str, ...]:
        if token in self.splits:
            return tuple(self.splits[token])
        if (words := self.splits.get(token.lower())) is None:
            return (token,)
        if token.isupper():
            return tuple(map(str.upper, words))
        return (words[0].capitalize(), *words[1:])


def _with_strangers_apart(
    pieces: Sequence[str], is_known: Sequence[bool], tags: list[str]
) -> list[str]:
    """Punctuation that the treebank lacks is a token of its own."""
    for place, piece in enumerate(pieces):
        if not is_known[place] and _kind(piece[0]) == "o":
            for end in range(max(0, place - 1), place + 1):
                tags[end] = TOKEN if tags[end] == INSIDE else tags[end]
    return tags


def learn_cutter(sentences: Sequence[Mapping[str, Sequence[Any]]], seed: int) -> Cutter:
    """From the text that these sentences of a treebank make."""
    written = list(map(tokens_of, sentences))
    if not any(token.is_glued for tokens in written for token in tokens):
        written = list(map(_spaced_as_usual, written))
    paragraphs: list[Paragraph] = []
    for sentence, tokens in zip(sentences, written, strict=True):
        if not paragraphs or len(paragraphs[-1]) == RUN or opens_paragraph(sentence):
            paragraphs.append([])
        paragraphs[-1].append(tokens)
    lessons = [_lesson(each, False) for each in paragraphs]
    n_cuts = sum(tag != INSIDE for lesson in lessons for tag in lesson["tag"])
    if by_letters := n_cuts < (1 - UNSPACED) * sum(map(len, written)):
        lessons = [_lesson(each, True) for each in paragraphs]
    tagger = PerceptronTagger("greedy", recall=0, random_state=seed)
    return Cutter(tagger.fit(Words(lessons), TEMPLATES.split()), _splits(written), by_letters)


def _spaced_as_usual(tokens: Sequence[Written]) -> list[Written]:
    """For a treebank that does not say where the spaces are."""
    following = [*(token.form for token in tokens[1:]), ""]
    return [
        token._replace(is_glued=token.form in _OPENING or then in _CLOSING)
        for token, then in zip(tokens, following, strict=True)
    ]


def _lesson(paragraph: Paragraph, by_letters: bool) -> dict[str, list[str]]:
    """Its pieces with their tags. Places count the characters that are no spaces."""
    text, ends, place = "", {}, 0
    for tokens in paragraph:
        for token in tokens:
            text += token.form if token.is_glued else f"{token.form} "
            place += len("".join(token.form.split()))
            ends[place] = TOKEN
        ends[place] = SENTENCE
    pieces = _pieces(" ".join(text.split()), by_letters)
    return pieces | {"tag": [ends.get(end, INSIDE) for end in accumulate(map(len, pieces["word"]))]}


def _pieces(text: str, by_letters: bool) -> dict[str, list[str]]:
    """Each with what follows it, its length, and the `chunk` between two spaces that it is in."""
    kinds = {ord(character): _kind(character) for character in set(text)}
    pattern = re.compile("d+|.m*" if by_letters else "[lm]+|d+|.m*")
    pieces: dict[str, list[str]] = {"word": [], "after": [], "chunk": []}
    for chunk in text.split():
        own = []
        for part in filter(None, _ADDRESS.split(chunk)):
            runs = pattern.finditer(part.translate(kinds))
            own += [part] if _ADDRESS.fullmatch(part) else [part[slice(*r.span())] for r in runs]
        pieces["word"] += own
        pieces["after"] += [*[NO_SPACE] * (len(own) - 1), SPACE]
        pieces["chunk"] += [chunk.lower()[:40]] * len(own)
    return pieces | {"size": [str(min(len(piece), 5)) for piece in pieces["word"]]}


def _kind(character: str) -> str:
    """A letter, a digit, a mark or joiner that belongs to what it follows, or any other."""
    category = unicodedata.category(character)
    return {"L": "l", "N": "d", "M": "m"}.get(category[0], "m" if category == "Cf" else "o")


def _splits(written: Sequence[Sequence[Written]]) -> dict[str, list[str]]:
    readings: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for tokens in written:
        for token in tokens:
            readings[token.form][token.words] += 1
    usual = {form: counts.most_common(1)[0][0] for form, counts in readings.items()}
    # A token that stays whole is listed too if its lower case does not, as with a name.
    return {
        form: list(words)
        for form, words in usual.items()
        if len(words) > 1 or len(usual.get(form.lower(), ())) > 1
    }
