"""The command that takes a model out of gaopt."""

from pathlib import Path

import click

from gaopt.cli import console
from gaopt.cli.flags import RUN
from gaopt.runs.folder import RunFolder
from gaopt.text import printable


@click.command()
@click.argument("run", type=RUN)
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    help="A new file, or with --slim folder.",
)
@click.option(
    "--slim", is_flag=True, help="Write a run folder with the model, and no training rows."
)
@click.option("--trust", is_flag=True, help="Let the run load code that it names or holds.")
@click.option("--point", type=int, help="Use this point of the Pareto front, not the winner.")
def export(run: Path, out: Path, slim: bool, trust: bool, point: int | None) -> None:
    """Write the model in RUN as a fitted scikit-learn pipeline, in a joblib file.

    For the learner timbl, write an instance file, and print the command that reproduces the model.
    """
    from gaopt.tasks.stored_model import open_model

    if out.is_file() or (out.is_dir() and (not slim or any(out.iterdir()))):
        raise click.UsageError(f"{out} exists. Remove it, or choose another --out.")
    stored = open_model(RunFolder(run).folder, trust, point)
    if slim:
        stored.write_slim(out)
        text = printable(f"Wrote {out}, which gaopt predict, export and load_run take.")
    else:
        text = stored.export(out)
    console.begin_answer()
    click.echo(text)
