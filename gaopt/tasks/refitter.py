"""What a refit asks of a task."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from gaopt.columns.frames import Positions
from gaopt.datasets.sources import Report
from gaopt.datasets.units import Data
from gaopt.space.candidate import Team
from gaopt.stats.trial import Trial
from gaopt.tasks.task import Task


class Refitter(Protocol):
    """Brings a stored model together with new units."""

    @property
    def team(self) -> Team:
        """What is to be trained again."""

    def read(self, origin: object, options: Mapping[str, object], report: Report) -> Data:
        """Labelled units from a file or a data frame, read as the training units were."""

    def unseen(self, data: Any, /) -> Positions | None:
        """The units that the model did not learn from; None if it does not know its own."""

    def examiner(self, data: Any, scoring: object, /) -> Callable[[Any], Trial]:
        """What tries the stored model on a part of `data`. A score that cannot be is refused."""

    def task_on(self, data: Any, /) -> Task:
        """The task that trains the team on these units."""
