"""The command that trains a run's model on new rows."""

import json
from pathlib import Path
from typing import Any

import click

from gaopt.cli import console
from gaopt.cli.flags import AS_JSON, INPUT_DATA, RUN, Flags, command, flags_of
from gaopt.datasets.sources import REFIT_OPTIONS, TableSource
from gaopt.runs.folder import RunFolder
from gaopt.text import printable


def _flags() -> Flags:
    return [
        click.Argument(["run"], type=RUN),
        click.Option(
            ["--data"], required=True, type=INPUT_DATA, metavar="FILE", help="The rows to train on."
        ),
        click.Option(
            ["--out"],
            required=True,
            type=click.Path(path_type=Path),
            metavar="DIR",
            help="A new folder.",
        ),
        click.Option(
            ["--scoring"], metavar="NAME", help="Of the old model.  [default: the run's own]"
        ),
        click.Option(
            ["--trust"], is_flag=True, help="Let the run load code that it names or holds."
        ),
        click.Option(
            ["--point"], type=int, help="Use this point of the Pareto front, not the winner."
        ),
        click.Option(
            ["--target"], metavar="COLUMN", help="What to predict.  [default: the run's column]"
        ),
        *flags_of([TableSource], without=["target"], only=REFIT_OPTIONS),
        AS_JSON,
    ]


@command(_flags)
def refit(
    run: Path,
    data: Path,
    out: Path,
    scoring: str | None,
    trust: bool,
    point: int | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Train the model in RUN on the rows of --data alone, without a search.

    First the old model is scored on those of the rows that it has not learned from. The file is
    read as the training file was, with the same columns for weights, groups and order.
    """
    from gaopt.report.refit_summary import refit_lines
    from gaopt.studies import refit as study
    from gaopt.tasks.stored_model import open_model

    stored = open_model(RunFolder(run).folder, trust, point)
    reading = {name: None if value is False else value for name, value in reading.items()}
    record = study.refit(run, stored, data, out, scoring, reading, console.say)
    console.begin_answer()
    if as_json:
        click.echo(json.dumps({**record, "run_dir": str(out)}))
    else:
        click.echo("\n".join(map(printable, [*refit_lines(record), f"Run folder: {out}"])))
