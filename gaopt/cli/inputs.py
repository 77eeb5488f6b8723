"""From options to rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from gaopt.datasets.dataset import Dataset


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
