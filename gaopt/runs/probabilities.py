"""Candidates' out-of-fold probabilities, kept beside their journal. They only save work."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gaopt.errors import GaoptError
from gaopt.runs.files import refuse_link, write_file
from gaopt.runs.migrations import earlier_probability_folders

NAME = "probabilities-2"  # The number is the format's version.


class ProbabilityStore:
    """One array of `[row, class]` for each key, fold after fold, without the rows' weights."""

    def __init__(self, journal: Path, has_row_weights: bool) -> None:
        self.name = journal.name  # The searches of a study share the folder.
        names = [NAME, *earlier_probability_folders(has_row_weights)]
        self._folders = [refuse_link(journal.parent / name) for name in names]

    def save(self, key: str, probabilities: NDArray[np.float32]) -> None:
        """Store an array, if the disk allows."""
        np.save(buffer := io.BytesIO(), probabilities)
        with suppress(GaoptError, OSError):
            self._folders[0].mkdir(exist_ok=True)
            write_file(self._folders[0] / f"{key}.npy", buffer.getvalue())

    def load(self, key: str, shape: tuple[int, ...]) -> NDArray[np.float32] | None:
        """The stored array; None if it is missing or damaged."""
        for folder in self._folders:
            with suppress(OSError, ValueError, EOFError):
                stored = np.lib.format.open_memmap(refuse_link(folder / f"{key}.npy"), "r")
                if (stored.shape, stored.dtype) == (shape, np.float32):
                    return np.array(stored) if np.isfinite(stored).all() else None
        return None

    def remove(self, key: str) -> None:
        """Free the room of an array that is no longer needed."""
        for folder in self._folders:
            with suppress(OSError):
                (folder / f"{key}.npy").unlink()
