"""Each word's usual tag, as a feature that is no more reliable in training than afterwards."""

import numpy as np

from learners.structured.layout import Hashes
from learners.table import Indices

UNKNOWN = 2**16 - 1  # Above every tag.
PARTS = 10


def usual_tags(words: Hashes, tags: Indices) -> Hashes:
    """A row of the distinct words, sorted, and a row of their commonest tags."""
    pairs, counts = np.unique(words << 16 | tags.astype(np.uint64), return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs >> 16))]
    distinct, firsts = np.unique(pairs >> 16, return_index=True)
    return np.array([distinct, pairs[firsts] & UNKNOWN])


def look_up(lexicon: Hashes, words: Hashes) -> Hashes:
    known, tags = np.append(lexicon, np.array([[2**32], [UNKNOWN]], np.uint64), axis=1)
    places = np.searchsorted(known, words)
    return np.where(known[places] == words, tags[places], UNKNOWN)


def jackknifed_tags(words: Hashes, tags: Indices, bounds: Indices) -> Hashes:
    """Each word's usual tag in the other parts of the corpus, so that rare words look unknown."""
    parts = np.repeat(np.arange(len(bounds)) * PARTS // len(bounds), bounds[:, 1] - bounds[:, 0])
    usual = np.empty_like(words)
    for part in range(PARTS):
        inside = parts == part
        usual[inside] = look_up(usual_tags(words[~inside], tags[~inside]), words[inside])
    return usual
