"""Distances between the values of one feature, computed a row at a time."""

import math

from learners.jit import borrowing_kernel, inner_borrowing_kernel
from learners.memory.layout import Levels, Queries, Training
from learners.memory.settings import JEFFREY, MVDM, NUMERIC, OVERLAP
from learners.table import Floats


@inner_borrowing_kernel
def share_distance(training: Training, metric: int, own_value: int, value: int) -> float:
    """Return the MVDM, Jeffrey or Jensen-Shannon distance between two training values.

    Classes that neither value has add nothing, so the two sparse lists of shares are merged in
    class order.
    """
    starts, classes, shares = training.cell_start, training.cell_classes, training.cell_shares
    own, own_end = starts[own_value], starts[own_value + 1]
    other, other_end = starts[value], starts[value + 1]
    forward = backward = 0.0
    while own < own_end or other < other_end:
        has_own = own < own_end and (other == other_end or classes[own] <= classes[other])
        has_other = other < other_end and (own == own_end or classes[other] <= classes[own])
        p = shares[own] if has_own else 0.0
        q = shares[other] if has_other else 0.0
        own += has_own
        other += has_other
        if metric == MVDM:
            forward += abs(p - q)
        elif not (has_own and has_other):
            forward += p
            backward += q
        elif metric == JEFFREY:
            forward += p * math.log2(p / q)
            backward += q * math.log2(q / p)
        else:
            forward += p * math.log2(2 * p / (p + q))
            backward += q * math.log2(2 * q / (p + q))
    # Rounding could give a tiny negative sum, and the search relies on sums that only grow.
    return max(0.0, (forward + backward) / 2)


@inner_borrowing_kernel
def number_cost(gap: float, span: float, weight: float) -> float:
    distance = abs(gap / span)
    # The cap keeps an overflow finite, so that a weight of 0 still gives 0.
    return weight if math.isnan(distance) else min(distance, 1e300) * weight


@inner_borrowing_kernel
def compare_class_shares(
    training: Training, feature: int, metric: int, code: int, distances: Floats
) -> None:
    """Write the distance from the training value `code` to each value of `feature`."""
    first = training.value_start[feature]
    for value in range(first, training.value_start[feature + 1]):
        twin = training.twins[value]
        if twin != value - first:
            distances[value - first] = distances[twin]
        else:
            distances[value - first] = share_distance(training, metric, first + code, value)


@borrowing_kernel
def fill_cache(training: Training, queries: Queries, feature: int, metric: int) -> None:
    """Compute the value distances of `feature` that have a place in the queries' cache."""
    for value in range(queries.value_start[feature], queries.value_start[feature + 1]):
        start = queries.cache_start[value]
        if start >= 0:
            row = queries.cache[metric - MVDM][start:]
            compare_class_shares(training, feature, metric, queries.known[value], row)


@inner_borrowing_kernel
def update_costs(
    training: Training,
    queries: Queries,
    levels: Levels,
    min_value_count: int,
    query: int,
    previous: int,
    costs: Floats,
) -> None:
    """Set `costs`, by value, to the weighted distance from the query's value on that feature.

    `costs` must be as this function left it for the query `previous`, which is -1 at first.
    """
    counts, numbers = training.value_counts, training.numbers
    for level in range(len(levels.features)):
        feature = levels.features[level]
        if previous >= 0 and queries.codes[feature, query] == queries.codes[feature, previous]:
            continue
        metric, weight = levels.metrics[level], levels.weights[level]
        first, end = training.value_start[feature], training.value_start[feature + 1]
        own = queries.value_start[feature] + queries.codes[feature, query]
        code = queries.known[own]
        row = costs[first:end]
        if metric == OVERLAP and previous >= 0:
            old = queries.known[queries.value_start[feature] + queries.codes[feature, previous]]
            if old >= 0:
                row[old] = weight
        elif metric == NUMERIC:
            number, span = queries.numbers[own], training.spans[feature]
            for value in range(len(row)):
                row[value] = number_cost(number - numbers[first + value], span, weight)
        elif metric == OVERLAP or code < 0 or counts[first + code] < min_value_count:
            # TiMBL puts an unseen value at distance 0 from a constant feature, except by overlap.
            cost = 0.0 if metric != OVERLAP and len(row) == 1 else weight
            for value in range(len(row)):
                row[value] = cost
        else:
            distances = row
            if queries.cache_start[own] >= 0:
                distances = queries.cache[metric - MVDM][queries.cache_start[own] :]
            else:
                compare_class_shares(training, feature, metric, code, row)
            own_counts = counts[first:end]
            for value in range(len(row)):
                is_rare = own_counts[value] < min_value_count
                row[value] = weight if is_rare else distances[value] * weight
        if code >= 0:
            row[code] = 0.0
