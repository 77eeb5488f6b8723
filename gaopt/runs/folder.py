"""Claiming a folder for a run, and reading one."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.runs import journal
from gaopt.runs.files import MODEL, RESULT, read_json, refuse_link, write_file
from gaopt.runs.records import Identity, JournalHeader, Step
from gaopt.runs.replacing import recover, result_home
from gaopt.stats.display import reported
from gaopt.text import digest

SEARCHES = "searches"


def safe_name(text: str) -> str:
    """The text as a file name that any system takes."""
    return re.sub(r"[^A-Za-z0-9_.]+", "-", text).strip("-.")[-100:]


def _default_folder(label: str, header: journal.Header) -> Path:
    """A folder that the same search finds again, and that no other search gets."""

    def named_after(identity: Identity) -> Path:
        return Path("runs") / f"{safe_name(label)}-{digest(identity)[:6]}"

    folder = named_after(header.identity)
    if not (folder / journal.NAME).exists():
        for earlier in map(named_after, header.identities_in_1_0()):
            with suppress(GaoptError, OSError):
                if journal.Journal(earlier / journal.NAME, header_only=True).began_in_1_0:
                    return earlier
    return folder


@contextmanager
def claim(out: Path | None, label: str, header: journal.Header) -> Iterator[journal.Journal]:
    """Lock a folder and open its journal. A folder with other people's files is refused."""
    folder = out or _default_folder(label, header)
    if folder.exists() and not folder.is_dir():
        raise GaoptError(f"{folder} is a file. --out needs a folder.")
    path = folder / journal.NAME
    refuse_link(folder / SEARCHES)
    from filelock import FileLock, Timeout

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
        opened = journal.Journal.open(path, header)
        recover(folder)
        yield opened
    finally:
        lock.release()


def earlier_result(folder: Path) -> Any:
    """The result that a claimed folder holds from before, if that is whole, without its stamp."""
    with suppress(GaoptError):
        if stored := RunFolder(folder).result:
            return {key: value for key, value in stored.items() if key not in ("format", "version")}
    return None


def is_shorter(now: Mapping[Hashable, int], before: Mapping[Hashable, int]) -> bool:
    """Whether any of a study's searches has done less than it had before."""
    return any(amount < before.get(search, 0) for search, amount in now.items())


def branch_off(folder: Path, name: str, journals: Iterable[str] = ()) -> Path:
    """A run folder within `folder`, for a result that must not replace the one that is there."""
    branch = refuse_link(folder / name)
    for own in [journal.NAME, *journals]:
        refuse_link((branch / own).parent).mkdir(parents=True, exist_ok=True)
        write_file(branch / own, (folder / own).read_bytes())
    recover(branch)
    return branch


class RunFolder:
    """What a finished or broken-off run has stored."""

    def __init__(self, folder: Path) -> None:
        if not any((folder / name).is_file() for name in (journal.NAME, MODEL)):
            raise GaoptError(f"{folder} is not a run folder: it has no {journal.NAME}.")
        self.folder = folder

    @cached_property
    def _header(self) -> JournalHeader:
        if not (path := self.folder / journal.NAME).is_file():
            raise GaoptError(f"{self.folder} holds only a model, and no record of its search.")
        return journal.Journal(path, header_only=True).header

    @property
    def kind(self) -> str:
        """What the folder holds: a `search`, a `comparison` or a `learning-curve`."""
        method = str(self._header["identity"].get("method"))
        return {"compare": "comparison", "learning-curve": method}.get(method, "search")

    @cached_property
    def result(self) -> Any:
        """The dict in result.json; None if the run was killed before it wrote one."""
        path = result_home(self.folder) / RESULT
        kind = "result" if self.kind == "search" else self.kind
        return read_json(path, kind) if path.exists() else None

    @property
    def history(self) -> list[Step]:
        """One record for each generation or step of a search."""
        if self.result and self.kind == "search":
            return list(self.result["history"])
        scoring, steps = self._header["identity"]["scoring"], []
        for step in journal.Journal(self.folder / journal.NAME).steps.values():
            step["best"], step["mean"] = (
                reported(v, scoring) for v in (step["best"], step["mean"])
            )
            steps.append(step)
        return steps
