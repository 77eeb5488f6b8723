"""Divides a tagged corpus, by whole documents, among a lexicon, training rows and test rows."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gaopt.datasets.corpora.tagged import Document, Sentence
from gaopt.errors import GaoptError

SHARES = (0.5, 0.3, 0.2)
# A document with more than this share of the tokens would upset the division, so it is cut.
LARGEST_DOCUMENT = 0.1
PIECE = 0.02


class Parts(NamedTuple):
    lexicon: list[Document]
    train: list[Document]
    test: list[Document]


def lot(key: str) -> bytes:
    """A place in a shuffled order that is the same on every machine and in every version."""
    return hashlib.sha256(key.encode(errors="surrogateescape")).digest()


def divide(corpus: Iterable[Document]) -> Parts:
    """Give each document to the part that is furthest below its share of the tokens.

    Documents come genre by genre, so that every part gets some of each. A part keeps them in
    corpus order.
    """
    documents = list(_without_repeats(corpus))
    total = sum(document.n_tokens for document in documents)
    documents = [piece for document in documents for piece in _pieces(document, total)]
    if len(documents) < len(SHARES):
        raise GaoptError(
            "The corpus has too few different sentences to fill a lexicon, a training part and a "
            "test part. In word/TAG text, each sentence needs a line of its own."
        )
    sizes = [0] * len(SHARES)
    members: list[list[int]] = [[] for _ in SHARES]
    order = sorted((each.genre, lot(each.name), index) for index, each in enumerate(documents))
    for _, _, index in order:
        neediest = min(range(len(SHARES)), key=lambda part: sizes[part] / SHARES[part])
        sizes[neediest] += documents[index].n_tokens
        members[neediest].append(index)
    return Parts(*([documents[index] for index in sorted(part)] for part in members))


def _without_repeats(corpus: Iterable[Document]) -> Iterator[Document]:
    """A sentence that came twice could be learnt from one part and recited in another."""
    seen = set()
    for document in corpus:
        fresh = []
        for sentence in document.sentences:
            words = tuple(word for word, _ in sentence)
            if words not in seen:
                seen.add(words)
                fresh.append(sentence)
        if fresh:
            yield document._replace(sentences=fresh)


def _pieces(document: Document, corpus_tokens: int) -> list[Document]:
    """Cut a large document into runs of sentences, which keep a topic's rare words together."""
    if document.n_tokens <= LARGEST_DOCUMENT * corpus_tokens:
        return [document]
    runs: list[list[Sentence]] = [[]]
    size = 0
    for sentence in document.sentences:
        if size >= PIECE * corpus_tokens:
            runs.append([])
            size = 0
        runs[-1].append(sentence)
        size += len(sentence)
    return [
        document._replace(name=f"{document.name}#{number}", sentences=run)
        for number, run in enumerate(runs)
    ]
