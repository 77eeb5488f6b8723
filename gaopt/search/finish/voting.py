"""Choosing good candidates that differ, so that their vote evens out the luck behind each."""

from collections.abc import Callable, Collection, Sequence

from gaopt.space.candidate import Candidate, Fit, ranked

SHORTLIST = 300
SPACING = 3  # Members differ in at least this many features, where the space allows.


def choose_members(
    fits: Sequence[Fit],
    size: int,
    affords: Callable[[Collection[int]], bool] = lambda columns: True,
) -> list[Candidate]:
    """Up to `size` candidates, the winner first. `affords` judges all their features together."""
    shortlist = [fit.candidate for fit in ranked(fits)[:SHORTLIST]]
    for spacing in range(SPACING, -1, -1):
        members: list[Candidate] = []
        for candidate in shortlist:
            columns = set(candidate.features)
            distances = (len(columns ^ set(member.features)) for member in members)
            has_place = len(members) < size and all(distance >= spacing for distance in distances)
            if has_place and affords(columns.union(*(member.features for member in members))):
                members.append(candidate)
        if len(members) >= min(size, 3):  # Two cannot outvote the winner.
            break
    return members
