"""What the history says of a population and of a front, besides their scores."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gaopt.space.candidate import Candidate, Fit, pareto_front
from gaopt.space.space import Space


def diversity(members: Sequence[Candidate], n_features: int) -> float:
    """The share of the features and genes in which two members differ, on average over all pairs.

    A gene counts if any member has it, and lacking it is a value of its own.
    """
    if (size := len(members)) < 2:
        return 0.0
    uses = np.bincount(np.concatenate([member.features for member in members]))
    unlike = 2 * int((uses * (size - uses)).sum())
    values = Counter(pair for member in members for pair in member.tokens)
    holders = Counter(name for member in members for name, _ in member.tokens)
    alike = [*values.values(), *(size - count for count in holders.values())]
    unlike += len(holders) * size**2 - sum(count**2 for count in alike)
    return unlike / (size * (size - 1) * (n_features + len(holders)))


def hypervolume(fits: Sequence[Fit], n_first: int, space: Space) -> float:
    """The area under the front, with cost as a share of that of all features.

    Scores count from 0, or from the worst of the `n_first` fits if that is lower, as an error is.
    """
    reached = min([0.0, *(fit.score for fit in fits[:n_first] if fit.usable)])
    allowed, area = space.allowed, 0.0
    whole = allowed.cost(allowed.columns([True] * len(allowed.units))) or 1.0
    for fit in pareto_front(fits, space.cost):
        if fit.score > reached:
            area += (fit.score - reached) * max(0.0, 1 - space.cost(fit.candidate) / whole)
            reached = fit.score
    return area
