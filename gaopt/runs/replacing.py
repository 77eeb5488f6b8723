"""Replacing the files of a result: all of them, or none.

No file system renames several files at once. So a copy of the old result is made first, and as
long as that copy lies in the folder, it is the folder's result. Taking it away is the one step
that puts the new result in force.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gaopt.errors import GaoptError
from gaopt.runs import arrays, journal, predictions
from gaopt.runs.files import CONFIG, MODEL, RESULT, is_plain_file, refuse_link, write_file

PREVIOUS = "previous-result"
_NEW, _COPY = ".new.part", ".previous.part"
# Where a new result lacks one of these, the old one's must go. The last three are the report's.
_OF_A_RESULT = (
    RESULT,
    MODEL,
    arrays.NAME,
    "training.json",
    "training.pickle",
    predictions.AS_TABLE,
    predictions.AS_TEXT,
    "templates.txt",
    "report.html",
    "methods.txt",
)


def result_home(folder: Path) -> Path:
    """Where the files of the folder's result and model are to be read."""
    previous = refuse_link(folder / PREVIOUS)
    return previous if previous.is_dir() else folder


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """An empty folder to write a new result into, for `replace_result`."""
    (staged := folder / _NEW).mkdir()
    try:
        yield staged
    finally:
        _discard(staged)


def replace_result(folder: Path, staged: Path, keep_in: Path | None = None) -> None:
    """Put the staged files in force. With `keep_in`, the old result becomes that run folder."""
    new, previous, copy = _files_in(staged), folder / PREVIOUS, folder / _COPY
    try:
        copy.mkdir()
        for name in sorted({*_OF_A_RESULT, *new, CONFIG}):
            if is_plain_file(folder / name):
                write_file(copy / name, (folder / name).read_bytes())
        if keep_in:
            write_file(copy / journal.NAME, (folder / journal.NAME).read_bytes())
        copy.rename(previous)
        _remove(folder, [RESULT, *(name for name in _OF_A_RESULT if name not in new)])
        for name in new:
            (staged / name).replace(folder / name)
        previous.rename(keep_in or copy)
    except OSError as error:
        path = error.filename2 or error.filename
        raise GaoptError(
            f"Cannot write {path}: {error.strerror}. The fits and any earlier result are kept."
        ) from error
    finally:
        with suppress(GaoptError, OSError):  # The copy then stays in force.
            recover(folder)


def recover(folder: Path) -> None:
    """In a claimed folder, undo a replacement that was broken off, and clear its drafts away."""
    for draft in list(folder.glob(".*.part")):
        _discard(draft)
    if (previous := result_home(folder)) == folder:
        return
    old = [name for name in _files_in(previous) if name != journal.NAME]
    _remove(folder, [name for name in _OF_A_RESULT if name not in old])
    for name in old:
        content, path = (previous / name).read_bytes(), folder / name
        # The file that could not be replaced is still the old one, and may still be held open.
        if not is_plain_file(path) or path.read_bytes() != content:
            write_file(path, content)
    _discard(previous.rename(folder / _COPY))


def _files_in(folder: Path) -> list[str]:
    """result.json comes last, so that no other program finds it beside another result's model."""
    names = [path.name for path in folder.iterdir() if is_plain_file(path)]
    return sorted(names, key=lambda name: (name == RESULT, name))


def _remove(folder: Path, names: Iterable[str]) -> None:
    for path in (folder / name for name in names):
        if path.is_symlink() or path.is_file():
            path.unlink()


def _discard(draft: Path) -> None:
    with suppress(OSError):
        if draft.is_dir() and not draft.is_symlink():
            shutil.rmtree(draft)
        else:
            draft.unlink()
