"""A run's options: flat for users, and in their groups for the code."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from gaopt.datasets.folds import DEFAULT_HOLDOUT
from gaopt.errors import GaoptError, unknown
from gaopt.options import Options, declarations, option
from gaopt.search.methods import METHODS, Method
from gaopt.search.options import FitOptions, Limits
from gaopt.tasks.catalog import TASKS, preset_named
from gaopt.tasks.options import OneSetting, Setup, SpaceOptions
from gaopt.tasks.workshop import Workshop

Group = TypeVar("Group", bound=Options)
SHARED_GROUPS = (Setup, SpaceOptions, Limits, FitOptions)


def option_groups(methods: Iterable[Method]) -> list[type[Options]]:
    """The groups that a run by any of these methods can have, whatever its task."""
    owned = [owner.options for owner in TASKS.values()] + [method.options for method in methods]
    return list(dict.fromkeys([*SHARED_GROUPS, *owned]))


class RunOptions:
    """`RunOptions(budget=9, seed=1)[Limits]` is `Limits(budget=9)`. Unknown names are refused."""

    def __init__(self, **given: Any) -> None:
        groups = option_groups(METHODS.values())
        names = [name for group in groups for name in declarations(group)]
        if strange := given.keys() - set(names):
            raise unknown("option", min(strange), sorted(names))
        if preset := preset_named(given.get("learner")):
            given |= {name: v for name, v in preset.defaults.items() if given.get(name) is None}
        self._groups: dict[type, Any] = {
            group: group(**{name: given[name] for name in declarations(group) if name in given})
            for group in groups
        }
        self.values = {
            name: getattr(self[group], name) for group in groups for name in declarations(group)
        }
        self.workshop = Workshop(self[FitOptions].jobs)  # For all tasks that have these options.
        others = {task.options for task in TASKS.values()} - {self[Setup].task_type.options}
        for group in filter(lambda group: group not in others, groups):
            self[group].check_beside(self.values)

    @classmethod
    def from_python(cls, given: Mapping[str, Any]) -> Self:
        """Python callers may use scikit-learn's names too."""
        renamed = {"random_state": "seed", "n_jobs": "jobs"}
        for theirs, ours in renamed.items():
            if theirs in given and given.get(ours, given[theirs]) != given[theirs]:
                raise GaoptError(f"{theirs} and {ours} are one option. Give either.")
        return cls(**{renamed.get(name, name): value for name, value in given.items()})

    def __getitem__(self, group: type[Group]) -> Group:
        return self._groups[group]

    @property
    def setup(self) -> Setup:
        """What is learned, by which learner, and how it is judged."""
        return self[Setup]

    def changed(self) -> dict[str, object]:
        """The values that are not their option's default."""
        every = (item for group in self._groups for item in declarations(group).items())
        defaults = {name: declared.default for name, (_, declared) in every}
        return {n: value for n, value in self.values.items() if repr(value) != repr(defaults[n])}

    def limits(self, method: Method, given: Limits | None = None) -> Limits:
        """What ends a search by `method`: these limits, or else the task's or its own."""
        return method.limits(given or self[Limits], self[Setup].task_type.limits)

    def replace(self, **changes: object) -> Self:
        """A copy with other values, checked anew."""
        return type(self)(**self.values | changes)

    def on_features(self, features: str | None) -> Self:
        """These options, for a space that holds only those features."""
        wanted = {name: self.values[name] for name in declarations(SpaceOptions)}
        narrowed = copy(self)
        narrowed._groups = self._groups | {SpaceOptions: OneSetting(**wanted, features=features)}
        return narrowed

    def for_floor(self) -> Self:
        """The task's trivial learner has nothing to choose, so only the set-up remains."""
        setup = self[Setup]
        if setup.task_type.floor is None:
            raise GaoptError(f"The task {setup.task} has no trivial learner to compare with.")
        kept = {name: self.values[name] for name in declarations(Setup)}
        return type(self)(**kept | {"learner": setup.task_type.floor})

    def unused(self, methods: Sequence[Method]) -> dict[str, Any]:
        """The options of other tasks and of other methods than these, with their defaults."""
        used: list[type[Options]] = [
            *SHARED_GROUPS,
            self[Setup].task_type.options,
            *(m.options for m in methods),
        ]
        usable = {name for group in used for name in declarations(group)}
        if not any(method.is_open_ended for method in methods):
            usable -= {name for group in used for name in group.for_open_ended}
        every = (item for group in self._groups for item in declarations(group).items())
        return {name: declared.default for name, (_, declared) in every if name not in usable}

    def method(self, asked: Method) -> Method:
        """The method that runs: a preset has its own variant of the one that it is for."""
        preset = self.setup.preset
        return preset.method if preset and preset.method.stored_name == asked.name else asked

    def refuse_unused(self, methods: Sequence[Method]) -> None:
        """Refuse what a run by these methods would ignore."""
        if (preset := self.setup.preset) and list(methods) != [preset.method]:
            raise GaoptError(
                f"The learner {preset.name} is a search of its own: use evolve or GeneticSearchCV."
            )
        for name, default in self.unused(methods).items():
            if self.values[name] != default:
                raise GaoptError(f"The option {name} is for another task or method.")
        if self.values["max_cost"] is not None and not any(method.selects for method in methods):
            raise GaoptError("The option max_cost is for a method that selects features.")
        if self.values["construct"] == "on" and not any(method.searches for method in methods):
            raise GaoptError("The option construct is for a method that searches.")
        for method in methods:
            method.strategy.check_options(self[method.options])


@dataclass(frozen=True)
class HoldOut(Options):
    """How much of the data no search sees."""

    holdout: float | None = option(
        None,
        f"Rows set aside for the test score; 0 for none.  [default: {DEFAULT_HOLDOUT}]",
        low=0,
        high=0.9,
        metavar="FRACTION",
    )
