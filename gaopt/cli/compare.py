"""The command that compares methods and learners."""

import json
from typing import Any

import click

from gaopt.cli import config, inputs
from gaopt.cli import options as shared
from gaopt.studies.settings import (
    DEFAULT_METHODS,
    DEFAULT_OUTER_FOLDS,
    METHODS,
    SIGNIFICANCE_TESTS,
    Settings,
)


def _seeds(text: str, first: int) -> tuple[int, ...]:
    items, is_count = shared.split_list(text.removesuffix(",")), "," not in text
    if not all(item.isdecimal() for item in items) or (is_count and int(items[0]) > 1000):
        raise click.UsageError(f"--seeds takes a count up to 1000 or a list like 0,1,2: {text!r}.")
    return tuple(range(first, first + int(items[0])) if is_count else map(int, items))


@click.command(short_help="Compare methods and learners on unseen rows.")
@inputs.data(several_files=True)
@click.option(
    "--methods",
    default=",".join(DEFAULT_METHODS),
    metavar="LIST",
    help=f"Any of {', '.join(METHODS)}.  [default: {', '.join(DEFAULT_METHODS)}]",
)
@click.option(
    "--outer-folds",
    type=int,
    help="Folds that give the test scores; each has its own searches.  "
    f"[default: the test rows if there are any, else {DEFAULT_OUTER_FOLDS}]",
)
@click.option(
    "--seeds",
    default="1",
    metavar="N|LIST",
    help="Repeat for N seeds from --seed on, or for a list such as 0,5.  [default: 1]",
)
@click.option(
    "--significance",
    type=click.Choice(SIGNIFICANCE_TESTS),
    help="The test for differences.  [default: the first that suits the score and the seeds]",
)
@shared.model
@shared.folds
@shared.search
@shared.evolution
@shared.as_json
def compare(**options: Any) -> None:
    """Compare search methods and learners on rows that no search saw.

    --learner and --dataset take lists (a,b), and --data can be repeated. The GA and random search
    get as many fits as forward selection used in the same fold, unless --budget or --time says
    otherwise; the other methods always run to their end. The same command resumes.
    """
    settings = Settings.from_options(options)
    seeds = _seeds(options["seeds"], settings.seed)
    if options["test"] and options["outer_folds"]:
        raise click.UsageError("Give either --test or --outer-folds, not both.")
    names = shared.split_list(options["dataset"]) if options["dataset"] else ()
    sources = [{"dataset": name, "data": None} for name in names]
    sources += [{"dataset": None, "data": path} for path in options["data"]]
    if not sources or (options["test"] and len(sources) > 1):
        raise click.UsageError("Give --dataset NAME or --data FILE, and only one with --test.")
    datasets = [inputs.load_data(options | source) for source in sources]

    from gaopt.report.comparison_summary import comparison_text
    from gaopt.report.progress import ComparisonProgress, Meter
    from gaopt.report.publish import write_report
    from gaopt.report.text import printable
    from gaopt.search.cluster import use_scheduler
    from gaopt.studies.comparison.design import Design
    from gaopt.studies.comparison.nested import Comparison

    methods = shared.split_list(options["methods"])
    design = Design(methods, seeds, options["outer_folds"], options["significance"])
    comparison = Comparison(datasets, shared.split_list(options["learner"]), settings, design)
    with use_scheduler(options["scheduler"]), comparison.claim(options["out"]) as folder:
        config.save(folder)
        with Meter() as meter:
            result = comparison.run(folder, ComparisonProgress(meter, comparison))
        write_report(folder)
    if options["as_json"]:
        click.echo(json.dumps({**result, "run_dir": str(folder)}))
    else:
        click.echo(f"Run folder: {printable(folder)}\n\n{comparison_text(result)}")
