"""Options that several commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gaopt.cli import config
from gaopt.studies.settings import (
    DEFAULT_GENERATIONS,
    DEFAULT_HOLDOUT,
    SEARCHES,
    SPLITS,
    WIDER_GENES,
    Evolution,
)

Decorator = Callable[[Any], Any]
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
RUN = click.Path(exists=True, file_okay=False, path_type=Path)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def split_list(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(","))


def say(line: str) -> None:
    """Write a line to standard error; it may quote a user's file."""
    from gaopt.report.text import printable

    click.echo(printable(line), err=True)


def parse_value(text: str) -> Any:
    """`3` is a number, `true` a truth value and `None` nothing; `none` and `mvdm` are words."""
    if text in ("None", "True", "False"):
        return {"None": None, "True": True, "False": False}[text]
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text


def _assignments(context: click.Context, _option: Any, items: tuple[str, ...]) -> dict[str, Any]:
    for item in items:
        if "=" not in item:
            raise click.BadParameter(f"{item!r} is not of the form NAME=VALUE.")
    pairs = (item.split("=", 1) for item in items)
    assigned = {name.strip(): parse_value(text) for name, text in pairs}
    config.check_storable(assigned)
    return context.meta.get("set", {}) | assigned


model = together(
    config.option,
    click.option(
        "--learner",
        default="timbl",
        show_default=True,
        metavar="NAME",
        help="timbl, ripper, tree, forest, boosting, naive-bayes, knn, logistic, svm, perceptron "
        "or package.module:Class. In evolve and baseline, a,b makes the learner a gene.",
    ),
    click.option(
        "--set",
        "fixed",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_assignments,
        help="Fix a parameter. Can be repeated.",
    ),
    click.option(
        "--scoring",
        default="accuracy",
        show_default=True,
        metavar="NAME",
        help="Also f1_macro, recall_micro, precision:LABEL and the like, or a scikit-learn scorer.",
    ),
    click.option(
        "--split",
        type=click.Choice(SPLITS),
        help="How rows are dealt into folds; interleaved puts row i in fold i mod N.  "
        "[default: stratified, or the bundled set's own]",
    ),
    click.option("--seed", default=0, show_default=True, help="Seeds folds, search and learner."),
    click.option("--jobs", default=-1, help="Cores to use.  [default: all]"),
)

folds = click.option("--folds", default=10, show_default=True, help="Cross-validation folds.")

place = together(
    click.option("--scheduler", metavar="ADDRESS", help="Run the fits on this Dask cluster."),
    click.option(
        "--out",
        type=FOLDER,
        help="The run folder.  [default: under runs/, named after the settings]",
    ),
)

search = together(
    click.option(
        "--search",
        type=click.Choice(SEARCHES),
        default="both",
        show_default=True,
        help="Choose features, parameters or both.",
    ),
    click.option("--genes", metavar="LIST", help=f"Further genes: {', '.join(WIDER_GENES)}."),
    click.option(
        "--force", metavar="FEATURES", help="Features that are always on, such as 1,3 or names."
    ),
    click.option(
        "--link",
        multiple=True,
        metavar="FEATURES",
        help="Features that switch together. Can be repeated.",
    ),
    click.option("--max-features", type=int, help="Select at most this many."),
    click.option(
        "--vote",
        type=int,
        metavar="N",
        help="Make the model a vote of N good, diverse candidates; try 15.",
    ),
    click.option("--budget", type=int, metavar="FITS", help="Stop after this many fits."),
    click.option("--time", type=float, metavar="SECONDS", help="Stop after this much searching."),
    click.option("--fit-timeout", type=float, metavar="SECONDS", help="Give up on a slower fit."),
    click.option("--race", is_flag=True, help="Drop hopeless candidates after their first folds."),
    place,
)

holdout = click.option(
    "--holdout",
    type=float,
    metavar="FRACTION",
    help=f"Rows set aside for the test score; 0 for none.  [default: {DEFAULT_HOLDOUT}]",
)

evolution = together(
    click.option(
        "--population",
        default=Evolution.population,
        show_default=True,
        help="Candidates in each generation.",
    ),
    click.option(
        "--tournament",
        default=Evolution.tournament,
        show_default=True,
        help="Rivals for each parent's place.",
    ),
    click.option(
        "--crossover-rate",
        default=Evolution.crossover_rate,
        show_default=True,
        help="The chance that a child mixes two parents.",
    ),
    click.option(
        "--mutation-rate", type=float, help="The chance that a gene changes.  [default: 1 / genes]"
    ),
)

generations = together(
    click.option(
        "--generations",
        type=int,
        help="Stop after this many generations.  "
        f"[default: {DEFAULT_GENERATIONS}, if no other limit is set]",
    ),
    click.option("--stagnation", type=int, help="Stop after this many generations without gain."),
)

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
