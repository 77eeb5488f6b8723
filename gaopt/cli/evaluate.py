"""The command that scores one candidate."""

import json
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from gaopt.cli import console, inputs, running
from gaopt.cli.flags import AS_JSON, Flags, command, flags_of
from gaopt.runs.files import write_output
from gaopt.tasks.options import OneSetting
from gaopt.text import printable


def _flags() -> Flags:
    return [
        *inputs.data_flags(),
        *flags_of([OneSetting], only=["features", "timbl"]),
        *inputs.model_flags(),
        click.Option(
            ["--predictions"],
            type=click.Path(dir_okay=False, path_type=Path),
            help="Write the predictions, as predict prints them.",
        ),
        click.Option(
            ["--per-class"], is_flag=True, help="Add per-class scores and the confusion matrix."
        ),
        click.Option(
            ["--out"],
            type=click.Path(file_okay=False, path_type=Path),
            help="Keep this setting as a run, in this folder.",
        ),
        AS_JSON,
    ]


@command(_flags)
def evaluate(
    features: str | None,
    predictions: Path | None,
    per_class: bool,
    out: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Score one choice of features and parameters, by cross-validation, on --dev or on --test."""
    for name in ("data", "dev", "test"):
        path = given[name]
        if predictions and predictions.exists() and path and predictions.samefile(path):
            raise click.UsageError(f"--predictions would overwrite the --{name} file.")
    inputs.settle_dev(given)
    # A bundled set's own test rows are for searches; here they would hide the cross-validation.
    has_test_file, has_dev_file = given["test"] is not None, given["dev"] is not None
    origin = click.get_current_context().get_parameter_source
    if has_dev_file and origin("split") is ParameterSource.COMMANDLINE:
        raise click.UsageError("Dev data takes the place of folds, so there is nothing to --split.")
    # Release 1.0 accepted these, so they cannot be refused.
    running.warn(
        [
            f"--{name} has no effect with --test, which takes the place of cross-validation."
            for name in ("folds", "split")
            if has_test_file and not out and origin(name) is ParameterSource.COMMANDLINE
        ]
    )
    (data,), options = inputs.load(given)

    from gaopt.report.summary import evaluation_text
    from gaopt.studies.doubts import unsaid
    from gaopt.studies.evaluation import evaluate_setting, one_setting, study_of

    setting, test = one_setting(data, options, features), data.test if has_test_file else None
    dev = data.dev if has_dev_file else None
    result, text = evaluate_setting(data, setting, test, dev)
    running.warn(unsaid(result["warnings"], [], [data]))
    if per_class and not result["per_class"]:
        raise click.UsageError("--per-class: this task has no classes.")
    if out:
        study = study_of(data, setting, test, dev)
        with study.claim(out) as journal:
            save_config = running.begin(journal, options, [study.method])
            done = study.run(journal, beside=[save_config])
            running.finish(done, save_config)
        out = done.folder
    console.begin_answer()
    if predictions:
        write_output(predictions, text)
    if as_json:
        click.echo(json.dumps({**result, "run_dir": str(out)} if out else result))
    else:
        kept = f"\n\nRun folder: {printable(out)}" if out else ""
        click.echo(evaluation_text(result, per_class) + kept)
