"""The transition systems and their oracles, against definitions and exhaustive search."""

from itertools import product
from random import Random

import numpy as np
import pytest

from learners.structured import oracle_kernels as oracle
from learners.structured import transition_kernels as moves
from learners.structured.layout import ARC_EAGER, HEAD, MOVES, STATE_ROWS, SWAP_SYSTEM
from tests.treebanks import is_projective, is_tree, random_tree

SMALL_TREES = [
    list(heads)
    for length in range(1, 6)
    for heads in product(range(length + 1), repeat=length)
    if is_tree(list(heads))
]
LARGER_TREES = [random_tree(6 + seed % 30, Random(seed)) for seed in range(200)]


class Walk:
    def __init__(self, system, heads):
        self.system, self.length = system, len(heads)
        self.state = np.empty((STATE_ROWS, self.length + 2), np.int64)
        self.gold = np.empty((oracle.GOLD_ROWS, self.length + 2), np.int64)
        moves.begin(self.state, self.length)
        oracle.learn_tree((np.array(heads) - 1) % (self.length + 1), self.gold)

    def legal(self):
        bits = moves.legal_moves(self.state, self.system)
        return [move for move in range(MOVES) if bits >> move & 1]

    def advice(self):
        """The static oracle's move, and every move's cost."""
        costs, bits = np.empty(MOVES, np.int64), moves.legal_moves(self.state, self.system)
        return oracle.price_moves(self.state, self.system, bits, self.gold, costs), costs

    def make(self, move):
        oracle.lose_arcs(self.state, self.system, move, self.gold, True)
        moves.make_move(self.state, self.system, move, 0)

    def heads(self):
        return ((self.state[HEAD, : self.length] + 1) % (self.length + 1)).tolist()


def buildable(system, trees):
    return [tree for tree in trees if system == SWAP_SYSTEM or is_projective(tree)]


def projective_tree(first, last, head, rng):
    """The heads of the words `first` to `last`, of which one hangs from `head`."""
    top = rng.randint(first, last)

    def below(start, end):
        if start > end:
            return []
        cut = rng.randint(start, end)
        return projective_tree(start, cut, top, rng) + below(cut + 1, end)

    return [*below(first, top - 1), head, *below(top + 1, last)]


PROJECTIVE_TREES = [projective_tree(1, 6 + seed % 30, 0, Random(seed)) for seed in range(200)]


@pytest.mark.parametrize("is_dynamic", [False, True], ids=["static", "dynamic"])
@pytest.mark.parametrize("system", [ARC_EAGER, SWAP_SYSTEM], ids=["arc-eager", "swap"])
def test_each_oracle_rebuilds_every_tree_that_its_system_can_build(system, is_dynamic):
    rng = Random(0)
    assert len(SMALL_TREES) == sum(n ** (n - 1) for n in range(1, 6))  # Cayley's formula.
    for tree in buildable(system, SMALL_TREES + LARGER_TREES) + PROJECTIVE_TREES:
        walk = Walk(system, tree)
        while walk.legal():
            move, costs = walk.advice()
            walk.make(rng.choice(np.flatnonzero(costs == costs[move])) if is_dynamic else move)
        assert walk.heads() == tree


@pytest.mark.parametrize("system", [ARC_EAGER, SWAP_SYSTEM], ids=["arc-eager", "swap"])
def test_any_legal_moves_end_in_one_tree(system):
    rng, shapes = Random(0), set()
    for tree in LARGER_TREES:
        walk = Walk(system, tree)
        while legal := walk.legal():
            walk.make(rng.choice(legal))
        assert is_tree(walk.heads())
        shapes.add(is_projective(walk.heads()))
    assert (False in shapes) == (system == SWAP_SYSTEM)


@pytest.mark.parametrize("system", [ARC_EAGER, SWAP_SYSTEM], ids=["arc-eager", "swap"])
def test_after_a_mistake_the_oracle_loses_no_more_arcs_than_it_charged(system):
    rng, charges = Random(0), set()
    for tree in PROJECTIVE_TREES:
        walk, charged, slip = Walk(system, tree), 0, rng.randrange(len(tree))
        for step in range(4 * len(tree)):
            if not walk.legal():
                break
            move, costs = walk.advice()
            move = rng.choice(np.flatnonzero(costs < oracle.FORBIDDEN)) if step == slip else move
            charged += costs[move]
            walk.make(move)
        assert sum(a != b for a, b in zip(walk.heads(), tree, strict=True)) <= charged
        charges.add(charged)
    assert charges > {0, 1, 2}
