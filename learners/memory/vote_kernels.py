"""From the class counts of the nearest groups to a class, with TiMBL's handling of ties."""

import math

from learners.jit import borrowing_kernel
from learners.memory.layout import EPSILON
from learners.memory.settings import (
    EXPONENTIAL_DECAY,
    INVERSE_DISTANCE,
    INVERSE_LINEAR,
    MAJORITY,
    Settings,
)
from learners.table import Codes, Floats, Indices

TIE_MARGIN = 1e-9


@borrowing_kernel
def accumulate_votes(
    counts: Indices,
    distances: Floats,
    n_groups: int,
    votings: int,
    settings: Settings,
    totals: Floats,
) -> None:
    """Set `totals[voting, group]` to the class scores of the groups up to that one.

    One running sum serves every k. `votings` has a bit for each voting that is needed. The
    majority totals also say which classes are present, so they are always made; the inverse-linear
    ones depend on k, so they never are.
    """
    for voting in (MAJORITY, INVERSE_DISTANCE, EXPONENTIAL_DECAY):
        if voting != MAJORITY and not votings >> voting & 1:
            continue
        for group in range(n_groups):
            weight, distance = 1.0, distances[group]
            if voting == INVERSE_DISTANCE:
                weight = 1 / (distance + EPSILON)
            elif voting == EXPONENTIAL_DECAY:
                if settings.decay_power != 1:
                    distance = math.pow(distance, settings.decay_power)
                weight = math.exp(-settings.decay_rate * distance)
                if weight == 0:
                    weight = EPSILON
            for label in range(counts.shape[1]):
                before = totals[voting, group - 1, label] if group else 0.0
                totals[voting, group, label] = before + counts[group, label] * weight


@borrowing_kernel
def scan_scores(totals: Floats, voting: int, group: int, class_counts: Indices) -> tuple[int, bool]:
    """Return the leading class in `totals[voting, group]`, and whether it is tied.

    A tie goes to the class that is more frequent in training, then to the earlier one.
    """
    leader, top, is_tied = 0, -1.0, False
    for label in range(len(class_counts)):
        score = totals[voting, group, label]
        if score > top:
            if totals[MAJORITY, group, label] > 0:
                leader, top, is_tied = label, score, False
        elif top - score < EPSILON and totals[MAJORITY, group, label] > 0:
            is_tied = True
            if class_counts[label] > class_counts[leader]:
                leader = label
    return leader, is_tied


@borrowing_kernel
def vote(
    counts: Indices,
    distances: Floats,
    n_groups: int,
    k: int,
    voting: int,
    class_counts: Indices,
    totals: Floats,
) -> tuple[int, int, int]:
    """Return the class that k groups elect, and the voting and group of its scores in `totals`.

    A tie is retried once with one more group. If that is tied too, the first leader stands.
    """
    first = (0, 0, 0)
    for n_voters in range(k, k + 2):
        scoring, last = voting, min(n_voters, n_groups) - 1
        if voting == INVERSE_LINEAR and n_voters > n_groups:
            scoring = MAJORITY
        elif voting == INVERSE_LINEAR:
            for label in range(len(class_counts)):
                totals[voting, last, label] = counts[0, label]
            for group in range(1, last):
                weight = (distances[last] - distances[group]) / (distances[last] - distances[0])
                for label in range(len(class_counts)):
                    totals[voting, last, label] += counts[group, label] * weight
        leader, is_tied = scan_scores(totals, scoring, last, class_counts)
        if not is_tied:
            return leader, scoring, last
        if n_voters == k:
            first = (leader, scoring, last)
    return first


@borrowing_kernel
def write_shares(scores: Floats, winner: int, class_ids: Codes, shares: Floats) -> None:
    """Write `scores` as shares of 1. A tied winner gets a hair more, so that it is the argmax."""
    own = scores[winner]
    for label in range(len(scores)):
        if label != winner:
            own = max(own, scores[label] * (1 + TIE_MARGIN))
    total = own
    for label in range(len(scores)):
        if label != winner:
            total += scores[label]
    for label in range(len(scores)):
        shares[class_ids[label]] = (own if label == winner else scores[label]) / total
