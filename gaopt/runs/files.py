"""Versioned JSON files, written so that a failure leaves the old file whole."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.runs.records import (
    ComparisonResult,
    CurveResult,
    JournalHeader,
    ModelRecord,
    TuningResult,
)
from gaopt.runs.shapes import blaming, check_shape

RESULT, MODEL, CONFIG = "result.json", "model.json", "config.toml"
VERSIONS = {
    "journal": 3,
    "result": 1,
    "model": 3,
    "training": 1,
    "comparison": 1,
    "learning-curve": 1,
}
_SHAPES = {
    "journal": JournalHeader,
    "result": TuningResult,
    "model": ModelRecord,
    "comparison": ComparisonResult,
    "learning-curve": CurveResult,
}


def stamp(kind: str) -> dict[str, Any]:
    """The keys that say which format and version a file has."""
    return {"format": f"gaopt-{kind}", "version": VERSIONS[kind]}


def check_stamp(record: Any, kind: str, path: Path) -> None:
    """Refuse a record of another format, a later version or the wrong shape."""
    stamped = isinstance(record, dict) and isinstance(record.get("version"), int)
    if not stamped or record.get("format") != f"gaopt-{kind}":
        raise GaoptError(f"{path} is not a gaopt {kind} file.")
    if record["version"] > VERSIONS[kind]:
        raise GaoptError(
            f"{path} has format version {record['version']}, and this gaopt reads up to "
            f"{VERSIONS[kind]}. Upgrade gaopt."
        )
    with blaming(path):
        check_shape(record, _SHAPES[kind])


def refuse_link(path: Path) -> Path:
    """A run folder may be anybody's, and a link, pipe or device in it leads out of it."""
    if path.is_symlink() or (path.exists() and not (path.is_file() or path.is_dir())):
        raise GaoptError(
            f"{path} is a link or a special file, and gaopt follows none in a run folder. "
            "Remove it, or put a copy in its place."
        )
    return path


def is_plain_file(path: Path) -> bool:
    """Whether a file lies there, and not a link to one."""
    return path.is_file() and not path.is_symlink()


def write_file(path: Path, content: str | bytes) -> None:
    """Put a new file at `path`. A link that lies there is replaced, not followed."""
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise GaoptError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_output(path: Path, content: str | bytes) -> None:
    """Write to a path that the user chose, which may well be a link, a pipe or a device."""
    if path.exists() and not path.is_file():
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    else:
        write_file(Path(os.path.realpath(path)) if path.is_symlink() else path, content)


def write_json(path: Path, kind: str, record: Mapping[str, Any], indent: int | None = 1) -> None:
    """Store a record with its stamp."""
    write_file(path, json.dumps({**stamp(kind), **record}, indent=indent, allow_nan=False) + "\n")


def read_json(path: Path, kind: str) -> Any:
    """A stored record, once its stamp and shape are checked."""
    content = refuse_link(path).read_bytes()
    with blaming(path):
        record = json.loads(content)
    check_stamp(record, kind, path)
    return record
