"""Claiming a folder for a run, and reading one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gaopt.datasets.units import digest
from gaopt.errors import GaoptError
from gaopt.runs import journal
from gaopt.runs.files import read_json, refuse_link
from gaopt.runs.records import About, Identity, Step

RESULT = "result.json"
SEARCHES = "searches"


def safe_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.]+", "-", text).strip("-.")[-100:]


def default_folder(label: str, identity: Identity) -> Path:
    """A folder that the same search finds again, and that no other search gets."""
    return Path("runs") / f"{safe_name(label)}-{digest(identity)[:6]}"


@contextmanager
def claim(
    folder: Path, identity: Identity, about: About, revision: int | None
) -> Iterator[journal.Journal]:
    """Lock `folder` and open its journal. A folder with other people's files is refused."""
    if folder.exists() and not folder.is_dir():
        raise GaoptError(f"{folder} is a file. --out needs a folder.")
    path = folder / journal.NAME
    refuse_link(folder / SEARCHES)
    lock = FileLock(refuse_link(folder / ".lock"), blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not path.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
            raise GaoptError(f"{folder} is neither empty nor a run folder. Choose another --out.")
        lock.acquire()
    except Timeout as error:
        raise GaoptError(f"Another gaopt process is using {folder}.") from error
    except OSError as error:
        raise GaoptError(f"Cannot write to {folder}: {error.strerror}.") from error
    try:
        yield journal.Journal.open(path, identity, about, revision)
    finally:
        lock.release()


class RunFolder:
    """What a finished or broken-off run has stored."""

    def __init__(self, folder: Path) -> None:
        if not (folder / journal.NAME).is_file():
            raise GaoptError(f"{folder} is not a run folder: it has no {journal.NAME}.")
        self.folder = folder

    @cached_property
    def _journal(self) -> journal.Journal:
        return journal.Journal(self.folder / journal.NAME)

    @property
    def kind(self) -> str:
        """What the folder holds: a `search`, a `comparison` or a `learning-curve`."""
        method = self._journal.header["identity"]["method"]
        return {"compare": "comparison", "learning-curve": method}.get(method, "search")

    @cached_property
    def result(self) -> Any:
        """The dict in result.json; None if the run was killed before it wrote one."""
        path, kind = self.folder / RESULT, "result" if self.kind == "search" else self.kind
        return read_json(path, kind) if path.exists() else None

    @property
    def history(self) -> list[Step]:
        """One record for each generation or step of a search."""
        if self.result and self.kind == "search":
            return list(self.result["history"])
        return list(self._journal.steps.values())
