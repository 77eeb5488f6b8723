"""From options to rows."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaopt.cli.options import INPUT_FILE, together

if TYPE_CHECKING:
    from gaopt.datasets.dataset import Dataset


reading = together()

data = together(
    click.option("--dataset", metavar="NAME", help="A bundled set; see `gaopt datasets`."),
    click.option("--data", type=INPUT_FILE, help="Your own table."),
    click.option("--test", type=INPUT_FILE, help="Test rows, with the same columns."),
    reading,
)


def load_data(options: Mapping[str, Any]) -> "Dataset":
    if (options["dataset"] is None) == (options["data"] is None):
        raise click.UsageError("Give either --dataset NAME or --data FILE.")
    if options["test"] and options.get("holdout"):
        raise click.UsageError("Give either --test or --holdout, not both.")
    from gaopt.datasets.bundled import load_dataset
    from gaopt.datasets.reading import read_dataset, read_like

    data = read_dataset(options["data"]) if options["data"] else load_dataset(options["dataset"])
    if options["test"]:
        return replace(data, test=read_like(options["test"], data, labelled=True))
    return data


def load_unlabelled(path: Path, known: "Dataset", options: Mapping[str, Any]) -> "Dataset":
    """Read rows to predict, with the columns of `known`."""
    from gaopt.datasets.reading import read_like

    return read_like(path, known, labelled=False)
