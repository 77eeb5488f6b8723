"""The k-d tree that `box_kernels` searches.

Each level gives a value one or more coordinates. A gap between two coordinates counts up to 1, and
the weighted gaps, some of them squared, sum to a floor under the true distance.
"""

import math

import numpy as np
from numpy.typing import NDArray

from learners.memory.layout import Boxes, Levels, Patterns, Queries, Singles, Training
from learners.memory.settings import MVDM, NUMERIC, OVERLAP
from learners.table import Codes, Floats, Indices

CLASS_POOLS = 8  # Pooling more classes than this saves memory, and can only lower a floor.
LEAF_STEP = 32  # The floats that one turn of a vectorised loop takes.
LARGEST_LEAF = 3 * LEAF_STEP
SAMPLED_PAIRS = 16
NO_NUMBER = 3.0  # At least 1 away from the coordinate of any number.


def build_boxes(
    training: Training, queries: Queries, levels: Levels, min_value_count: int
) -> Boxes:
    """Return the tree of the training rows, and the queries' places in it."""
    total = sum(levels.weights.tolist())
    scale = 1 / total if 1e-300 < total < 1e300 else 0.0
    codes, places, targets, factors = [], [], [], []
    unseen_costs = np.zeros(queries.codes.shape[1])
    for feature, metric, weight in zip(*levels, strict=True):
        values = slice(*training.value_start[feature : feature + 2])
        asked = queries.value_start[feature] + queries.codes[feature]
        own, known = training.codes[feature], queries.known[asked]
        part = weight * scale if scale else 0.0
        unseen: Floats | float
        if metric == NUMERIC:
            numbers, span = training.numbers[values], training.spans[feature]
            place, unseen = _place_numbers(numbers, queries.numbers[asked], span)
            factors.append((part, 0.0))
        elif metric == OVERLAP:
            place, unseen = np.arange(values.stop - values.start)[np.newaxis], -1.0
            factors.append((part, 0.0))
        else:
            own = _merge_twins(training, values, min_value_count)[own]
            place, unseen = _pool_shares(training, values), np.nan
            if metric != MVDM:  # Neither divergence is below the squared Hellinger distance.
                place = np.sqrt(place)
            factors += [(part / 2, 0.0) if metric == MVDM else (0.0, part / 2)] * len(place)
            unseen_costs[known < 0] += part * (place.shape[1] > 1)
        codes.append(own)
        places.append(place.astype(np.float32))
        targets.append(np.where(known < 0, unseen, place[:, known]).astype(np.float32))

    rows, counts = _distinct_rows([*codes, training.labels])
    points = np.vstack([place[:, own[rows]] for place, own in zip(places, codes, strict=True)])
    weights = np.array(factors, np.float32).T.copy()
    leaves = _split(points, weights.sum(axis=0))
    order = leaves.ravel()
    rows, counts = rows.take(order, mode="clip"), np.append(counts, 0).take(order, mode="clip")
    patterns = Patterns(
        values=np.array([own[rows] for own in codes], np.uint32),
        labels=training.labels[rows].astype(np.uint32),
        counts=counts.astype(np.uint32),
        shared=np.empty(0, np.uint32),
        of_row=np.empty(0, np.uint32),
    )
    points = points.take(leaves, axis=1, mode="clip").transpose(1, 0, 2).copy()
    by_query = np.vstack(targets).T.copy()
    return Boxes(patterns, points, _corners(points), by_query, weights, unseen_costs, scale)


def _place_numbers(numbers: Floats, asked: Floats, span: float) -> tuple[Floats, Floats]:
    """Return the coordinates of the training `numbers`, as a row, and of the `asked` ones."""
    # Around the median, single precision still tells the numbers apart beside a far outlier.
    middle = np.nanquantile(numbers, 0.5, method="lower")
    both = np.concatenate([numbers, asked])
    with np.errstate(over="ignore"):
        places = np.clip((both - middle) / span, -2, 2) if span < 1e300 else 0.0
    places = np.where(np.isnan(both), NO_NUMBER, places)
    return places[np.newaxis, : len(numbers)], places[len(numbers) :]


