"""Keeping standard output for a command's answer, whatever a learner prints."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress

import click

from gaopt.text import printable

_diversion = ExitStack()


@contextmanager
def diverted() -> Iterator[None]:
    """Send standard output to standard error, until `begin_answer`. Workers inherit that."""
    with _diversion:
        _flush()
        with suppress(OSError):  # A stream is closed.
            kept = os.dup(1)
            _diversion.callback(os.close, kept)
            _diversion.callback(os.dup2, kept, 1)
            os.dup2(2, 1)
        _diversion.callback(_flush)
        _diversion.enter_context(redirect_stdout(sys.stderr))
        yield


def begin_answer() -> None:
    """The learners are done: what is printed from here on reaches standard output."""
    _diversion.close()


def print_data(text: str) -> None:
    """A file or a pipe gets UTF-8 and LF, whatever the system's encoding and line ends are."""
    is_shown = sys.stdout is None or sys.stdout.isatty()
    if is_shown or not hasattr(sys.stdout, "buffer"):  # A notebook's stream takes only text.
        click.echo(text, nl=False)
    else:
        click.echo(text.encode(errors="backslashreplace"), nl=False)


def _flush() -> None:
    if sys.__stdout__:
        sys.__stdout__.flush()
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)  # C has its own buffer.


def say(line: str) -> None:
    """Write a line to standard error; it may quote a user's file."""
    click.echo(printable(line), err=True)
