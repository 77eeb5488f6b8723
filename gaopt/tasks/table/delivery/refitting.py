"""A table's stored model, and new rows to try it on and to train it again."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gaopt.columns.frames import Positions, is_sparse
from gaopt.columns.table import Table
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import TIME
from gaopt.datasets.form import TableForm
from gaopt.datasets.later_rows import as_given_before, read_later_rows
from gaopt.datasets.sources import Report
from gaopt.errors import GaoptError
from gaopt.models.heads.head import Estimator
from gaopt.registry import resolve
from gaopt.search.quiet import ignoring
from gaopt.space.candidate import Team
from gaopt.stats.trial import Trial
from gaopt.tasks.options import Setup
from gaopt.tasks.table.requests import Request, Requested
from gaopt.tasks.task import Task


@dataclass(frozen=True)
class TableRefitter:
    model: Estimator  # As it is stored.
    known: TableForm
    setup: Setup
    team: Team
    rows: Dataset | None  # Those that it learned from. A slim folder has none.

    def read(self, origin: object, options: Mapping[str, object], report: Report) -> Dataset:
        if self.rows is not None:
            _refuse_other_requests(Request.of(self.rows))
        data = read_later_rows(origin, self.known, options, report)
        if self.rows is None:
            return data
        _refuse_lost_roles(self.rows, data)
        if isinstance(self.rows, Requested):  # Somebody's own estimator takes the table unread.
            data = as_given_before(data, self.rows, origin)
        return data if self.rows.order is None else replace(data, split=TIME)

    def unseen(self, data: Dataset) -> Positions | None:
        """Each training row accounts for one row, since a further copy of it is a new case."""
        if self.rows is None:
            return None
        old, new = self._features(self.rows), self._features(data)
        old_cases = list(zip(old, self.rows.y.tolist(), strict=True))
        new_cases = list(zip(new, data.y.tolist(), strict=True))
        if Counter(old_cases) <= Counter(new_cases):
            return _beyond(old_cases, new_cases)
        # Rows may then be equal by chance, and to pick those by their label would bias the score.
        return _beyond(old, new)

    def examiner(self, data: Dataset, scoring: object) -> Callable[[Dataset], Trial]:
        if self.known.labels:  # The model may predict a class that these rows lack.
            classes = np.array(self.known.labels, dtype=data.y.dtype)
            data = replace(data.take(np.zeros(len(classes), dtype=np.intp)), y=classes)
        setup = replace(self.setup, learner=self.setup.task_type.floor, scoring=scoring)
        return partial(resolve(setup.task_type.implementation)(data, setup).test, self.model)

    def task_on(self, data: Dataset) -> Task:
        return resolve(self.setup.task_type.implementation)(data, self.setup)

    def _features(self, data: Dataset) -> list[Hashable]:
        """For each row, its cells as the model reads them."""
        table = Table(self.known.schema, data.X)
        with ignoring(Warning):
            if not is_sparse(data.X):
                return [repr(row) for row in table.cells().tolist()]
            cells = table.sparse_numbers(range(len(data.feature_names))).tolil()
        return [repr(row) for row in zip(cells.rows, cells.data, strict=True)]


def _beyond(old: Sequence[Hashable], new: Sequence[Hashable]) -> Positions:
    left, places = Counter(old), []
    for place, key in enumerate(new):
        left[key] -= 1
        if left[key] < 0:
            places.append(place)
    return np.array(places, dtype=np.intp)


def _refuse_other_requests(request: Request) -> None:
    if request.is_kernel or request.is_vector or request.has_learners_params:
        raise GaoptError(
            "This model learned from a kernel, from a list of texts or with parameters of fit, "
            "which no table can give again. In Python, fit a clone of the run's model."
        )


def _refuse_lost_roles(old: Dataset, new: Dataset) -> None:
    # A split by time without a column for it goes by the order of the rows.
    had_times = old.order is not None and not np.array_equal(old.order, np.arange(len(old)))
    if "sample_weight" in Request.of(old).fit and new.weights is None:
        raise GaoptError("The run's rows had weights. Name their column with --weights.")
    if old.groups is not None and new.groups is None:
        raise GaoptError(
            "The run's rows had groups. Name their column with --groups, or give --group-repeats."
        )
    if had_times and new.order is None:
        raise GaoptError("The run's rows had times. Name their column with --order.")
