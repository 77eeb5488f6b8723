"""The command that compares methods and learners."""

import json
from pathlib import Path
from typing import Any

import click

from gaopt.cli import console, inputs, running
from gaopt.cli.flags import AS_JSON, PLACE, Flags, command, flags_of, take
from gaopt.cli.searches import STEP_LIMITS
from gaopt.search.methods import GA, METHODS
from gaopt.studies.comparison.design import Design
from gaopt.studies.options import option_groups
from gaopt.text import printable


def _flags() -> Flags:
    declared = flags_of([Design, *option_groups(METHODS.values())], STEP_LIMITS)
    return [*inputs.data_flags(several_files=True, searches=True), *declared, *PLACE, AS_JSON]


@command(_flags)
def compare(out: Path | None, scheduler: str | None, as_json: bool, **given: Any) -> None:
    """Compare search methods and learners on rows that no search saw.

    --learner and --dataset take lists (a,b), and --data can be repeated. The GA and random search
    get equally many fits: as many as forward selection used in the same fold, or without that, the
    GA's 30 generations. --budget or --time says otherwise. The other methods always run to their
    end. The same command resumes.

    --pareto also tests each method's best panel of every size, or cost, and names the smallest
    that ties with the best.
    """
    design = take(Design, given)
    if given["test"] and design.outer_folds:
        raise click.UsageError("Give either --test or --outer-folds, not both.")
    datasets, options = inputs.load(given, several=True)

    from gaopt.report.comparison_summary import comparison_text
    from gaopt.report.progress import ComparisonProgress, Meter
    from gaopt.search.workers.cluster import use_scheduler
    from gaopt.studies.comparison.nested import ComparisonStudy
    from gaopt.studies.doubts import unsaid

    study = ComparisonStudy(datasets, options, design, out)
    methods = [*(system.method for system in study.systems), GA]
    running.warn(study.warnings)
    with use_scheduler(scheduler), study.claim(out) as journal:
        save_config = running.begin(journal, options, methods)
        with Meter() as meter:
            done = study.conclude(journal, ComparisonProgress(meter, study), [save_config])
        running.finish(done, save_config)
    result, folder = done.result, done.folder
    running.warn(unsaid(result.get("warnings", []), study.warnings, datasets))
    console.begin_answer()
    if as_json:
        click.echo(json.dumps({**result, "run_dir": str(folder)}))
    else:
        click.echo(f"Run folder: {printable(folder)}\n\n{comparison_text(result)}")
