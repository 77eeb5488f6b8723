"""What the commands that fill a run folder do before and after their study."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from gaopt.cli import config
from gaopt.cli.console import say
from gaopt.runs.files import is_plain_file
from gaopt.runs.folder import RESULT, kept_longer_run
from gaopt.runs.journal import Journal
from gaopt.search.methods import Method
from gaopt.studies.options import RunOptions

if TYPE_CHECKING:
    from gaopt.studies.repeats import Concluded


def warn(warnings: Iterable[str]) -> None:
    """Print a study's warnings."""
    for warning in warnings:
        say(f"Warning: {warning}")


def begin(journal: Journal, options: RunOptions, methods: Sequence[Method]) -> None:
    """Save the command, so that a run which is broken off can be repeated from its folder."""
    if not (journal.folder / RESULT).exists():  # Otherwise its config describes that result.
        config.save(journal.folder, options, methods)


def finish(
    journal: Journal, done: "Concluded[Any]", options: RunOptions, methods: Sequence[Method]
) -> None:
    """Save the command and the report. A run that was finished before only gets what it lacks."""
    from gaopt.report.publish import needs_report, try_report

    if not (done.is_repeat and is_plain_file(done.folder / config.NAME)):
        config.save(done.folder, options, methods)
    if done.folder != journal.folder:
        say(kept_longer_run(done.folder))
    if needs_report(done.folder, done.is_repeat):
        try_report(done.folder)
