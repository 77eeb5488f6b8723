"""The record of a refit, which lies beside its model in place of a journal and a result."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from gaopt.errors import GaoptError
from gaopt.runs.files import refuse_link, write_file
from gaopt.runs.records import Interval
from gaopt.runs.shapes import blaming, check_shape

NAME = "refit.json"
_FORMAT, _VERSION = "gaopt-refit", 1


class Tested(TypedDict):
    score: float
    interval: Interval
    rows: int


class RefitRecord(TypedDict):
    gaopt: str
    scoring: str
    rows: int  # That the new model learned from.
    seen_rows: int | None  # Of those, the old model's training rows. None if it could not tell.
    old_model: Tested | None  # On the other rows.
    search_test: Tested | None  # What the search that chose the model reported.
    columns: dict[str, str | int | bool]  # The options that a further refit repeats.
    warnings: list[str]


def write_refit(folder: Path, record: RefitRecord) -> None:
    """Store the record with its stamp."""
    stamped = {"format": _FORMAT, "version": _VERSION, **record}
    write_file(folder / NAME, json.dumps(stamped, indent=1, allow_nan=False) + "\n")


def read_refit(folder: Path) -> RefitRecord | None:
    """None if no refit made the folder."""
    if not (path := refuse_link(folder / NAME)).is_file():
        return None
    with blaming(path):
        record = json.loads(path.read_bytes())
        if record.pop("format") != _FORMAT or record.pop("version") > _VERSION:
            raise GaoptError(f"{path} is not of a format that this gaopt reads. Upgrade gaopt.")
        check_shape(record, RefitRecord)
    return record


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """A draft that becomes `out` in one step, or not at all. `out` may only be an empty folder."""
    place = out.resolve()
    draft = place.parent / f".{os.urandom(8).hex()}.part"
    try:
        if place.exists() and (not place.is_dir() or any(place.iterdir()) or place == Path.cwd()):
            raise GaoptError(f"{out} exists. Choose another --out.")
        draft.mkdir(parents=True)
        yield draft
        if place.is_dir():
            place.rmdir()
        draft.rename(place)
    except OSError as error:
        raise GaoptError(f"Cannot write to {out}: {error.strerror}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
