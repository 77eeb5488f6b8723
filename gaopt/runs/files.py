"""Versioned JSON files, written so that a failure leaves the old file whole."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError

VERSIONS = {"journal": 2, "result": 1, "model": 1, "comparison": 1, "learning-curve": 1}


def stamp(kind: str) -> dict[str, Any]:
    return {"format": f"gaopt-{kind}", "version": VERSIONS[kind]}


def check_stamp(record: Any, kind: str, path: Path) -> None:
    stamped = isinstance(record, dict) and isinstance(record.get("version"), int)
    if not stamped or record.get("format") != f"gaopt-{kind}":
        raise GaoptError(f"{path} is not a gaopt {kind} file.")
    if record["version"] > VERSIONS[kind]:
        raise GaoptError(
            f"{path} has format version {record['version']}, and this gaopt reads up to "
            f"{VERSIONS[kind]}. Upgrade gaopt."
        )


def write_file(path: Path, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # A device or pipe must not be replaced.
        path.write_bytes(data)
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise GaoptError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def write_json(path: Path, kind: str, record: Mapping[str, Any], indent: int | None = 1) -> None:
    write_file(path, json.dumps({**stamp(kind), **record}, indent=indent, allow_nan=False) + "\n")


def read_json(path: Path, kind: str) -> Any:
    try:
        record = json.loads(path.read_bytes())
    except ValueError as error:
        raise GaoptError(f"{path} is damaged: {error}.") from error
    check_stamp(record, kind, path)
    return record
