"""From the class counts of the nearest groups to a class, with TiMBL's handling of ties.

Most queries have a class that wins whatever the voting, and need no weights. For the others, one
running sum finds the clear winners for every k. Only close votes go through TiMBL's scan.
"""

import math

import numpy as np

from learners.jit import inner_borrowing_kernel, inner_kernel
from learners.memory.array_kernels import empty
from learners.memory.lane_kernels import LANES, above, lowest_bit
from learners.memory.layout import EPSILON, ONE, Ballots, Groups, as_index, as_int
from learners.memory.settings import (
    EXPONENTIAL_DECAY,
    INVERSE_DISTANCE,
    INVERSE_LINEAR,
    MAJORITY,
    VOTINGS,
    MemorySettings,
)
from learners.table import Codes, Floats, Indices

N_VOTINGS = len(VOTINGS)
TIE_MARGIN = 1e-9
CLOSE = -1  # In place of a leader that is less than EPSILON ahead.
# A nearest vote of this weight dwarfs EPSILON, and all rounding.
SAFE_WEIGHT = 1e-4
ABSENT = -1.0  # The score of a class that no voter has.


@inner_kernel
def make_ballots(n_patterns: int, n_groups: int, n_classes: int) -> Ballots:
    n_ballots = n_classes + min(n_patterns, n_groups * n_classes)
    weights = empty((N_VOTINGS, n_groups), np.float64)
    for group in range(n_groups):
        weights[MAJORITY, group] = weights[INVERSE_LINEAR, group] = 1.0
    return Ballots(
        empty(n_ballots, np.uint32),
        empty(n_ballots, np.uint32),
        empty(n_ballots, np.float64),
        empty(n_groups + 1, np.uint32),
        weights,
        empty((N_VOTINGS, n_groups), np.int64),
        empty(n_classes, np.float64),
    )


@inner_borrowing_kernel
def collect_ballots(groups: Groups, n_groups: int, ballots: Ballots) -> None:
    """Move the counts of `groups` to `ballots`, which leaves them zero for the next search."""
    counts, shift = groups.counts, as_index(groups.shift & 31)
    ballots.starts[0] = first = len(ballots.scores)  # This leaves room for `replace_nearest`.
    end = as_index(first)
    for place in range(n_groups << groups.shift, (n_groups + 1) << groups.shift):
        counts[place] = 0  # What lies beyond the last group may share a block with it.
    for start in range(0, n_groups << groups.shift, LANES):
        bits = above(counts, start, 0)
        while bits:
            cell = as_index(start + lowest_bit(bits))
            bits &= bits - ONE
            ballots.groups[end], ballots.labels[end] = cell >> shift, cell & (ONE << shift) - ONE
            ballots.counts[end] = counts[cell]
            end += ONE
            ballots.starts[(cell >> shift) + ONE] = end
    for place in range(n_groups << groups.shift):
        counts[place] = 0


@inner_borrowing_kernel
def replace_nearest(scores: Floats, ballots: Ballots) -> None:
    """Make the class counts in `scores` the ballots of the nearest group."""
    start = as_int(ballots.starts[1])
    for label in range(len(scores)):
        if scores[label] != ABSENT:
            start -= 1
            ballots.groups[start], ballots.labels[start] = 0, label
            ballots.counts[start] = scores[label]
    ballots.starts[0] = start


@inner_borrowing_kernel
def _decayed(distance: float, settings: MemorySettings) -> float:
    if settings.decay_power != 1:
        distance = math.pow(distance, settings.decay_power)
    weight = math.exp(-settings.decay_rate * distance)
    return EPSILON if weight == 0 else weight


@inner_borrowing_kernel
def find_undisputed(
    distances: Floats, n_groups: int, votings: int, settings: MemorySettings, ballots: Ballots
) -> int:
    """Return the class that wins for every k and all `votings`, or CLOSE if that takes a count.

    No voting gives a farther group more weight. So a class that has most of the voters within
    every distance leads by at least the weight of one nearest vote.
    """
    best = ballots.starts[0]
    for ballot in range(ballots.starts[0], ballots.starts[1]):
        best = ballot if ballots.counts[ballot] > ballots.counts[best] else best
    leader, own, others, is_ahead = ballots.labels[best], 0.0, 0.0, True
    for ballot in range(ballots.starts[0], ballots.starts[n_groups]):
        is_own = ballots.labels[ballot] == leader
        own += ballots.counts[ballot] * is_own
        others += ballots.counts[ballot] * (not is_own)
        ends_group = ballot + 1 == ballots.starts[ballots.groups[ballot] + ONE]
        is_ahead &= (own > others) | (not ends_group)
    lightest = 1 / (distances[0] + EPSILON)
    if others and votings >> EXPONENTIAL_DECAY & 1:
        lightest = min(lightest, _decayed(distances[0], settings))
    is_safe = (others == 0 or lightest >= SAFE_WEIGHT) and distances[n_groups - 1] < math.inf
    return as_int(leader) if is_ahead and is_safe else CLOSE


