"""A run folder, in Python."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from gaopt.columns.frames import is_frame
from gaopt.columns.typed import Floats
from gaopt.errors import GaoptError
from gaopt.report.library import import_matplotlib
from gaopt.report.methods_text import methods_paragraph
from gaopt.report.notebook import inline, run_html
from gaopt.runs.files import RESULT
from gaopt.runs.folder import RunFolder
from gaopt.runs.refits import read_refit
from gaopt.runs.replacing import result_home
from gaopt.runs.shapes import blaming
from gaopt.studies.inputs import warn
from gaopt.studies.refit import refit
from gaopt.tasks.stored_model import StoredModel, open_model
from gaopt.tasks.task import Trained
from gaopt.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from gaopt.report.look import LookOptions


class Run(RunFolder):
    """A finished or broken-off run. Its model is read when it is first used."""

    def __init__(self, folder: Path, trust: bool = False, point: int | None = None) -> None:
        super().__init__(folder)
        self._trust, self._point = trust, point

    @cached_property
    def _stored(self) -> StoredModel:
        return open_model(self.folder, self._trust, self._point)

    @cached_property
    def result(self) -> Any:
        """The dict in result.json, or in a refit's refit.json; None if the run wrote neither."""
        return read_refit(self.folder) or super().result

    @property
    def model(self) -> Trained:
        """The winner. For a table, a scikit-learn pipeline, which is trained on first use."""
        return self._stored.as_trained()

    def predict(self, X: object, *, confidence: bool = False) -> Any:
        """Label units, or a file of them.

        A data frame's columns, or the keys of a dict for one row, are matched by name. Other tables
        go by position. A tagger gives a list of tags for each sentence, and a parser a list of
        (head, relation) pairs. A model of the task annotate gives a dict of columns for each
        sentence; a text that is in no file goes to `model.predict`. With `confidence`, each pair
        gains a word's certainty, and each dict a list of that name.
        """
        if confidence:
            return self._stored.predict_with_confidence(self._units(X))
        return self._stored.predict(self._units(X))

    def predict_proba(self, X: object) -> Floats:
        """For rows as `predict` takes them, the probability of each class, in sorted order."""
        return self._stored.probabilities(self._units(X))

    def refit(
        self, data: object, *, out: str | PathLike[str], scoring: object = None, **reading: object
    ) -> "Run":
        """Train this model on the rows of a file or a data frame, and return the new run `out`.

        Its `result` says how this model did on those of the rows that it had not learned from.
        `scoring` and `reading`, such as `weights="w"`, are the options of `gaopt refit`.
        """
        if isinstance(data, str | PathLike):
            data = Path(data)
        elif not is_frame(data):
            raise GaoptError("refit takes a file, or a data frame that holds the target too.")
        refit(self.folder, self._stored, data, Path(out), scoring, reading, warn)
        return Run(Path(out), self._trust)

    def _units(self, X: object) -> object:
        if not isinstance(X, str | PathLike):
            return X
        source = self._stored.task_type.source()
        return source.read_unlabelled(Path(X), self._stored.known(), warn)

    def methods_paragraph(self) -> str:
        """How a finished search or comparison was done, in words for a paper; otherwise empty."""
        with blaming(self.folder):
            return printable(methods_paragraph(self))

    def _repr_html_(self) -> str | None:
        has_result = (result_home(self.folder) / RESULT).exists() and self.kind == "search"
        return run_html(self.result) if has_result else None

    def plot(
        self,
        kind: str | None = None,
        ax: "Axes | None" = None,
        *,
        beside: "Sequence[Run | str | PathLike[str]]" = (),
        **look: "Unpack[LookOptions]",
    ) -> "Axes":
        """Draw one of the folder's figures, on `ax` or on new axes, and return the axes.

        A kind is a figure's file name without its extension. A search has `fitness` (the
        default), `features`, `parameters`, `diversity`, and perhaps `importance`, `effects`,
        `precision-recall`, `thresholds`, `calibration`, `residuals`, `weights`, `formulas`,
        `front` or `hypervolume`; a comparison has `scores` (the default), `features`, `spread`,
        `fits`, `seconds` and `parameters`; a learning curve has `parameters` and `joint`. An
        unknown kind gets this folder's list.

        `beside` overlays other runs, by `fitness`, `fits`, `seconds`, `diversity` or `hypervolume`.
        `size` is a width in inches, or a width and a height. `dpi`, `title`, `xlabel`, `ylabel`
        and `labels`, one for each entry of the legend, are as in `gaopt plot`.
        """
        import_matplotlib()
        from gaopt.report.figures import plot
        from gaopt.report.look import Look

        given = [beside] if isinstance(beside, Run | str | PathLike) else beside
        runs = [self, *(one if isinstance(one, Run) else load_run(one) for one in given)]
        checked = Look.of(look, ax)
        with blaming(" or ".join(str(run.folder) for run in runs)):
            return plot(runs, kind, inline(ax), checked)


def load_run(folder: str | PathLike[str], *, trust: bool = False, point: int | None = None) -> Run:
    """Open the folder of a search, a comparison or a learning curve.

    A model whose learner is `package.module:Class` imports that class, and so needs `trust`. So
    does one that holds a user's own estimator as a pickle.
    `point` takes the model from the Pareto front, counted from 1, in place of the winner.
    """
    return Run(Path(folder), trust, point)
