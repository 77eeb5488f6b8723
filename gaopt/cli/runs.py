"""The commands that read a run folder."""

from pathlib import Path
from typing import Any

import click

from gaopt.cli import inputs
from gaopt.cli import options as shared


@click.command(short_help="Label new rows with a run's model.")
@click.argument("run", type=shared.RUN)
@click.argument("file", type=shared.INPUT_FILE)
@click.option("--trust", is_flag=True, help="Let the run import the class that it names.")
@click.option("--point", type=int, help="Use this point of the Pareto front, not the winner.")
@inputs.reading
def predict(run: Path, file: Path, **options: Any) -> None:
    """Label the rows of FILE with the model in RUN, one label a line.

    FILE may lack the class column.
    """
    from gaopt.api.run import Run
    from gaopt.tasks.predictor import Model

    model = Model.load(Run(run).folder, options["trust"]).at(options["point"])
    rows = inputs.load_unlabelled(file, model.data, options)
    click.echo("\n".join(model.fitted.predict(rows.X)))


@click.command(short_help="Draw the figures of runs.")
@click.argument("runs", nargs=-1, required=True, type=shared.RUN)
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
    from gaopt.report.text import printable

    paths = [path for folder in runs for path in write_figures(folder)]
    if out or len(runs) > 1:
        paths += write_overlay(runs, out or Path())
    click.echo("\n".join(map(printable, paths)))


@click.command(short_help="Write a run's report.html.")
@click.argument("run", type=shared.RUN)
def report(run: Path) -> None:
    """Write a run's or comparison's report.html, with its tables and figures."""
    from gaopt.report.publish import write_report
    from gaopt.report.text import printable

    click.echo(printable(write_report(run)))
