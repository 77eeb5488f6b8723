"""From options to rows."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaopt.cli.options import INPUT_FILE, say, together
from gaopt.datasets.formats.options import DECIMAL_MARKS, FORMATS

if TYPE_CHECKING:
    from gaopt.datasets.dataset import Dataset

_FILE_OPTIONS = ("format", "skip", "encoding", "decimal", "sheet", "width")
_COLUMN_OPTIONS = ("target", "groups", "numeric", "symbolic", "ignore")

reading = together(
    click.option(
        "--format",
        type=click.Choice(list(FORMATS), case_sensitive=False),
        metavar="NAME",
        help=f"{', '.join(FORMATS)}.  [default: guessed]",
    ),
    click.option("--header", is_flag=True, help="The first row names the columns."),
    click.option("--no-header", is_flag=True, help="The first row is data."),
    click.option("--skip", type=int, metavar="LINES", help="Lines above the table."),
    click.option("--encoding", metavar="NAME", help="Such as cp1251.  [default: guessed]"),
    click.option("--decimal", type=click.Choice(DECIMAL_MARKS), help="The decimal mark."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet.  [default: the first]"),
    click.option(
        "--width",
        type=int,
        metavar="N",
        help="Characters in a field (compact), or number of features (sparse, binary).",
    ),
)


def data(several_files: bool = False) -> Callable[..., Any]:
    return together(
        click.option("--dataset", metavar="NAME", help="A bundled set; see `gaopt datasets`."),
        click.option("--data", type=INPUT_FILE, multiple=several_files, help="Your own table."),
        click.option("--test", type=INPUT_FILE, help="Test rows, with the same columns."),
        click.option(
            "--target", metavar="COLUMN", help="The class, by name or number.  [default: the last]"
        ),
        click.option(
            "--groups", metavar="COLUMN", help="Keep rows that share its value in one fold."
        ),
        click.option("--ignore", metavar="COLUMNS", help="Leave these out, such as id,3,5-7."),
        click.option("--numeric", metavar="COLUMNS", help="Read these, or all, as numbers."),
        click.option("--symbolic", metavar="COLUMNS", help="Read these, or all, as symbols."),
        reading,
    )


def load_data(options: Mapping[str, Any]) -> "Dataset":
    if (options["dataset"] is None) == (options["data"] is None):
        raise click.UsageError("Give either --dataset NAME or --data FILE.")
    if options["test"] and options.get("holdout"):
        raise click.UsageError("Give either --test or --holdout, not both.")
    choices = _file_choices(options)
    if options["dataset"] is not None:
        _refuse_file_options(options)
    from gaopt.datasets.bundled import load_dataset
    from gaopt.datasets.reading import read_dataset, read_like, without_columns

    if options["data"]:
        columns = {name: options.get(name) for name in _COLUMN_OPTIONS}
        data = read_dataset(options["data"], report=say, **choices, **columns)
        choices = _test_choices(choices, options["data"], options["test"])
    else:
        data = load_dataset(options["dataset"])
        data = without_columns(data, options.get("groups"), options.get("ignore"))
    if options["test"]:
        test = read_like(options["test"], data, labelled=True, report=say, **choices)
        return replace(data, test=test)
    return data


def load_unlabelled(path: Path, known: "Dataset", options: Mapping[str, Any]) -> "Dataset":
    """Read rows to predict, with the columns of `known`."""
    choices = _file_choices(options)
    from gaopt.datasets.reading import read_like

    return read_like(path, known, labelled=False, report=say, **choices)


def _file_choices(options: Mapping[str, Any]) -> dict[str, Any]:
    if options.get("header") and options.get("no_header"):
        raise click.UsageError("Give either --header or --no-header, not both.")
    header = True if options.get("header") else False if options.get("no_header") else None
    return {"header": header, **{name: options.get(name) for name in _FILE_OPTIONS}}


def _test_choices(choices: dict[str, Any], training: Path, test: Path | None) -> dict[str, Any]:
    """The test file may be laid out differently; the training file already informs its guesses."""
    kept = ["encoding", "decimal"]
    if choices["header"] is False:
        kept.append("header")
    if test and test.suffix.lower() == training.suffix.lower() != ".gz":
        kept.append("format")
    return {name: choices[name] for name in kept}


def _refuse_file_options(options: Mapping[str, Any]) -> None:
    names = ["target", "numeric", "symbolic"]
    if not options["test"]:
        names += ["header", "no_header", *_FILE_OPTIONS]
    for name in names:
        if options.get(name) is not None and options[name] is not False:
            option = "--" + name.replace("_", "-")
            raise click.UsageError(f"{option} is for a file given with --data, not for --dataset.")
