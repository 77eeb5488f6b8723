"""The commands that run one search."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaopt.cli import console, inputs, running
from gaopt.cli.console import say
from gaopt.cli.flags import AS_JSON, PLACE, Flags, command, flags_of
from gaopt.errors import GaoptError
from gaopt.search.methods import GA, METHODS, Method, offered_methods
from gaopt.studies.options import HoldOut, RunOptions, option_groups
from gaopt.text import printable

if TYPE_CHECKING:
    from gaopt.datasets.units import Data

STEP_LIMITS = ("generations", "stagnation")


def _flags(methods: Sequence[Method], without: Collection[str] = ()) -> Flags:
    declared = flags_of([HoldOut, *option_groups(methods)], without)
    return [*inputs.data_flags(searches=True), *declared, *PLACE, AS_JSON]


def _baseline_flags() -> Flags:
    methods = [method for method in offered_methods().values() if method is not GA]
    method = click.Option(
        ["--method"],
        required=True,
        type=click.Choice([method.name for method in methods]),
        help="Forward and backward retune the whole grid inside every step, unless untuned.",
    )
    return [method, *_flags(methods, without=STEP_LIMITS)]


@command(lambda: _flags([GA]))
def evolve(**given: Any) -> int:
    """Search features and parameters together with the genetic algorithm.

    The same command resumes a run that was broken off; a higher limit extends one.
    """
    return _tune(GA, **given)


@command(_baseline_flags)
def baseline(method: str, **given: Any) -> int:
    """Search without the GA, on the same folds, journal and test rows."""
    return _tune(METHODS[method], **given)


def _suits_auto(data: "Data", options: RunOptions) -> bool:
    """Whether it is a table of mostly numbers, and `auto` would take the other options."""
    from gaopt.datasets.dataset import Dataset

    if not isinstance(data, Dataset) or 2 * sum(data.numeric) <= len(data.numeric):
        return False
    try:
        options.replace(learner="auto")
    except GaoptError:
        return False
    return True


def _tune(
    method: Method, out: Path | None, scheduler: str | None, as_json: bool, **given: Any
) -> int:
    share = inputs.take_holdout(given)
    names_learner = given.get("learner") is not None
    (data,), options = inputs.load(given)

    from gaopt.report.progress import Meter, SearchProgress
    from gaopt.report.summary import run_text
    from gaopt.search.endings import Ending
    from gaopt.search.workers.cluster import use_scheduler
    from gaopt.studies.doubts import unsaid
    from gaopt.studies.tuning import TuningStudy

    study = TuningStudy(data, options, method, share)
    running.warn(study.warnings)
    if method is GA and not names_learner and _suits_auto(data, options):
        say(
            f"The learner is {study.setup.learner}, the default. On a table of mostly numbers, "
            "--learner auto usually does better."
        )
    with use_scheduler(scheduler), study.claim(out) as journal:
        save_config = running.begin(journal, options, [method])
        if journal.fits:
            say(f"Resuming {journal.folder}: {len(journal.fits):,} fits done.")
        with Meter() as meter:
            progress = SearchProgress(meter, study.limits, method, study.setup.scoring_name)
            done = study.run(journal, [progress], [save_config])
        running.finish(done, save_config)
    result, folder = done.result, done.folder
    running.warn(unsaid(result.get("warnings", []), study.warnings, [data]))
    console.begin_answer()
    if as_json:
        click.echo(json.dumps({**result, "run_dir": str(folder)}))
    else:
        click.echo(f"{run_text(result)}\n\nRun folder: {printable(folder)}")
    return 130 if result["stopped"] == Ending.INTERRUPTED else 0
