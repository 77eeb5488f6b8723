"""The model of a task that was added from outside, through the hooks that the manual shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gaopt.datasets.units import Examples
from gaopt.errors import GaoptError
from gaopt.models.model import Model
from gaopt.registry import resolve
from gaopt.runs.arrays import Arrays, write_arrays
from gaopt.runs.files import MODEL
from gaopt.runs.shapes import blaming
from gaopt.tasks.stored_model import FinalModel, StoredModel
from gaopt.tasks.task import Task, Trained


@dataclass(frozen=True)
class TaskModel(Model[Any, Any]):
    task: Task
    trained: Trained

    def predict(self, inputs: Any) -> Any:
        return self.task.predict(self.trained, inputs)


class StoredUnits(StoredModel):
    """It holds the units, since a task is made from those, and any arrays of the trained model."""

    @classmethod
    def write(cls, final: FinalModel, folder: Path) -> dict[str, object]:
        task: Any = final.task  # Its hooks for arrays are optional.
        own = {"options": task.options.identity(), "layout": task.data.layout}
        own["units"] = list(task.data)
        if getattr(task, "stores_arrays", False):
            points = [final.trained, *(task.fit([candidate]) for candidate in final.front)]
            own["arrays"] = write_arrays(folder, map(task.to_arrays, points))
        return own

    def known(self) -> Examples:
        return self._task.data

    def show(self, inputs: object, predictions: Sequence[object]) -> str:
        return self._task.show(inputs, predictions)

    def as_trained(self) -> Trained:
        assert isinstance(self.model, TaskModel)
        return self.model.trained

    @cached_property
    def _task(self) -> Any:
        record, kind = self.record, self.task_type
        with blaming(self.folder / MODEL):
            data = Examples(record["units"], layout=record["layout"])
            options = kind.options(**record["options"])
            return resolve(kind.implementation)(data, self.setup(), options)

    def _load(self) -> TaskModel:
        task, team = self._task, self.team
        if "arrays" in self.record:
            return TaskModel(task, task.from_arrays(team.members, self._arrays()))
        return TaskModel(task, task.fit(team.members, team.weights))

    def _slim(self) -> tuple[Arrays, Mapping[str, object]]:
        name = self.task_type.name
        raise GaoptError(f"The task {name} is made from its training units, so it needs them.")
