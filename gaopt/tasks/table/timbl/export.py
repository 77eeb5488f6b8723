"""A memory-based model as an instance file, and the `timbl` command that predicts as it does."""

import math
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from gaopt.columns.frames import column_values, is_null
from gaopt.columns.spelling import as_text
from gaopt.errors import GaoptError
from gaopt.models.heads.head import Estimator
from gaopt.runs.files import write_output
from gaopt.space.candidate import Team
from gaopt.tasks.table.pipelines.decoder import Decoder
from gaopt.tasks.table.pipelines.sampling import sampled_rows
from gaopt.text import counted, printable

_USUAL_LIMIT = 2500  # timbl reads no more features unless it is told to.
_UNSAFE = re.compile(r"[\s%\\\x00-\x1f]")
_SPELLING = (
    "In a value, write a space as %20, % as %25, \\ as %5C and other white space likewise, as in a "
    "URL. An empty value is % and a missing one %?. Numbers have no spare zeros: 2, not 2.0."
)


def export_timbl(decoder: Decoder, team: Team, trained: Estimator, out: Path) -> str:
    """Write the training rows to `out`. Return the command, and how to lay out a test file."""
    _check_steps(decoder, team)
    data, learner, features = decoder.data, trained[-1], team.members[0].features
    if (options := learner.timbl_options()) is None:
        raise _refusal("timbl has no multipliers for its feature weights")
    rows, names = sampled_rows(trained, data.y), [data.feature_names[f] for f in features]
    columns = [column_values(data.X, feature)[rows].tolist() for feature in features]
    for name, cells, metric in zip(names, columns, learner.feature_metrics_, strict=True):
        if metric == "numeric" and any(map(_is_no_number, cells)):
            raise _refusal(f"{name!r} has missing numbers, and timbl has none")
    lines = (" ".join(map(_escaped, row)) for row in zip(*columns, data.y[rows], strict=True))
    write_output(out, "".join(f"{line}\n" for line in lines))
    flags = ["-F", "Columns", *options.split()]
    if len(features) > _USUAL_LIMIT:
        flags += ["-N", str(len(features))]
    return _instructions(out, flags, names, len(rows), "-d IL" in options)


def _check_steps(decoder: Decoder, team: Team) -> None:
    recipe = decoder.recipe(team.members[0])
    if len(team.members) > 1:
        raise _refusal("timbl has no vote or ensemble of models")
    if recipe.represents or recipe.bagging:
        raise _refusal("timbl does not bin, pool or bag")
    if recipe.choices.formulas:
        raise _refusal("timbl has no formulas")
    if recipe.derives:
        name = decoder.data.feature_names[min(recipe.choices.dates + recipe.choices.text)]
        raise _refusal(f"{name!r} holds dates or free text")


def _refusal(cause: str) -> GaoptError:
    return GaoptError(f"timbl cannot reproduce this model: {cause}.")


def _is_no_number(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and not math.isfinite(cell))


def _escaped(cell: object) -> str:
    if is_null(cell):
        return "%?"
    return _UNSAFE.sub(lambda found: quote(found[0]), as_text(cell)) or "%"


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
