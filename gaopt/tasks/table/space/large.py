"""The space of a preset on a large table: wider genes, and which of them lengthen a fit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gaopt.space.candidate import Candidate
from gaopt.space.genes import Gene, Ordered
from gaopt.space.growing import GrowingSpace, Growth
from gaopt.space.space import CEILING, LEARNER, SAMPLE, Params, Space
from gaopt.tasks.learner import Genes
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.table.learners.wide_genes import MOST_TREES, TREES

# In steps of a twentieth, so that a fit can fill the time. An opening has 40.
CEILINGS = Ordered(
    sorted({*TREES.grid(), 40, *np.geomspace(10, MOST_TREES, 150).round().astype(int)})
)


def large_genes(lineup: Lineup, has_symbols: bool) -> Genes:
    """Those that replace or join the learners' wide genes."""
    genes: dict[str, Gene] = {}
    for owner, entrant in lineup.entrants.items():
        if large := entrant.learner.large:
            own = {**large.genes, **(large.symbol_genes if has_symbols else {})}
            genes |= {lineup.gene_name(owner, name): gene for name, gene in own.items()}
    return genes


def with_growing_trees(space: Space, lineup: Lineup) -> Space:
    """A booster chooses its number of trees in its fit, unless the user has fixed that."""
    boosters = {
        owner: growth.length for owner, growth in _growths(space, lineup) if growth.rate is not None
    }
    genes = space.genes | ({CEILING: CEILINGS.given({LEARNER: list(boosters)})} if boosters else {})
    free = list(boosters.values())
    return Space(space.features, genes, space.start, free, space.screen, space.keeps_size)


def growing_space(space: Space, lineup: Lineup, openings: Sequence[Candidate]) -> GrowingSpace:
    """`space`, with what a search needs to know to lengthen its fits."""
    return GrowingSpace(space, dict(_growths(space, lineup)), openings)


def sample_within(space: Space, fraction: float) -> Params:
    """The gene for the largest sample up to that, or else for the smallest."""
    if SAMPLE not in space.genes:
        return {}
    sizes = space.genes[SAMPLE].grid()
    return {SAMPLE: max((size for size in sizes if size <= fraction), default=sizes[0])}


def _growths(space: Space, lineup: Lineup) -> Iterator[tuple[str, Growth]]:
    for owner, entrant in lineup.entrants.items():
        if (large := entrant.learner.large) is None:
            continue
        own = large.growth
        shape = {lineup.gene_name(owner, name): step for name, step in own.shape.items()}
        growth = replace(
            own,
            length=lineup.gene_name(owner, own.length),
            rate=own.rate and lineup.gene_name(owner, own.rate),
            shape={name: step for name, step in shape.items() if _may_vary(space, name)},
        )
        if _may_vary(space, growth.length):
            yield owner, growth


def _may_vary(space: Space, name: str) -> bool:
    return name in space.genes and len(space.genes[name].grid()) > 1
