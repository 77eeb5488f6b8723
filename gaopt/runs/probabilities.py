"""Candidates' out-of-fold probabilities, kept beside their journal. They only save work."""

import hashlib
import io
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gaopt.errors import GaoptError
from gaopt.runs.files import refuse_link, write_file

NAME = "probabilities-2"  # The number is the format's version.
_SEAL_BYTES = hashlib.sha256().digest_size


class ProbabilityStore:
    """One array of `[row, class]` for each key, fold after fold, without the rows' weights.

    A file ends in a digest of its key and contents, since damaged numbers are numbers still.
    """

    def __init__(self, journal: Path) -> None:
        self.name = journal.name  # The searches of a study share the folder.
        self._folder = refuse_link(journal.parent / NAME)

    def save(self, key: str, probabilities: NDArray[np.float32]) -> None:
        """Store an array, if the disk allows."""
        np.save(buffer := io.BytesIO(), probabilities)
        content = buffer.getvalue()
        with suppress(GaoptError, OSError):
            self._folder.mkdir(exist_ok=True)
            write_file(self._folder / f"{key}.npy", content + _seal(key, content))

    def load(self, key: str, shape: tuple[int, ...]) -> NDArray[np.float32] | None:
        """The stored array; None if it is missing or damaged."""
        with suppress(OSError, ValueError, EOFError, MemoryError):
            sealed = refuse_link(self._folder / f"{key}.npy").read_bytes()
            content, seal = sealed[:-_SEAL_BYTES], sealed[-_SEAL_BYTES:]
            if seal == _seal(key, content):
                stored = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
                if (stored.shape, stored.dtype) == (shape, np.float32):
                    return stored
        return None

    def remove(self, key: str) -> None:
        """Free the room of an array that is no longer needed."""
        with suppress(OSError):
            (self._folder / f"{key}.npy").unlink()


def _seal(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()
