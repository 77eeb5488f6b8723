"""Genetic programming with DEAP, on trees of binary operators. It does not know their meaning."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple, TypeAlias

from gaopt.search.strategies.operators import drawing_on

Tree: TypeAlias = Any  # A leaf, or a tuple of an operator and two trees.
MOST_LEAVES, TOURNAMENT = 6, 3
CROSSOVER_RATE = 0.3


class Scored(NamedTuple):
    merit: float
    tree: Tree


class Breeder:
    """All its chance comes from `rng`. A leaf that is listed more often is drawn more often."""

    def __init__(
        self, operators: Sequence[Hashable], leaves: Sequence[Hashable], rng: Random
    ) -> None:
        from deap import gp, tools

        # DEAP gets names of our own, and compiles nothing.
        self._set, self._rng, self._tree_type = gp.PrimitiveSet("formula", 0), rng, gp.PrimitiveTree
        for number, operator in enumerate(operators):
            self._set.addPrimitive(operator, 2, f"operator{number}")
        for number, leaf in enumerate(leaves):
            self._set.addTerminal(leaf, f"leaf{number}")
        self._nodes = {self._set.context[name]: node for name, node in self._set.mapping.items()}
        self._deap = deap = drawing_on(
            rng,
            *(gp.generate, gp.genFull, gp.genGrow, gp.cxOnePoint, gp.mutUniform),
            *(gp.mutNodeReplacement, gp.mutInsert, gp.mutShrink),
            *(tools.selRandom, tools.selTournament),
        )
        self._mutations = [
            partial(deap.mutUniform, expr=partial(deap.genFull, min_=0, max_=1), pset=self._set),
            partial(deap.mutNodeReplacement, pset=self._set),
            partial(deap.mutInsert, pset=self._set),
            deap.mutShrink,
        ]

    def newcomers(self, count: int) -> list[Tree]:
        """Random trees, of two to four leaves."""
        trees = []
        for _ in range(count):
            genome = self._tree_type(self._deap.genFull(self._set, 1, 1))
            for _ in range(self._rng.randrange(3)):
                self._deap.mutInsert(genome, self._set)
            trees.append(self._as_tree(iter(genome)))
        return trees

    def children(self, population: Sequence[Scored], count: int) -> list[Tree]:
        """By crossover or by one mutation. Those that grow too large are left out."""
        trees = []
        for _ in range(count):
            parents = self._deap.selTournament(population, 2, TOURNAMENT, "merit")
            mother, father = (self._tree_type(self._as_nodes(one.tree)) for one in parents)
            if self._rng.random() < CROSSOVER_RATE:
                child = self._deap.cxOnePoint(mother, father)[0]
            else:
                (child,) = self._rng.choices(self._mutations, (2, 4, 4, 1))[0](mother)
            if len(child) < 2 * MOST_LEAVES:
                trees.append(self._as_tree(iter(child)))
        return trees

    def generations(
        self, first: Sequence[Tree], merit: Callable[[Tree], float], size: int
    ) -> Iterator[list[Scored]]:
        """Each population, the best first, without end. Parents compete with their children.

        Of trees with the very same merit, which mostly mean the same, only the first stays.
        """
        population, trees = list[Scored](), first
        while True:
            by_merit = {one.merit: one for one in population}
            for tree in trees:
                one = Scored(merit(tree), tree)
                by_merit.setdefault(one.merit, one)
            population = sorted(by_merit.values(), key=lambda one: -one.merit)[:size]
            yield population
            trees = self.children(population, size)

    def _as_tree(self, nodes: Iterator[Any]) -> Tree:
        node = next(nodes)
        meaning = self._set.context[node.name]
        return (meaning, self._as_tree(nodes), self._as_tree(nodes)) if node.arity else meaning

    def _as_nodes(self, tree: Tree) -> list[Any]:
        if tree in self._nodes:
            return [self._nodes[tree]]
        return [self._nodes[tree[0]], *self._as_nodes(tree[1]), *self._as_nodes(tree[2])]
