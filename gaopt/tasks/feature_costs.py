"""What each feature costs to measure, from a file or from Python."""

import csv
import json
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from gaopt.errors import GaoptError
from gaopt.options import check_number
from gaopt.space.features import find_column

MOST_COST = 10**15  # So that no sum overflows.


def read_costs(given: object, names: Sequence[str]) -> tuple[float, ...]:
    """A cost for each feature. One that is left out is an error, as it would pass for free."""
    try:
        costs: dict[int, float] = {}
        for feature, cost in _pairs(given, names):
            column = find_column(feature, names)
            if column in costs:
                raise GaoptError(f"{names[column]!r} is given twice.")
            check_number(
                f"the cost of {names[column]!r}", "" if cost is None else cost, 0, MOST_COST
            )
            costs[column] = float(str(cost))
        if missing := [name for column, name in enumerate(names) if column not in costs]:
            more = f" and {len(missing) - 1:,} more" if missing[1:] else ""
            raise GaoptError(f"no cost is given for {missing[0]!r}{more}. Give 0 if it is free.")
    except GaoptError as error:
        where = f"costs {given}" if isinstance(given, str | PathLike) else "costs"
        raise GaoptError(f"{where}: {error}") from error
    return tuple(costs[column] for column in range(len(names)))


def _pairs(given: object, names: Sequence[str]) -> Iterable[tuple[object, object]]:
    if hasattr(given, "items"):  # A pandas Series too.
        return given.items()
    if not isinstance(given, str | PathLike):
        raise GaoptError("give a dict from names to costs, or a file.")
    try:
        text = Path(given).read_text(encoding="utf-8-sig")
        if text.lstrip().startswith("{"):
            return json.loads(text, object_pairs_hook=list)
        rows = [[cell.strip() for cell in row] for row in csv.reader(text.splitlines()) if row]
    except (OSError, ValueError, RecursionError, csv.Error) as error:
        raise GaoptError(f"it cannot be read: {error}.") from error
    if odd := next((row for row in rows if len(row) != 2), None):
        raise GaoptError(f"each line must be NAME,COST; got {','.join(odd)[:80]!r}.")
    pairs = [(name, _number(cost)) for name, cost in rows]
    has_header = bool(pairs) and pairs[0][0] not in names and isinstance(pairs[0][1], str)
    return pairs[1:] if has_header else pairs


def _number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
