"""Permutation importance, with an interval.

It is measured in squared error, whatever the run's score. A count of right answers would miss all
that moves the probability of a rare class without making it the likeliest.
"""

from collections.abc import Sequence
from time import process_time

import numpy as np
from scipy import stats

from gaopt.columns.frames import Positions
from gaopt.columns.typed import Floats
from gaopt.runs.insight_records import Importance
from gaopt.stats.intervals import too_few_groups
from gaopt.tasks.table.insight.probe import Probe, Swap

# A draw is a test row and a donor. A small test set is gone through several times.
ENOUGH_DRAWS, MOST_DRAWS, MOST_PASSES = 1000, 5000, 5
FIRST_ANSWERS, FEWEST_DRAWS = 2000, 50  # The size of the first round, which knows no deadline.


def importances(
    probe: Probe, columns: Sequence[int], deadline: float, rng: np.random.Generator
) -> tuple[dict[int, Importance], int]:
    """Each column's importance, the largest first, and the number of test rows behind them."""
    truth = probe.truth()
    rows = _in_turn(probe, rng)
    donors = probe.draw(len(rows), rng)
    rises = _rises(probe, truth, [Swap(rows, donors, [column]) for column in columns], deadline)
    rows, donors = rows[: rises.shape[1]], donors[: rises.shape[1]]
    centred = truth - np.average(truth, axis=0, weights=probe.weights)
    variance = np.average((centred**2).sum(axis=1), weights=probe.weights)
    shares, groups = _shares(probe, rows), probe.data.groups
    units = np.arange(len(truth)) if groups is None else np.unique(groups, return_inverse=True)[1]
    has_interval = not too_few_groups(None if groups is None else groups[rows])
    found = {}
    # Another row's cell is twice as far off, in squares, as the column's mean would be.
    for column, own in zip(columns, rises / (2 * variance), strict=True):
        mean = float(shares @ own)
        margin = _margin(shares * (own - mean), units[rows], units[donors])
        found[column] = Importance(
            feature=probe.data.feature_names[column],
            importance=mean,
            interval=(mean - margin, mean + margin) if has_interval else None,
        )
    ranked = sorted(found.items(), key=lambda pair: -pair[1]["importance"])
    return dict(ranked), len(np.unique(rows))


def _strata(probe: Probe) -> Positions:
    if probe.classes is None:
        return np.zeros(len(probe.data), dtype=np.intp)
    return np.unique(probe.data.y, return_inverse=True)[1]


def _in_turn(probe: Probe, rng: np.random.Generator) -> Positions:
    """The rows to draw, in random order. Rare classes come early, in case the time runs out."""
    rows = rng.permutation(np.flatnonzero(probe.weights))
    strata, turn = _strata(probe)[rows], np.zeros(len(rows))
    for stratum, size in enumerate(np.bincount(strata)):
        turn[strata == stratum] = np.arange(size) / np.sqrt(max(size, 1))
    passes = np.clip(ENOUGH_DRAWS // len(rows), 1, MOST_PASSES)
    return np.tile(rows[np.argsort(turn, kind="stable")], passes)[:MOST_DRAWS]


def _shares(probe: Probe, rows: Positions) -> Floats:
    """Weights of the draws that add up to 1, and give each class its share of all test rows."""
    strata, weights = _strata(probe), probe.weights
    whole, drawn = np.bincount(strata, weights), np.bincount(strata[rows], weights[rows])
    shares = weights[rows] * whole[strata[rows]] / drawn[strata[rows]]
    return shares / shares.sum()


def _rises(probe: Probe, truth: Floats, swaps: Sequence[Swap], deadline: float) -> Floats:
    """`[swap, draw]`: the rise in squared error. Rounds of draws go on while there is time."""
    errors = ((probe.answers - truth) ** 2).sum(axis=1)
    rounds, done, total = [], 0, len(swaps[0].rows)
    size = max(FEWEST_DRAWS, FIRST_ANSWERS // len(swaps))
    while done < total and size >= FEWEST_DRAWS:
        part, began = slice(done, done + size), process_time()
        rows = swaps[0].rows[part]
        answers = probe.ask([Swap(rows, swap.donors[part], swap.columns) for swap in swaps])
        rounds.append([((each - truth[rows]) ** 2).sum(axis=1) - errors[rows] for each in answers])
        done, now = done + size, process_time()
        size = int(size * min(4, (deadline - now) / max(now - began, 1e-6)))
    return np.hstack(rounds)


def _margin(terms: Floats, takers: Positions, givers: Positions) -> float:
    """Half the 95% interval of a sum of centred terms, each of which rests on two units.

    Terms vary together if they share a row or group, as the taker of a cell or as its giver.
    """
    size = max(takers.max(), givers.max()) + 1
    taken, given = (np.bincount(units, terms, size) for units in (takers, givers))
    if not (alone := taken @ taken):
        return 0.0
    variance = max(alone, (taken + given) @ (taken + given) - terms @ terms)
    # Satterthwaite's degrees of freedom, which are few where a few units make most of the spread.
    freedom = 1 / ((taken**2 / alone) ** 2).sum()
    return float(stats.t.ppf(0.975, freedom) * np.sqrt(variance))
