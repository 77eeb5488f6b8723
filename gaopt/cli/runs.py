"""The commands that read a run folder."""

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from gaopt.cli import console, inputs
from gaopt.cli.console import say
from gaopt.cli.flags import RUN, Flags, command
from gaopt.cli.process import collector_paused
from gaopt.datasets.sources import Source
from gaopt.errors import GaoptError
from gaopt.runs.folder import RunFolder
from gaopt.runs.shapes import blaming
from gaopt.text import printable

_FILE_OR_DASH = click.Path(exists=True, allow_dash=True)
_STDIN = "standard input"


def _predict_flags() -> Flags:
    return [
        click.Argument(["run"], type=RUN),
        click.Argument(["file"], type=_FILE_OR_DASH),
        click.Option(["--proba"], is_flag=True, help="Print each class's probability, as CSV."),
        click.Option(
            ["--explain"], is_flag=True, help="Add the nearest neighbours, or the rule that fired."
        ),
        click.Option(
            ["--confidence"], is_flag=True, help="In CoNLL-U, mark each word's certainty in MISC."
        ),
        click.Option(
            ["--trust"], is_flag=True, help="Let the run load code that it names or holds."
        ),
        click.Option(
            ["--point"], type=int, help="Use this point of the Pareto front, not the winner."
        ),
        *inputs.unlabelled_flags(),
    ]


@command(_predict_flags)
@collector_paused()
def predict(
    run: Path,
    file: str,
    proba: bool,
    explain: bool,
    confidence: bool,
    trust: bool,
    point: int | None,
    **given: Any,
) -> None:
    """Label the rows of FILE with the model in RUN, one label a line.

    FILE may lack the class column, and - is standard input. A blank line among its rows gives a
    blank line. A tagger prints FILE with its tags, and a parser prints CoNLL-U. So does a
    model of --task annotate, for which FILE may be plain text.
    """
    if proba and explain:
        raise click.UsageError("Give either --proba or --explain, not both.")
    if confidence and (proba or explain):
        raise click.UsageError("--confidence goes with neither --proba nor --explain.")

    from gaopt.tasks.stored_model import open_model

    stored = open_model(RunFolder(run).folder, trust, point)
    source = inputs.take_source(stored.task_type, given)
    with blaming(f"{_STDIN if file == '-' else file} or the model in {run}"):
        if file == "-":
            units = _read_standard_input(source, stored.known())
        else:
            units = source.read_unlabelled(Path(file), stored.known(), say)
        if proba:
            text = stored.probabilities_text(units)
        elif explain:
            text = stored.reasons_text(units)
        elif confidence:
            text = stored.show(units, stored.predict_with_confidence(units))
        else:
            text = stored.show(units, stored.predict(units))
    console.begin_answer()
    console.print_data(text)


def _read_standard_input(source: Source, known: object) -> object:
    """Sources read files, so they get a copy, of which no message speaks."""
    if sys.stdin is None:
        raise GaoptError("There is no standard input to read.")
    with TemporaryDirectory() as folder:
        copy = Path(folder, _STDIN)
        with copy.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)

        def renamed(message: object) -> str:
            return str(message).replace(str(copy), _STDIN)

        try:
            return source.read_unlabelled(copy, known, lambda line: say(renamed(line)))
        except GaoptError as error:
            raise GaoptError(renamed(error)) from error


def _inches(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> tuple[float, ...] | None:
    try:
        return None if text is None else tuple(map(float, re.split("[x,]", text.lower())))
    except ValueError as error:
        raise click.BadParameter(f"{text!r} is not in inches, such as 3.3 or 3.3x2.5.") from error


@click.command()
@click.argument("runs", nargs=-1, required=True, type=RUN)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Where the one figure goes: a .png, .svg or .pdf file, or a folder.  [default: .]",
)
@click.option(
    "--kind",
    metavar="NAME",
    help="Draw only this: one run's figure of that name; or, over several runs, fitness (by "
    "generation), fits, seconds, diversity or hypervolume.",
)
@click.option(
    "--size", callback=_inches, metavar="WIDTH[xHEIGHT]", help="In inches.  [default: 7 wide]"
)
@click.option("--dpi", type=float, help="Dots per inch.  [default: 130]")
@click.option("--title", help="In place of the title; '' for none.")
@click.option("--xlabel", help="In place of the horizontal axis's label.")
@click.option("--ylabel", help="In place of the vertical axis's label.")
@click.option("--label", "labels", multiple=True, help="Give one for each entry of the legend.")
def plot(runs: tuple[Path, ...], out: Path | None, kind: str | None, **given: Any) -> None:
    """Draw the figures of each run or comparison, as PNG and SVG.

    Several runs are also overlaid in one figure. Those that differ only in their seeds share a
    mean and a band, and the legend says how the others differ.
    """
    from gaopt.report.look import Look
    from gaopt.report.publish import write_figure, write_figures

    look = Look(**given)
    if not (out or kind or len(runs) > 1):
        if look.labels or look.xlabel is not None or look.ylabel is not None:
            raise click.UsageError("Labels are for one figure. Name it with --kind.")
        paths = write_figures(runs[0], look)
    elif kind or look != Look():
        paths = write_figure(runs, kind, look, out or Path())
    else:
        paths = [path for folder in runs for path in write_figures(folder, look)]
        paths += write_figure(runs, kind, look, out or Path())
    click.echo("\n".join(map(printable, paths)))


@click.command()
@click.argument("run", type=RUN)
def report(run: Path) -> None:
    """Write a run's or comparison's report.html, with its tables and figures."""
    from gaopt.report.publish import write_report

    click.echo(printable(write_report(run)))
