"""The command that scores one candidate."""

import json
from pathlib import Path
from typing import Any

import click

from gaopt.cli import inputs
from gaopt.cli import options as shared
from gaopt.studies.settings import Settings


@click.command(short_help="Score one choice of features and parameters.")
@inputs.data()
@click.option("--features", metavar="LIST", help="Such as 1,3,5-7, or names.  [default: all]")
@shared.model
@shared.folds
@click.option(
    "--predictions",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write one label a line, in input order.",
)
@click.option("--per-class", is_flag=True, help="Add per-class scores and the confusion matrix.")
@shared.as_json
def evaluate(**options: Any) -> None:
    """Score one choice of features and parameters, by cross-validation or on --test."""
    settings = Settings.from_options(options)
    output = options["predictions"]
    for name in ("data", "test"):
        if output and output.exists() and options[name] and output.samefile(options[name]):
            raise click.UsageError(f"--predictions would overwrite the --{name} file.")
    data = inputs.load_data(options)

    from gaopt.report.summary import evaluation_text
    from gaopt.runs.files import write_file
    from gaopt.studies.tuning import evaluate_candidate

    # A bundled set's own test rows are for searches; here they would hide the cross-validation.
    test = data.test if options["test"] else None
    result, predictions = evaluate_candidate(data, settings, options["features"], test)
    if output:
        write_file(output, "".join(f"{label}\n" for label in predictions))
    click.echo(
        json.dumps(result) if options["as_json"] else evaluation_text(result, options["per_class"])
    )
