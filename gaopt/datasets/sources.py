"""From the files that a command names to a task's data. A source's fields are its options."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from gaopt.datasets.bundled import bundled_files, load_dataset
from gaopt.datasets.formats.options import COLUMN_OPTIONS, ReadingOptions
from gaopt.datasets.reading import read_dataset, read_like, without_columns
from gaopt.datasets.units import Data, Examples
from gaopt.errors import GaoptError
from gaopt.options import Options, declarations

Report = Callable[[str], None]
# A stored model settles which columns are features, and of what kind.
REFIT_OPTIONS = tuple(
    name
    for name in declarations(ReadingOptions)
    if name not in ("ignore", "numeric", "symbolic", "text")
)


@dataclass(frozen=True)
class Source(Options):
    """Reads `Examples`. A subclass need only say how one file becomes `units`."""

    training_only: ClassVar[tuple[str, ...]] = ()  # Options that `predict` lacks.

    def units(self, path: Path) -> Sequence[object]:
        raise GaoptError("This task reads no files. Pass its data to gaopt.evolve in Python.")

    def read(self, path: Path, test: Path | None, report: Report) -> Data:
        tested = Examples(self.units(test), test.name) if test else None
        return Examples(self.units(path), path.stem, test=tested, layout=self.identity())

    def read_bundled(self, name: str, test: Path | None, report: Report) -> Data:
        raise GaoptError("No set is bundled for this task. Give --data FILE.")

    def read_unlabelled(self, path: Path, known: Any, report: Report) -> Any:
        """What a model that was trained on `known` is to predict."""
        return replace(self, **known.layout | self.identity()).units(path)


@dataclass(frozen=True)
class TableSource(ReadingOptions, Source):
    training_only = (*COLUMN_OPTIONS, "skip_unlabelled", "group_repeats")
    task: ClassVar[str] = "classify"

    def read(self, path: Path, test: Path | None, report: Report) -> Data:
        data = read_dataset(path, task=self.task, report=report, **asdict(self))
        if test is None:
            return data
        # The test file may be laid out differently; the training file already informs its guesses.
        shared = ("encoding", "decimal", "no_header", "skip_unlabelled")
        kept = {name: getattr(self, name) for name in shared}
        are_files = isinstance(path, Path) and isinstance(test, Path)  # Python may pass frames.
        if are_files and test.suffix.lower() == path.suffix.lower() != ".gz":
            kept["format"] = self.format
        rows = read_like(test, data.form(), labelled=True, report=report, **kept)
        return replace(data, test=rows)

    def read_bundled(self, name: str, test: Path | None, report: Report) -> Data:
        bundled_files(name, self.task)  # It refuses a set that is for another task.
        usable = {"groups", "group_repeats", "ignore", *(self._of_test() if test else ())}
        for given in reversed(self.identity()):
            if given not in usable:
                flag = "--" + given.replace("_", "-")
                raise GaoptError(f"{flag} is for a file given with --data, not for --dataset.")
        data = without_columns(load_dataset(name), self.groups, self.ignore)
        if self.group_repeats:
            data = data.with_repeats_grouped()
        if test is None:
            return data
        rows = read_like(test, data.form(), labelled=True, report=report, **self._of_test())
        return replace(data, test=rows)

    def read_unlabelled(self, path: Path, known: Any, report: Report) -> Any:
        return read_like(path, known, labelled=False, report=report, **self._of_file())

    def _of_test(self) -> dict[str, Any]:
        return {**self._of_file(), "skip_unlabelled": self.skip_unlabelled}

    def _of_file(self) -> dict[str, Any]:
        return {k: value for k, value in asdict(self).items() if k not in self.training_only}


@dataclass(frozen=True)
class QuantitySource(TableSource):
    """Its target is a number."""

    task = "regress"
