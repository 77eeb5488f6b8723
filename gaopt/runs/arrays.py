"""Trained models as one file of plain arrays, which loads without pickle."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.errors import GaoptError
from gaopt.runs.files import refuse_link, write_file
from gaopt.runs.shapes import blaming

NAME = "model.npz"
Arrays = dict[str, NDArray[Any]]
MOST_BYTES = 2**33  # Of one model, unpacked.


def write_arrays(folder: Path, models: Iterable[Arrays]) -> str:
    """Store the models one by one, numbered from 0. Return the file's digest."""
    with zipfile.ZipFile(content := BytesIO(), "w") as archive:
        for number, arrays in enumerate(models):
            for name, array in arrays.items():
                np.save(packed := BytesIO(), array, allow_pickle=False)
                entry = zipfile.ZipInfo(f"{number}/{name}.npy")  # Without a date.
                archive.writestr(entry, packed.getbuffer(), zipfile.ZIP_DEFLATED, compresslevel=1)
    write_file(folder / NAME, content.getvalue())
    return _digest(content.getvalue())


def read_arrays(folder: Path, number: int, digest: str) -> Arrays:
    path, prefix = refuse_link(folder / NAME), f"{number}/"
    if not path.is_file() or _digest(content := path.read_bytes()) != digest:
        raise GaoptError(
            f"{path} is missing, or not the file that model.json was written with. Repeat the "
            "run's command to train the model again."
        )
    with blaming(path):
        try:
            with np.load(BytesIO(content), allow_pickle=False) as archive:
                names = [name for name in archive if name.startswith(prefix)]
                if sum(archive.zip.getinfo(f"{n}.npy").file_size for n in names) > MOST_BYTES:
                    raise ValueError(f"it unpacks to over {MOST_BYTES:,} bytes")
                return {name.removeprefix(prefix): archive[name] for name in names}
        except (zipfile.BadZipFile, zlib.error, EOFError, MemoryError) as error:
            raise ValueError(error) from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
