"""Rows for tagging known and unknown words, with the features of a memory-based tagger."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from gaopt.datasets.corpora.parts import lot
from gaopt.datasets.corpora.rows import PADDING, Row
from gaopt.datasets.corpora.tagged import Document, Sentence

UNKNOWN = "UNK"
RAREST_TAG_PERCENT = 5
SUFFIX_LETTERS = 3


def ambiguity_classes(documents: Iterable[Document]) -> dict[str, str]:
    """Map each word to its usual tags, commonest first: `NN|VB`.

    Build this from documents that yield no rows, or a row's own tag would be among its features.
    """
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        for sentence in document.sentences:
            for word, tag in sentence:
                counts[word][tag] += 1
    return {word: _ambiguity_class(tags) for word, tags in counts.items()}


def _ambiguity_class(counts: Counter[str]) -> str:
    commonest, *others = sorted(counts, key=lambda tag: (-counts[tag], tag))
    usual = (tag for tag in others if 100 * counts[tag] >= RAREST_TAG_PERCENT * counts.total())
    return "|".join((commonest, *usual))


def tagging_rows(
    documents: list[Document], lexicon: Mapping[str, str], known: bool, limit: int | None = None
) -> list[Row]:
    """Return a row for each word that is in `lexicon` or, unless `known`, each that is not.

    With a `limit`, the rows are a fixed sample that holds every smaller one. They stay in corpus
    order, so that folds of consecutive rows keep documents together.
    """
    places = [
        (f"{document.name}:{number}:{position}", sentence, position)
        for document in documents
        for number, sentence in enumerate(document.sentences)
        for position, (word, _) in enumerate(sentence)
        if (word in lexicon) == known
    ]
    if limit is not None:
        drawn = sorted(range(len(places)), key=lambda index: lot(places[index][0]))[:limit]
        places = [places[index] for index in sorted(drawn)]
    return [_row(sentence, position, lexicon) for _, sentence, position in places]


def _row(sentence: Sentence, position: int, lexicon: Mapping[str, str]) -> Row:
    word, tag = sentence[position]
    # Going left to right, a tagger has tags behind it and only the lexicon for what lies ahead.
    left = (sentence[at][1] if at >= 0 else PADDING for at in (position - 2, position - 1))
    right = (
        lexicon.get(sentence[at][0], UNKNOWN) if at < len(sentence) else PADDING
        for at in (position + 1, position + 2)
    )
    entry = (word, lexicon[word]) if word in lexicon else ()
    letters = word[-SUFFIX_LETTERS:].rjust(SUFFIX_LETTERS, PADDING)
    flags = ("1" if flag else "0" for flag in ("-" in word, word[0].isupper()))
    return (*entry, *left, *right, *letters, *flags, tag)
