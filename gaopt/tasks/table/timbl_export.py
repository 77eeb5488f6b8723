"""A memory-based model as an instance file, and the `timbl` command that predicts as it does."""

import math
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from gaopt.datasets.dataset import column_values
from gaopt.errors import GaoptError
from gaopt.runs.files import write_output
from gaopt.tasks.predictor import Predictor
from gaopt.tasks.table.explaining import cell_text, training_rows
from gaopt.tasks.table.task import TableTask
from gaopt.text import counted, printable

_USUAL_LIMIT = 2500  # timbl reads no more features unless it is told to.
_UNSAFE = re.compile(r"[\s%\\\x00-\x1f]")
_SPELLING = (
    "In a value, write a space as %20, % as %25, \\ as %5C and other white space likewise, as in a "
    "URL. An empty value is % and a missing one %?. Numbers have no spare zeros: 2, not 2.0."
)


def export_timbl(predictor: Predictor, out: Path) -> str:
    """Write the training rows to `out`. Return the command, and how to lay out a test file."""
    task, features = predictor.task, predictor.members[0].features
    if not isinstance(task, TableTask):
        raise _refusal("timbl reads tables, not sentences")
    _check_steps(task, predictor)
    data, learner = task.data, predictor.model[-1]
    if (options := learner.timbl_options()) is None:
        raise _refusal("timbl has no multipliers for its feature weights")
    rows, names = training_rows(predictor.model, data), [data.feature_names[f] for f in features]
    columns = [column_values(data.X, feature)[rows].tolist() for feature in features]
    for name, cells, metric in zip(names, columns, learner.feature_metrics_, strict=True):
        if metric == "numeric" and any(map(_is_no_number, cells)):
            raise _refusal(f"{name!r} has missing numbers, and timbl has none")
    lines = (" ".join(map(_escaped, row)) for row in zip(*columns, data.y[rows], strict=True))
    write_output(out, "".join(f"{line}\n" for line in lines))
    flags = ["-F", "Columns", *options.split()]
    flags += ["-N", str(len(features))] * (len(features) > _USUAL_LIMIT)
    return _instructions(out, flags, names, len(rows), "-d IL" in options)


def _check_steps(task: TableTask, predictor: Predictor) -> None:
    data, winner = task.data, predictor.members[0]
    recipe = task.decoder.recipe(winner)
    if len(predictor.members) > 1:
        raise _refusal("timbl has no vote or ensemble of models")
    if not hasattr(recipe.entrant.estimator, "timbl_options"):
        raise _refusal(f"its learner is {recipe.entrant.name}")
    if recipe.represents or recipe.bagging:
        raise _refusal("timbl does not bin, pool or bag")
    if recipe.derives:
        name = data.feature_names[winner.features[min(recipe.dates + recipe.text)]]
        raise _refusal(f"{name!r} holds dates or free text")


def _refusal(cause: str) -> GaoptError:
    return GaoptError(f"timbl cannot reproduce this model: {cause}.")


def _is_no_number(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and not math.isfinite(cell))


def _escaped(cell: Any) -> str:
    if cell is None or cell != cell:
        return "%?"
    return _UNSAFE.sub(lambda found: quote(found[0]), cell_text(cell)) or "%"


def _instructions(
    out: Path, flags: Sequence[str], names: Sequence[str], n_rows: int, row_by_row: bool
) -> str:
    # timbl would take a name that starts with a sign for an option.
    train = os.path.join(os.curdir, out) if str(out).startswith(("-", "+")) else str(out)
    test, answers = f"{train}.test", f"{train}.out"

    def timbl(tested: str, written: str) -> str:
        return shlex.join(["timbl", "-f", train, "-t", tested, "-o", written, *flags])

    command, notes = timbl(test, answers), []
    if row_by_row:
        row, answer = f"{train}.row", f"{train}.row.out"
        command = (
            f"grep . {shlex.quote(test)} | while IFS= read -r row; do "
            f"printf '%s\\n' \"$row\" > {shlex.quote(row)}; {timbl(row, answer)} >&2 && "
            f"cat {shlex.quote(answer)}; done > {shlex.quote(answers)}"
        )
        notes = ["It runs once for each row, as timbl drops inverse-linear voting after a tie."]
    lines = [
        f"Wrote {counted(n_rows, 'row')} to {out}. This command predicts as the run does:",
        "",
        command,
        "",
        *notes,
        f"Each line of {test} holds these columns, with spaces between them, and then the class or "
        f"a ?: {', '.join(names)}.",
        _SPELLING,
        f"{answers} repeats each line, followed by its prediction.",
    ]
    return "\n".join(line if line is command else printable(line) for line in lines)
