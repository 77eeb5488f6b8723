"""Two transition systems, and what templates can read of their states.

Arc-eager (Nivre 2003) puts words that are left without a head back into the buffer (Nivre and
Fernández-González 2014). The other is arc-hybrid with a swap (de Lhoneux, Stymne and Nivre 2017).
In both, the root waits at the end of the buffer and takes the last word, so a parse is one tree.
"""

import numpy as np

from learners.jit import borrowing_kernel, inner_borrowing_kernel
from learners.structured.layout import (
    ARC_EAGER,
    BUFFER,
    BUFFERED,
    COUNTS,
    DEPREL,
    DISTANCE,
    FIRST_COLUMN,
    HAS_ENDED,
    HEAD,
    LEFT,
    LEFT_ARC,
    LEFTS,
    NEXT,
    NLEFT,
    NOBODY,
    PREVIOUS,
    REDUCE,
    RIGHT,
    RIGHT_ARC,
    SHIFT,
    STACK,
    STACKED,
    SWAP,
    Hashes,
    Templates,
)
from learners.table import Indices

_ABSENT, _ROOT = np.uint64(2**40), np.uint64(2**41)


@borrowing_kernel
def begin(state: Indices, length: int) -> None:
    """`state` has `STATE_ROWS` rows, and at least `length + 2` columns."""
    for word in range(length + 2):
        for row in range(len(state)):
            state[row, word] = NOBODY if row <= DEPREL else 0
        state[BUFFER, word] = length - word
    state[COUNTS, BUFFERED] = length + 1


@inner_borrowing_kernel
def peek(state: Indices, pile: int, depth: int) -> int:
    """A word of the STACK or the BUFFER, counted from the top."""
    position = state[COUNTS, pile - STACK] - 1 - depth
    return state[pile, position] if position >= 0 else NOBODY


@inner_borrowing_kernel
def _pop(state: Indices, pile: int) -> int:
    state[COUNTS, pile - STACK] -= 1
    return state[pile, state[COUNTS, pile - STACK]]


@inner_borrowing_kernel
def _push(state: Indices, pile: int, word: int) -> None:
    state[pile, state[COUNTS, pile - STACK]] = word
    state[COUNTS, pile - STACK] += 1


@borrowing_kernel
def legal_moves(state: Indices, system: int) -> int:
    """A bit for each move. None is legal once the tree is complete."""
    stacked, top = state[COUNTS, STACKED], peek(state, STACK, 0)
    at_root = state[COUNTS, BUFFERED] == 1
    if stacked == 0:
        return 0 if at_root else 1 << SHIFT
    if system == ARC_EAGER:
        moves = 1 << (LEFT_ARC if state[HEAD, top] == NOBODY else REDUCE)
        if at_root:
            return moves
        return moves | 1 << RIGHT_ARC | (0 if state[COUNTS, HAS_ENDED] else 1 << SHIFT)
    if at_root:
        return 1 << (LEFT_ARC if stacked == 1 else RIGHT_ARC)
    moves = 1 << SHIFT | 1 << LEFT_ARC | (1 << RIGHT_ARC if stacked > 1 else 0)
    return moves | (1 << SWAP if top < peek(state, BUFFER, 0) else 0)


@borrowing_kernel
def arc_of(state: Indices, system: int, move: int) -> tuple[int, int]:
    """The head and the dependent that a move would join, or twice NOBODY."""
    top, front = peek(state, STACK, 0), peek(state, BUFFER, 0)
    if move == LEFT_ARC:
        return front, top
    if move == RIGHT_ARC:
        return (top, front) if system == ARC_EAGER else (peek(state, STACK, 1), top)
    return NOBODY, NOBODY


@borrowing_kernel
def attach(state: Indices, head: int, dependent: int, label: int) -> None:
    state[HEAD, dependent], state[DEPREL, dependent] = head, label
    side = int(dependent > head)
    row, outward = (RIGHT, 1) if side else (LEFT, -1)
    if state[row, head] == NOBODY or (dependent - state[row, head]) * outward > 0:
        state[row + 1, head], state[row, head] = state[row, head], dependent
    elif state[row + 1, head] == NOBODY or (dependent - state[row + 1, head]) * outward > 0:
        state[row + 1, head] = dependent
    state[NLEFT + side, head] += 1
    state[LEFTS + side, head] |= 1 << label % 63


@borrowing_kernel
def make_move(state: Indices, system: int, move: int, label: int) -> None:
    head, dependent = arc_of(state, system, move)
    if dependent != NOBODY:
        attach(state, head, dependent, label)
    if move == SHIFT or (move == RIGHT_ARC and system == ARC_EAGER):
        _push(state, STACK, _pop(state, BUFFER))
    elif move == SWAP and system != ARC_EAGER:
        front = _pop(state, BUFFER)
        _push(state, BUFFER, _pop(state, STACK))
        _push(state, BUFFER, front)
    else:
        _pop(state, STACK)
    if system == ARC_EAGER and state[COUNTS, BUFFERED] == 1:
        state[COUNTS, HAS_ENDED] = 1
        if state[COUNTS, STACKED] > 1 and state[HEAD, peek(state, STACK, 0)] == NOBODY:
            _push(state, BUFFER, _pop(state, STACK))


@borrowing_kernel
def read_atoms(
    templates: Templates, words: Hashes, state: Indices, found: Indices, atoms: Hashes
) -> None:
    """`found` is working space, for the word at each of the templates' places."""
    root, front = len(words), peek(state, BUFFER, 0)
    for place in range(len(templates.places)):
        origin, step = templates.places[place, 0], templates.places[place, 1]
        if STACK <= step <= BUFFER:
            found[place] = peek(state, step, origin)
            continue
        word = found[origin]
        if word == NOBODY:
            found[place] = NOBODY
        elif step == PREVIOUS:
            found[place] = word - 1
        elif step == NEXT:
            found[place] = word + 1 if word < root else NOBODY
        else:
            found[place] = state[step, word]
    for atom in range(len(templates.atoms)):
        word, attribute = found[templates.atoms[atom, 0]], templates.atoms[atom, 1]
        if word == NOBODY:
            atoms[atom] = _ABSENT
        elif word == root:
            atoms[atom] = _ROOT
        elif attribute >= FIRST_COLUMN:
            atoms[atom] = words[word, attribute - FIRST_COLUMN]
        elif attribute == DISTANCE:
            gap = front - word
            atoms[atom] = 10 if gap >= 10 else max(0, min(gap, 5))
        else:
            atoms[atom] = state[attribute, word] + 1
