"""The commands that read a run folder."""

from pathlib import Path
from typing import Any

import click

from gaopt.cli import inputs
from gaopt.cli import options as shared


@click.command()
@click.argument("run", type=shared.RUN)
@click.argument("file", type=shared.INPUT_FILE)
@click.option("--trust", is_flag=True, help="Let the run import the class that it names.")
@inputs.reading
def predict(run: Path, file: Path, **options: Any) -> None:
    """Label the rows of FILE with the model in RUN, one label a line.

    FILE may lack the class column.
    """
    from gaopt.runs.model import Model
    from gaopt.runs.run import Run

    model = Model.load(Run(run).folder, options["trust"])
    rows = inputs.load_unlabelled(file, model.data, options)
    click.echo("\n".join(model.pipeline.predict(rows.X)))


@click.command()
@click.argument("runs", nargs=-1, required=True, type=shared.RUN)
def plot(runs: tuple[Path, ...]) -> None:
    """Draw the figures of each run, as PNG and SVG."""
    from gaopt.report.canvas import save
    from gaopt.report.run_plots import plot_fitness
    from gaopt.runs.run import Run

    for folder in runs:
        for path in save(plot_fitness(Run(folder)), folder / "fitness"):
            click.echo(path)
