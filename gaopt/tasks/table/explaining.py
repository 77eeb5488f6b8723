"""What a table's model can say about itself, and about each of its predictions."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from gaopt.datasets.dataset import Dataset, column_values
from gaopt.datasets.units import Positions
from gaopt.runs.records import Explanation
from gaopt.space.candidate import Candidate
from gaopt.space.features import Columns
from gaopt.tasks.table.decoder import Decoder
from gaopt.tasks.table.timbl_options import timbl_options
from gaopt.text import printable

MOST_NEIGHBOURS = 500  # Shown for one row. A node of a tree may hold every training row.


def explanation(
    model: Any, members: Sequence[Candidate], decoder: Decoder, data: Dataset
) -> Explanation:
    learner = model[-1] if len(members) == 1 else None
    found: Explanation = {"timbl_options": None, "timbl_note": None, "rules": None}
    if hasattr(decoder.recipe(members[0]).entrant.estimator, "timbl_options"):
        found["timbl_options"], found["timbl_note"] = timbl_options(model, members, data)
    if hasattr(learner, "feature_weights_"):
        weights = model[-1].feature_weights_.tolist()
        found["feature_weights"] = dict(zip(_columns_seen(model, data), weights, strict=True))
    if hasattr(learner, "rules_text"):
        found["rules"] = _rules(model, data)
    return found


def gives_reasons(model: Any, members: Sequence[Candidate]) -> bool:
    return len(members) == 1 and any(hasattr(model[-1], m) for m in ("neighbors", "fired_rules"))


def reasons(model: Any, features: Columns, data: Dataset, X: Any) -> Iterator[list[str]]:
    """For each row of `X`, the rule that fired, or the rows of `data` that voted."""
    learner, seen = model[-1], model[:-1].transform(X)
    if hasattr(learner, "fired_rules"):
        rules = _rules(model, data)
        yield from ([f"rule {rule + 1}: {rules[rule]}"] for rule in learner.fired_rules(seen))
        return
    rows = training_rows(model, data)
    columns = [column_values(data.X, feature) for feature in features]

    @cache
    def described(row: int) -> str:
        cells = ", ".join(cell_text(column[row]) for column in columns)
        return printable(f"row {row + 1}, class {data.y[row]}: {cells}")

    for voters in learner.neighbors(seen):
        nearest = zip(rows[voters.rows[:MOST_NEIGHBOURS]], voters.distances, strict=False)
        lines = [f"distance {distance:.6g}, {described(row)}" for row, distance in nearest]
        more = len(voters.rows) - len(lines)
        yield lines + [f"and {more:,} more"] * bool(more)


def training_rows(model: Any, data: Dataset) -> Positions:
    """The rows that its learner got."""
    sample = getattr(model, "sample", None)
    return sample.rows(data.y) if sample else np.arange(len(data))


def cell_text(cell: Any) -> str:
    if cell is None or cell != cell:
        return "?"
    # Adding 0 makes -0.0 the 0.0 that it equals.
    return str(cell + 0.0).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _columns_seen(model: Any, data: Dataset) -> list[str]:
    """The learner's columns. A date or a text has become several."""
    return model[:-1].get_feature_names_out(list(data.feature_names)).tolist()


def _rules(model: Any, data: Dataset) -> list[str]:
    return model[-1].rules_text([*map(printable, _columns_seen(model, data))]).splitlines()
