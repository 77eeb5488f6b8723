"""Ensemble selection (Caruana et al. 2004), from the candidates' out-of-fold probabilities."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from gaopt.search.jobs import Probabilities

PLAUSIBLE = 3  # Standard errors from the least loss.


def choose_blend(
    library: Sequence[Probabilities],
    truth: Probabilities,
    picks: int,
    costs: Sequence[float] = (),
    allowance: float = math.inf,
    features: Sequence[Collection[int]] = (),
    fits_caps: Callable[[Collection[int]], bool] | None = None,
) -> Counter[int]:
    """Add, with replacement, the candidate that most lowers the blend's squared loss.

    With few units that would fit noise. So the blend aims halfway between the truth and the mean
    of all the candidates that cannot be told from the best. The members' `costs` stay within the
    `allowance`, but there is always one member. `fits_caps` judges all their `features`.
    """
    losses = np.array([((own - truth) ** 2).sum(axis=1, dtype=float) for own in library])
    gaps = losses - losses[losses.mean(axis=1).argmin()]
    errors = gaps.std(axis=1) / np.sqrt(len(truth))
    plausible = np.flatnonzero(gaps.mean(axis=1) <= PLAUSIBLE * errors).tolist()
    aim = (truth + sum(library[index].astype(float) for index in plausible) / len(plausible)) / 2
    misses = np.array([(own - aim).ravel() for own in library], dtype=np.float32)
    products = np.einsum("ik,jk->ij", misses, misses, dtype=float)
    chosen, shared = Counter[int](), np.zeros(len(library))
    unpaid = np.array(costs or [0.0] * len(library))
    for _ in range(picks):
        is_allowed = unpaid <= max(allowance, unpaid.min())
        if fits_caps and chosen:
            used = {feature for index in chosen for feature in features[index]}
            is_allowed &= [fits_caps(used.union(own)) for own in features]
        best = int(np.where(is_allowed, 2 * shared + products.diagonal(), np.inf).argmin())
        chosen[best] += 1
        shared += products[best]
        allowance, unpaid[best] = allowance - unpaid[best], 0
    return chosen


def squared_loss(
    picks: Mapping[int, int], library: Sequence[Probabilities], truth: Probabilities
) -> float:
    """That of the blend which has picked each candidate so often."""
    blend = sum(count * library[index].astype(float) for index, count in picks.items())
    return float(((blend / sum(picks.values()) - truth) ** 2).sum())
