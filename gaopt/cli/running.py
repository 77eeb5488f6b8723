"""What the commands that fill a run folder do before and after their study."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from gaopt.cli import config
from gaopt.cli.console import say
from gaopt.cli.process import preload
from gaopt.runs.files import CONFIG, RESULT, is_plain_file
from gaopt.runs.journal import Journal
from gaopt.search.methods import Method
from gaopt.studies.options import RunOptions

if TYPE_CHECKING:
    from gaopt.studies.repeats import Concluded
    from gaopt.studies.storing import Writer


def warn(warnings: Iterable[str]) -> None:
    """Print a study's warnings."""
    for warning in warnings:
        say(f"Warning: {warning}")


def begin(journal: Journal, options: RunOptions, methods: Sequence[Method]) -> "Writer":
    """Save the command, so that a run which is broken off can be repeated from its folder.

    Return what saves it beside the result.
    """
    save_config = partial(config.save, options=options, methods=methods)
    if not (journal.folder / RESULT).exists():  # Otherwise its config describes that result.
        save_config(journal.folder)
    return save_config


def finish(done: "Concluded[Any]", save_config: "Writer") -> None:
    """Write the report. A run that was finished before only gets what it lacks."""
    preload("gaopt.report.publish:try_report")
    from gaopt.report.publish import needs_report, try_report

    if not is_plain_file(done.folder / CONFIG):
        save_config(done.folder)
    for note in done.notes:
        say(note)
    if needs_report(done.folder):
        try_report(done.folder)
