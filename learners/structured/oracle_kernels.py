"""What each move costs: the number of gold arcs that can no longer be built after it.

For arc-eager this is Goldberg and Nivre's (2012) count. With the swap system it is de Lhoneux,
Stymne and Nivre's (2017): a swap is made exactly when two words are out of projective order.
"""

from learners.jit import borrowing_kernel, inner_borrowing_kernel
from learners.structured.layout import (
    ARC_EAGER,
    BUFFER,
    BUFFERED,
    COUNTS,
    LEFT_ARC,
    MOVES,
    NOBODY,
    REDUCE,
    RIGHT_ARC,
    SHIFT,
    STACK,
    STACKED,
    SWAP,
)
from learners.structured.transition_kernels import arc_of, peek
from learners.table import Indices

# The gold tree is one array with these rows.
_WANTED = 0  # A word's head, as long as that arc can be built.
_AWAITED = 1  # The number of such arcs from it.
_ORDER = 2  # Its place in the order that makes the tree projective.
_CHILD, _SIBLING = 3, 4  # Its first dependent, and its head's next.
_RIGHTMOST = 5  # The last word of the text among those up to it in that order.
GOLD_ROWS = 6
FORBIDDEN = 2**30


@borrowing_kernel
def learn_tree(heads: Indices, gold: Indices) -> None:
    """`heads` must be a tree, in which the root is `len(heads)`. `gold` is as wide as a state."""
    root = len(heads)
    for word in range(root + 1):
        gold[_AWAITED, word] = 0
        gold[_WANTED, word] = gold[_ORDER, word] = gold[_CHILD, word] = NOBODY
    for word in range(root - 1, -1, -1):
        head = gold[_WANTED, word] = heads[word]
        gold[_AWAITED, head] += 1
        gold[_SIBLING, word], gold[_CHILD, head] = gold[_CHILD, head], word
    word, placed, rightmost = root, 0, 0
    while placed <= root:  # An in-order walk, which uses up the lists of dependents.
        child = gold[_CHILD, word]
        if gold[_ORDER, word] == NOBODY and (child == NOBODY or child > word):
            rightmost = max(rightmost, word)
            gold[_ORDER, word], gold[_RIGHTMOST, word] = placed, rightmost
            placed += 1
        elif child == NOBODY:
            word = heads[word]
        else:
            gold[_CHILD, word], word = gold[_SIBLING, child], child


@inner_borrowing_kernel
def _give_up(gold: Indices, word: int, really: bool) -> int:
    """Count the arc into `word`, if it is still open; and `really` close it."""
    head = gold[_WANTED, word]
    if head != NOBODY and really:
        gold[_WANTED, word] = NOBODY
        gold[_AWAITED, head] -= 1
    return int(head != NOBODY)


@inner_borrowing_kernel
def _will_return(state: Indices, gold: Indices) -> bool:
    """Whether the buffer's first word has yet to be swapped behind a later one."""
    front = peek(state, BUFFER, 0)
    if gold[_RIGHTMOST, front] == front:  # As for most words, which spares a long search.
        return False
    for depth in range(1, state[COUNTS, BUFFERED]):
        word = peek(state, BUFFER, depth)
        if word > front and gold[_ORDER, word] < gold[_ORDER, front]:
            return True
    return False


@borrowing_kernel
def lose_arcs(state: Indices, system: int, move: int, gold: Indices, really: bool) -> int:
    """Count the arcs that a move puts out of reach. Call it `really` before making the move."""
    top, front = peek(state, STACK, 0), peek(state, BUFFER, 0)
    is_eager, lost = system == ARC_EAGER, 0
    if not is_eager and (move == SWAP or (move == SHIFT and _will_return(state, gold))):
        return 0
    head, dependent = arc_of(state, system, move)
    if dependent != NOBODY:
        is_wrong = gold[_WANTED, dependent] != head
        lost += _give_up(gold, dependent, really) * is_wrong
    if move == SHIFT or (move == RIGHT_ARC and is_eager):  # The front leaves the stack behind.
        for word in state[STACK, : state[COUNTS, STACKED]]:
            if gold[_WANTED, word] == front:
                lost += _give_up(gold, word, really)
            if move == SHIFT and gold[_WANTED, front] == word and (is_eager or word != top):
                lost += _give_up(gold, front, really)
        return lost
    lost += gold[_AWAITED, top]  # It leaves the stack for good.
    if really and gold[_AWAITED, top]:
        for pile in (STACK, BUFFER):
            for word in state[pile, : state[COUNTS, pile - STACK]]:
                if gold[_WANTED, word] == top:
                    _give_up(gold, word, really)
    return lost


@borrowing_kernel
def price_moves(state: Indices, system: int, legal: int, gold: Indices, costs: Indices) -> int:
    """Fill in the `costs`, and return the cheapest move that a static oracle would take."""
    top, front = peek(state, STACK, 0), peek(state, BUFFER, 0)
    must_swap = False
    if system != ARC_EAGER and legal >> SWAP & 1:
        must_swap = gold[_ORDER, top] > gold[_ORDER, front]
        legal = 1 << SWAP if must_swap else legal & ~(1 << SWAP)
    for move in range(MOVES):
        costs[move] = (
            lose_arcs(state, system, move, gold, False) if legal >> move & 1 else FORBIDDEN
        )
    best = LEFT_ARC
    for move in (RIGHT_ARC, SHIFT, REDUCE):  # Attach early, and reduce late.
        if costs[move] < costs[best]:
            best = move
    return best
