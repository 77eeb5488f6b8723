"""What a journal and a result say about the formulas that were evolved as features."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

LEAK = 0.95  # A formula that explains more by itself all but determines the target.


class Constructed(TypedDict):
    formula: str  # In the user's column names.
    # The share of the plain model's loss on the guard's rows that it removed, after the earlier.
    gain: float
    columns: list[str]
    explains: float  # The share of the target's variance there, by itself.
    code: str  # The value of its gene.


class Lineage(TypedDict):
    """One population in one round."""

    round: int
    formula: str  # Its winner.
    fitness: list[float]  # The best of each generation.


class Construction(TypedDict):
    formulas: list[Constructed]  # Those that passed the guard, and that the search may switch.
    seconds: float
    skipped: NotRequired[str]  # Why none were evolved. Then the keys below are absent.
    tried: NotRequired[int]
    rows: NotRequired[int]
    guard_rows: NotRequired[int]
    loss: NotRequired[str]
    saw_scored_rows: NotRequired[bool]  # They were chosen on rows that give the search score.
    lineages: NotRequired[list[Lineage]]


def skipped(why: str) -> Construction:
    """The record of a run that evolved no formulas."""
    return {"formulas": [], "seconds": 0.0, "skipped": why}


def construction_notes(construction: Construction | None, used: Sequence[Constructed]) -> list[str]:
    """Why the model has no formulas, if they were wanted and it has `used` none."""
    if construction is None or used:
        return []
    if construction["formulas"]:
        return ["Formulas were found, but the search did better without them."]
    if "skipped" in construction:
        return [f"No formulas were constructed, as {construction['skipped']}."]
    return [
        f"No formula was found: the best of {construction['tried']:,} did not clearly help on "
        f"{construction['guard_rows']:,} rows that were set aside."
    ]


def leak_warnings(formulas: Sequence[Constructed]) -> list[str]:
    """For the first formula that is too good to be trusted."""
    return [
        f"The formula {each['formula']} all but determines the target: it explains "
        f"{each['explains']:.0%} of its variance. If the target was computed from those columns, "
        "or they from it, the scores are too good; leave one out with --ignore."
        for each in formulas
        if each["explains"] >= LEAK
    ][:1]
