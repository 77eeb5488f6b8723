"""The command that scores one candidate."""

import json
from pathlib import Path
from typing import Any

import click

from gaopt.cli import console, inputs, running
from gaopt.cli.flags import AS_JSON, Flags, command
from gaopt.runs.files import write_output


def _flags() -> Flags:
    return [
        *inputs.data_flags(),
        click.Option(
            ["--features"], metavar="LIST", help="Such as 1,3,5-7, or names.  [default: all]"
        ),
        *inputs.model_flags(),
        click.Option(
            ["--predictions"],
            type=click.Path(dir_okay=False, path_type=Path),
            help="Write the predictions, as predict prints them.",
        ),
        click.Option(
            ["--per-class"], is_flag=True, help="Add per-class scores and the confusion matrix."
        ),
        AS_JSON,
    ]


@command(_flags, short_help="Score one choice of features and parameters.")
def evaluate(
    features: str | None, predictions: Path | None, per_class: bool, as_json: bool, **given: Any
) -> None:
    """Score one choice of features and parameters, by cross-validation or on --test."""
    for name in ("data", "test"):
        path = given[name]
        if predictions and predictions.exists() and path and predictions.samefile(path):
            raise click.UsageError(f"--predictions would overwrite the --{name} file.")
    # A bundled set's own test rows are for searches; here they would hide the cross-validation.
    has_test_file = given["test"] is not None
    (data,), options = inputs.load(given)

    from gaopt.report.summary import evaluation_text
    from gaopt.studies.evaluation import evaluate_candidate

    result, text = evaluate_candidate(data, options, features, data.test if has_test_file else None)
    running.warn(result["warnings"])
    if per_class and not result["per_class"]:
        raise click.UsageError("--per-class: this task has no classes.")
    console.begin_answer()
    if predictions:
        write_output(predictions, text)
    click.echo(json.dumps(result) if as_json else evaluation_text(result, per_class))
