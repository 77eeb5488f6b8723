"""From a command's flags to its data and its checked options."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from gaopt.cli.console import say
from gaopt.cli.flags import INPUT_DATA, Flags, flags_of, take
from gaopt.cli.process import preload
from gaopt.datasets.sources import Source
from gaopt.datasets.units import Data
from gaopt.options import as_list
from gaopt.search.options import FitOptions
from gaopt.studies.inputs import check_parts, read, task_for
from gaopt.studies.options import HoldOut, RunOptions
from gaopt.tasks.catalog import TASKS, TaskType
from gaopt.tasks.options import Setup, SpaceOptions

# Checked only when it is read: a config file's path may be stale, and overruled.
_LATER = click.Path(path_type=Path, readable=False)
_OF_SEARCHES = ("genes", "vote", "ensemble", "screen", "construct", "conjunctions", "train_on_dev")


def data_flags(several_files: bool = False, searches: bool = False) -> Flags:
    """The flags that name the data and say how to read it."""
    instead = "candidates on this, instead of folds" if searches else "on this, instead of --test"
    return [
        click.Option(["--dataset"], metavar="NAME", help="A bundled set; see `gaopt datasets`."),
        click.Option(
            ["--data"], type=_LATER, multiple=several_files, metavar="FILE", help="Your own file."
        ),
        click.Option(["--test"], type=_LATER, metavar="FILE", help="Test data, of the same form."),
        click.Option(["--dev"], type=_LATER, metavar="FILE", help=f"Score {instead}."),
        *flags_of(task.source for task in TASKS.values()),
    ]


def model_flags(without: Collection[str] = ()) -> Flags:
    """What describes a model and its score, in commands that run no search of the user's."""
    owned = [task.options for task in TASKS.values()]
    return [
        *flags_of([Setup, *owned], [*without, *_OF_SEARCHES]),
        *flags_of([SpaceOptions, FitOptions], only=["space", "fixed", "jobs"]),
    ]


def unlabelled_flags() -> Flags:
    """The flags that say how to read a file to predict."""
    sources = [task.source for task in TASKS.values()]
    return flags_of(sources, without=[name for each in sources for name in each.training_only])


def take_source(task: TaskType, given: dict[str, Any]) -> Source:
    """Remove every task's reading options from `given`, and refuse those of other tasks."""
    for name in ("header", "no_header"):
        given[name] = given.get(name) or None  # A config's `false` leaves it to the guess.
    source = take(task.source, given)
    for other in TASKS.values():
        if names := list(take(other.source, given).identity()):
            flag = "--" + names[-1].replace("_", "-")
            raise click.UsageError(f"{flag} is not for the task {task.name}.")
    return source


def load(given: dict[str, Any], several: bool = False) -> tuple[Sequence[Data], RunOptions]:
    """Read the data that `given` names. All its other keys are the run's options."""
    dataset, files, test, dev = (given.pop(n, None) for n in ("dataset", "data", "test", "dev"))
    names = (as_list(dataset) if several else [dataset]) if dataset else []
    paths: list[Path] = as_list(files or ())
    context = click.get_current_context()
    flags = {flag.name: flag for flag in context.command.params}
    for name, path in [*(("data", path) for path in paths), ("test", test), ("dev", dev)]:
        if path:
            INPUT_DATA.convert(path, flags[name], context)
    origins, given["task"] = [*names, *paths], task_for(names, given["task"])
    source = take_source(Setup(given["task"]).task_type, given)
    options = RunOptions(**given)
    if several and (not origins or (test and len(origins) > 1)):
        raise click.UsageError("Give --dataset NAME or --data FILE, and only one with --test.")
    if not several and len(origins) != 1:
        raise click.UsageError("Give either --dataset NAME or --data FILE.")
    check_parts(len(origins), test, dev, options[Setup])
    datasets = [read(source, origin, test, dev, say) for origin in origins]
    preload(options[Setup].task_type.implementation)
    return datasets, options


def settle_dev(given: dict[str, Any]) -> None:
    """Leave `given` with dev or test data, for a command that scores on only one of them.

    A search's config file may name both. Then the test data counts, unless --dev is typed.
    """
    source = click.get_current_context().get_parameter_source
    rivals = [name for name in ("test", "holdout") if given.get(name)]
    if given["dev"] is None or not rivals:
        return
    if source("dev") is not ParameterSource.COMMANDLINE:
        given["dev"] = None
        return
    for name in rivals:
        if source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(
                f"This command chooses nothing, so it scores on one set. Give either --dev or "
                f"--{name}, not both."
            )
        given[name] = None


def take_holdout(given: dict[str, Any]) -> HoldOut:
    """Remove the hold-out's option from `given`."""
    share = take(HoldOut, given)
    if given["test"] and share.holdout:
        raise click.UsageError("Give either --test or --holdout, not both.")
    return HoldOut() if given["test"] else share
