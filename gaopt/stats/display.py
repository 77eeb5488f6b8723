"""Scores, intervals and p-values as users get them.

Searches, journals and metrics negate an error, so that higher is always better. Results, tables
and figures hold it as it is `reported`.
"""

import math
from collections.abc import Sequence
from typing import Any

ERRORS = ("rmse", "mae")
COST = "cost:"  # As in `cost:bad=5`.
TEST_TITLES = {
    "mcnemar": "McNemar's test",
    "randomisation": "approximate randomisation",
    "bootstrap": "the paired bootstrap",
    "t": "the paired t-test",
    "corrected-t": "the corrected paired t-test",
    "5x2cv-t": "the 5x2cv t-test",
    "5x2cv-f": "the 5x2cv F-test",
    "wilcoxon": "Wilcoxon's signed-rank test",
}


def is_error(scoring: str) -> bool:
    """Whether users get it as a positive number, of which lower is better."""
    return scoring in ERRORS or scoring.startswith(COST)


def reported(score: Any, scoring: str) -> Any:
    """A score, an array of them or None, with errors positive. Doing it twice does no harm."""
    return abs(score) if is_error(scoring) and score is not None else score


def reported_interval(ends: Sequence[float] | None, scoring: str) -> tuple[float, float] | None:
    if ends is None:
        return None
    low, high = sorted(reported(end, scoring) for end in ends)
    return low, high


def reported_gap(ends: Sequence[float] | None, scoring: str) -> tuple[float, float] | None:
    """The interval of a difference between two reported scores."""
    if ends is None:
        return None
    low, high = sorted(direction(scoring) * end for end in ends)
    return low, high


def direction(scoring: str) -> int:
    """Times a reported score, or a difference of two, this gives one where higher is better."""
    return -1 if is_error(scoring) else 1


def is_fraction(scoring: str) -> bool:
    """Whether scores of this kind run from 0 to 1, and so read best as percentages."""
    families = ("accuracy", "balanced_accuracy", "f1", "precision", "recall")
    return scoring.startswith(families) or scoring in ("las", "uas", "span_f1")


def show_score(score: float | None, scoring: str = "accuracy", sign: str = "") -> str:
    """A search's score or a reported one; or, with the `sign` +, a difference."""
    if score is None:
        return "-"
    if scoring in ERRORS or scoring.endswith(("_error", "_deviance")):  # In the target's unit.
        return _significant(score, 3, sign) if sign else _significant(reported(score, scoring), 5)
    score = score if sign else reported(score, scoring)
    return f"{100 * score:{sign}z.2f}" if is_fraction(scoring) else f"{score:{sign}z.4f}"


def _significant(number: float, digits: int, sign: str = "") -> str:
    if not 1e-6 <= abs(number) < 1e12:
        return f"{number:{sign}z.{digits}g}"
    return f"{number:{sign}.{max(0, digits - 1 - math.floor(math.log10(abs(number))))}f}"


def show_interval(interval: Sequence[float] | None, scoring: str = "accuracy") -> str:
    return " to ".join(show_score(end, scoring) for end in interval) if interval else "-"


def show_gap(interval: Sequence[float] | None, scoring: str) -> str:
    """The interval of a difference."""
    if not interval:
        return "-"
    # An end that rounds to 0 keeps its sign, which says whether the interval includes 0.
    sizes = (show_score(abs(end), scoring, "+").removeprefix("+") for end in interval)
    signed = zip(interval, sizes, strict=True)
    return " to ".join(("-" if end < 0 else "+") + size for end, size in signed)


def show_margin(interval: Sequence[float], scoring: str) -> str:
    """The largest difference that an interval allows, such as `equal within 1.20 points`."""
    margin = show_score(max(map(abs, interval)), scoring, "+").removeprefix("+")
    return f"equal within {margin}{' points' if is_fraction(scoring) else ''}"


def gap_sentence(interval: Sequence[float] | None, scoring: str, is_significant: bool) -> str:
    """What follows a test's finding: the difference's interval, and what that lets one claim."""
    if not interval:
        return ""
    claim = f", so they are {show_margin(interval, scoring)}"
    if is_significant or not interval[0] <= 0 <= interval[1]:
        claim = ""
    return f" The difference has a 95% interval of {show_gap(interval, scoring)}{claim}."


def show_p(p_value: float, equals: str = "") -> str:
    return "< 0.001" if p_value < 0.001 else f"{equals}{p_value:.3f}"


def score_label(scoring: str) -> str:
    if is_error(scoring):
        return f"{scoring} (lower is better)"
    return f"{scoring} (%)" if is_fraction(scoring) else scoring
