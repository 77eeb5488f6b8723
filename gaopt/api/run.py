"""Reading a run folder."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from gaopt.datasets.arrays import as_rows_of
from gaopt.errors import GaoptError
from gaopt.runs import journal
from gaopt.runs.files import read_json
from gaopt.tasks.predictor import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RESULT = "result.json"


class Run:
    """A finished or broken-off run. Nothing is fitted until `model` or `predict` is used."""

    def __init__(self, folder: Path, trust: bool = False, point: int | None = None) -> None:
        if not (folder / journal.NAME).is_file():
            raise GaoptError(f"{folder} is not a run folder: it has no {journal.NAME}.")
        self.folder, self._trust, self._point = folder, trust, point

    @cached_property
    def _journal(self) -> journal.Journal:
        return journal.Journal(self.folder / journal.NAME)

    @cached_property
    def _stored_model(self) -> Model:
        return Model.load(self.folder, self._trust).at(self._point)

    @property
    def kind(self) -> str:
        """What the folder holds: a `search`, a `comparison` or a `learning-curve`."""
        method = self._journal.header["identity"]["method"]
        return {"compare": "comparison", "learning-curve": method}.get(method, "search")

    @cached_property
    def result(self) -> dict[str, Any] | None:
        """The contents of result.json; None if the run was killed before it wrote one."""
        path, kind = self.folder / RESULT, "result" if self.kind == "search" else self.kind
        return read_json(path, kind) if path.exists() else None

    @property
    def history(self) -> list[dict[str, Any]]:
        """One record for each generation or step of a search."""
        if self.result and self.kind == "search":
            return list(self.result["history"])
        return list(self._journal.steps.values())

    @property
    def model(self) -> Any:
        """The winner as a fitted scikit-learn pipeline, which takes all the original columns."""
        return self._stored_model.fitted

    def predict(self, X: Any) -> NDArray[Any]:
        """Label rows. A data frame's columns are matched by name, and others by position."""
        return self.model.predict(as_rows_of(self._stored_model.data, X))

    def plot(self, kind: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw one of the folder's figures, on `ax` or on new axes, and return the axes.

        A kind is a figure's file name without its extension. A search has `fitness` (the
        default), `features` and `parameters`; a comparison has `scores` (the default), `features`,
        `spread`, `fits`, `seconds` and `parameters`; a learning curve has `parameters` and `joint`.
        An unknown kind gets this folder's list.
        """
        from gaopt.report.figures import plot

        return plot(self, kind, ax)


def load_run(folder: str | PathLike[str], *, trust: bool = False, point: int | None = None) -> Run:
    """Open the folder of a search, a comparison or a learning curve.

    A model whose learner is `package.module:Class` imports that class, and so needs `trust`.
    `point` takes the model from the Pareto front, counted from 1, in place of the winner.
    """
    return Run(Path(folder), trust, point)