@inner_borrowing_kernel
def _follow_leader(ballots: Ballots, voting: int, n_groups: int) -> None:
    """Set `ballots.leaders[voting]`, for each group, to the class that leads after it, or CLOSE."""
    scores, weights, leaders = ballots.scores, ballots.weights[voting], ballots.leaders[voting]
    for label in range(len(scores)):
        scores[label] = 0.0
    leader, top, second = 0, 0.0, 0.0
    for ballot in range(ballots.starts[0], ballots.starts[n_groups]):
        label, group = ballots.labels[ballot], ballots.groups[ballot]
        score = scores[label] = scores[label] + ballots.counts[ballot] * weights[group]
        second = max(second, min(score, top) * (label != leader))
        leader = label if score > top else leader
        top = max(top, score)
        leaders[group] = leader if top - second >= EPSILON else CLOSE


@inner_borrowing_kernel
def count_votes(
    distances: Floats, n_groups: int, votings: int, settings: MemorySettings, ballots: Ballots
) -> None:
    """Find the weights and leaders for every k. `votings` has a bit for each voting needed.

    Inverse-linear weights depend on k, so they are left to `elect`.
    """
    if votings >> INVERSE_DISTANCE & 1:
        for group in range(n_groups):
            ballots.weights[INVERSE_DISTANCE, group] = 1 / (distances[group] + EPSILON)
    if votings >> EXPONENTIAL_DECAY & 1:
        for group in range(n_groups):
            ballots.weights[EXPONENTIAL_DECAY, group] = _decayed(distances[group], settings)
    for voting in range(N_VOTINGS):
        if voting != INVERSE_LINEAR and votings >> voting & 1:
            _follow_leader(ballots, voting, n_groups)


@inner_borrowing_kernel
def scan_scores(scores: Floats, class_counts: Indices) -> tuple[int, bool]:
    """Return the leading class, and whether it is tied.

    A tie goes to the class that is more frequent in training, then to the earlier one.
    """
    first, top = 0, ABSENT
    for label in range(len(scores)):
        first = label if scores[label] > top else first
        top = max(top, scores[label])
    leader, is_tied = first, False
    for label in range(len(scores)):
        if (top - scores[label] < EPSILON) & (label > first):
            is_tied = True
            if class_counts[label] > class_counts[leader]:
                leader = label
    return leader, is_tied


@inner_borrowing_kernel
def score_classes(
    distances: Floats, n_groups: int, n_voters: int, voting: int, ballots: Ballots
) -> None:
    """Set `ballots.scores` to the vote of the nearest `n_voters` groups, after `count_votes`."""
    if voting == INVERSE_LINEAR and n_voters > n_groups:
        voting = MAJORITY
    scores, weights, last = ballots.scores, ballots.weights[voting], min(n_voters, n_groups) - 1
    if voting == INVERSE_LINEAR:
        farthest, span = distances[last], distances[last] - distances[0]
        for group in range(last + 1):
            weights[group] = (farthest - distances[group]) / span
        weights[0] = 1.0
    for label in range(len(scores)):
        scores[label] = ABSENT
    for ballot in range(ballots.starts[0], ballots.starts[last + 1]):
        own, vote = ballots.labels[ballot], ballots.counts[ballot] * weights[ballots.groups[ballot]]
        scores[own] = max(scores[own], 0.0) + vote


@inner_borrowing_kernel
def elect(
    distances: Floats, n_groups: int, k: int, voting: int, class_counts: Indices, ballots: Ballots
) -> tuple[int, int]:
    """Return the class that k groups elect, and the number of groups that decided it.

    A tie is retried once with one more group. If that is tied too, the first leader stands.
    """
    first = 0
    for n_voters in range(k, k + 2):
        leader = CLOSE
        if voting != INVERSE_LINEAR:
            leader = ballots.leaders[voting, min(n_voters, n_groups) - 1]
        if leader != CLOSE:
            return leader, n_voters
        score_classes(distances, n_groups, n_voters, voting, ballots)
        leader, is_tied = scan_scores(ballots.scores, class_counts)
        if not is_tied:
            return leader, n_voters
        if n_voters == k:
            first = leader
    return first, k


@inner_borrowing_kernel
def write_shares(scores: Floats, winner: int, class_ids: Codes, shares: Floats) -> None:
    """Write `scores` as shares of 1. A tied winner gets a hair more, so that it is the argmax."""
    own = scores[winner]
    for label in range(len(scores)):
        if label != winner:
            own = max(own, scores[label] * (1 + TIE_MARGIN))
    total = own
    for label in range(len(scores)):
        if label != winner:
            total += max(scores[label], 0.0)
    for label in range(len(scores)):
        shares[class_ids[label]] = (own if label == winner else max(scores[label], 0.0)) / total
