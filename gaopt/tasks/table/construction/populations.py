"""The two kinds of formula, which evolve apart: arithmetic, and statistics within groups."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product
from random import Random

import numpy as np

from gaopt.columns.formulas import (
    ARITHMETIC,
    DAYS,
    DEVIATION,
    MEAN,
    MOST_KEYS,
    TARGET,
    Formula,
    arrangements,
    simplified,
)
from gaopt.columns.kinds import Kind
from gaopt.search.strategies.expressions import Breeder, Tree
from gaopt.tasks.table.construction.bench import Bench

MOST_NUMBERS, MOST_PAIRED, MOST_GROUPERS, MOST_DATES = 40, 12, 8, 5
MOST_LEVELS, ROWS_FOR_A_LEVEL = 100, 10  # A column of numbers with more values makes no groups.
MOST_REARRANGED = 4
FAVOUR = 30  # So many further leaves are shared out by the columns' worth.


@dataclass(frozen=True)
class Population:
    """How its trees are bred, and what they mean."""

    breeder: Breeder
    meaning: Callable[[Tree], Formula | None]
    simple: Sequence[Tree]
    size: int
    patience: int  # A round ends after so many generations without a gain.
    rearranged: Callable[[Sequence[Tree]], list[Tree]] = lambda leaders: []


def populations(bench: Bench, worth: Mapping[Formula, float], rng: Random) -> Iterator[Population]:
    """Those that the table allows. They favour the columns that are `worth` most to the model."""
    table, ranked = bench.table, sorted(worth, key=lambda column: -worth[column])
    columns = [column for column in ranked if isinstance(column, int)]
    kinds = {column: table.schema.kind(column) for column in columns}
    levels = {
        column: len(np.unique(table.numbers([column])[bench.evolving]))
        for column in columns
        if kinds[column] is Kind.NUMBERS
    }
    numbers = [column for column, count in levels.items() if count > 1][:MOST_NUMBERS]
    most_levels = min(MOST_LEVELS, len(bench.evolving) // ROWS_FOR_A_LEVEL)
    keys = [c for c in columns if kinds[c] is Kind.SYMBOLS or 1 < levels.get(c, 0) <= most_levels]
    dates = [column for column in columns if kinds[column] is Kind.DATES][:MOST_DATES]
    spans = [(DAYS, *pair) for pair in combinations(sorted(dates, reverse=True), 2)]
    if numbers or spans:
        yield _arithmetic(numbers, spans, worth, rng)
    if keys:
        measures = [column for column in numbers if levels[column] > 2][:MOST_GROUPERS]
        yield _statistics(keys[:MOST_GROUPERS], measures, bench.labels, rng)


def _arithmetic(
    numbers: Sequence[int], spans: Sequence[Formula], worth: Mapping[Formula, float], rng: Random
) -> Population:
    shares = np.sqrt([max(worth[column], 0) for column in numbers])
    copies = 1 + (FAVOUR * shares / (shares.sum() or 1)).astype(int)
    leaves = [*np.repeat(numbers, copies).tolist(), *spans, *spans]
    paired = numbers[:MOST_PAIRED]
    simple: list[Tree] = [*spans, *(("/", a, b) for a, b in permutations(paired, 2))]
    for operator in ARITHMETIC:
        if operator != "/":
            simple += [(operator, a, b) for a, b in combinations(paired, 2)]
    simple += arrangements(tuple(numbers[:3]))  # These the model may well use together.
    return Population(Breeder(ARITHMETIC, leaves, rng), _readable, simple, 150, 4, _rearranged)


def _rearranged(leaders: Sequence[Tree]) -> list[Tree]:
    """Evolution finds the right columns sooner than their exact form, which no small step reaches.

    So the leaves that its leaders use most are joined in every way.
    """
    counts = Counter(leaf for tree in leaders for leaf in dict.fromkeys(_leaves(tree)))
    common = sorted((leaf for leaf, _ in counts.most_common(MOST_REARRANGED)), key=repr)
    subsets = (some for size in (3, MOST_REARRANGED) for some in combinations(common, size))
    return [tree for some in subsets for tree in arrangements(some)]


def _readable(tree: Tree) -> Formula | None:
    """Nobody can read one standardisation within another."""
    return simplified(tree) if _standardisations(tree) < 2 else None


def _standardisations(tree: Tree) -> int:
    if isinstance(tree, int):
        return 0
    return tree[0].startswith("z") + max(map(_standardisations, tree[1:]))


def _statistics(
    keys: Sequence[int], numbers: Sequence[int], labels: Sequence[str | None], rng: Random
) -> Population:
    """A tree's root names the statistic. Its leaves are the keys, after any number to average."""

    def meaning(tree: Tree) -> Formula | None:
        if isinstance(tree, int):
            return None
        (operator, label), leaves = tree[0], list(_leaves(tree))
        subject = label if operator == TARGET else leaves.pop(0)
        by = sorted({leaf for leaf in leaves if leaf in keys and leaf != subject})
        if not 1 <= len(by) <= MOST_KEYS or (operator != TARGET and subject not in numbers):
            return None
        return operator, subject, *by

    of_target = [(TARGET, label) for label in labels]
    of_numbers = [(MEAN, None), (DEVIATION, None)] if numbers else []
    simple: list[Tree] = list(product(of_numbers, numbers[:4], keys[:4]))
    simple += product(of_target, keys[:5], keys[:5])
    breeder = Breeder([*of_target, *of_numbers], [*keys, *keys, *numbers], rng)
    return Population(breeder, meaning, simple, 30, 2)


def _leaves(tree: Tree) -> Iterator[Formula]:
    if isinstance(tree, int) or tree[0] == DAYS:
        yield tree
    else:
        yield from _leaves(tree[1])
        yield from _leaves(tree[2])
