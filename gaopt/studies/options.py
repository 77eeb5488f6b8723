"""A run's options: flat for users, and in their groups for the code."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from gaopt.datasets.folds import DEFAULT_HOLDOUT
from gaopt.errors import GaoptError, unknown
from gaopt.options import Options, declarations, option
from gaopt.search.methods import GA, ISLANDS, METHODS, Method
from gaopt.search.options import FitOptions, Limits, Revision
from gaopt.tasks.catalog import TASKS
from gaopt.tasks.options import OneSetting, Setup, SpaceOptions

Group = TypeVar("Group", bound=Options)
SHARED_GROUPS = (Setup, SpaceOptions, Limits, FitOptions, Revision)


def option_groups(methods: Iterable[Method]) -> list[type[Options]]:
    """The groups that a run by any of these methods can have, whatever its task."""
    owned = [owner.options for owner in TASKS.values()] + [method.options for method in methods]
    return list(dict.fromkeys([*SHARED_GROUPS, *owned]))


class RunOptions:
    """`RunOptions(budget=9, seed=1)[Limits]` is `Limits(budget=9)`. Unknown names are refused."""

    def __init__(self, **given: Any) -> None:
        groups = option_groups(METHODS.values())
        names = [name for group in groups for name in declarations(group)]
        for name in sorted(given.keys() - set(names)):
            raise unknown("option", name, sorted(names))
        self._groups: dict[type, Any] = {
            group: group(**{name: given[name] for name in declarations(group) if name in given})
            for group in groups
        }
        self.values = {
            name: getattr(self[group], name) for group in groups for name in declarations(group)
        }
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

    def limits(self, method: Method, given: Limits | None = None) -> Limits:
        """What ends a search by `method`: these limits, or else the task's or its own."""
        return method.limits(given or self[Limits], self[Setup].task_type.limits)

    def replace(self, **changes: Any) -> Self:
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
        kept = {name: self.values[name] for name in [*declarations(Setup), "revision"]}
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
        return ISLANDS if asked is GA and self[Setup].is_auto else asked

    def refuse_unused(self, methods: Sequence[Method]) -> None:
        if self[Setup].is_auto and list(methods) != [ISLANDS]:
            raise GaoptError(
                "The learner auto is a search of its own: use evolve or GeneticSearchCV."
            )
        for name, default in self.unused(methods).items():
            if self.values[name] != default:
                raise GaoptError(f"The option {name} is for another task or method.")


@dataclass(frozen=True)
class HoldOut(Options):
    holdout: float | None = option(
        None,
        f"Rows set aside for the test score; 0 for none.  [default: {DEFAULT_HOLDOUT}]",
        low=0,
        high=0.9,
        metavar="FRACTION",
    )
