"""The public names for adding a task, a learner or a method. See docs/recipes/extending.md."""

from typing import Any

from gaopt.datasets.folds import make_folds
from gaopt.datasets.sources import Source
from gaopt.datasets.units import Examples
from gaopt.errors import GaoptError
from gaopt.options import Options, declarations, option
from gaopt.registry import add_entry
from gaopt.search.finish.voting import choose_members
from gaopt.search.methods import METHODS, Method
from gaopt.search.options import Limits
from gaopt.search.strategies.base import Strategy
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Space
from gaopt.stats.metrics import Metric, Ratio
from gaopt.studies.comparison.design import Design
from gaopt.studies.inputs import from_python
from gaopt.studies.options import SHARED_GROUPS, HoldOut
from gaopt.studies.searcher import build_task
from gaopt.tasks.catalog import TASKS, TaskType
from gaopt.tasks.learner import Learner
from gaopt.tasks.lineup import TaskGene
from gaopt.tasks.options import Setup, SpaceOptions
from gaopt.tasks.task import Task

__all__ = [
    "Candidate",
    "Examples",
    "Fit",
    "Learner",
    "Limits",
    "Method",
    "Metric",
    "Options",
    "Ratio",
    "Source",
    "Space",
    "Strategy",
    "Task",
    "TaskGene",
    "TaskType",
    "choose_members",
    "make_folds",
    "make_task",
    "option",
    "register",
]
# What commands and functions take besides declared options.
_RESERVED = (
    "as_json confidence config data dataset dev explain features file help json method n_jobs out "
    "per_class point predictions proba random_state report run scheduler set sizes test trust "
    "verbose y"
)


def register(*entries: TaskType | Learner | Method) -> None:
    """Add tasks, learners and methods. One that you added before under that name is replaced."""
    for entry in entries:
        name = getattr(entry, "name", None)
        others = [each for known, each in (*TASKS.items(), *METHODS.items()) if known != name]
        groups = [*SHARED_GROUPS, HoldOut, Design, *(g for each in others for g in _groups(each))]
        taken: dict[str, Any] = dict.fromkeys(_RESERVED.split())
        taken |= {key: held for group in groups for key, held in declarations(group).items()}
        for group in _groups(entry):
            for key, declared in declarations(group).items():
                if taken.setdefault(key, declared) != declared:
                    raise GaoptError(f"{name}: the option {key} exists. Choose another name.")
        add_entry(entry)


def make_task(data: Any, **options: Any) -> Task:
    """A task on all of `data`, for scoring candidates by hand. Options are as in `evolve`."""
    (one, *_), checked = from_python(data, None, None, options)
    own = {
        *declarations(Setup),
        *declarations(SpaceOptions),
        *declarations(checked[Setup].task_type.options),
    }
    if others := options.keys() - own:
        raise GaoptError(f"The option {min(others)} is for a search, or for another task.")
    return build_task(one, checked)


def _groups(entry: Any) -> list[type[Options]]:
    return [getattr(entry, name) for name in ("options", "source") if hasattr(entry, name)]
