"""Plain words for a model that is of no use, whatever its score looks like."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from gaopt.stats.display import show_score

FEWEST_ROWS = 5  # A class with fewer may be missed by chance.
MOST_NAMED = 3


def never_predicted(
    gold: NDArray[np.generic], predicted: NDArray[np.generic], where: str
) -> list[str]:
    """A warning, if a class with some rows is not predicted even once."""
    claimed, counts = set(predicted.tolist()), Counter(gold.tolist()).most_common()
    missed = {label: n for label, n in counts if n >= FEWEST_ROWS and label not in claimed}
    if not missed:
        return []
    names = " or ".join(map(str, list(missed)[:MOST_NAMED]))
    if len(missed) > MOST_NAMED:
        names += f" or {len(missed) - MOST_NAMED} more"
    return [
        f"The model never predicts the class {names} {where}, and so misses "
        f"{sum(missed.values()):,} of {len(gold):,} rows."
    ]


def no_better_than(floor: str, score: float, trivial: float, scoring: str, where: str) -> list[str]:
    """A warning, unless the model beats the trivial one. Higher scores are better here."""
    if not round(score, 12) <= round(trivial, 12):
        return []
    ours, theirs = (show_score(one, scoring) for one in (score, trivial))
    return [
        f"The model is no better than always predicting the {floor} {where}: "
        f"{ours} against {theirs}."
    ]
