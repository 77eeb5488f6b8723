"""A run folder, in Python."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaopt.report.notebook import inline, run_html
from gaopt.runs.folder import RunFolder
from gaopt.runs.shapes import blaming
from gaopt.studies.inputs import warn
from gaopt.tasks.answers import probabilities
from gaopt.tasks.predictor import Predictor
from gaopt.tasks.table.task import TableTask

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Run(RunFolder):
    """A finished or broken-off run. Nothing is fitted until `model` or `predict` is used."""

    def __init__(self, folder: Path, trust: bool = False, point: int | None = None) -> None:
        super().__init__(folder)
        self._trust, self._point = trust, point

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor.load(self.folder, self._trust).at(self._point)

    @property
    def model(self) -> Any:
        """The winner, fitted. For a table, a scikit-learn pipeline that takes all its columns."""
        task, model = self._predictor.task, self._predictor.model
        return task.for_any_rows(model) if isinstance(task, TableTask) else model

    def predict(self, X: Any) -> Any:
        """Label units, or a file of them.

        A data frame's columns are matched by name, and others by position. A tagger gives a list
        of tags for each sentence, and a parser a list of (head, relation) pairs.
        """
        return self._predictor.predict(self._units(X))

    def predict_proba(self, X: Any) -> Any:
        """For rows as `predict` takes them, the probability of each of `model.classes_`."""
        return probabilities(self._predictor, self._units(X))

    def _units(self, X: Any) -> Any:
        if not isinstance(X, str | PathLike):
            return X
        task = self._predictor.task
        return task.setup.task_type.source().read_unlabelled(Path(X), task.data, warn)

    def _repr_html_(self) -> str | None:
        return run_html(self.result) if self.result and self.kind == "search" else None

    def plot(self, kind: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw one of the folder's figures, on `ax` or on new axes, and return the axes.

        A kind is a figure's file name without its extension. A search has `fitness` (the
        default), `features`, `parameters`, and perhaps `residuals` or `weights`; a comparison has
        `scores` (the default), `features`, `spread`, `fits`, `seconds` and `parameters`; a learning
        curve has `parameters` and `joint`. An unknown kind gets this folder's list.
        """
        from gaopt.report.figures import plot

        with blaming(self.folder):
            return plot(self, kind, inline(ax))


def load_run(folder: str | PathLike[str], *, trust: bool = False, point: int | None = None) -> Run:
    """Open the folder of a search, a comparison or a learning curve.

    A model whose learner is `package.module:Class` imports that class, and so needs `trust`.
    `point` takes the model from the Pareto front, counted from 1, in place of the winner.
    """
    return Run(Path(folder), trust, point)
