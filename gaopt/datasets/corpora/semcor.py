"""Word-sense rows from SemCor: a window of words and tags around each use of a lemma."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from gaopt.datasets.corpora.rows import PADDING, Row
from gaopt.errors import GaoptError, unknown

# A sense key starts with WordNet's number for the word class; 5 is a satellite adjective.
WORD_CLASSES = {"1": "noun", "2": "verb", "3": "adjective", "4": "adverb", "5": "adjective"}
# The third part, brownv, has senses for verbs only.
FULLY_TAGGED_PARTS = ("brown1", "brown2")


class Token(NamedTuple):
    word: str
    tag: str
    lemma: str = ""
    sense: str = ""

    @property
    def word_class(self) -> str | None:
        """None unless the token is a plain use of its lemma, in exactly one sense."""
        # Names such as Fulton_County are filed under lemmas such as "location".
        if ";" in self.sense or ("_" in self.word and "_" not in self.lemma):
            return None
        return WORD_CLASSES.get(self.sense[:1])


Document = list[Token]


def read_semcor(folder: Path) -> Iterator[Document]:
    """Yield the documents of brown1 and brown2, from SemCor's XML edition."""
    files = [
        path
        for part in FULLY_TAGGED_PARTS
        for path in sorted(folder.glob(f"{part}/tagfiles/*.xml"))
    ]
    if not files:
        raise GaoptError(
            f"{folder} has no brown1/tagfiles/*.xml or brown2/tagfiles/*.xml. "
            "Give the unpacked folder of SemCor's XML edition, which NLTK distributes."
        )
    return map(_read_document, files)


def _read_document(path: Path) -> Document:
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        cause = ErrorString(error.code)
        raise GaoptError(f"{path}, line {error.position[0]}: bad XML ({cause}).") from error
    tokens = []
    for element in root.iter():
        word = (element.text or "").strip() or PADDING
        if element.tag == "punc":
            tokens.append(Token(word, word))
        elif element.tag == "wf":
            tag = element.get("pos") or PADDING
            tokens.append(Token(word, tag, element.get("lemma", ""), element.get("lexsn", "")))
    return tokens


def sense_rows(
    documents: Iterable[Document], lemma: str, word_class: str, window: int = 3
) -> list[Row]:
    """Return a row for each use of `lemma` in `word_class`, in corpus order, without repeats.

    A row holds word and tag of `window` tokens on each side, with lemma and tag in the middle,
    and ends in the sense key. The window crosses sentence edges, but not those of a document.
    """
    rows = []
    classes_by_lemma: dict[str, set[str]] = {}
    for tokens in documents:
        for position, token in enumerate(tokens):
            if found := token.word_class:
                classes_by_lemma.setdefault(token.lemma, set()).add(found)
                if (token.lemma, found) == (lemma, word_class):
                    rows.append(_window_row(tokens, position, window))
    if lemma not in classes_by_lemma:
        raise unknown("SemCor lemma", lemma, sorted(classes_by_lemma))
    if not rows:
        others = " and ".join(sorted(classes_by_lemma[lemma]))
        raise GaoptError(f"SemCor has {lemma!r} only as {others}, not as {word_class}.")
    return list(dict.fromkeys(rows))


def _window_row(tokens: Document, position: int, window: int) -> Row:
    target = tokens[position]
    values: list[str] = []
    for index in range(position - window, position + window + 1):
        if index == position:
            values += target.lemma, target.tag
        elif 0 <= index < len(tokens):
            values += tokens[index].word, tokens[index].tag
        else:
            values += PADDING, PADDING
    return (*values, f"{target.lemma}%{target.sense}")
