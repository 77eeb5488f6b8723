"""The commands that run one search."""

import json
from typing import Any

import click

from gaopt.cli import config, inputs
from gaopt.cli import options as shared
from gaopt.studies.settings import METHODS, Settings


@click.command(short_help="Search features and parameters with the GA.")
@inputs.data()
@shared.holdout
@shared.model
@shared.folds
@shared.search
@shared.generations
@shared.evolution
@click.option("--pareto", is_flag=True, help="Trade score against features, with NSGA-II.")
@shared.as_json
def evolve(**options: Any) -> int:
    """Search features and parameters together with the genetic algorithm.

    The same command resumes a run that was broken off; a higher limit extends one.
    """
    return _tune("ga", options)


@click.command(short_help="Search without the GA: grid, greedy or random.")
@click.option(
    "--method",
    required=True,
    type=click.Choice([name for name in METHODS if name != "ga"]),
    help="Forward and backward retune the whole grid inside every step, unless untuned.",
)
@inputs.data()
@shared.holdout
@shared.model
@shared.folds
@shared.search
@shared.as_json
def baseline(**options: Any) -> int:
    """Search without the GA, on the same folds, journal and test rows."""
    return _tune(options["method"], options)


def _tune(method: str, options: dict[str, Any]) -> int:
    settings = Settings.from_options(options)
    data = inputs.load_data(options)

    from gaopt.report.progress import Meter, SearchProgress
    from gaopt.report.publish import write_report
    from gaopt.report.summary import run_text
    from gaopt.report.text import printable
    from gaopt.search.cluster import use_scheduler
    from gaopt.search.loop import INTERRUPTED
    from gaopt.studies.tuning import Tuning

    tuning = Tuning(data, settings, method, None if options["test"] else options["holdout"])
    with use_scheduler(options["scheduler"]), tuning.claim(options["out"]) as journal:
        folder = journal.path.parent
        config.save(folder)
        if journal.fits:
            shared.say(f"Resuming {folder}: {len(journal.fits):,} fits done.")
        with Meter() as meter:
            limits = tuning.plan.limits(method, settings.limits)
            progress = SearchProgress(meter, limits, method, settings.scoring)
            result = tuning.run(journal, [progress])
        write_report(folder)
    if options["as_json"]:
        click.echo(json.dumps({**result, "run_dir": str(folder)}))
    else:
        click.echo(f"{run_text(result)}\n\nRun folder: {printable(folder)}")
    return 130 if result["stopped"] == INTERRUPTED else 0
