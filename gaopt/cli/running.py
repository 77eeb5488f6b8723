"""What the commands that fill a run folder do before and after their study."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from gaopt.cli import config
from gaopt.cli.console import say
from gaopt.runs.folder import RESULT, kept_longer_run
from gaopt.runs.journal import Journal
from gaopt.search.methods import Method
from gaopt.studies.options import RunOptions


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}")


def begin(journal: Journal, options: RunOptions, methods: Sequence[Method]) -> None:
    if not (journal.folder / RESULT).exists():  # Otherwise its config describes that result.
        config.save(journal.folder, journal.revision, options, methods)


def finish(journal: Journal, folder: Path, options: RunOptions, methods: Sequence[Method]) -> None:
    from gaopt.report.publish import try_report

    config.save(folder, journal.revision, options, methods)
    if folder != journal.folder:
        say(kept_longer_run(folder))
    try_report(folder)
