"""The command that scores one candidate."""

import json
import time
from pathlib import Path
from typing import Any

import click

from gaopt.cli import inputs
from gaopt.cli import options as shared
from gaopt.errors import GaoptError
from gaopt.settings import Settings


@click.command()
@inputs.data
@click.option("--features", metavar="LIST", help="Such as 1,3,5-7, or names.  [default: all]")
@shared.model
@click.option(
    "--predictions",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write one label a line, in input order.",
)
@shared.as_json
def evaluate(**options: Any) -> None:
    """Score one choice of features and parameters, by cross-validation or on --test."""
    settings = Settings.from_options(options)
    output = options["predictions"]
    for name in ("data", "test"):
        if output and output.exists() and options[name] and output.samefile(options[name]):
            raise click.UsageError(f"--predictions would overwrite the --{name} file.")
    data = inputs.load_data(options)

    import numpy as np

    from gaopt.evaluation.testing import score_on
    from gaopt.plan import Plan
    from gaopt.report.text import show_score
    from gaopt.runs.files import write_file
    from gaopt.space.candidate import Candidate
    from gaopt.space.features import parse_features

    plan = Plan(data, settings)
    features = plan.default.features
    if options["features"] is not None:
        features = parse_features(options["features"], data.feature_names)
    candidate = Candidate(features, settings.fixed)
    started = time.perf_counter()
    try:
        if data.test:
            gold = data.test.y
            predictions = score_on(plan.decoder.build(candidate), data, data.test).predictions
        else:
            gold, predictions = data.y, np.empty_like(data.y)
            by_fold = plan.problem.predictions(candidate, [{}])
            for (_, test), codes in zip(plan.folds, by_fold, strict=True):
                predictions[test] = plan.problem.classes[codes[0]]
    except ValueError as error:
        raise GaoptError(str(error)) from error
    seconds = time.perf_counter() - started
    if output:
        write_file(output, "".join(f"{label}\n" for label in predictions))
    correct = int((predictions == gold).sum())
    score = correct / len(gold)
    if options["as_json"]:
        record = {"score": score, "n_rows": len(gold), "n_features": len(features)}
        click.echo(json.dumps({**record, "seconds": seconds}))
    else:
        click.echo(f"accuracy {show_score(score)}% ({correct} of {len(gold)})")
