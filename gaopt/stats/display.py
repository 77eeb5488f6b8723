"""Scores, intervals and p-values as they are printed."""

from collections.abc import Sequence


def is_fraction(scoring: str) -> bool:
    """Whether scores of this kind run from 0 to 1, and so read best as percentages."""
    families = ("accuracy", "balanced_accuracy", "f1", "precision", "recall")
    return scoring.startswith(families) or scoring in ("las", "uas", "span_f1")


def show_score(score: float | None, scoring: str = "accuracy", sign: str = "") -> str:
    if score is None:
        return "-"
    return f"{100 * score:{sign}z.2f}" if is_fraction(scoring) else f"{score:{sign}z.4f}"


def show_interval(interval: Sequence[float] | None, scoring: str = "accuracy") -> str:
    return " to ".join(show_score(end, scoring) for end in interval) if interval else "-"


def show_p(p_value: float, equals: str = "") -> str:
    return "< 0.001" if p_value < 0.001 else f"{equals}{p_value:.3f}"


def score_label(scoring: str) -> str:
    return f"{scoring} (%)" if is_fraction(scoring) else scoring
