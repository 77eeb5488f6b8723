"""Tables from Python that would be learned, but not as their owner means them."""

import warnings
from datetime import date, time, timedelta
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.dates import fitting_patterns
from gaopt.columns.frames import Cells, column_values, is_categorical, is_frame
from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError

_MANY_CLASSES = 20
_FEW_ROWS_A_CLASS = 10
_TIMES = (date, time, timedelta, np.datetime64, np.timedelta64)
_ADVICE = (
    "To predict a quantity, give a regressor such as Ridge(), or beside a learner's name a "
    "scoring such as 'r2'."
)


def check_classes(y: Cells) -> None:
    """Refuse a quantity as the class. Whole numbers may be either, so they get a warning."""
    labels = set(np.ravel(y).tolist())
    if not all(isinstance(label, Real) for label in labels):
        return
    if any(label != label for label in labels):
        raise GaoptError("Input y contains NaN: every row needs a label.")
    if fractions := [label for label in labels if label % 1]:
        raise GaoptError(
            f"Unknown label type: the target is continuous, with values such as {min(fractions)}, "
            f"but classes are needed. {_ADVICE} If these are classes, pass them as strings."
        )
    if len(labels) > max(_MANY_CLASSES, len(y) / _FEW_ROWS_A_CLASS):
        warnings.warn(
            f"The target looks continuous: its {len(labels):,} different numbers in {len(y):,} "
            f"rows are each learned as a class. {_ADVICE}",
            stacklevel=3,
        )


def as_quantities(y: Cells) -> NDArray[np.float64]:
    try:
        numbers = np.asarray(y).astype(float)
    except (TypeError, ValueError) as error:
        raise GaoptError(f"The task regress needs numbers as its target: {error}.") from error
    unusable = np.flatnonzero(~np.isfinite(numbers))
    if len(unusable):
        row = unusable[0]
        raise GaoptError(f"The target at position {row} is {numbers[row]}: it must be a number.")
    return numbers


def is_continuous(y: object) -> bool:
    """Whether it holds numbers, not all of them whole."""
    labels = np.ravel(np.asarray(y, dtype=object)).tolist()
    return all(isinstance(label, Real) for label in labels) and any(v % 1 > 0 for v in labels)


def refuse_times(data: Dataset) -> None:
    """As symbols, times lose their order, and no later one is ever known."""
    X = data.X
    for index, is_numeric in enumerate(data.numeric):
        if is_numeric or index in data.dates or is_categorical(X, index):
            continue
        cells = column_values(X, index)
        kinds = set(map(type, cells))
        if is_frame(X) and str in kinds and index not in data.text:
            _warn_of_ambiguous_dates(data.feature_names[index], cells)
        is_period = is_frame(X) and any(kind.__name__ == "Period" for kind in kinds)
        if is_period or any(issubclass(kind, _TIMES) for kind in kinds):
            raise GaoptError(
                f"The column {data.feature_names[index]!r} holds times that are not all dates, and "
                "each would become a category of its own. Turn it into dates or into numbers, "
                "such as seconds, or leave it out. If categories are meant, pass strings."
            )


def _warn_of_ambiguous_dates(name: str, cells: Cells) -> None:
    if len(patterns := fitting_patterns([cell for cell in cells if isinstance(cell, str)])) > 1:
        warnings.warn(
            f"The column {name!r} is read as symbols, because its dates fit "
            f"{' and '.join(patterns)} alike. Convert it, as with pandas.to_datetime(..., "
            f"format={patterns[0]!r}).",
            stacklevel=3,
        )
