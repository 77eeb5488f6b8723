"""A model as plain data: its settings, and its arrays or else the units to train it on again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.registry import resolve
from gaopt.runs.arrays import read_arrays, write_arrays
from gaopt.runs.files import read_json, write_json
from gaopt.runs.records import ModelRecord
from gaopt.runs.shapes import blaming
from gaopt.space.candidate import Candidate
from gaopt.tasks.options import Setup
from gaopt.tasks.task import Task

NAME = "model.json"


@dataclass(frozen=True)
class Predictor:
    task: Task
    members: Sequence[Candidate]  # The winner, or several that vote or blend.
    front: Sequence[Candidate] = ()  # The Pareto front of an NSGA-II run, fewest features first.
    weights: Sequence[float] | None = None  # Of the members, if they blend.
    stored: tuple[Path, str] | None = None  # The folder that holds its arrays, and their digest.
    point: int = 0  # Of the front, counted from 1; 0 for the winner.

    @cached_property
    def model(self) -> Any:
        if self.stored is None:
            return self.task.fit(self.members, self.weights)
        folder, digest = self.stored
        with blaming(f"The model in {folder}"):
            return self.task.from_arrays(self.members, read_arrays(folder, self.point, digest))

    def predict(self, inputs: Any) -> Any:
        return self.task.predict(self.model, inputs)

    def at(self, point: int | None) -> "Predictor":
        """The predictor for a point of the front, counted from 1."""
        if point is None:
            return self
        if not 1 <= point <= len(self.front):
            has = f"points 1 to {len(self.front)}" if self.front else "none; see evolve --pareto"
            raise GaoptError(f"There is no point {point}: the run has {has}.")
        return replace(self, members=[self.front[point - 1]], weights=None, point=point)

    def save(self, folder: Path) -> None:
        record: ModelRecord = {
            "task": self.task.setup.task,
            "learner": self.task.lineup.name,
            "members": [candidate.to_json() for candidate in self.members],
            "front": [candidate.to_json() for candidate in self.front],
            "seed": self.task.setup.seed,
        }
        if self.weights:  # To version 1, the members would look like a vote.
            record["weights"] = list(self.weights)
        if self.task.stores_arrays:
            points = (self.at(point or None) for point in range(len(self.front) + 1))
            record["arrays"] = write_arrays(folder, (self.task.to_arrays(p.model) for p in points))
        is_plain = record.keys().isdisjoint({"weights", "arrays"})
        # A task raises the version only where it must, so that older releases read the rest.
        stored = {"version": 1 if is_plain else 2, **record, **self.task.to_json()}
        write_json(folder / NAME, "model", stored, indent=None)

    @classmethod
    def load(cls, folder: Path, trust: bool) -> "Predictor":
        path = folder / NAME
        if not path.exists():
            raise GaoptError(
                f"{folder} holds no model. Comparisons and learning curves have none, and "
                "GeneticSearchCV keeps its own as best_estimator_. An unfinished search gets one "
                "when its command is repeated."
            )
        record = read_json(path, "model")
        learner = str(record.get("learner"))
        if ":" in learner and not trust:
            raise GaoptError(
                f"The model in {folder} names the class {learner}, and loading it runs that code. "
                "If you trust it, pass --trust (in Python, trust=True)."
            )
        with blaming(path):
            setup = Setup(record.get("task"), learner, seed=record["seed"])
            members, front = ([*map(Candidate.from_json, record[k])] for k in ("members", "front"))
            task = resolve(setup.task_type.implementation).from_json(record, setup)
            if len(weights := record.get("weights", members)) != len(members):
                raise ValueError(f"there are {len(weights)} weights for {len(members)} members")
            stored = (folder, record["arrays"]) if task.stores_arrays else None
        return cls(task, members, front, record.get("weights"), stored)
