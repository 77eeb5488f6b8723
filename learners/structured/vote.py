"""Parsers that vote on each arc, and the one tree that has the most votes."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from learners.structured.models import VARIANTS, SentenceModel
from learners.structured.words import Words
from learners.table import Indices

Weights = NDArray[np.float64]
_TIE_BREAK = 1e-4  # So much more an earlier member counts than the next.


class ParserVote:
    """It predicts as one of its fitted `members` does. The earlier of two wins a tie."""

    def __init__(self, members: Sequence[SentenceModel]) -> None:
        self.members = tuple(members)
        self.classes_ = list(dict.fromkeys(chain(*(one.classes_ for one in members))))
        self.templates_ = list(dict.fromkeys(chain(*(one.templates_ for one in members))))
        self.attributes_ = list(dict.fromkeys(chain(*(one.attributes_ for one in members))))

    def predict(self, words: Words) -> list[list[tuple[int, str]]]:
        code = {label: number for number, label in enumerate(self.classes_)}
        arcs = np.array([coded_arcs(one.predict(words), code) for one in self.members])
        lengths = words.bounds[:, 1] - words.bounds[:, 0]
        return named_arcs(voted(arcs, lengths), lengths, self.classes_)

    def variants(self) -> list[SentenceModel]:
        """At least one for each member, which stands for itself if it has none."""
        count = -(-VARIANTS // len(self.members))
        return [each for one in self.members for each in (one.variants() or [one])[:count]]


def coded_arcs(trees: Sequence[Sequence[tuple[int, str]]], code: dict[str, int]) -> Indices:
    """For each word of all the sentences, its head and its relation's code."""
    return np.array([(head, code[label]) for tree in trees for head, label in tree], np.int64)


def named_arcs(
    arcs: Indices, lengths: Indices, labels: Sequence[str]
) -> list[list[tuple[int, str]]]:
    """The reverse of `coded_arcs`, for sentences of these `lengths`."""
    trees = np.split(arcs, np.cumsum(lengths)[:-1])
    return [[(head, labels[code]) for head, code in tree.tolist()] for tree in trees]


def voted(arcs: Indices, lengths: Indices) -> Indices:
    """From `[member, word]` heads and labels to those of the trees that have the most votes.

    Heads count from 1 within a sentence, with 0 for the root. Every member gives whole trees.
    """
    heads, labels = arcs[..., 0], arcs[..., 1]
    weights = 1 - _TIE_BREAK * np.arange(len(arcs))[:, np.newaxis]
    sentences = np.split(heads, np.cumsum(lengths)[:-1], axis=1)
    chosen = np.concatenate([_voted_heads(own, weights) for own in sentences])
    backing = weights * (heads == chosen)  # Only those who chose the head have a say in its label.
    support = np.array([(backing * (labels == own)).sum(axis=0) for own in labels])
    return np.column_stack([chosen, labels[support.argmax(axis=0), np.arange(len(chosen))]])


def _voted_heads(heads: Indices, weights: Weights) -> Indices:
    size = heads.shape[1] + 1
    cells = np.arange(1, size) * size + heads
    votes = np.bincount(cells.ravel(), np.repeat(weights, size - 1), size**2).reshape(size, size)
    scores = np.where(votes > 0, votes, -np.inf)
    heads = best_tree(scores)
    if np.count_nonzero(heads[1:] == 0) > 1:
        scores[:, 0] -= votes.sum()  # No second root is worth that.
        heads = best_tree(scores)
    return heads[1:]


def best_tree(scores: Weights) -> Indices:
    """Each node's head in the tree of most `[dependent, head]` weight that hangs from node 0.

    This is Chu, Liu and Edmonds's algorithm: a cycle among the best heads shrinks to one node,
    and is opened again where the best arc into that node enters it.
    """
    shrunk = []
    while cycle := _cycle_in((heads := scores.argmax(axis=1)).tolist()):
        inside, outside = np.array(cycle), np.setdiff1d(np.arange(len(scores)), cycle)
        entering = scores[np.ix_(inside, outside)] - scores[inside, heads[inside], np.newaxis]
        leaving = scores[np.ix_(outside, inside)]
        entries, exits = inside[entering.argmax(axis=0)], inside[leaving.argmax(axis=1)]
        shrunk.append((heads, outside, entries, exits))
        scores = np.block(
            [
                [scores[np.ix_(outside, outside)], leaving.max(axis=1, keepdims=True)],
                [entering.max(axis=0, keepdims=True), np.full((1, 1), -np.inf)],
            ]
        )
    for larger, outside, entries, exits in reversed(shrunk):
        own, of_cycle = heads[:-1], heads[-1]
        larger[outside] = np.where(own == len(outside), exits, np.append(outside, 0)[own])
        larger[entries[of_cycle]] = outside[of_cycle]
        heads = larger
    return heads


def _cycle_in(heads: list[int]) -> list[int]:
    rooted = {0}
    for node in range(1, len(heads)):
        path: dict[int, int] = {}
        while node not in rooted:
            if node in path:
                return list(path)[path[node] :]
            path[node], node = len(path), heads[node]
        rooted.update(path)
    return []
