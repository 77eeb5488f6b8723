"""The command line. Commands import their work when they run, so `--help` is instant."""

import os
import sys

import click

from gaopt.cli import process
from gaopt.cli.commands import Program
from gaopt.cli.console import say
from gaopt.errors import GaoptError
from gaopt.version import VERSION


@click.group(
    cls=Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(VERSION)
def gaopt() -> None:
    """Choose a model's features and parameters together, and compare the results honestly.

    Start with: gaopt evolve --dataset diminutive
    """


def main(arguments: list[str] | None = None) -> None:
    try:
        with process.prepared():
            sys.exit(gaopt.main(arguments, prog_name="gaopt", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt) as error:
        if isinstance(error.__cause__, EOFError):  # click takes that for a user who left a prompt.
            _fail(f"A file ended too early: {error.__cause__}.")
        click.echo("Interrupted.", err=True)
        sys.exit(130)
    except process.Terminated as ended:
        say("Terminated.")
        sys.exit(128 + ended.args[0])
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except GaoptError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except MemoryError:
        _fail("Out of memory. Use fewer rows, or fewer --jobs.")


def _fail(message: str) -> None:
    for line in f"Error: {message}".split("\n"):
        say(line)
    sys.exit(2)
