"""The best tree without crossing arcs, by Eisner's algorithm with siblings.

A tree's score adds up a score for each arc, and one for each word beside the next dependent of its
head on the way to that head (McDonald and Pereira 2006). A chart's cell `[a, b]` is about the words
from a to b, whichever of them comes first.
"""

import numpy as np

from learners.jit import borrowing_kernel, inner_borrowing_kernel
from learners.structured.layout import Scores
from learners.table import Indices

# The scores of `[a, b]`: a is the head of b; b is a's first dependent on that side; b is the next
# dependent after a of the same head.
ARC, FIRST, SIBLING = range(3)
# The charts. a has all its dependents up to b; a is the head of b, which has those towards a;
# a and b have all their dependents between them.
_COMPLETE, _OPEN, _BETWEEN = range(3)
_NONE = -1e30


@inner_borrowing_kernel
def _offer(
    chart: Scores, splits: Indices, kind: int, a: int, b: int, score: float, at: int
) -> None:
    if score > chart[kind, a, b]:
        chart[kind, a, b], splits[kind, a, b] = score, at


@inner_borrowing_kernel
def _fill(scores: Scores, chart: Scores, splits: Indices, a: int, b: int) -> None:
    step = 1 if b > a else -1
    chart[_BETWEEN, a, b] = chart[_OPEN, a, b] = chart[_COMPLETE, a, b] = _NONE
    for at in range(a, b, step):
        both = chart[_COMPLETE, a, at] + chart[_COMPLETE, b, at + step]
        _offer(chart, splits, _BETWEEN, a, b, both, at)
    _offer(chart, splits, _OPEN, a, b, chart[_COMPLETE, b, a + step] + scores[FIRST, a, b], a)
    for at in range(a + step, b, step):
        both = chart[_OPEN, a, at] + chart[_BETWEEN, at, b] + scores[SIBLING, at, b]
        _offer(chart, splits, _OPEN, a, b, both, at)
    chart[_OPEN, a, b] += scores[ARC, a, b]
    for at in range(a + step, b + step, step):
        _offer(chart, splits, _COMPLETE, a, b, chart[_OPEN, a, at] + chart[_COMPLETE, at, b], at)


@inner_borrowing_kernel
def _push(agenda: Indices, size: int, kind: int, a: int, b: int) -> int:
    agenda[size, 0], agenda[size, 1], agenda[size, 2] = kind, a, b
    return size + (a != b)


@borrowing_kernel
def best_heads(
    scores: Scores, length: int, chart: Scores, splits: Indices, agenda: Indices, heads: Indices
) -> None:
    """The root follows the last word. `chart`, `splits` and `agenda` are working space."""
    for word in range(length):
        chart[_COMPLETE, word, word] = 0
    for gap in range(1, length):
        for left in range(length - gap):
            _fill(scores, chart, splits, left, left + gap)
            _fill(scores, chart, splits, left + gap, left)
    top, highest = 0, _NONE
    for word in range(length):
        sides = np.float64(chart[_COMPLETE, word, 0] + chart[_COMPLETE, word, length - 1])
        if sides + scores[ARC, length, word] > highest:
            top, highest = word, sides + scores[ARC, length, word]
    heads[top] = length
    size = _push(agenda, _push(agenda, 0, _COMPLETE, top, 0), _COMPLETE, top, length - 1)
    while size:
        size -= 1
        kind, a, b = agenda[size, 0], agenda[size, 1], agenda[size, 2]
        at, step = splits[kind, a, b], 1 if b > a else -1
        if kind == _OPEN:
            heads[b] = a
        if kind == _COMPLETE:
            size = _push(agenda, _push(agenda, size, _OPEN, a, at), _COMPLETE, at, b)
        elif kind == _BETWEEN:
            size = _push(agenda, _push(agenda, size, _COMPLETE, a, at), _COMPLETE, b, at + step)
        elif at == a:
            size = _push(agenda, size, _COMPLETE, b, a + step)
        else:
            size = _push(agenda, _push(agenda, size, _OPEN, a, at), _BETWEEN, at, b)
