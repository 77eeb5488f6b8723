"""Features of a date."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaopt.columns.operation import Operation, State
from gaopt.columns.typed import Floats, Moments, Numbers

PARTS = ("year", "month", "day", "weekday", "hour")
_SECONDS_A_YEAR = 31_556_952


@dataclass(frozen=True)
class CalendarPart(Operation[Moments]):
    """The year with its fraction, the month, its day, the weekday (Monday is 1), or the hour."""

    part: str

    def apply(self, state: State, columns: Sequence[Moments]) -> Numbers:
        (moments,) = columns
        if self.part == "year":
            values = _since_1970(moments, "s") / _SECONDS_A_YEAR + 1970
        elif self.part == "month":
            values = _since_1970(moments, "M") % 12 + 1
        elif self.part == "day":
            values = _since_1970(moments, "D") - _since_1970(moments.astype("M8[M]"), "D") + 1
        elif self.part == "weekday":
            values = (_since_1970(moments, "D") + 3) % 7 + 1  # 1970 began on a Thursday.
        else:
            values = _since_1970(moments, "h") % 24
        return values[:, np.newaxis]

    def names(self, state: State, names: Sequence[str]) -> Sequence[str]:
        return [f"{names[0]}:{self.part}"]


def _since_1970(moments: Moments, unit: str) -> Floats:
    whole_units = moments.astype(f"datetime64[{unit}]").astype(np.int64)
    return np.where(np.isnat(moments), np.nan, whole_units)
