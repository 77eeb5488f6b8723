"""The commands that read a run folder."""

from pathlib import Path
from typing import Any

import click

from gaopt.cli import console, inputs
from gaopt.cli.flags import INPUT_FILE, RUN, Flags, command, say
from gaopt.runs.folder import RunFolder
from gaopt.runs.shapes import blaming
from gaopt.text import printable


def _predict_flags() -> Flags:
    return [
        click.Argument(["run"], type=RUN),
        click.Argument(["file"], type=INPUT_FILE),
        click.Option(["--trust"], is_flag=True, help="Let the run import the class that it names."),
        click.Option(
            ["--point"], type=int, help="Use this point of the Pareto front, not the winner."
        ),
        *inputs.unlabelled_flags(),
    ]


@command(_predict_flags, short_help="Label new rows with a run's model.")
def predict(run: Path, file: Path, trust: bool, point: int | None, **given: Any) -> None:
    """Label the rows of FILE with the model in RUN, one label a line.

    FILE may lack the class column. A blank line among its rows gives a blank line. A tagger prints
    FILE with its tags, and a parser prints CoNLL-U.
    """
    from gaopt.tasks.predictor import Predictor

    predictor = Predictor.load(RunFolder(run).folder, trust).at(point)
    task = predictor.task
    source = inputs.take_source(task.setup.task_type, given)
    with blaming(f"{file} or the model in {run}"):
        units = source.read_unlabelled(file, task.data, say)
        text = task.show(units, predictor.predict(units))
    console.begin_answer()
    click.echo(text, nl=False)


@click.command(short_help="Draw the figures of runs.")
@click.argument("runs", nargs=-1, required=True, type=RUN)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Where the overlay goes: a .png, .svg or .pdf file, or a folder.  [default: .]",
)
def plot(runs: tuple[Path, ...], out: Path | None) -> None:
    """Draw the figures of each run or comparison, as PNG and SVG.

    Several runs are also overlaid in one figure; those that differ only in seed share a band.
    """
    from gaopt.report.publish import write_figures, write_overlay

    paths = [path for folder in runs for path in write_figures(folder)]
    if out or len(runs) > 1:
        paths += write_overlay(runs, out or Path())
    click.echo("\n".join(map(printable, paths)))


@click.command(short_help="Write a run's report.html.")
@click.argument("run", type=RUN)
def report(run: Path) -> None:
    """Write a run's or comparison's report.html, with its tables and figures."""
    from gaopt.report.publish import write_report

    click.echo(printable(write_report(run)))
