"""The command that draws each learner as a band over training sizes."""

import json
from pathlib import Path
from typing import Any

import click

from gaopt.cli import console, inputs, running
from gaopt.cli.flags import AS_JSON, PLACE, Flags, command, flags_of
from gaopt.options import as_list
from gaopt.studies.options import HoldOut
from gaopt.text import printable


def _flags() -> Flags:
    return [
        *inputs.data_flags(),
        click.Option(
            ["--sizes"], metavar="LIST", help="Training rows.  [default: all, 1/3, ... 1/81]"
        ),
        click.Option(["--budget"], default=50, show_default=True, help="Random fits at each size."),
        *inputs.model_flags(without=["folds"]),
        *flags_of([HoldOut]),
        *PLACE,
        AS_JSON,
    ]


@command(_flags, name="learning-curve")
def learning_curve(
    sizes: str | None, out: Path | None, scheduler: str | None, as_json: bool, **given: Any
) -> None:
    """Show how much features and parameters matter as the training set grows.

    At each size, the defaults, the whole grid and the same random candidates are scored on the
    same test rows. --learner takes a list (a,b). The same command resumes.
    """
    counts = as_list(sizes or ())
    if not all(count.isdecimal() for count in counts):
        raise click.UsageError(f"--sizes takes a list like 100,1000; got {sizes!r}.")
    inputs.settle_dev(given)
    if given["dev"]:  # Nothing is chosen on it, so it serves as test data.
        given["test"], given["dev"] = given["dev"], None
    share = inputs.take_holdout(given)
    (data,), options = inputs.load(given)

    from gaopt.report.learning_curve import CAPTION, curve_findings, curve_table
    from gaopt.report.progress import Meter
    from gaopt.search.workers.cluster import use_scheduler
    from gaopt.studies.learning_curve import LearningCurveStudy

    curve = LearningCurveStudy(data, options, [int(count) for count in counts], share)
    running.warn(curve.warnings)
    with use_scheduler(scheduler), curve.claim(out) as journal:
        save_config = running.begin(journal, options, [])
        done = curve.finished(journal)
        if done is None:
            points, units = [], f"{curve.setup.task_type.unit}s"
            with Meter() as meter:
                for number, point in enumerate(curve.points(journal), 1):
                    points.append(point)
                    line = (
                        f"{number}/{curve.n_points} {point['learner']}, {point['rows']:,} {units}"
                    )
                    meter.show(line, number / curve.n_points)
                    meter.log(line)
            done = curve.save(journal, points, [save_config])
        running.finish(done, save_config)
    result, folder = done.result, done.folder
    console.begin_answer()
    if as_json:
        click.echo(json.dumps({**result, "run_dir": str(folder)}))
        return
    notes = (f"{CAPTION}.", *curve_findings(result), f"Run folder: {folder}")
    click.echo("\n".join([curve_table(result).text(), "", *map(printable, notes)]))
