"""The tasks and the learners that have a name. Listing them imports nothing heavy."""

from dataclasses import dataclass
from typing import Any

from gaopt.datasets.sources import Source, TableSource
from gaopt.options import Options
from gaopt.registry import Registry
from gaopt.tasks.learner import Learner
from gaopt.tasks.table.learners import TABLE_LEARNERS
from gaopt.tasks.table.options import TableOptions


@dataclass(frozen=True)
class TaskType:
    name: str
    implementation: Any  # A subclass of `Task`, or `module:Class`.
    unit: str  # What is dealt into folds and resampled, as a noun.
    learner: str  # The default.
    scoring: str = "accuracy"  # The default.
    floor: str | None = None  # A trivial learner that any model should beat.
    floor_title: str = "trivial learner"
    options: type[Options] = Options
    source: type[Source] = Source


CLASSIFY = TaskType(
    "classify",
    "gaopt.tasks.table.task:TableTask",
    unit="row",
    learner="timbl",
    floor="majority",
    floor_title="majority class",
    options=TableOptions,
    source=TableSource,
)
TASKS = Registry("task", TaskType, [CLASSIFY])
LEARNERS = Registry("learner", Learner, TABLE_LEARNERS)