def _cells(training: Training, values: slice) -> tuple[Indices, Indices, Floats]:
    """Return how many cells each of `values` has, and each cell's class and share."""
    starts = training.cell_start[values.start : values.stop + 1]
    cells = slice(starts[0], starts[-1])
    return np.diff(starts), training.cell_classes[cells], training.cell_shares[cells]


def _pool_shares(training: Training, values: slice) -> Floats:
    """Return each value's shares, of shape (n_pools, n_values). Large classes are kept apart."""
    sizes, classes, shares = _cells(training, values)
    ranks = np.argsort(np.argsort(-training.class_counts))
    n_pools, n_values = min(len(ranks), CLASS_POOLS), len(sizes)
    slots = ranks[classes] % n_pools * n_values + np.repeat(np.arange(n_values), sizes)
    pooled = np.bincount(slots, shares, n_pools * n_values)
    return pooled.astype(np.float64).reshape(n_pools, n_values)


def _merge_twins(training: Training, values: slice, min_value_count: int) -> Codes:
    """Give values with equal shares one code, as every value is equally far from them."""
    sizes, classes, shares = _cells(training, values)
    starts, codes = np.cumsum(sizes) - sizes, np.arange(len(sizes), dtype=np.int32)
    is_rare = training.value_counts[values] < min_value_count
    digests = np.where(is_rare, -1.0, np.add.reduceat(shares * np.log(classes + np.pi), starts))
    _, firsts, of_code = np.unique(digests, return_index=True, return_inverse=True)
    twins = np.where(is_rare | (sizes[firsts[of_code]] != sizes), codes, firsts[of_code])
    # Unequal shares can have equal digests.
    theirs = np.arange(len(shares)) + np.repeat(starts[twins] - starts, sizes)
    is_equal = (classes[theirs] == classes) & (shares[theirs] == shares)
    return np.where(np.logical_and.reduceat(is_equal, starts), twins, codes).astype(np.int32)


def _distinct_rows(columns: list[Codes]) -> tuple[Indices, Indices]:
    """Return one row of each kind, and how many there are like it."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        n_codes = int(column.max()) + 1
        if (int(keys.max()) + 1) * n_codes >= 2**63:
            distinct, keys = np.unique(keys, return_inverse=True)
            if len(distinct) == len(keys):
                break
        keys = keys * n_codes + column
    _, rows, counts = np.unique(keys, return_index=True, return_counts=True)
    return rows, counts


def _split(points: Singles, weights: Singles) -> NDArray[np.intp]:
    """Halve the points again and again, where they differ most, and return a row for each leaf.

    Indices past the end fill up the leaves, and stand for the last point.
    """
    n_points = points.shape[1]
    depth = max(0, math.ceil(math.log2(n_points / LARGEST_LEAF)))
    width = math.ceil(n_points / (LEAF_STEP << depth)) * LEAF_STEP
    nodes = np.arange(width << depth)[np.newaxis]
    for _ in range(depth):
        size, real = nodes.shape[1], np.minimum(nodes, n_points - 1)
        sample = points[:, real[:, :: size // (2 * SAMPLED_PAIRS)]]
        gaps = np.abs(sample[:, :, :SAMPLED_PAIRS] - sample[:, :, -SAMPLED_PAIRS:])
        axes = (np.minimum(gaps, 1).sum(axis=2).T * weights).argmax(axis=1)
        halves = np.argpartition(points.take(real + n_points * axes[:, np.newaxis]), size // 2)
        nodes = np.take_along_axis(nodes, halves, axis=1).reshape(-1, size // 2)
    return nodes


def _corners(points: Singles) -> Singles:
    """Return the lowest and highest coordinates in each node."""
    lows, highs = [points.min(axis=2)], [points.max(axis=2)]
    while len(lows[0]) > 1:
        lows.insert(0, np.minimum(lows[0][::2], lows[0][1::2]))
        highs.insert(0, np.maximum(highs[0][::2], highs[0][1::2]))
    return np.stack([np.vstack(lows), np.vstack(highs)], axis=1)
