"""The command that draws each learner as a band over training sizes."""

import json
from typing import Any

import click

from gaopt.cli import config, inputs
from gaopt.cli import options as shared
from gaopt.studies.settings import Settings


@click.command("learning-curve", short_help="Show how much tuning matters as the data grows.")
@inputs.data()
@shared.holdout
@click.option("--sizes", metavar="LIST", help="Training rows.  [default: all, 1/3, ... 1/81]")
@shared.model
@click.option("--budget", default=50, show_default=True, help="Random fits at each size.")
@shared.place
@shared.as_json
def learning_curve(**options: Any) -> None:
    """Show how much features and parameters matter as the training set grows.

    At each size, the defaults, the whole grid and the same random candidates are scored on the
    same test rows. --learner takes a list (a,b). The same command resumes.
    """
    settings = Settings.from_options(options)
    sizes = shared.split_list(options["sizes"]) if options["sizes"] else ()
    if not all(size.isdecimal() for size in sizes):
        raise click.UsageError(f"--sizes takes a list like 100,1000; got {options['sizes']!r}.")
    data = inputs.load_data(options)

    from gaopt.report.learning_curve import CAPTION, curve_findings, curve_table
    from gaopt.report.progress import Meter
    from gaopt.report.publish import write_report
    from gaopt.report.text import printable
    from gaopt.search.cluster import use_scheduler
    from gaopt.studies.learning_curve import LearningCurve

    holdout = None if options["test"] else options["holdout"]
    learners = shared.split_list(options["learner"])
    curve = LearningCurve(data, learners, settings, [int(size) for size in sizes], holdout)
    with use_scheduler(options["scheduler"]), curve.claim(options["out"]) as folder:
        config.save(folder)
        points = []
        with Meter() as meter:
            for point in curve.points(folder):
                points.append(point)
                done = f"{len(points)}/{curve.n_points} {point['learner']}, {point['rows']:,} rows"
                meter.show(done, len(points) / curve.n_points)
                meter.log(done)
        result = curve.save(folder, points)
        write_report(folder)
    if options["as_json"]:
        click.echo(json.dumps({**result, "run_dir": str(folder)}))
        return
    notes = (f"{CAPTION}.", *curve_findings(result), f"Run folder: {folder}")
    click.echo("\n".join([curve_table(result).text(), "", *map(printable, notes)]))
