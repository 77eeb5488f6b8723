"""Claiming a folder for a run."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gaopt.datasets.dataset import digest
from gaopt.errors import GaoptError
from gaopt.runs import journal


def safe_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.]+", "-", text).strip("-.")[-100:]


def default_folder(label: str, identity: Mapping[str, Any]) -> Path:
    """A folder that the same search finds again, and that no other search gets."""
    return Path("runs") / f"{safe_name(label)}-{digest(identity)[:6]}"


@contextmanager
def claim(
    folder: Path, identity: Mapping[str, Any], about: Mapping[str, Any]
) -> Iterator[journal.Journal]:
    """Lock `folder` and open its journal. A folder with other people's files is refused."""
    if folder.exists() and not folder.is_dir():
        raise GaoptError(f"{folder} is a file. --out needs a folder.")
    path = folder / journal.NAME
    lock = FileLock(folder / ".lock", blocking=False)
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
        yield journal.Journal.open(path, identity, about)
    finally:
        lock.release()
