"""What a result says about the columns that drive its model."""

from typing import NotRequired, TypedDict


class Importance(TypedDict):
    feature: str
    # Half the rise in squared error when a row gets this column's cell from another row, as a
    # share of the target's variance. For classes, the error is that of their probabilities.
    importance: float
    interval: tuple[float, float] | None


class Effect(TypedDict):
    """The model's mean prediction when all rows are given each of some values of one column."""

    feature: str
    values: list[str]  # As they are shown.
    is_ordered: bool
    means: dict[str, list[float]]  # The probability of some classes, or the quantity, by name.


class Insights(TypedDict):
    importance: NotRequired[list[Importance]]  # The largest first.
    importance_rows: NotRequired[int]  # The test rows that it rests on.
    importance_note: NotRequired[str]  # Why columns are missing from it, or why there is none.
    effects: NotRequired[list[Effect]]


def is_clear(found: Importance) -> bool:
    """Whether its interval lies above 0. Without an interval, nothing is clear."""
    return found["interval"] is not None and found["interval"][0] > 0
