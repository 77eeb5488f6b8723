"""The model in a run folder: what saving, opening, predicting and exporting ask of any task."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaopt.columns.typed import Floats
from gaopt.errors import GaoptError
from gaopt.models.model import Model
from gaopt.registry import resolve
from gaopt.runs.arrays import Arrays, read_arrays, write_arrays
from gaopt.runs.files import MODEL, read_json, write_json
from gaopt.runs.records import ModelRecord
from gaopt.runs.replacing import result_home
from gaopt.runs.shapes import blaming
from gaopt.space.candidate import Candidate, Team
from gaopt.tasks.catalog import CLASSIFY, TASKS, TaskType
from gaopt.tasks.options import Setup

if TYPE_CHECKING:  # Predicting must not wait for a task's libraries.
    from gaopt.tasks.refitter import Refitter
    from gaopt.tasks.task import Task, Trained

_WINNER = 0


@dataclass(frozen=True)
class FinalModel:
    """What a search ends with."""

    task: "Task"  # On all the units that the model learns from.
    team: Team
    trained: "Trained"  # What `task.fit` made of the team.
    front: Sequence[Candidate] = ()  # The Pareto front of an NSGA-II run, fewest features first.

    def save(self, folder: Path) -> None:
        """Store the model, and one for each point of the front."""
        setup = self.task.setup
        record: ModelRecord = {
            "task": setup.task,
            "learner": self.task.lineup.name,
            "members": [candidate.to_json() for candidate in self.team.members],
            "front": [candidate.to_json() for candidate in self.front],
            "seed": setup.seed,
        }
        if self.team.weights:
            record["weights"] = list(self.team.weights)
        if self.team.rule:
            record["rule"] = dict(self.team.rule)
        own = resolve(setup.task_type.stored_model).write(self, folder)
        write_json(folder / MODEL, "model", {**record, **own}, indent=None)


class StoredModel(ABC):
    """The winner of a run, or one `point` of its front, counted from 1. It is read on first use.

    Each kind of task has a subclass, which its `TaskType` names.
    """

    def __init__(self, folder: Path, record: Mapping[str, Any], trust: bool, point: int) -> None:
        self.folder, self.record, self.trust, self.point = folder, record, trust, point
        members, front = ([*map(Candidate.from_json, record[key])] for key in ("members", "front"))
        if len(weights := record.get("weights", members)) != len(members):
            raise ValueError(f"there are {len(weights)} weights for {len(members)} members")
        winner = Team(members, record.get("weights"), record.get("rule"))
        self.team = Team([front[point - 1]]) if point else winner

    @classmethod
    @abstractmethod
    def write(cls, final: FinalModel, folder: Path) -> dict[str, object]:
        """Write its own files, without subfolders. Return what else model.json is to hold."""

    @abstractmethod
    def _load(self) -> Model[Any, Any]: ...

    @abstractmethod
    def known(self) -> object:
        """What the task's `Source` needs to read a file to predict."""

    @abstractmethod
    def show(self, inputs: object, predictions: Sequence[object]) -> str:
        """Predictions as the command line writes them."""

    @abstractmethod
    def as_trained(self) -> "Trained":
        """The model in the form that `Run.model` has."""

    @abstractmethod
    def _slim(self) -> tuple[Arrays, Mapping[str, object]]:
        """The arrays and the task's own keys of a model that holds no units; or else a refusal."""

    @cached_property
    def model(self) -> Model[Any, Any]:
        with blaming(f"The model in {self.folder}"):
            return self._load()

    def check_files(self) -> None:
        """Refuse a folder whose files are missing or damaged. Nothing is trained."""
        if "arrays" in self.record:
            self._arrays()

    def predict(self, inputs: object) -> Any:
        return self.model.predict(inputs)

    def predict_with_confidence(self, inputs: object) -> Sequence[object]:
        """Predictions with each word's certainty, which `show` takes too."""
        raise GaoptError("--confidence is for the tasks parse and annotate.")

    def probabilities(self, inputs: object) -> Floats:
        """For each unit, the probability of each class."""
        raise self._lacks_probabilities()

    def probabilities_text(self, inputs: object) -> str:
        """CSV, with the classes as its header."""
        raise self._lacks_probabilities()

    def reasons_text(self, inputs: object) -> str:
        """Each prediction, with its reasons indented below it."""
        raise GaoptError(
            "--explain needs a single timbl or ripper model of a table: no other learner, and no "
            "vote, ensemble or bagging."
        )

    def export(self, out: Path) -> str:
        """Write the model for use without gaopt. Return what to tell the user."""
        raise GaoptError("Only a table's model can be exported. Use gaopt predict, or --slim.")

    def refitter(self) -> "Refitter":
        """What tries this model on new units, and trains it again."""
        raise GaoptError("Only a table's model can be refitted. Search again on the new data.")

    def write_slim(self, out: Path) -> None:
        """Make `out` a run folder that holds this model alone, and none of its training units."""
        arrays, own = self._slim()
        record = {key: self.record[key] for key in ("learner", "seed")}
        record |= {"task": self.task_type.name, "front": []}
        record["members"] = [candidate.to_json() for candidate in self.team.members]
        if self.team.weights:
            record["weights"] = list(self.team.weights)
        if self.team.rule:
            record["rule"] = dict(self.team.rule)
        out.mkdir(parents=True, exist_ok=True)
        record |= {**own, "arrays": write_arrays(out, [arrays])}
        write_json(out / MODEL, "model", record, indent=None)

    @property
    def task_type(self) -> TaskType:
        return _task_type(self.record)

    def setup(self) -> Setup:
        """Its learner may be anybody's class, which is imported as soon as a task is made."""
        learner = self.record["learner"]
        if ":" in learner:
            self.need_trust(f"names the class {learner}")
        return Setup(self.task_type.name, learner, seed=self.record["seed"])

    def need_trust(self, cause: str) -> None:
        """Refuse to go on without the user's trust."""
        if not self.trust:
            raise GaoptError(
                f"The model in {self.folder} {cause}, and loading it runs that code. "
                "If you trust it, pass --trust (in Python, trust=True)."
            )

    def _arrays(self) -> Arrays:
        return read_arrays(self.folder, self.point, self.record["arrays"])

    def _lacks_probabilities(self) -> GaoptError:
        task = self.task_type.name
        return GaoptError(
            f"A model for the task {task} gives no probabilities; only classifiers do."
        )


def open_model(folder: Path, trust: bool = False, point: int | None = None) -> StoredModel:
    """The model in a run folder. One that would run somebody's code needs `trust`."""
    path = result_home(folder) / MODEL
    if not path.exists():
        raise GaoptError(
            f"{folder} holds no model. Comparisons and learning curves have none. An unfinished "
            "search gets one when it is repeated, as does a GeneticSearchCV with refit."
        )
    record = read_json(path, "model")
    if point is not None and not 1 <= point <= (count := len(record["front"])):
        has = f"points 1 to {count}" if count else "none; see evolve --pareto"
        raise GaoptError(f"There is no point {point}: the run has {has}.")
    with blaming(path):
        return resolve(_task_type(record).stored_model)(
            path.parent, record, trust, point or _WINNER
        )


def _task_type(record: Mapping[str, Any]) -> TaskType:
    return TASKS.find(record.get("task") or CLASSIFY.name)  # Version 1 may name none.
